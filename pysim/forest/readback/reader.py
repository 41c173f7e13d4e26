"""Reading `Columns` from the end of a sentence to its start.

What remains to be read is held without positions too, so that here also a step that was taken
before costs one look-up.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import accumulate, compress
from typing import Any, Generic, TypeVar

from pysim.engine.columns import Begun, Columns, SharedColumn, TooVariedError, look_up

Rest = TypeVar("Rest", bound=Hashable)
Event = TypeVar("Event", bound=Hashable)

MAX_EVENTS = 40_000_000  # two for each subtree or span: 3 to 4 GB


class _Step(dict[SharedColumn, "_Step"]):
    """What happened at one position, and what then remains. `step[column before]` is the next."""

    __slots__ = ("events", "learn", "rest")

    def __init__(self, learn: Callable[[Any, SharedColumn], _Step], rest: Any, events: Any) -> None:
        self.learn, self.rest, self.events = learn, rest, events

    def __missing__(self, column: SharedColumn) -> _Step:
        step = self[column] = self.learn(self.rest, column)
        return step


class Reader(Generic[Rest, Event]):
    """Runs `step` over the columns of accepted sentences, and remembers its answers."""

    def __init__(self, columns: Columns) -> None:
        self.columns, self.trie = columns, columns.trie
        self._steps: dict[tuple[Rest, tuple[Event, ...]], _Step] = {}
        self._answers: dict[tuple[Rest, SharedColumn], _Step] = {}

    def whole(self, root: Begun) -> Rest:
        """What remains at the end of a sentence: all of it."""
        raise NotImplementedError

    def step(self, rest: Rest, column: SharedColumn) -> tuple[Rest, tuple[Event, ...]]:
        """Read back as far as the token before this column."""
        raise NotImplementedError

    def events(self, tokens: Sequence[int]) -> Iterator[tuple[int, tuple[Event, ...]]]:
        """Each position at which something happens, the last first."""
        columns, root = self.columns.run(tokens)
        last = _Step(self._learn, self.whole(root), ())
        steps = accumulate(reversed(columns), look_up, initial=last)
        events = [step.events for step in steps]
        happenings = list(filter(None, events))
        if sum(map(len, happenings)) > MAX_EVENTS:
            raise TooVariedError
        return zip(compress(range(len(columns), -1, -1), events), happenings, strict=True)

    def _learn(self, rest: Rest, column: SharedColumn) -> _Step:
        if (step := self._answers.get((rest, column))) is None:
            answer = self.step(rest, column)
            step = self._steps.setdefault(answer, _Step(self._learn, *answer))
            self._answers[rest, column] = step
        return step
