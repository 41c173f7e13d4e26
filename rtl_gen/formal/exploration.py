"""Walking every state of a drained core beside the reference automaton."""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Callable
from typing import NamedTuple

from pysim.reference import DEAD, ReferenceAutomaton
from pysim.wire.protocol import Status
from rtl_gen.arch.base import GrammarDesign
from rtl_gen.formal.deadline import Deadline, LimitError
from rtl_gen.formal.ternary import Cube, TernaryMachine, merged_cube

MAX_SIZE = 1_500_000
"""States of the core and items of the reference, together."""
_SIZE_BEFORE_A_LEVEL = 80_000
"""Each level of nesting multiplies the size. Past this, only a stack's last two are begun."""
_SPARE_LEVELS = 4

# Places in a request, besides the reference's states: before it, and once its status is settled.
_BETWEEN, _UNKNOWN, _OVERFLOWED = -1, -2, -3

_Key = tuple[int, Cube | None]


class Suspect(NamedTuple):
    """A sentence that may get another status than `expected`."""

    tokens: list[int]
    expected: Status


class Exploration:
    """If `merged`, all of the core's states at one place are kept as one cube.

    That is quick, and it forgets what is left over in a stack. Otherwise they are kept apart, which
    is more exact, and gives a path that the core really takes.
    """

    def __init__(
        self,
        machine: TernaryMachine,
        reference: ReferenceAutomaton,
        design: GrammarDesign,
        *,
        merged: bool,
    ) -> None:
        self._machine, self._reference, self._merged = machine, reference, merged
        self._max_depth = design.max_depth
        self._unknown = [_UNKNOWN] * (machine.tokens - design.grammar.alphabet.size)
        self._words = {status: machine.response(status) for status in Status}
        self._cubes: dict[_Key, Cube] = {}
        self._parents: dict[_Key, tuple[_Key, int] | None] = {}
        self._queue: list[tuple[int, int, _Key]] = []
        self._queued: set[_Key] = set()
        self._turns = itertools.count()
        self._has_accepted = False
        self.covered_nesting: int | None = None
        """Set if states that are nested more deeply had to be left."""

    @property
    def states(self) -> int:
        return len(self._cubes)

    @property
    def _size(self) -> int:
        return self.states + self._reference.size

    def run(self, deadline: Deadline, progress: Callable[[str], None]) -> Suspect | None:
        """The least nested states go first, so that part of the work is of use."""
        self._reach(_BETWEEN, self._machine.first, None)
        level = 0
        while self._queue:
            deadline.remaining()
            nesting, _, key = heapq.heappop(self._queue)
            self._queued.remove(key)
            if self._size > MAX_SIZE or (nesting > level and not self._may_begin(nesting)):
                self._give_up(level if nesting > level else level - 1)
                break
            level = max(level, nesting)
            progress(f"proving every length: {self.states // 1000 * 1000:,} states")
            if suspect := self._expand(key):
                return suspect
        return None

    def _may_begin(self, nesting: int) -> bool:
        depth = self._max_depth or 0
        # A stack often holds more than it promises. Far beyond that, the nesting is not in it.
        return nesting <= 2 * depth + _SPARE_LEVELS and (
            self._size <= _SIZE_BEFORE_A_LEVEL or 0 < depth <= nesting <= depth + 1
        )

    def _give_up(self, nesting: int) -> None:
        if nesting < 0 or not self._has_accepted:
            raise LimitError("the reference has too many states")
        self.covered_nesting = nesting

    def _expand(self, key: _Key) -> Suspect | None:
        cubes, responses, ended = self._machine.successors(self._cubes[key])
        places, overflow = self._following(key[0]), self._words[Status.OVERFLOW]
        # Tokens that lead to one place may differ in nesting, so each is judged before they merge.
        for token, response in enumerate(responses if overflow in responses else ()):
            if response == overflow and places[token] > DEAD and self._may_overflow(key[0], token):
                places[token] = _OVERFLOWED
        steps = zip(places, cubes, responses, strict=True)
        for (place, cube, response), token in dict(zip(steps, itertools.count())).items():
            expected = self._status(place)
            if response != self._words[expected]:
                return Suspect([*self._path(key), token], expected)
            self._has_accepted |= expected == Status.ACCEPT
            self._reach(place, cube, (key, token))
        self._reach(_BETWEEN, ended, None)
        return None

    def _following(self, place: int) -> list[int]:
        if place in (_UNKNOWN, _OVERFLOWED):
            return [place] * (self._machine.tokens - len(self._unknown)) + self._unknown
        return self._reference.successors(self._state(place)) + self._unknown

    def _may_overflow(self, place: int, token: int) -> bool:
        nesting = self._reference.nesting_at(self._state(place), token)
        return self._max_depth is not None and nesting > self._max_depth

    def _state(self, place: int) -> int:
        return self._reference.start if place == _BETWEEN else place

    def _nesting(self, place: int) -> int:
        return self._reference.nesting(max(place, DEAD))

    def _status(self, place: int) -> Status:
        if place < DEAD:
            return Status.UNKNOWN_TOKEN if place == _UNKNOWN else Status.OVERFLOW
        return Status.ACCEPT if self._reference.accepts(place) else Status.REJECT

    def _reach(self, place: int, cube: Cube, parent: tuple[_Key, int] | None) -> None:
        key = place, None if self._merged or place < DEAD else cube
        known = self._cubes.get(key)
        if known is not None and (cube := merged_cube(known, cube)) == known:
            return
        self._cubes[key] = cube
        self._parents.setdefault(key, parent)
        if key not in self._queued:
            self._queued.add(key)
            heapq.heappush(self._queue, (self._nesting(place), next(self._turns), key))

    def _path(self, key: _Key) -> list[int]:
        tokens = []
        while parent := self._parents[key]:
            key, token = parent
            tokens.append(token)
        return tokens[::-1]
