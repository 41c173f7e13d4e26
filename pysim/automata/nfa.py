"""Finite automata over tokens and calls of nonterminals, and how to make them small."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_

from pysim.automata.partition import representatives
from pysim.graphs import closure

ENTRY = 0
Edge = tuple[int, int, int]
"""Source, target and label. A label is a set of letters, held as the bits of an integer."""
Jumps = Iterable[tuple[int, int]]

# Determinising can take exponential time, so it is given up once it is clearly no gain.
_DETERMINISED_GROWTH = 3


@dataclass(frozen=True)
class Nfa:
    """Every state lies on a path from `ENTRY` to a final one. No edge leads to `ENTRY`."""

    successors: tuple[dict[int, int], ...]
    """For each state, the label of the edge to each target."""
    finals: frozenset[int]
    origins: tuple[int, ...]
    """For each state, the rules that it is a place in, as the bits of an integer."""

    @classmethod
    def build(
        cls, edges: Iterable[Edge], finals: Iterable[int], origins: Sequence[int], jumps: Jumps = ()
    ) -> Nfa:
        """A jump reads nothing, so its source is also a place in the rules of its target."""
        leaving: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for source, target, label in edges:
            if label:
                leaving[source].append((target, label))
        free: dict[int, list[int]] = defaultdict(list)
        for source, target in jumps:
            free[source].append(target)
        ends = set(finals)
        labels: dict[int, dict[int, int]] = {}
        sources: dict[int, list[int]] = defaultdict(list)
        accepting = set()
        gathered = list(origins)

        def visit(state: int) -> Iterable[int]:
            labels[state] = defaultdict(int)
            for reached in closure([state], free.__getitem__):
                gathered[state] |= origins[reached]
                if reached in ends:
                    accepting.add(state)
                for target, label in leaving[reached]:
                    labels[state][target] |= label
                    sources[target].append(state)
            return labels[state]

        closure([ENTRY], visit)
        live = sorted(closure(accepting, sources.__getitem__) | {ENTRY})
        number = {state: index for index, state in enumerate(live)}
        successors = tuple(
            {number[t]: label for t, label in sorted(labels[state].items()) if t in number}
            for state in live
        )
        finals = frozenset(number[state] for state in accepting)
        return cls(successors, finals, tuple(gathered[state] for state in live))

    @property
    def states(self) -> range:
        return range(len(self.successors))

    @cached_property
    def edges(self) -> list[Edge]:
        return [(s, t, label) for s in self.states for t, label in self.successors[s].items()]

    @cached_property
    def letters(self) -> int:
        """Every letter on any edge."""
        return reduce(or_, (label for _, _, label in self.edges), 0)

    @cached_property
    def deterministic(self) -> bool:
        # Labels add up to their union only if they are disjoint.
        rows = (row.values() for row in self.successors if len(row) > 1)
        return all(sum(labels) == reduce(or_, labels) for labels in rows)

    def merged(self, *, backward: bool = False) -> Nfa:
        """Merge the states that have the same future, or, `backward`, the same past."""
        if len(self.states) <= 2 or (backward and self.deterministic):
            return self
        predecessors: list[dict[int, int]] = [{} for _ in self.states]
        for source, target, label in self.edges:
            predecessors[target][source] = label
        successors = list(self.successors)
        ahead, behind = (predecessors, successors) if backward else (successors, predecessors)
        finals = () if backward else self.finals

        def signature(state: int, block_of: Mapping[int, int]) -> Hashable:
            labels: dict[int, int] = {}
            for neighbour, label in ahead[state].items():
                block = block_of[neighbour]
                labels[block] = labels[block] | label if block in labels else label
            return state == ENTRY, state in finals, frozenset(labels.items())

        return self._quotient(representatives(self.states, signature, behind.__getitem__))

    def _quotient(self, heir_of: Mapping[int, int]) -> Nfa:
        number = {heir: index for index, heir in enumerate(sorted(set(heir_of.values())))}
        if len(number) == len(self.states):
            return self
        renamed = [number[heir_of[state]] for state in self.states]
        rows: list[dict[int, int]] = [defaultdict(int) for _ in number]
        for source, target, label in self.edges:
            rows[renamed[source]][renamed[target]] |= label
        origins = [0] * len(number)
        for state, rules in zip(renamed, self.origins, strict=True):
            origins[state] |= rules
        finals = frozenset(renamed[state] for state in self.finals)
        return Nfa(tuple(dict(sorted(row.items())) for row in rows), finals, tuple(origins))

    def reduced(self) -> Nfa:
        """Merge states in both directions until no more will go."""
        current, backward = self.merged(), True
        while (smaller := current.merged(backward=backward)) is not current:
            current, backward = smaller, not backward
        return current

    def determinised(self) -> Nfa | None:
        """The subset construction, or None if it grows too large."""
        subsets = self.subsets(_DETERMINISED_GROWTH * len(self.states))
        if subsets is None:
            return None
        number = {subset: index for index, subset in enumerate(subsets)}
        edges = [(number[s], number[t], label) for s in subsets for label, t in subsets[s]]
        origins = [reduce(or_, map(self.origins.__getitem__, subset)) for subset in subsets]
        return Nfa.build(edges, (number[s] for s in subsets if s & self.finals), origins)

    def subsets(self, limit: int) -> dict[frozenset[int], list[tuple[int, frozenset[int]]]] | None:
        """Each set of states that can be live together, with its moves; None if past `limit`."""
        order = [frozenset([ENTRY])]
        moves: dict[frozenset[int], list[tuple[int, frozenset[int]]]] = {order[0]: []}
        for subset in order:
            moves[subset] = self._moves(subset)
            for _, targets in moves[subset]:
                if targets not in moves:
                    moves[targets] = []
                    order.append(targets)
            if len(order) > limit:
                return None
        return moves

    def _moves(self, subset: frozenset[int]) -> list[tuple[int, frozenset[int]]]:
        """Disjoint labels, each with all the states that it leads to from `subset`."""
        targets_of: dict[int, set[int]] = defaultdict(set)
        for state in sorted(subset):
            for target, label in self.successors[state].items():
                targets_of[label].add(target)
        return disjoint_labels(targets_of)


def disjoint_labels(targets_of: Mapping[int, Set[int]]) -> list[tuple[int, frozenset[int]]]:
    """Cut labels that overlap into parts that do not, each with the targets of all that hold it."""
    moves: list[tuple[int, frozenset[int]]] = []
    covered = 0
    for label, targets in targets_of.items():
        if label & covered:
            rest = ~label
            inside = [(both, reached | targets) for old, reached in moves if (both := old & label)]
            moves = inside + [(only, reached) for old, reached in moves if (only := old & rest)]
        if label & ~covered:
            moves.append((label & ~covered, frozenset(targets)))
        covered |= label
    return moves
