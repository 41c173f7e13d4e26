"""Which of two match units of one nonterminal unit is the stronger (section 3)."""

from __future__ import annotations

import hashlib
from collections.abc import Callable

from pysim.arch.dynamic.settings import Dynamics
from pysim.grammar.model import Grammar, Rule
from pysim.graphs import components

Division = tuple[int, ...]
Production = tuple[int, tuple[int, ...]]
"""A rule's left and right sides."""
Preference = Callable[[Rule], float | None]
"""Gives a rule's share among those of its left side, from 0 to 1, if it has one."""
_WEAKEST, _STRONGEST = 0.51, 0.99


def probability(rule: Rule) -> float | None:
    return rule.probability


class Ranking:
    """Ranks and inhibiting weights, which depend on a match unit's rule and division alone.

    So a sentence gets the same tree from a network of any length. The grammar has no empty rules.
    """

    def __init__(
        self, grammar: Grammar, dynamics: Dynamics, preference: Preference = probability
    ) -> None:
        self.dynamics = dynamics
        self._preference = preference
        self._places = {rule[:2]: place for place, rule in enumerate(grammar.rules)}
        self._written = len(grammar.rules)
        renaming = (rule.lhs for rule in grammar.rules if len(rule.rhs) == 1)
        cycles = components(renaming, grammar.unit_children)
        self._cycle_of = {symbol: cycle[0] for cycle in cycles for symbol in cycle}

    def append(self, rule: Rule) -> None:
        """Rank a learned rule below all others."""
        self._places.setdefault(rule[:2], self._written + len(self._places))

    def is_cyclic(self, rule: Rule) -> bool:
        """Whether a unit could come to support itself through this rule."""
        cycle = self._cycle_of.get(rule.lhs)
        return len(rule.rhs) == 1 and cycle is not None and cycle == self._cycle_of.get(rule.rhs[0])

    def weight(self, rule: Rule, division: Division) -> float:
        """The size of the weight on the inhibiting links from a match unit to its siblings."""
        share = self._preference(rule)
        if share is None:
            seed = repr((self.dynamics.seed, rule.lhs, rule.rhs, division)).encode()
            share = int.from_bytes(hashlib.blake2s(seed, digest_size=4).digest()) / 2**32
        return _WEAKEST + share * (_STRONGEST - _WEAKEST)

    def key(self, rule: Rule, division: Division) -> tuple[float, ...]:
        """Sorts the stronger first: by weight or preference, then as written, then longest left."""
        if self.dynamics.mutual:
            strength = self.weight(rule, division)
        else:
            strength = self._preference(rule) or 0
        return -strength, self._places[rule[:2]], *(-length for length in division)
