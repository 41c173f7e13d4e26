"""The order of the passes for the `folded` architecture, where every rule costs alike."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from pysim.arch.folded.contexts import add_contexts
from pysim.grammar.lowering import passes
from pysim.grammar.lowering.pipeline import Effect, Pass, Rewriting
from pysim.grammar.model import Grammar


@dataclass(frozen=True)
class Folded:
    """A grammar whose rules have one or two symbols. Unit rules may form cycles."""

    grammar: Grammar
    slots: tuple[int, ...]
    """For each reported rule, the symbol that joins its span to a context; see `contexts`."""
    effects: tuple[Effect, ...]


def fold(
    grammar: Grammar, max_len: int, reported: Sequence[int] = (), *, optimise: bool = True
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
    done = Rewriting.begin(grammar, max_len)
    if optimise:
        done = done.run(("token classes", partial(passes.merge_token_classes, keep=kept)))
    done = done.run(("shared prefixes", passes.share_prefixes), *merging(kept))
    slots: tuple[int, ...] = ()
    if reported:
        ring, slots = add_contexts(done.grammar, copies)
        done = done.after("contexts", ring).run(*merging(slots))
    return Folded(done.grammar, slots, done.effects)
