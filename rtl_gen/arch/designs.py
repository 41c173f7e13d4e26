"""From a grammar and options to a design."""

from __future__ import annotations

import dataclasses
import pkgutil
from pathlib import Path
from typing import Any

from pysim.errors import ParsegateError
from pysim.grammar import stored
from pysim.grammar.model import Grammar
from pysim.grammar.names import rule_named
from pysim.wire.bus import BUS_OPTIONS
from pysim.wire.limits import check_max_len
from rtl_gen.arch.base import GrammarDesign
from rtl_gen.arch.options import Options, flag
from rtl_gen.arch.registry import Architecture, any_of_flags, offering


def preferred(grammar: Grammar, options: Options) -> Architecture:
    if options.arch is None and options.lanes > 1:  # asking for speed must not pick a slower core
        usual = preferred(grammar, dataclasses.replace(options, lanes=1))
        options = dataclasses.replace(options, arch=usual.arch)
    return max(offering(options), key=lambda each: each.preference(grammar, options))


def design_for(grammar: Grammar, options: Options) -> GrammarDesign:
    """A design that is known to be small enough to build."""
    design = unchecked_design(preferred(grammar, options), grammar, options)
    design.check_size()
    return design


def unchecked_design(chosen: Architecture, grammar: Grammar, options: Options) -> GrammarDesign:
    if options.max_len is not None:
        check_max_len(options.max_len, chosen.longest)
    elif chosen.needs_max_len:
        what = any_of_flags(name for name in options.given() if name in chosen.chosen_by)
        raise ParsegateError(f"{what or f'the {chosen.arch} architecture'} needs --max-len")
    for rule in options.report:
        rule_named(grammar, rule)
    options = dataclasses.replace(options, arch=chosen.arch)
    maker = pkgutil.resolve_name(chosen.repairing if options.repair else chosen.design)
    design: GrammarDesign = maker(grammar, options)
    _check_bus(design)
    return design


def _check_bus(design: GrammarDesign) -> None:
    asked = [flag(name) for name in design.options.given() if name in BUS_OPTIONS]
    if asked and design.grammar.alphabet.words is not None:
        raise ParsegateError(f"{asked[0]} needs a grammar over bytes, and this one is over words")
    if design.bus.filter and not design.sends_only_status:
        raise ParsegateError(
            "--filter sends the packets themselves, so it cannot send more than a verdict"
        )


def restore(settings: dict[str, Any], folder: Path) -> GrammarDesign:
    """A stored design opens even with lanes that a new one would be refused."""
    grammar, options = stored.load_grammar(folder / stored.FILE_NAME), Options.restored(settings)
    chosen = preferred(grammar, dataclasses.replace(options, lanes=1))
    design = unchecked_design(chosen, grammar, options)
    design.check_size()
    return design
