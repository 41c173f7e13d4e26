"""Many copies of one component, whose Verilog is written once."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from amaranth import ClockSignal, Instance, Module, ResetSignal, Value
from amaranth.lib import wiring

_Component = TypeVar("_Component", bound=wiring.Component)


@dataclass
class Library:
    """The platform of an export. It gathers the components that need a module of their own."""

    prefix: str
    components: dict[str, wiring.Component] = field(default_factory=dict)


def copies(
    m: Module, platform: object, name: str, make: Callable[[], _Component], count: int
) -> tuple[_Component, list[Any]]:
    """One of the components, and the ports of each copy. `name` is unique in the design."""
    if not isinstance(platform, Library):  # Amaranth's simulator cannot run an instance.
        components = [make() for _ in range(count)]
        for number, component in enumerate(components):
            m.submodules[f"{name}{number}"] = component
        return components[0], components
    module = f"{platform.prefix}_each_{name}"
    platform.components[module] = original = make()
    interfaces = [original.signature.create(path=(f"{name}{n}",)) for n in range(count)]
    for number, interface in enumerate(interfaces):
        ports = [
            ("i" if member.flow == wiring.In else "o", "__".join(map(str, path)), Value.cast(value))
            for path, member, value in original.signature.flatten(interface)
        ]
        m.submodules[f"{name}{number}"] = Instance(
            module, *ports, i_clk=ClockSignal(), i_rst=ResetSignal()
        )
    return original, interfaces
