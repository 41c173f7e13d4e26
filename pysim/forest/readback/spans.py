"""Reading back the spans of some rules in all parses at once.

Where a wanted rule ends, the position goes into a register that no live reading holds. The readings
inside that rule carry the register's number, and where the rule starts they give a span.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import NamedTuple

from pysim.engine.columns import Begun, CallContext, Columns, SharedColumn
from pysim.engine.trie import Memo
from pysim.forest.readback.reader import Reader
from pysim.grammar.captures import Field, RulePath
from pysim.graphs import closure

Progress = tuple[int, ...]
"""For each path, how many of its parents are open around a reading."""

Event = tuple[bool, int, int]
"""Whether a span ends here rather than starts, its path, and the register that holds its end."""


class _Reading(NamedTuple):
    """An item to go on from, leftwards."""

    dot: int
    context: CallContext
    progress: Progress
    then: _Sequel


@dataclass(slots=True, eq=False, repr=False)
class _Sequel:
    """What follows when the start of a rule is reached."""

    parts: frozenset[_Reading | int]  # a number is a register, whose span starts there
    registers: int  # all that it holds, at any depth, as bits


Rest = _Sequel | Begun
Callers = dict[CallContext, dict[tuple[int, Progress], set[_Reading | int]]]


class SpanReader(Reader[Rest, Event]):
    """Register `r` belongs to path `r % len(paths)`."""

    def __init__(self, columns: Columns, paths: Sequence[RulePath]) -> None:
        super().__init__(columns)
        self.paths = paths
        self.wanted = {symbol for path in paths for symbol in path}
        self.sequels = Memo(self._sequel)

    def spans(self, tokens: Sequence[int]) -> list[Field]:
        """The non-empty spans of each path in all parses, in no order."""
        spans, ends = [], {}
        for position, events in self.events(tokens):
            for is_end, path, register in events:
                if is_end:
                    ends[register] = position
                else:
                    spans.append((path, position, ends[register] - position))
        return spans

    def whole(self, root: Begun) -> Rest:
        return root

    def step(self, rest: Rest, column: SharedColumn) -> tuple[Rest, tuple[Event, ...]]:
        callers: Callers = defaultdict(lambda: defaultdict(set))
        readings: dict[CallContext, list[_Reading]] = defaultdict(list)
        if isinstance(rest, tuple):
            callers[rest[1]][rest[0], (0,) * len(self.paths)] = set()
            rest = self.sequels[frozenset()]
        for part in rest.parts:
            if isinstance(part, _Reading):
                readings[part.context].append(part)
        step = _Descent(self, column, callers, rest.registers)
        # A context's callers are in shallower ones, so all are known before it is entered.
        while waiting := readings.keys() | callers.keys():
            self.columns.spend(len(waiting))
            context = min(waiting, key=lambda each: each.depth)
            step.enter(context, readings.pop(context, []))
        starts = [(False, r % len(self.paths), r) for r in rest.parts if isinstance(r, int)]
        ends = [(True, path, register) for path, register in step.taken.items()]
        return self.sequels[frozenset(step.left)], (*sorted(starts), *sorted(ends))

    def _sequel(self, parts: frozenset[_Reading | int]) -> _Sequel:
        masks = (1 << part if isinstance(part, int) else part.then.registers for part in parts)
        registers = reduce(or_, masks, 0)
        self.columns.spend(len(parts) + registers.bit_length() // 64)
        return _Sequel(parts, registers)


class _Descent:
    """One step: from the readings that go on in a column, down to those past the token before."""

    def __init__(
        self, reader: SpanReader, column: SharedColumn, callers: Callers, busy: int
    ) -> None:
        self._reader, self._column, self._callers, self._busy = reader, column, callers, busy
        self.taken: dict[int, int] = {}  # by path, the register of the spans that end here
        self.left: set[_Reading | int] = set()

    def enter(self, context: CallContext, readings: list[_Reading]) -> None:
        for (symbol, progress), parts in self._callers.pop(context, {}).items():
            readings += self._inside(symbol, context, progress, frozenset(parts))
        self._reader.columns.spend(len(closure(readings, self._follow)))

    def _follow(self, reading: _Reading) -> list[_Reading]:
        """Go back over one symbol. Returns the readings that this gives in the same context."""
        trie = self._reader.trie
        dot, context, progress, then = reading
        before = reading._replace(dot=trie.parent[dot])
        found = []
        for empty, first, inner in self._column.causes[dot, context]:
            parts = then.parts if first else frozenset([before])
            if empty:
                found.append(before)
            elif inner is None:
                self.left |= parts
            elif inner is context:
                found += self._inside(trie.label[dot], context, progress, parts)
            else:
                self._callers[inner][trie.label[dot], progress] |= parts
        return found

    def _inside(
        self,
        symbol: int,
        context: CallContext,
        progress: Progress,
        parts: frozenset[_Reading | int],
    ) -> list[_Reading]:
        """The readings at the ends of a symbol's rules, with `parts` to follow."""
        reader = self._reader
        rule = reader.trie.grammar.principals[symbol]
        if rule in reader.wanted:
            further = list(progress)
            for index, path in enumerate(reader.paths):
                if path[progress[index]] != rule:
                    continue
                if progress[index] + 1 < len(path):
                    further[index] += 1
                else:
                    parts |= {self._register(index)}
            progress = tuple(further)
        then = reader.sequels[parts]
        return [_Reading(d, context, progress, then) for d in self._column.ended[symbol, context]]

    def _register(self, path: int) -> int:
        register = path
        while path not in self.taken and self._busy >> register & 1:
            register += len(self._reader.paths)
            self._reader.columns.spend(1)
        return self.taken.setdefault(path, register)
