"""A grammar's rules as one trie per nonterminal, which every software parser here walks."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TypeVar

from pysim.grammar.analysis import nullable, productive
from pysim.grammar.model import Grammar, Rule
from pysim.graphs import closure, component_numbers

K = TypeVar("K")
V = TypeVar("V")


class Memo(dict[K, V]):
    """A table that fills itself, and costs one dictionary look-up once filled."""

    def __init__(self, compute: Callable[[K], V]) -> None:
        self._compute = compute

    def __missing__(self, key: K) -> V:
        value = self[key] = self._compute(key)
        return value


class RuleTrie:
    """A dot is a place in the rules of one nonterminal: the symbols read so far.

    Dots are numbered. Dot `A` is where the rules of symbol `A` begin, and a dot's number is
    higher than its parent's. Rules that derive no sentence are left out, so that any dot can be
    completed, and a rule written twice is one rule.
    """

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.size = size = len(grammar.symbols)
        deriving = productive(grammar)
        self.nullable = nullable(grammar)
        self.owner = list(range(size))
        self.parent = [-1] * size
        self.label = [-1] * size  # the symbol between the parent and this dot
        self.edges: list[dict[int, int]] = [{} for _ in range(size)]
        self.rule: dict[int, Rule] = {}  # the rule that ends at a dot
        for rule in grammar.rules:
            if len(deriving) == size or all(symbol in deriving for symbol in rule.rhs):
                self._insert(rule)

        self.can_end = [dot in self.rule for dot in range(len(self.edges))]
        for dot in reversed(range(size, len(self.edges))):
            if self.can_end[dot] and self.label[dot] in self.nullable:
                self.can_end[self.parent[dot]] = True

        # The dots one step on, over a symbol that can derive nothing.
        self.skips: dict[int, list[int]] = {}
        for dot, symbol in enumerate(self.label):
            if symbol in self.nullable:
                self.skips.setdefault(self.parent[dot], []).append(dot)

    def _insert(self, rule: Rule) -> None:
        dot, edges = rule.lhs, self.edges
        for symbol in rule.rhs:
            if symbol not in edges[dot]:
                edges[dot][symbol] = len(edges)
                edges.append({})
                self.owner.append(rule.lhs)
                self.parent.append(dot)
                self.label.append(symbol)
            dot = edges[dot][symbol]
        if dot not in self.rule or (rule.probability or 0) > (self.rule[dot].probability or 0):
            self.rule[dot] = rule

    def after_empty(self, dot: int) -> list[int]:
        """This dot and those that it reaches over symbols that derive nothing."""
        dots = [dot]
        for each in dots:
            dots += self.skips.get(each, ())
        return dots

    def _moves(self, dot: int) -> list[tuple[int, int]]:
        """(symbol, dot after it) for each symbol that can hold the next token."""
        return [move for each in self.after_empty(dot) for move in self.edges[each].items()]

    @cached_property
    def first_in(self) -> list[list[int]]:
        """For each symbol, the dots just after it where it holds a rule's first token."""
        dots: list[list[int]] = [[] for _ in range(self.size)]
        for owner in range(self.size):
            for symbol, dot in self._moves(owner):
                dots[symbol].append(dot)
        return dots

    @cached_property
    def corner_of(self) -> list[list[int]]:
        """For each symbol, the nonterminals that can begin with it in one step."""
        return [[self.owner[dot] for dot in dots] for dots in self.first_in]

    @cached_property
    def corners(self) -> list[list[int]]:
        """For each nonterminal, the symbols that it can begin with in one step."""
        return [[symbol for symbol, _ in self._moves(owner)] for owner in range(self.size)]

    @cached_property
    def family(self) -> list[int]:
        """Symbols that can begin with one another share a number; outer ones have lower ones."""
        return component_numbers(self.corner_of)

    def terminals(self, tokens: Iterable[int]) -> frozenset[int]:
        """The terminals that match any of these tokens. Unknown tokens match none."""
        table = self.grammar.terminals_of
        return frozenset(t for token in tokens if 0 <= token < len(table) for t in table[token])

    def beginning_with(self, terminals: Iterable[int]) -> set[int]:
        """The symbols that can begin with one of these terminals."""
        return closure(terminals, self.corner_of.__getitem__)
