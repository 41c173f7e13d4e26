"""The one grammar form: plain context-free rules over numbered symbols, with source positions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pysim.errors import Diagnostic, Location

Sentence = Sequence[Sequence[int]]
"""For each position, the token numbers that may stand there (usually one)."""
Span = tuple[int, int, int]
"""A symbol, its start counted from 0, and its length."""


class Symbol(NamedTuple):
    """A terminal, which matches any one of `tokens`, or a nonterminal, whose `tokens` is None.

    A hidden nonterminal is a helper that a reader or a lowering added, for a group or a
    repetition. Trees show its children in its place. Lowering fills in `origins`: the user's
    rules that the symbol stands for, whole or in part, by their symbols' numbers.

    Several symbols may be copies of one rule, made for `--exclude` or for the values of features.
    They share a name, or, where their names show features, a `rule`.
    """

    name: str
    location: Location
    tokens: frozenset[int] | None = None
    hidden: bool = False
    origins: frozenset[int] = frozenset()
    rule: str = ""

    @property
    def rule_name(self) -> str:
        return self.rule or self.name


class Rule(NamedTuple):
    """`lhs -> rhs`, as indices into `Grammar.symbols`. Only a PCFG gives probabilities."""

    lhs: int
    rhs: tuple[int, ...]
    location: Location
    probability: float | None = None


@dataclass(frozen=True)
class Alphabet:
    """Token numbers: a word's index in `words`, or, where `words` is None, a byte's value."""

    words: tuple[str, ...] | None

    @property
    def size(self) -> int:
        """How many tokens there are. Numbers from here on stand for unknown words."""
        return 256 if self.words is None else len(self.words)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words or ())}


@dataclass(frozen=True, eq=False)
class Grammar:
    symbols: tuple[Symbol, ...]
    rules: tuple[Rule, ...]
    start: int
    alphabet: Alphabet
    notes: tuple[Diagnostic, ...] = ()
    """Warnings about the grammar's text, which the rules alone no longer show."""
    starts: tuple[int, ...] = ()
    """The start rules, if the user named several. `start` is then a hidden choice among them."""

    def is_terminal(self, symbol: int) -> bool:
        return self.symbols[symbol].tokens is not None

    def children(self, symbol: int) -> list[int]:
        """The symbols on the right sides of this one's rules, with repeats."""
        return [child for rule in self.rules_of[symbol] for child in rule.rhs]

    def unit_children(self, symbol: int) -> list[int]:
        return [rule.rhs[0] for rule in self.rules_of[symbol] if len(rule.rhs) == 1]

    def copies_of(self, symbol: int) -> Sequence[int]:
        """All the symbols that stand for the same rule as this one, itself included."""
        return self._copies[self.principals[symbol]]

    @cached_property
    def _copies(self) -> dict[int, list[int]]:
        copies: dict[int, list[int]] = {}
        for symbol, principal in enumerate(self.principals):
            copies.setdefault(principal, []).append(symbol)
        return copies

    @cached_property
    def principals(self) -> tuple[int, ...]:
        """For each symbol, the first one of its rule. Spans are reported under that number."""
        first: dict[str, int] = {}
        return tuple(
            first.setdefault(s.rule_name, n) if s.rule or not (s.hidden or s.tokens) else n
            for n, s in enumerate(self.symbols)
        )

    @cached_property
    def files(self) -> frozenset[str]:
        """Those that it was read from."""
        of_rules = (rule.location.file for rule in self.rules)
        return frozenset(symbol.location.file for symbol in self.symbols).union(of_rules)

    @cached_property
    def weighted(self) -> bool:
        return any(rule.probability is not None for rule in self.rules)

    @cached_property
    def terminals(self) -> tuple[int, ...]:
        return tuple(s for s in range(len(self.symbols)) if self.is_terminal(s))

    @cached_property
    def nonterminals(self) -> tuple[int, ...]:
        return tuple(s for s in range(len(self.symbols)) if not self.is_terminal(s))

    @cached_property
    def rules_of(self) -> tuple[tuple[Rule, ...], ...]:
        """For each symbol, the rules that define it, in the user's order."""
        groups: list[list[Rule]] = [[] for _ in self.symbols]
        for rule in self.rules:
            groups[rule.lhs].append(rule)
        return tuple(map(tuple, groups))

    @cached_property
    def parents_of(self) -> tuple[tuple[int, ...], ...]:
        """For each symbol, the left sides of the rules that use it, with repeats."""
        groups: list[list[int]] = [[] for _ in self.symbols]
        for rule in self.rules:
            for child in rule.rhs:
                groups[child].append(rule.lhs)
        return tuple(map(tuple, groups))

    @cached_property
    def terminals_of(self) -> tuple[tuple[int, ...], ...]:
        """For each token, the terminals that match it."""
        groups: list[list[int]] = [[] for _ in range(self.alphabet.size)]
        for terminal in self.terminals:
            for token in self.symbols[terminal].tokens or ():
                groups[token].append(terminal)
        return tuple(map(tuple, groups))
