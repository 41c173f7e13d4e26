"""From a grammar to hardware: a Verilog bundle, or a component for an Amaranth design."""

from __future__ import annotations

import warnings
from typing import Any, Unpack

from parsegate.keywords import CoreOptions
from parsegate.parser import GrammarLike, as_grammar
from pysim.text.files import PathLike
from rtl_gen.arch.base import GrammarDesign
from rtl_gen.arch.designs import design_for
from rtl_gen.arch.options import Options
from rtl_gen.bundle.escape import module_name_for
from rtl_gen.bundle.manifest import Bundle
from rtl_gen.bundle.writer import write_bundle
from rtl_gen.flow.choice import auto_design, check_target, warn_of_misfit


def design(grammar: GrammarLike, **options: Unpack[CoreOptions]) -> GrammarDesign:
    """The hardware for a grammar, with its golden model."""
    chosen = Options.of(options)
    check_target(chosen.device)
    return (auto_design if chosen.arch == "auto" else design_for)(as_grammar(grammar), chosen)


def component(grammar: GrammarLike, **options: Unpack[CoreOptions]) -> Any:
    """A parser with AXI4-Stream ports, to be added to an Amaranth design as a submodule."""
    hardware = design(grammar, **options)
    hardware.check_accepts_something()
    return hardware.shell()


def generate(
    grammar: GrammarLike,
    folder: PathLike,
    *,
    name: str | None = None,
    reset: str = "high",
    force: bool = False,
    **options: Unpack[CoreOptions],
) -> Bundle:
    """Write a bundle. The top module is `name`; by default, it is named after the grammar file.

    `force` replaces a bundle that has been edited. If the estimate says that the core will not fit
    `device`, there is a `MisfitWarning`. Another warning says why a core must store its packets.
    """
    hardware = design(grammar, **options)
    bundle = write_design(hardware, folder, name, reset, force)
    warn_of_misfit(hardware, options.get("device", Options.device))
    for remark in hardware.remarks:
        warnings.warn(remark, stacklevel=2)
    return bundle


def write_design(
    hardware: GrammarDesign, folder: PathLike, name: str | None, reset: str, force: bool
) -> Bundle:
    hardware.check_accepts_something()
    name = module_name_for(hardware.grammar) if name is None else name
    return write_bundle(hardware, folder, name=name, reset=reset, force=force)
