"""From a grammar and options to a design."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from pysim.errors import ParsegateError
from pysim.grammar import stored
from pysim.grammar.model import Grammar
from pysim.grammar.names import rule_named
from pysim.wire.limits import MAX_COUNTED_LEN, MAX_LEN, check_max_len
from rtl_gen.arch.base import GrammarDesign, Options
from rtl_gen.arch.folded import FoldedDesign
from rtl_gen.arch.network.design import NetworkDesign
from rtl_gen.arch.stream.design import StreamDesign
from rtl_gen.arch.stream.scan import ScanDesign

ARCHITECTURES: dict[str, type[GrammarDesign]] = {
    "network": NetworkDesign,
    "stream": StreamDesign,
    "folded": FoldedDesign,
}
MAX_LANES = 64


def design_for(grammar: Grammar, options: Options) -> GrammarDesign:
    """A design that is known to be small enough to build."""
    design = unchecked_design(grammar, options)
    design.check_size()
    return design


def unchecked_design(grammar: Grammar, options: Options) -> GrammarDesign:
    if options.arch not in ARCHITECTURES:
        choices = ", ".join(ARCHITECTURES)
        raise ParsegateError(f"no architecture {options.arch!r}; choose from {choices}")
    if options.max_len is not None:
        only_counts = options.arch == "stream" and not options.scan
        check_max_len(options.max_len, MAX_COUNTED_LEN if only_counts else MAX_LEN)
    if not 1 <= options.lanes <= MAX_LANES:
        raise ParsegateError(f"there can be 1 to {MAX_LANES} lanes, not {options.lanes}")
    if options.scan and (options.arch != "stream" or options.lanes > 1 or not options.max_len):
        raise ParsegateError("--scan needs --arch stream, --max-len, and one lane")
    if options.report and options.arch == "stream":
        raise ParsegateError("the stream architecture gives no spans; --report needs --arch folded")
    for rule in options.report:
        rule_named(grammar, rule)
    return (ScanDesign if options.scan else ARCHITECTURES[options.arch])(grammar, options)


def restore(settings: dict[str, Any], folder: Path) -> GrammarDesign:
    options = Options(**{**settings, "report": tuple(settings["report"])})
    return design_for(stored.load_grammar(folder / stored.FILE_NAME), options)
