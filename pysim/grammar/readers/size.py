"""The limits on a syntax tree, checked part by part so that a large one is never built."""

from __future__ import annotations

from pysim.grammar.source import GrammarSource, check_size

MAX_CHOICE_ITEMS = 500_000


class TreeSize:
    def __init__(self, source: GrammarSource) -> None:
        self._source = source
        self.most_in_choice = MAX_CHOICE_ITEMS
        self._choices = self._items = self._items_in_choice = 0

    def add_item(self, offset: int, count: int = 1) -> None:
        self._items += count
        self._items_in_choice += count
        if self._items_in_choice > self.most_in_choice:
            message = f"one choice passes the limit of {self.most_in_choice:,} items"
            raise self._source.error(message, offset)

    def end_choice(self, offset: int, items: int = 0, *, is_outermost: bool = True) -> None:
        """`items` are those that were not added one by one."""
        self._choices += 1
        self._items += items
        if is_outermost:
            self._items_in_choice = 0
        if problem := check_size(self._choices, self._items):
            raise self._source.error(problem, offset)
