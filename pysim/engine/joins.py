"""A grammar as the batch kernel wants it: joins of two rows, and copies of one."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pysim.engine.trie import RuleTrie
from pysim.grammar.analysis import reachable
from pysim.grammar.prefixes import Prefixes
from pysim.graphs import component_numbers

Numbers = NDArray[np.uint32]


class Joins(NamedTuple):
    """A row is a symbol, or the first symbols of some rules. Copies lead to higher rows.

    Lists by token or by row lie end to end: that of `i` runs from `at[i]` to `at[i + 1]`.
    """

    start: int
    token_at: Numbers
    token_rows: Numbers
    join_at: Numbers  # by left row
    join_right: Numbers
    join_out: Numbers
    copy_at: Numbers
    copy_out: Numbers

    @property
    def rows(self) -> int:
        return len(self.join_at) - 1

    def triples(self) -> Iterator[tuple[int, int, int]]:
        """The left row, the right row and the row that they turn on."""
        lefts = np.repeat(np.arange(self.rows), np.diff(self.join_at)).tolist()
        return zip(lefts, self.join_right.tolist(), self.join_out.tolist(), strict=True)


def lower(trie: RuleTrie) -> Joins:
    """Split long rules, sharing prefixes; a join with a part that may be empty is also a copy."""
    used = reachable(trie.grammar)
    prefixes = Prefixes(trie.size)
    rules = [rule for rule in trie.rule.values() if rule.lhs in used and rule.rhs]
    joins = [(prefixes.chain(rhs[:-1])[-1], rhs[-1], lhs) for lhs, rhs, *_ in rules if rhs[1:]]
    joins[:0] = [(left, right, out) for (left, right), out in prefixes.pairs.items()]
    copies: list[list[int]] = [[] for _ in range(trie.size + len(prefixes.pairs))]
    for unit in (rule for rule in rules if len(rule.rhs) == 1):
        copies[unit.rhs[0]].append(unit.lhs)
    optional = set(trie.nullable)
    for left, right, out in joins:
        if left in optional:
            copies[right].append(out)
        if right in optional:
            copies[left].append(out)
            if left in optional:
                optional.add(out)
    return _numbered(trie, joins, copies)


def _numbered(trie: RuleTrie, joins: list[tuple[int, int, int]], copies: list[list[int]]) -> Joins:
    """Make one row of each cycle of copies, and put the rows in the order of the copies."""
    component = component_numbers(copies)
    last = max(component)
    row = [last - number for number in component]
    joins_of: list[set[tuple[int, int]]] = [set() for _ in range(last + 1)]
    for left, right, out in joins:
        joins_of[row[left]].add((row[right], row[out]))
    copies_of: list[set[int]] = [set() for _ in range(last + 1)]
    for source, outs in enumerate(copies):
        copies_of[row[source]].update(row[out] for out in outs if row[out] != row[source])
    pairs = [sorted(group) for group in joins_of]
    return Joins(
        row[trie.grammar.start],
        *end_to_end([[row[t] for t in terminals] for terminals in trie.grammar.terminals_of]),
        *end_to_end([[right for right, _ in group] for group in pairs]),
        np.array([out for group in pairs for _, out in group], np.uint32),
        *end_to_end(copies_of),
    )


def fixed_lengths(joins: Joins, longest: int) -> list[int]:
    """For each row, the one length of all its spans, if that is at most `longest`; otherwise 0."""
    varied, lengths = longest + 1, [0] * joins.rows  # until the end, 0 is for no span so far
    uses: list[list[tuple[int | None, int]]] = [
        [(None, out) for out in joins.copy_out[first:past].tolist()]
        for first, past in pairwise(joins.copy_at.tolist())
    ]
    for left, right, out in joins.triples():
        uses[left].append((right, out))
        uses[right].append((left, out))
    found = [(row, 1) for row in set(joins.token_rows.tolist())]
    for row, length in found:
        if lengths[row] not in (length, varied):
            length = lengths[row] = varied if lengths[row] else length
            for other, out in uses[row]:
                if other is None:
                    found.append((out, length))
                elif lengths[other]:
                    found.append((out, min(length + lengths[other], varied)))
    return [length % varied for length in lengths]


def end_to_end(lists: Sequence[Collection[int]]) -> tuple[Numbers, Numbers]:
    at = np.cumsum([0, *map(len, lists)], dtype=np.uint32)
    return at, np.array([number for each in lists for number in each], np.uint32)
