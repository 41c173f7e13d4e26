"""Regular rules as deterministic automata."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping, Sequence

from pysim.automata.nfa import ENTRY
from pysim.grammar.analysis import nullable
from pysim.grammar.empty_rules import remove_empty_rules
from pysim.grammar.lowering.inlining import recursive_automata
from pysim.grammar.lowering.passes import prune
from pysim.grammar.model import Grammar, Rule
from pysim.grammar.trimming import trimmed
from pysim.graphs import closure

MAX_STATES = 20_000

Subset = frozenset[int]
"""A deterministic state, as states of the NFA. From the empty one, nothing more can match."""

START: Subset = frozenset([ENTRY])


class Dfa:
    """Sets of tokens are held as the bits of an integer."""

    def __init__(self, moves: Mapping[Subset, list[tuple[int, Subset]]], finals: Subset) -> None:
        self._finals = finals
        self._moves = {
            state: [*each, (~sum(label for label, _ in each), frozenset())]
            for state, each in {**moves, frozenset(): []}.items()
        }

    def accepts(self, state: Subset) -> bool:
        return not self._finals.isdisjoint(state)

    def split(self, state: Subset, tokens: int) -> list[tuple[int, Subset]]:
        """`tokens` in disjoint parts, each with the state that it leads to."""
        return [(part, after) for label, after in self._moves[state] if (part := label & tokens)]


def dfa_of(grammar: Grammar, choices: Iterable[Sequence[int]]) -> Dfa | None:
    """For any one of these rows of symbols; None if they embed themselves, or are too large."""
    part = grammar_of(grammar, choices)
    automata = recursive_automata(prune(remove_empty_rules(part)))
    if automata is None or automata.callees or not (moves := automata.root.subsets(MAX_STATES)):
        return None
    finals = automata.root.finals
    return Dfa(moves, finals | START if part.start in nullable(part) else finals)


def grammar_of(grammar: Grammar, choices: Iterable[Sequence[int]]) -> Grammar:
    """The part of a grammar that these rows of symbols use, with a new start for any of them."""
    top, symbol = len(grammar.symbols), grammar.symbols[grammar.start]
    rules = [Rule(top, tuple(rhs), symbol.location) for rhs in choices]
    for used in sorted(closure((s for rule in rules for s in rule.rhs), grammar.children)):
        rules += grammar.rules_of[used]
    whole = dataclasses.replace(
        grammar,
        symbols=(*grammar.symbols, symbol._replace(hidden=True)),
        rules=tuple(rules),
        start=top,
        starts=(),
    )
    return trimmed(whole, keep_words=True)
