"""From a grammar to hardware: a Verilog bundle, or a component for an Amaranth design."""

from __future__ import annotations

import warnings
from typing import Any

from parsegate.parser import GrammarLike, as_grammar
from pysim.text.files import PathLike
from rtl_gen.arch.base import GrammarDesign
from rtl_gen.arch.designs import design_for
from rtl_gen.arch.options import Options
from rtl_gen.bundle.escape import module_name_for
from rtl_gen.bundle.manifest import Bundle
from rtl_gen.bundle.writer import write_bundle
from rtl_gen.flow.choice import auto_design, check_target, warn_of_misfit


def design(grammar: GrammarLike, **options: Any) -> GrammarDesign:
    """The hardware for a grammar, with its golden model. The keywords are those of `Options`."""
    chosen = Options(**options)
    check_target(chosen.device)
    return (auto_design if chosen.arch == "auto" else design_for)(as_grammar(grammar), chosen)


def component(grammar: GrammarLike, **options: Any) -> Any:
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
    **options: Any,
) -> Bundle:
    """Write a bundle. The top module is `name`; by default, it is named after the grammar file.

    `force` replaces a bundle that has been edited. If the estimate says that the core will not fit
    `device`, there is a `MisfitWarning`. Another warning says why a core must store its packets.
    """
    grammar = as_grammar(grammar)
    if name is None:
        name = module_name_for(grammar)
    hardware = design(grammar, **options)
    hardware.check_accepts_something()
    bundle = write_bundle(hardware, folder, name=name, reset=reset, force=force)
    warn_of_misfit(hardware, Options(**options).device)
    for remark in hardware.remarks:
        warnings.warn(remark, stacklevel=2)
    return bundle
