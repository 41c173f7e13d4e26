"""The order of the passes for the `folded` architecture, where every rule costs alike."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from pysim.arch.folded.contexts import add_contexts
from pysim.grammar.analysis import nullable
from pysim.grammar.lowering import passes
from pysim.grammar.lowering.edits import with_edits
from pysim.grammar.lowering.pipeline import Effect, Pass, Rewriting
from pysim.grammar.model import Grammar


@dataclass(frozen=True)
class Folded:
    """A grammar whose rules have one or two symbols. Unit rules may form cycles."""

    grammar: Grammar
    roots: tuple[int, ...]
    """The start symbol, or with edits one for each distance."""
    slots: tuple[int, ...]
    """For each root and reported rule, what joins a span to its context; see `contexts`."""
    effects: tuple[Effect, ...]


def fold(
    grammar: Grammar,
    max_len: int,
    reported: Sequence[int] = (),
    *,
    optimise: bool = True,
    edits: int = 0,
) -> Folded:
    """Each pass leaves the reported symbols their sentences, and their places in parses."""

    def merging(keep: Sequence[int]) -> list[Pass]:
        plan: list[Pass] = [
            ("equal pasts", partial(passes.merge_equal_pasts, keep=keep)),
            ("equal futures", partial(passes.merge_equal_futures, keep=keep)),
            ("shared joins", passes.share_joins),
        ]
        return plan if optimise else []

    copies = [grammar.copies_of(symbol) for symbol in reported]
    kept = [symbol for each in copies for symbol in each]
    done = Rewriting.begin(grammar, max_len + edits)
    if optimise:
        done = done.run(("token classes", partial(passes.merge_token_classes, keep=kept)))
    done = done.run(("shared prefixes", passes.share_prefixes), *merging(kept))
    roots: tuple[int, ...] = (grammar.start,)
    if edits:
        empty = grammar.start in nullable(grammar)
        edited, levels = with_edits(done.grammar, edits, accepts_empty=empty)
        copies = [[copy for symbol in each for copy in levels[symbol]] for each in copies]
        roots, kept = edited.starts, [*edited.starts, *(s for each in copies for s in each)]
        done = done.after("edits", edited).run(
            ("prune again", partial(passes.prune, max_len=max_len)),
            ("token classes", partial(passes.merge_token_classes, keep=kept)),
            *merging(kept),
        )
    slots: tuple[int, ...] = ()
    if reported:
        ring = done.grammar
        for root in roots:
            ring, more = add_contexts(ring, copies, root)
            slots += more
        done = done.after("contexts", ring).run(*merging([*slots, *roots]))
    return Folded(done.grammar, roots, slots, done.effects)
