"""Tinting each token of a grammar with the fields, and the start rule, that it is a part of.

A rule is copied for each way in which it can lie in those. The copies' tokens are numbered as if
the alphabet were repeated for each tint, so every later pass keeps them apart by itself.
"""

from __future__ import annotations

import enum
import itertools
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from pysim.errors import NeedsOtherCoreError
from pysim.grammar.captures import RulePath
from pysim.grammar.model import Alphabet, Grammar, Rule
from pysim.graphs import closure

_MAX_COPIES = 100_000
_MAX_LETTERS = 1 << 17


class Part(enum.IntEnum):
    """Of a field. A later one says more: where parses differ, it makes the longer field."""

    OUTSIDE = -3
    FIRST = -2
    LATER = -1


class Tint(NamedTuple):
    parts: tuple[int, ...]
    """For each path, a `Part`. Above a token it may also be how much of the path has been met."""
    start: int = 0


class Tinter:
    """Only the outermost of nested fields is tinted, unless its path's index is in `nested`.

    Each of those is then tinted in some parses, and passed over in others.
    """

    def __init__(
        self, grammar: Grammar, paths: Sequence[RulePath], nested: Collection[int] = ()
    ) -> None:
        self._grammar, self._paths, self._nested = grammar, paths, nested
        self.rules = {rule for path in paths for rule in path}
        self.tints = {Tint((Part.OUTSIDE,) * len(paths)): 0}
        """Each with its number."""

    def tinted(self, opened: Grammar) -> tuple[Grammar, list[int]]:
        """`opened` has no empty rules. Also gives the symbol that each new one is a copy of."""
        above = rules_above(opened, self._grammar, self.rules)
        symbols, sources = list(opened.symbols), list(range(len(opened.symbols)))
        numbers: dict[tuple[int, Tint], int] = {}
        copied: list[tuple[int, Tint]] = []
        size = opened.alphabet.size

        def copy(symbol: int, tint: Tint) -> int:
            parts = (
                part if part < 0 or symbol in above[path[part]] else Part.OUTSIDE
                for part, path in zip(tint.parts, self._paths, strict=True)
            )
            key = symbol, tint._replace(parts=tuple(parts))
            if key not in numbers:
                numbers[key] = len(symbols)
                copied.append(key)
                sources.append(symbol)
                symbols.append(opened.symbols[symbol])
                if (tokens := symbols[-1].tokens) is not None:
                    first = size * self.tints.setdefault(key[1], len(self.tints))
                    symbols[-1] = symbols[-1]._replace(tokens=frozenset(first + t for t in tokens))
                if len(copied) > _MAX_COPIES or size * len(self.tints) > _MAX_LETTERS:
                    raise NeedsOtherCoreError("these fields nest in too many ways; capture fewer")
            return numbers[key]

        start, rules = copy(opened.start, Tint((0,) * len(self._paths))), []
        for symbol, outer in copied:
            for tint, rule in itertools.product(self._in(symbol, outer), opened.rules_of[symbol]):
                if symbol == opened.start and self._grammar.starts:
                    tint = tint._replace(start=self._grammar.starts.index(rule.rhs[0]))
                later = tuple(Part.LATER if part == Part.FIRST else part for part in tint.parts)
                rest = (copy(child, tint._replace(parts=later)) for child in rule.rhs[1:])
                rhs = (copy(rule.rhs[0], tint), *rest)
                rules.append(Rule(numbers[symbol, outer], rhs, rule.location))
        letters = Alphabet(("",) * (size * len(self.tints)))
        return Grammar(tuple(symbols), tuple(rules), start, letters), sources

    def _in(self, symbol: int, outer: Tint) -> Iterator[Tint]:
        """The tints of a symbol's first child."""
        principals = self._grammar.principals
        rule = principals[symbol] if symbol < len(principals) else symbol
        choices: list[list[int]] = []
        for index, (part, path) in enumerate(zip(outer.parts, self._paths, strict=True)):
            if part < 0 or path[part] != rule:
                choices.append([part])
            elif part + 1 < len(path):
                choices.append([part + 1])
            else:
                choices.append([Part.FIRST, part] if index in self._nested else [Part.FIRST])
        return (outer._replace(parts=parts) for parts in itertools.product(*choices))


def rules_above(grammar: Grammar, named: Grammar, rules: Collection[int]) -> dict[int, set[int]]:
    """For each of the rules of `named`: its copies, and the symbols that lead to them."""
    return {rule: closure(named.copies_of(rule), grammar.parents_of.__getitem__) for rule in rules}
