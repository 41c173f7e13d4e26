"""All the parses of one sentence, packed."""

from __future__ import annotations

import itertools
import math
from collections.abc import Container, Iterator, Sequence
from functools import cached_property

from pysim.engine.chart import Chart
from pysim.engine.tables import tables_for
from pysim.forest.graph import IMPOSSIBLE, Graph
from pysim.forest.ranking import ranked_trees
from pysim.forest.tree import Tree
from pysim.grammar.captures import Field, RulePath, leftmost_longest
from pysim.grammar.collector import collector_paused
from pysim.grammar.model import Grammar, Sentence, Span


class Forest:
    """The parses of a sentence, in space at most cubic in its length. False if there are none."""

    @collector_paused()
    def __init__(
        self, grammar: Grammar, sentence: Sentence, allowed: Container[Span] | None = None
    ) -> None:
        """Given `allowed`, only the parses whose non-empty nonterminals all lie in it."""
        self.grammar = grammar
        tables = tables_for(grammar)
        self._graph = Graph(tables.trie, sentence, Chart(tables.guide, sentence, allowed))

    def __bool__(self) -> bool:
        return bool(self._graph.nodes)

    @cached_property
    def count(self) -> int | float:
        """The exact number of parses, or `math.inf`."""
        return self._graph.count()

    def trees(self, limit: int | None = None) -> Iterator[Tree]:
        """The trees, each built when asked for; those of a PCFG from most to least probable."""
        return itertools.islice((tree for tree, _ in self.scored_trees()), limit)

    def scored_trees(self) -> Iterator[tuple[Tree, float]]:
        """As `trees`, each with the product of its rules' probabilities."""
        return ranked_trees(self._graph)

    @cached_property
    def best(self) -> tuple[Tree, float] | None:
        """The most probable tree and its probability."""
        return next(self.scored_trees(), None)

    @cached_property
    def log_probability(self) -> float:
        """The natural logarithm of the best tree's probability, which itself may underflow."""
        cost = self._graph.cheapest[0][0] if self else IMPOSSIBLE
        return 0.0 - cost if cost < IMPOSSIBLE else -math.inf

    @cached_property
    def spans(self) -> frozenset[Span]:
        """The non-empty spans of all parses, those of terminals and hidden symbols included."""
        symbols = len(self.grammar.symbols)
        return frozenset(
            (label, start, end - start)
            for label, start, end in self._graph.nodes
            if label < symbols and start < end
        )

    def path_spans(self, paths: Sequence[RulePath]) -> list[Field]:
        """The non-empty spans of each path in all parses, in no order."""
        nodes = self._graph.nodes
        return [
            (index, start, end - start)
            for index, path in enumerate(paths)
            for _, start, end in map(nodes.__getitem__, self._graph.at_path(path))
            if start < end
        ]

    def fields(self, paths: Sequence[RulePath]) -> list[Field]:
        """What `--capture` gives: each path's leftmost, longest spans that do not overlap."""
        return leftmost_longest(self.path_spans(paths), paths)
