"""From a grammar to hardware: a Verilog bundle, or a component for an Amaranth design."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypedDict, Unpack

from parsegate.grammars import GrammarLike, as_grammar
from pysim.text.files import PathLike
from rtl_gen.arch.base import GrammarDesign, Options
from rtl_gen.arch.choice import DEFAULT_TARGET, auto_design, check_target
from rtl_gen.arch.registry import design_for
from rtl_gen.bundle.escape import module_name_for
from rtl_gen.bundle.manifest import Bundle
from rtl_gen.bundle.writer import write_bundle
from rtl_gen.shell import Shell


class HardwareOptions(TypedDict, total=False):
    """The keyword arguments of `design`."""

    arch: str | None
    max_len: int | None
    scan: bool
    report: Sequence[str]
    lanes: int
    optimise: bool
    device: str


def design(
    grammar: GrammarLike,
    *,
    arch: str | None = None,
    max_len: int | None = None,
    scan: bool = False,
    report: Sequence[str] = (),
    lanes: int = 1,
    optimise: bool = True,
    device: str = DEFAULT_TARGET,
) -> GrammarDesign:
    """The hardware for a grammar, with its golden model. The options are those of the command.

    Only a wholly regular grammar, as `stream`, can do without `max_len`. `device` is the
    device or board that `auto` chooses for.
    """
    rules = (report,) if isinstance(report, str) else tuple(report)
    arch = arch or ("folded" if rules else "stream")
    options = Options(arch, max_len, scan, rules, lanes, optimise)
    check_target(device)
    if arch == "auto":
        return auto_design(as_grammar(grammar), options, device)
    return design_for(as_grammar(grammar), options)


def component(grammar: GrammarLike, **options: Unpack[HardwareOptions]) -> Shell:
    """A parser with AXI4-Stream ports, to be added to an Amaranth design as a submodule."""
    return Shell(design(grammar, **options).core())


def generate(
    grammar: GrammarLike,
    folder: PathLike,
    *,
    name: str | None = None,
    reset: str = "high",
    **options: Unpack[HardwareOptions],
) -> Bundle:
    """Write a bundle. The top module is `name`; by default, it is named after the grammar file."""
    grammar = as_grammar(grammar)
    if name is None:
        name = module_name_for(grammar)
    return write_bundle(design(grammar, **options), folder, name=name, reset=reset)
