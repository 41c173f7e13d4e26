"""The packed forest as an and/or graph, read off a chart from the root down."""

from __future__ import annotations

import heapq
import math
from collections.abc import Sequence
from functools import cached_property

from pysim.engine.chart import Chart
from pysim.engine.trie import RuleTrie
from pysim.errors import ParsegateError
from pysim.grammar.model import Rule, Sentence
from pysim.graphs import closure

Node = tuple[int, int, int]
"""(label, start, end). The label is a symbol, or a dot: the symbols before it in a rule."""

Packing = tuple[Rule | int | None, tuple[int, ...]]
"""One way to make a node: a symbol's rule or a terminal's token, and its parts' numbers."""


class Graph:
    """The nodes that take part in a complete parse. Node 0 is the root, if there is one.

    Empty spans are alike wherever they are, so they all have start and end 0.
    """

    def __init__(self, trie: RuleTrie, sentence: Sentence, chart: Chart) -> None:
        self.trie = trie
        self.nodes: list[Node] = []
        self.packings: list[list[Packing]] = []
        self._numbers: dict[Node, int] = {}
        if chart.accepts:
            self._number(trie.grammar.start, 0, len(sentence))
        for node in self.nodes:  # grows as parts are found
            self.packings.append(self._packings(node, sentence, chart))
        self._numbers.clear()

    def _number(self, label: int, start: int, end: int) -> int:
        node = (label, start, end) if start < end else (label, 0, 0)
        number = self._numbers.setdefault(node, len(self.nodes))
        if number == len(self.nodes):
            self.nodes.append(node)
        return number

    def _packings(self, node: Node, sentence: Sentence, chart: Chart) -> list[Packing]:
        trie, number = self.trie, self._number
        label, start, end = node
        dots: Sequence[int]
        if label >= trie.size:
            dots = (label,)
        elif (tokens := trie.grammar.symbols[label].tokens) is not None:
            return [(token, ()) for token in dict.fromkeys(sentence[start]) if token in tokens]
        elif start < end:
            dots = chart.last_dots(label, start, end)
        else:
            dots = [dot for dot in trie.after_empty(label) if dot in trie.rule]
        packings: list[Packing] = []
        for dot in dots:
            rule = trie.rule[dot] if label < trie.size else None
            parent, symbol = trie.parent[dot], trie.label[dot]
            if parent < 0:
                packings.append((rule, ()))
            elif parent < trie.size:
                packings.append((rule, (number(symbol, start, end),)))
            else:
                # A rule's first symbol stands for the dot after it, which saves a node.
                left = trie.label[parent] if trie.parent[parent] < trie.size else parent
                for split in sorted(chart.splits[end][dot, start]) if start < end else (0,):
                    parts = (number(left, start, split), number(symbol, split, end))
                    packings.append((rule, parts))
        return packings

    def at_path(self, path: Sequence[int]) -> list[int]:
        """The nodes of the last symbol that lie within one of the symbol before, and so on."""

        def parts(node: int) -> list[int]:
            return [part for _, each in self.packings[node] for part in each]

        first, *others = (set(self.trie.grammar.copies_of(symbol)) for symbol in path)
        found = [number for number, node in enumerate(self.nodes) if node[0] in first]
        for copies in others:
            within = closure([part for node in found for part in parts(node)], parts)
            found = [node for node in within if self.nodes[node][0] in copies]
        return found

    @cached_property
    def bottom_up(self) -> list[int] | None:
        """The nodes, each after its parts; None if a node is part of itself."""
        uses = [0] * len(self.nodes)
        for packings in self.packings:
            for _, parts in packings:
                for part in parts:
                    uses[part] += 1
        order = [0] if uses and not uses[0] else []
        for node in order:
            for _, parts in self.packings[node]:
                for part in parts:
                    uses[part] -= 1
                    if not uses[part]:
                        order.append(part)
        return order[::-1] if len(order) == len(self.nodes) else None

    def count(self) -> int | float:
        if self.bottom_up is None:
            return math.inf
        counts = [0] * len(self.nodes)
        most_bits = 500_000 + 32 * len(self.nodes)  # empty rules can square a count at each level
        for node in self.bottom_up:
            total = 0
            for _, parts in self.packings[node]:
                if len(parts) == 2:
                    total += counts[parts[0]] * counts[parts[1]]
                else:
                    total += counts[parts[0]] if parts else 1
            if total.bit_length() > most_bits:
                raise ParsegateError(f"the count passes the limit of {most_bits:,} binary digits")
            counts[node] = total
        return counts[0] if counts else 0

    @cached_property
    def cheapest(self) -> tuple[list[float], list[int]]:
        """For each node, the least cost of a tree, and a packing that leads to a finite one."""
        costs, choices = [0.0] * len(self.nodes), [0] * len(self.nodes)
        if self.bottom_up is None:
            self._settle_cycles(costs, choices)
        elif self.trie.grammar.weighted:
            for node in self.bottom_up:
                options = [cost(packing, costs) for packing in self.packings[node]]
                costs[node] = min(options)
                choices[node] = options.index(costs[node])
        return costs, choices

    def _settle_cycles(self, costs: list[float], choices: list[int]) -> None:
        """Knuth's generalisation of Dijkstra's algorithm: settle the cheapest node first."""
        users: list[list[tuple[int, int]]] = [[] for _ in self.nodes]
        queue = []
        for node, packings in enumerate(self.packings):
            for choice, packing in enumerate(packings):
                for part in set(packing[1]):
                    users[part].append((node, choice))
                if not packing[1]:
                    queue.append((cost(packing, costs), node, choice))
        heapq.heapify(queue)
        settled = [False] * len(self.nodes)
        while queue:
            least, node, choice = heapq.heappop(queue)
            if settled[node]:
                continue
            settled[node], costs[node], choices[node] = True, least, choice
            for user, choice in users[node]:
                packing = self.packings[user][choice]
                if not settled[user] and all(settled[part] for part in packing[1]):
                    heapq.heappush(queue, (cost(packing, costs), user, choice))


IMPOSSIBLE = 1e9  # the cost of a rule of probability 0: finite, so that costs can be subtracted


def cost(packing: Packing, costs: Sequence[float]) -> float:
    """Minus the log probability of the best tree that begins with this packing."""
    rule, parts = packing
    total = sum([costs[part] for part in parts], 0.0)
    if isinstance(rule, Rule) and rule.probability is not None:
        total += -math.log(rule.probability) if rule.probability else IMPOSSIBLE
    return total
