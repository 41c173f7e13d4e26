"""A regular grammar's core says more than a verdict in the same way as one with a stack."""

from __future__ import annotations

from pysim.errors import NeedsOtherCoreError
from pysim.grammar.lowering.pipeline import is_regular
from pysim.grammar.model import Grammar
from rtl_gen.arch.options import Options
from rtl_gen.arch.pushdown.tagged import TaggedDesign, says_more
from rtl_gen.arch.stream.design import StreamDesign


def from_options(grammar: Grammar, options: Options) -> StreamDesign | TaggedDesign:
    """Otherwise it is left to the host to say which start rules match."""
    if says_more(grammar, options) and options.optimise and is_regular(grammar):
        return TaggedDesign(grammar, options)
    if options.tagging:
        raise NeedsOtherCoreError(
            "--arch stream finds fields and places only in a regular grammar, and not with "
            "--no-optimise; try --arch pushdown"
        )
    return StreamDesign(grammar, options)
