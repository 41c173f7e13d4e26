"""What a grammar says about a sentence of unknown tokens, as formulas.

This is a chart parser over the rules as the user wrote them, empty rules and cycles included. It
shares no code with the golden model or with any lowering, so it cannot inherit their mistakes.
"""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence, Set

from pysim.grammar.model import Grammar
from pysim.graphs import closure
from pysim.reference import empty_symbols
from rtl_gen.formal.deadline import Deadline
from rtl_gen.formal.graph import FALSE, TRUE, LogicGraph

Position = Sequence[Sequence[int]]
"""The alternatives at one position, each the bits of a token number."""

Item = int | tuple[int, ...]
"""A symbol, or two or more symbols with which some rule begins."""

Cell = dict[Item, int]
"""For one span, the condition under which each item derives it; FALSE where left out."""

Chart = dict[tuple[int, int], Cell]


class Reference:
    def __init__(self, grammar: Grammar, graph: LogicGraph, deadline: Deadline) -> None:
        self.grammar = grammar
        self.graph = graph
        self._deadline = deadline
        pairs = {rule.rhs[:n] for rule in grammar.rules for n in range(2, len(rule.rhs) + 1)}
        self._extensions: dict[Item, list[tuple[int, ...]]] = defaultdict(list)
        for pair in sorted(pairs):
            self._extensions[_item(pair[:-1])].append(pair)

        # One item covers the same span as another if all else beside that other can be empty.
        empty = empty_symbols(grammar)
        links: list[tuple[Item, Item]] = [(r.lhs, _item(r.rhs)) for r in grammar.rules if r.rhs]
        links += [(pair, _item(pair[:-1])) for pair in pairs if pair[-1] in empty]
        links += [(pair, pair[-1]) for pair in pairs if empty.issuperset(pair[:-1])]
        self._above = _reach([(child, parent) for parent, child in links])
        self._below = _reach(links)
        self.accepts_empty = grammar.start in empty

    def known(self, position: Position) -> int:
        return self._matches(position, frozenset(range(self.grammar.alphabet.size)))

    def accepts(self, sentence: Sequence[Position]) -> int:
        return self.chart(sentence)[0, len(sentence)].get(self.grammar.start, FALSE)

    def chart(self, sentence: Sequence[Position], longest: int | None = None) -> Chart:
        """The cell for each (start, end), up to a length of `longest`."""
        chart: Chart = {}
        for length in range(1, min(len(sentence), longest or len(sentence)) + 1):
            for start in range(len(sentence) - length + 1):
                end = start + length
                cell = (
                    self._joined(chart, start, end) if length > 1 else self._read(sentence[start])
                )
                chart[start, end] = self._spread(cell, self._above)
        return chart

    def forest(self, sentence: Sequence[Position]) -> Chart:
        """Like `chart`, but for taking part in a complete parse of the sentence."""
        graph, inside = self.graph, self.chart(sentence)
        wanted: Chart = {span: {} for span in inside}
        wanted[0, len(sentence)][self.grammar.start] = TRUE
        used: Chart = {}
        for (start, end), cell in reversed(inside.items()):
            outside = self._spread(wanted[start, end], self._below)
            used[start, end] = {i: graph.both(cell[i], outside.get(i, FALSE)) for i in cell}
            for middle in range(start + 1, end):
                for pair, joins in self._splits(inside[start, middle], inside[middle, end]):
                    takes_part = graph.both(joins, outside.get(pair, FALSE))
                    self._add(wanted[start, middle], _item(pair[:-1]), takes_part)
                    self._add(wanted[middle, end], pair[-1], takes_part)
        return used

    def _read(self, position: Position) -> Cell:
        terminals = ((t, self.grammar.symbols[t].tokens) for t in self.grammar.terminals)
        return {t: self._matches(position, tokens) for t, tokens in terminals if tokens}

    def _matches(self, position: Position, tokens: Set[int]) -> int:
        graph = self.graph
        return graph.any(graph.equals(word, token) for word in position for token in sorted(tokens))

    def _joined(self, chart: Chart, start: int, end: int) -> Cell:
        cell: Cell = {}
        for middle in range(start + 1, end):
            for pair, joins in self._splits(chart[start, middle], chart[middle, end]):
                self._add(cell, pair, joins)
        return cell

    def _splits(self, left: Cell, right: Cell) -> list[tuple[tuple[int, ...], int]]:
        self._deadline.remaining()
        return [
            (pair, self.graph.both(condition, right[pair[-1]]))
            for item, condition in left.items()
            for pair in self._extensions.get(item, ())
            if pair[-1] in right
        ]

    def _spread(self, found: Mapping[Item, int], reach: Callable[[Item], Set[Item]]) -> Cell:
        cell: Cell = {}
        for item, condition in found.items():
            for other in reach(item):
                self._add(cell, other, condition)
        return cell

    def _add(self, cell: Cell, item: Item, condition: int) -> None:
        if condition != FALSE:
            cell[item] = self.graph.either(cell.get(item, FALSE), condition)


def _item(symbols: tuple[int, ...]) -> Item:
    return symbols[0] if len(symbols) == 1 else symbols


def _reach(links: Sequence[tuple[Item, Item]]) -> Callable[[Item], Set[Item]]:
    """A function that gives an item and all those to which the links lead from it."""
    targets: dict[Item, list[Item]] = defaultdict(list)
    for source, target in links:
        targets[source].append(target)
    return functools.cache(lambda item: closure([item], lambda at: targets.get(at, ())))
