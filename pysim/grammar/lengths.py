"""Which sentence lengths each part of a grammar can have, as bit masks: bit n for length n."""

from __future__ import annotations

import heapq
from collections.abc import Iterable

from pysim.grammar.model import Grammar
from pysim.grammar.prefixes import Prefixes


def possible_lengths(grammar: Grammar, max_len: int) -> list[int]:
    """The lengths, up to `max_len`, of each symbol's sentences."""
    count = len(grammar.symbols)
    return LengthGraph(grammar, max_len, range(count)).masks[:count]


class LengthGraph:
    """A grammar's symbols and the tails of its rules, as nodes with their possible lengths.

    A symbol's node has the symbol's number, and `choices` holds the node of each of its rules.
    A longer rule is a chain of `pairs`: its first symbol, and the node of the rest. `masks` is
    filled in for what the `roots` lead to; the default root is the start symbol.
    """

    def __init__(self, grammar: Grammar, max_len: int, roots: Iterable[int] = ()) -> None:
        self.max_len = max_len
        self.empty = len(grammar.symbols)
        tails = Prefixes(self.empty + 1)  # of the rules read backwards
        self.choices = [
            [tails.chain(rule.rhs[::-1])[-1] if rule.rhs else self.empty for rule in rules]
            for rules in grammar.rules_of
        ]
        self.pairs = {node: (first, rest) for (rest, first), node in tails.pairs.items()}
        self.order = self._children_first(roots or [grammar.start])
        self.masks = [0] * (self.empty + 1 + len(self.pairs))
        self._mirrors: dict[int, int] = {}
        seeds = {t: 0b10 for t in grammar.terminals if grammar.symbols[t].tokens}
        self._spread(seeds | {self.empty: 0b1})

    def children(self, node: int) -> list[int] | tuple[int, ...]:
        return self.choices[node] if node < self.empty else self.pairs.get(node, ())

    def splits(self, pair: int, length: int) -> int:
        """The lengths that a pair's first part can have when the whole has `length`."""
        first, rest = self.pairs[pair]
        if rest not in self._mirrors:
            self._mirrors[rest] = int(f"{self.masks[rest]:0{self.max_len + 1}b}"[::-1], 2)
        return self.masks[first] & (self._mirrors[rest] >> (self.max_len - length))

    def _children_first(self, roots: Iterable[int]) -> list[int]:
        """The nodes that `roots` lead to, each after its children unless they form a cycle."""
        order = []
        seen: set[int] = set()
        stack = [(-1, iter(roots))]
        while stack:
            child = next((child for child in stack[-1][1] if child not in seen), None)
            if child is None:
                order.append(stack.pop()[0])
            else:
                seen.add(child)
                stack.append((child, iter(self.children(child))))
        return order[:-1]

    def _spread(self, seeds: dict[int, int]) -> None:
        """Pass new lengths upwards. Inner loops settle first, so outer nodes are seldom redone."""
        rank = {node: index for index, node in enumerate(self.order)}
        parents: dict[int, list[tuple[int, int | None]]] = {node: [] for node in self.order}
        for node in self.order:
            siblings = self.pairs[node][::-1] if node in self.pairs else None
            for index, child in enumerate(self.children(node)):
                parents[child].append((node, siblings[index] if siblings else None))
        allowed = (2 << self.max_len) - 1
        fresh = {node: mask & allowed for node, mask in seeds.items() if node in rank}
        queue = sorted(rank[node] for node in fresh)
        while queue:
            node = self.order[heapq.heappop(queue)]
            news = fresh.pop(node)
            self.masks[node] |= news
            for parent, sibling in parents[node]:
                gained = news if sibling is None else _sums(news, self.masks[sibling])
                if gained := gained & allowed & ~self.masks[parent]:
                    if parent not in fresh:
                        heapq.heappush(queue, rank[parent])
                    fresh[parent] = fresh.get(parent, 0) | gained


def _sums(a: int, b: int) -> int:
    """Every sum of a length in `a` and one in `b`, taking a whole run of lengths at a time."""
    if (a ^ (a >> 1)).bit_count() > (b ^ (b >> 1)).bit_count():
        a, b = b, a
    total = 0
    while a:
        lowest = a & -a
        run = a & ~(a + lowest)
        a ^= run
        covered, width, spread = 1, run.bit_count(), b
        while covered < width:
            step = min(covered, width - covered)
            spread |= spread << step
            covered += step
        total |= spread << (lowest.bit_length() - 1)
    return total
