"""A rule's right-hand side, built token by token on a stack, so nesting never recurses."""

from __future__ import annotations

from pysim.errors import ParsegateError
from pysim.grammar.expressions.tree import Choice, Concatenation, Expression, Repeat
from pysim.grammar.readers.size import TreeSize
from pysim.grammar.source import MAX_NESTING, MAX_REPEAT, GrammarSource

Bounds = tuple[int, int | None] | tuple[int, int | None, Expression]
"""The fields of a `Repeat` after its item."""

_CLOSERS = {"(": ")", "[": "]"}


class ExpressionStack:
    """Choices, `(groups)` and `[options]`. The reader keeps `offset` at the token in hand."""

    def __init__(self, source: GrammarSource, *, allow_empty: bool = False) -> None:
        self.source = source
        self.offset = 0
        self.items: list[Expression] = []  # of the choice in hand
        self.groups: list[tuple[int, Bounds | None, list[Concatenation], list[Expression]]] = []
        self._options: list[Concatenation] = []
        self._allow_empty = allow_empty
        self.size = TreeSize(source)

    def error(self, message: str) -> ParsegateError:
        return self.source.error(message, self.offset)

    def bounds(self, least: str, most: str) -> tuple[int, int | None]:
        """A repetition's bounds from their digits, either of which may be missing."""
        # `int` refuses very long numbers.
        low, high = int(least.lstrip("0")[:20] or 0), int(most.lstrip("0")[:20] or 0)
        if max(low, high) > MAX_REPEAT:
            raise self.error(f"the count passes the limit of {MAX_REPEAT:,}")
        if most and high < low:
            raise self.error(f"a repetition of at least {low} and at most {high} is impossible")
        return low, high if most else None

    def add(self, item: Expression, bounds: Bounds | None = None) -> None:
        self.size.add_item(self.offset)
        self.items.append(Repeat(item.offset, item, *bounds) if bounds else item)

    def punctuate(self, mark: str, bounds: Bounds | None = None) -> None:
        """Take a bracket, or else the mark between two choices."""
        if mark in _CLOSERS:
            self._open(bounds)
        elif mark in ")]":
            self._close(mark)
        else:
            self._end_choice()

    def repeat_last(self, bounds: Bounds) -> None:
        if not self.items:
            raise self.error("there is nothing before this to repeat")
        self.size.add_item(self.offset)
        self.items[-1] = Repeat(self.offset, self.items[-1], *bounds)

    def _end_choice(self) -> None:
        if not self.items and not self._allow_empty:
            raise self.error("a choice is empty here")
        first = self.items[0] if self.items else self
        while isinstance(first, Repeat):
            first = first.item
        self._options.append(Concatenation(first.offset, self.items))
        self.items = []
        self.size.end_choice(self.offset, is_outermost=not self.groups)

    def _open(self, bounds: Bounds | None) -> None:
        if len(self.groups) >= MAX_NESTING:
            raise self.error(f"groups nest deeper than the limit of {MAX_NESTING:,}")
        self.groups.append((self.offset, bounds, self._options, self.items))
        self._options, self.items = [], []

    def _close(self, closer: str) -> None:
        if not self.groups:
            raise self.error(f"this {closer!r} closes nothing")
        offset, bounds, options, items = self.groups[-1]
        opener = self.source.text[offset]
        if closer != (expected := _CLOSERS[opener]):
            _, line, column = self.source.locate(offset)
            raise self.error(f"expected {expected!r}, for the {opener!r} at {line}:{column}")
        self._end_choice()
        self.groups.pop()
        group = Choice(offset, self._options)
        self.offset, self._options, self.items = offset, options, items
        self.add(Repeat(offset, group, 0, 1) if closer == "]" else group, bounds)

    def finish(self) -> list[Concatenation]:
        """The rule's choices. The stack is then ready for the next rule."""
        if self.groups:
            self.offset = self.groups[-1][0]
            raise self.error(f"this {self.source.text[self.offset]!r} is not closed")
        self._end_choice()
        options, self._options = self._options, []
        return options
