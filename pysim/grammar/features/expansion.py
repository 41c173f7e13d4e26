"""The categories that a feature grammar's rules can build, found from the words upwards.

A category keeps whatever no rule has settled as a variable or a missing feature, so a word that
suits any number is one category, and gives one parse.
"""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from pysim.errors import ParsegateError
from pysim.grammar.features.structures import (
    MAX_VALUES,
    Frozen,
    TooManyValuesError,
    freeze,
    thaw,
    unify,
)
from pysim.grammar.source import GrammarSource

MAX_STEPS = 500_000


class Category(NamedTuple):
    name: str
    features: Frozen


Part = str | frozenset[Category]
"""A word, or any one of some categories."""


@dataclass(frozen=True, eq=False)
class Production:
    name: str
    items: tuple[tuple[str, bool], ...]  # each one's text, and whether it is a word
    structures: tuple[Frozen, ...]  # of the left side and then of each item that is no word
    source: GrammarSource
    offset: int

    @property
    def children(self) -> list[str]:
        return [text for text, is_word in self.items if not is_word]

    def error(self, message: str) -> ParsegateError:
        return self.source.error(message, self.offset)


class _Partial(NamedTuple):
    """A production with some children matched: its left side and the others, as they now are."""

    production: Production
    structures: tuple[Frozen, ...]


class Expansion:
    def __init__(self, productions: Iterable[Production]) -> None:
        self.categories: dict[str, dict[Category, list[_Partial]]] = defaultdict(dict)
        self._waiting: dict[str, list[_Partial]] = defaultdict(list)
        self._ways: dict[_Partial, dict[_Partial, list[Category]]] = {}
        self._budget = MAX_STEPS
        self._pairs: list[Iterator[tuple[_Partial, Category]]] = []
        for production in productions:
            self._add(_Partial(production, production.structures))
        # The newest first, so that a value that grows without end soon passes the limit.
        while self._pairs:
            if pair := next(self._pairs[-1], None):
                self._combine(*pair)
            else:
                self._pairs.pop()

    def _spend(self, production: Production) -> None:
        self._budget -= 1
        if self._budget < 0:
            raise production.error(f"expanding features passes the limit of {MAX_STEPS:,} steps")

    def _add(self, item: _Partial) -> None:
        self._ways[item] = defaultdict(list)
        production, (built, *missing) = item
        if missing:
            name = production.children[-len(missing)]
            self._waiting[name].append(item)
            self._pairs.append(itertools.product([item], self.categories[name]))
            return
        category, known = Category(production.name, built), self.categories[production.name]
        if category not in known:
            self._pairs.append(itertools.product(self._waiting[category.name], [category]))
        known.setdefault(category, []).append(item)

    def _combine(self, item: _Partial, child: Category) -> None:
        self._spend(item.production)
        built, wanted, *rest = thaw(item.structures)
        if not unify(wanted, *thaw([child.features])):
            return
        try:
            after = _Partial(item.production, freeze([built, *rest]))
        except TooManyValuesError:
            message = f"this rule's features grow past the limit of {MAX_VALUES} values"
            raise item.production.error(f"{message}; each needs a finite set of them") from None
        if after not in self._ways:
            self._add(after)
        self._ways[after][item].append(child)

    def rules(self, category: Category) -> Iterator[tuple[Production, tuple[Part, ...]]]:
        """The category's rules. No two give it the same children, so each tree comes once."""
        alike: dict[object, list[_Partial]] = defaultdict(list)
        for item in self.categories[category.name][category]:
            alike[item.production.items].append(item)
        for items in alike.values():
            rows = [row for item in items for row in self._rows(item)]
            production = items[0].production
            if len(items) > 1:
                rows = list(dict.fromkeys(self._singly(production, rows)))
            for children in map(iter, rows):
                parts = (text if is_word else next(children) for text, is_word in production.items)
                yield production, tuple(parts)

    def _rows(self, last: _Partial) -> Iterator[tuple[frozenset[Category], ...]]:
        """Children that leave the rest of a production alike stand together."""
        stack: list[tuple[_Partial, tuple[frozenset[Category], ...]]] = [(last, ())]
        while stack:
            item, row = stack.pop()
            self._spend(item.production)
            if not self._ways[item]:
                yield row
            stack += [(before, (frozenset(by), *row)) for before, by in self._ways[item].items()]

    def _singly(
        self, production: Production, rows: list[tuple[frozenset[Category], ...]]
    ) -> Iterator[tuple[frozenset[Category], ...]]:
        for row in rows:
            for children in itertools.product(*(sorted(part, key=repr) for part in row)):
                self._spend(production)
                yield tuple(frozenset([child]) for child in children)
