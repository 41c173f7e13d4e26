"""The order of the passes for the `folded` architecture, where every rule costs alike."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from pysim.arch.folded.contexts import add_contexts
from pysim.grammar.empty_rules import remove_empty_rules
from pysim.grammar.lowering import passes
from pysim.grammar.lowering.pipeline import Effect, effect_of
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
    effects: list[Effect] = []

    def noted(name: str, result: Grammar) -> Grammar:
        effects.append(effect_of(name, result))
        return result

    def merged(grammar: Grammar, keep: Sequence[int]) -> Grammar:
        if not optimise:
            return grammar
        grammar = noted("equal pasts", passes.merge_equal_pasts(grammar, keep))
        grammar = noted("equal futures", passes.merge_equal_futures(grammar, keep))
        return noted("shared joins", passes.share_joins(grammar))

    noted("as written", grammar)
    grammar = noted("empty rules", remove_empty_rules(grammar))
    grammar = noted("prune", passes.prune(grammar, max_len))
    if optimise:
        grammar = noted("token classes", passes.merge_token_classes(grammar, reported))
    grammar = merged(noted("shared prefixes", passes.share_prefixes(grammar)), reported)
    slots: tuple[int, ...] = ()
    if reported:
        grammar, slots = add_contexts(grammar, reported)
        grammar = merged(noted("contexts", grammar), slots)
    return Folded(grammar, slots, tuple(effects))
