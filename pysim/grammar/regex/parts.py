"""A pattern's parts, with its flags applied and its anchors spelt as look-around."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from pysim.grammar.regex.characters import ANY, NOT_NEWLINE, Ranges, category, matched_by, parser

MAX_PATTERN = 100_000  # characters

# The parser keeps no positions, so what it may refuse is found again in the text.
_MARKS = re.compile(
    r"""\\[0-7]{3} | (?P<reference> \\[1-9] | \(\?P= | \(\?\( ) | (?P<behind> \(\?<[=!] )
      | \\. | \[\^?\]?(?:[^\]\\]|\\.)*+\] | \(\?\#[^)]*+""",
    re.VERBOSE | re.DOTALL,
)


class PatternError(Exception):
    def __init__(self, message: str, position: int = 0) -> None:
        super().__init__(message)
        self.position = position


@dataclass(frozen=True)
class Characters:
    ranges: Ranges


@dataclass(frozen=True)
class Concat:
    items: tuple[Part, ...]


@dataclass(frozen=True)
class Alternation:
    """The options, in the order in which they are tried."""

    items: tuple[Part, ...]


@dataclass(frozen=True)
class Repetition:
    item: Part
    least: int
    most: int | None
    lazy: bool = False


@dataclass(frozen=True)
class NamedGroup:
    item: Part
    name: str


@dataclass(frozen=True)
class AtomicGroup:
    """Only the match that is found first."""

    item: Part


@dataclass(frozen=True)
class LookAhead:
    item: Part
    negated: bool = False


@dataclass(frozen=True)
class LookBehind:
    ranges: Ranges
    negated: bool = False


Part = (
    Characters
    | Concat
    | Alternation
    | Repetition
    | NamedGroup
    | AtomicGroup
    | LookAhead
    | LookBehind
)

_TEXT_START, _LINE_START = LookBehind(ANY, True), LookBehind(NOT_NEWLINE, True)
_TEXT_END, _LINE_END = LookAhead(Characters(ANY), True), LookAhead(Characters(NOT_NEWLINE), True)
_LAST_LINE_END = LookAhead(Concat((Repetition(Characters(((10, 10),)), 0, 1), _TEXT_END)))


def parse(pattern: str) -> Part:
    if len(pattern) > MAX_PATTERN:
        raise PatternError(f"the pattern passes the limit of {MAX_PATTERN:,} characters")
    try:
        with warnings.catch_warnings(action="ignore"):  # about what later versions may mean
            parsed = parser.parse(pattern)
    except re.error as error:
        raise PatternError(error.msg, error.pos or 0) from None
    except (OverflowError, ValueError) as error:
        raise PatternError(str(error)) from None
    return _Translator(pattern).row(parsed, parsed.state.flags)


def walk(part: Part) -> Iterator[Part]:
    stack = [part]
    while stack:
        yield (part := stack.pop())
        if isinstance(part, Concat | Alternation):
            stack += part.items
        elif not isinstance(part, Characters | LookBehind):
            stack.append(part.item)


def without_outer_anchors(part: Part, *, first: bool = True, last: bool = True) -> Part:
    """Matched whole, a pattern needs no `^` before it and no `$` after it."""
    if (first and part in (_TEXT_START, _LINE_START)) or (
        last and part in (_TEXT_END, _LINE_END, _LAST_LINE_END)
    ):
        return Concat(())
    if isinstance(part, NamedGroup):
        return NamedGroup(without_outer_anchors(part.item, first=first, last=last), part.name)
    if not isinstance(part, Concat | Alternation):
        return part
    items = list(part.items)
    for index, item in enumerate(items):
        begins = first and (isinstance(part, Alternation) or index == 0)
        ends = last and (isinstance(part, Alternation) or index == len(items) - 1)
        if begins or ends:
            items[index] = without_outer_anchors(item, first=begins, last=ends)
    return type(part)(tuple(items))


class _Translator:
    def __init__(self, pattern: str) -> None:
        self._pattern = pattern
        self._behinds = 0
        self._sets: dict[tuple[str, int], Characters] = {}

    def row(self, items: Any, flags: int) -> Part:
        names = {number: name for name, number in items.state.groupdict.items()}
        parts = tuple([self._part(item, flags, names) for item in items])
        return parts[0] if len(parts) == 1 else Concat(parts)

    def _part(self, item: tuple[Any, Any], flags: int, names: dict[int, str]) -> Part:
        kind, value = item[0].name, item[1]
        if kind in ("LITERAL", "NOT_LITERAL", "IN", "ANY"):
            if (key := (repr(item), flags)) not in self._sets:
                self._sets[key] = Characters(matched_by(item, flags))
            return self._sets[key]
        if kind == "BRANCH":
            return Alternation(tuple([self.row(option, flags) for option in value[1]]))
        if kind == "SUBPATTERN":
            number, added, removed, items = value
            if added & parser.TYPE_FLAGS:
                flags &= ~parser.TYPE_FLAGS
            inner = self.row(items, (flags | added) & ~removed)
            return NamedGroup(inner, names[number]) if number in names else inner
        if kind.endswith("_REPEAT"):
            least, most, inner = value[0], value[1], self.row(value[2], flags)
            most = None if most == parser.MAXREPEAT else most
            if kind == "POSSESSIVE_REPEAT":
                return AtomicGroup(Repetition(AtomicGroup(inner), least, most))
            return Repetition(inner, least, most, kind == "MIN_REPEAT")
        if kind == "ATOMIC_GROUP":
            return AtomicGroup(self.row(value, flags))
        return self._condition(kind, value, flags)

    def _condition(self, kind: str, value: Any, flags: int) -> Part:
        if kind == "AT":
            return _anchor(value.name, flags)
        if kind == "FAILURE":
            return Alternation(())
        if not kind.startswith("ASSERT"):
            raise self._error("back-references are not supported: no grammar can hold them")
        direction, items = value
        if direction > 0:
            return LookAhead(self.row(items, flags), kind == "ASSERT_NOT")
        index, self._behinds = self._behinds, self._behinds + 1
        inner = self.row(items, flags)
        options: Iterable[Part] = inner.items if isinstance(inner, Alternation) else [inner]
        ranges: list[tuple[int, int]] = []
        for option in options:
            if not isinstance(option, Characters):
                raise self._error("a look-behind may only hold one character", "behind", index)
            ranges += option.ranges
        return LookBehind(tuple(ranges), kind == "ASSERT_NOT")

    def _error(self, message: str, kind: str = "reference", index: int = 0) -> PatternError:
        places = [mark.start() for mark in _MARKS.finditer(self._pattern) if mark[kind]]
        return PatternError(message, places[index] if index < len(places) else 0)


def _anchor(name: str, flags: int) -> Part:
    lines = flags & re.MULTILINE
    if name.startswith("AT_BEGINNING"):
        return _LINE_START if lines and name == "AT_BEGINNING" else _TEXT_START
    if name.startswith("AT_END"):
        return _TEXT_END if name != "AT_END" else _LINE_END if lines else _LAST_LINE_END
    word, differs = category(r"\w", flags & re.ASCII), name == "AT_BOUNDARY"
    sides = [
        Concat((LookBehind(word, no), LookAhead(Characters(word), no != differs)))
        for no in (False, True)
    ]
    if differs or re.fullmatch(r"\B", ""):  # which depends on the version of Python
        return Alternation(tuple(sides))
    return Concat(
        (Alternation(tuple(sides)), Alternation((LookBehind(ANY), LookAhead(Characters(ANY)))))
    )
