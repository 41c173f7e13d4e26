"""The units of one cell of the chart, which serve for every span and every split.

The lowering cuts rules to two symbols with shared prefixes, and merges symbols that are built alike
or used alike. Each rule `A -> B C` is then one AND term over the left and right parts of a split. A
match unit ORs up to seven terms and holds the result until the span's last split. A symbol is the
OR of its match units and of the symbols that its unit rules name.
"""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from pysim.arch.folded.lowering import Folded
from pysim.graphs import closure, components

PAIRS_PER_MATCH = 7
"""With the unit's own state and its clear, as many as two levels of four-input LUTs take."""

Pair = tuple[int, int]


class Gate(NamedTuple):
    """A symbol over the current span: the OR of some units and of earlier gates, all by index."""

    terminals: tuple[int, ...]
    matches: tuple[int, ...]
    gates: tuple[int, ...]


class Cell:
    """A match unit turns on at any split where one of its pairs holds, until the span is done.

    A terminal unit does the same over the alternatives at a position. Gates follow unit rules.
    The symbols on a cycle of unit rules share a gate, so there is no loop.
    """

    def __init__(self, folded: Folded) -> None:
        grammar = folded.grammar
        used = closure([*folded.roots, *folded.slots], grammar.children)
        self.terminals: list[frozenset[int]] = []
        self.matches: list[list[Pair]] = []
        """Pairs of gates: one over the left part of a split, one over the right part."""
        self.gates: list[Gate] = []

        groups = list(components(sorted(used), grammar.unit_children))
        gate_of = {symbol: gate for gate, group in enumerate(groups) for symbol in group}
        for gate, group in enumerate(groups):
            sides: dict[int, set[tuple[int, ...]]] = defaultdict(set)
            for rule in (rule for symbol in group for rule in grammar.rules_of[symbol]):
                sides[len(rule.rhs)].add(tuple(gate_of[child] for child in rule.rhs))
            tokens = grammar.symbols[group[0]].tokens
            self.terminals += [] if tokens is None else [tokens]
            self.gates.append(
                Gate(
                    () if tokens is None else (len(self.terminals) - 1,),
                    self._add_matches([(left, right) for left, right in sides[2]]),
                    tuple(sorted(child for (child,) in sides[1] if child != gate)),
                )
            )

        pairs = [pair for match in self.matches for pair in match]
        self.pair_count = len(pairs)
        # In order of use, so that the bits of one block RAM feed neighbouring units.
        self.lefts = list(dict.fromkeys(left for left, _ in pairs))
        self.rights = list(dict.fromkeys(right for _, right in pairs))
        self.roots = [gate_of[root] for root in folded.roots]
        self.slots = [gate_of[slot] for slot in folded.slots]
        self.outputs = sorted({*self.roots, *self.slots, *self.lefts, *self.rights})
        """The gates that have a register."""

    def _add_matches(self, pairs: list[Pair]) -> tuple[int, ...]:
        first = len(self.matches)
        pairs = sorted(pairs, key=lambda pair: pair[::-1])
        for start in range(0, len(pairs), PAIRS_PER_MATCH):
            self.matches.append(pairs[start : start + PAIRS_PER_MATCH])
        return tuple(range(first, len(self.matches)))
