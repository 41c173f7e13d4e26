"""Finding out whether all live readings can share one stack, by following every set of them.

The stack pops when any reading may need its top. Otherwise it pushes when each reading that uses
the stack holds a return; readings outside all recursion take no part. Readings that drift apart in
depth must hold ever more returns, and past a bound the grammar is refused.
"""

from __future__ import annotations

import heapq
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pysim.automata.nfa import ENTRY, disjoint_labels
from pysim.automata.pushdown import StackOp
from pysim.automata.readings import ROOT, Frame, LiveReading, Mark, OverBudgetError, Readings

_MAX_HELD = 5
_SUSPECT_HELD = 3  # when the budget runs out, this many tell of drift and not of mere size
_MAX_COLOURS = 6
_POP = -1  # stands among a token's targets for the need to pop

Live = frozenset[int]
Symbol = frozenset[Mark]
Path = tuple[int, ...]
"""An input that leads somewhere, with a set of tokens for each position."""


class DriftError(Exception):
    """After `path`, one stack cannot hold what the readings of `callee` need."""

    def __init__(self, callee: int, path: Path) -> None:
        self.callee = callee
        self.path = path


class _Turn(NamedTuple):
    """What a set of readings does on some tokens. For a pop, `live` is those that it concerns."""

    tokens: int
    op: StackOp
    live: Live = frozenset()
    pushed: Symbol = frozenset()


@dataclass(eq=False)
class _Level:
    """All that can happen between a push and its pop, from one set of readings.

    Only the pop depends on what was pushed. Paths begin after `opening`, which ends with the push.
    """

    opening: Path
    reached: set[Live] = field(default_factory=set)
    closers: dict[_Turn, Path] = field(default_factory=dict)
    callers: dict[Symbol, dict[_Level, Path]] = field(default_factory=dict)
    exits: dict[Symbol, dict[Live, Path]] = field(default_factory=dict)


class Survey:
    """Everything that the stack does in any sentence, by reading.

    With `apart`, calls share a frame only if the very same readings make them.
    """

    def __init__(self, readings: Readings, *, apart: bool = False) -> None:
        self._apart = apart
        self.readings, self._spend = readings, readings.budget.spend
        self._colours: dict[tuple[int, int, Frame], int] = {}
        self._rivals: dict[tuple[int, int, Frame], set[tuple[int, int, Frame]]] = defaultdict(set)
        self._recoloured = True
        self._drifts: dict[int, DriftError] = {}
        self._parts: dict[Live, tuple[list[tuple[int, Live]], int]] = {}
        # What was found before a change of colour is void.
        try:
            while self._recoloured:
                self._explore()
        except OverBudgetError:
            if max(self._drifts, default=0) < _SUSPECT_HELD:
                raise
            raise self._likeliest_drift() from None

    def _explore(self) -> None:
        self.kept: dict[int, int] = defaultdict(int)
        """For each reading, the tokens on which the stack can stay as it is; and so on."""
        self.pushed: dict[int, int] = defaultdict(int)
        self.popped: dict[int, dict[Mark | None, int]] = defaultdict(lambda: defaultdict(int))
        self.tops: dict[int, set[Mark]] = defaultdict(set)
        self.unpushed: list[tuple[Live, int]] = []
        """Sets and tokens on which some reading could have pushed."""
        self.symbols: dict[Symbol, None] = {}
        self.abandons = self._recoloured = False
        self._turns: dict[Live, list[_Turn]] = {}
        self._pops: dict[tuple[_Turn, Symbol], list[tuple[int, Live]]] = {}
        self._levels: dict[Live, _Level] = {}
        self._queue: list[tuple[int, int, int, Live, _Level, Path]] = []
        self._order = itertools.count()
        self._ground = _Level(())
        self._reach(frozenset([ENTRY]), self._ground, ())
        while self._queue:
            self._visit(*heapq.heappop(self._queue)[3:])

    def _reach(self, live: Live, level: _Level, path: Path) -> None:
        if not live or live in level.reached:
            return
        # What can never touch the stack again is followed alone, so that sets do not multiply.
        alone = [n for n in live if self.readings.all[n].place in self.readings.past_calls]
        if alone and len(live) > 1:
            level.reached.add(live)
            for number in alone:
                self._reach(frozenset([number]), self._ground, ())
            self._reach(live.difference(alone), level, path)
            return
        readings = [self.readings.all[number] for number in live]
        if level is not self._ground and all(each.frame.callee == ROOT for each in readings):
            self.abandons = True
            self._reach(live, self._ground, level.opening + path)
            return
        level.reached.add(live)
        self._spend(len(live))
        held = max(len(each.held) for each in readings)
        if held > 1 and held not in self._drifts:
            self._drifts[held] = self._drift(readings, level.opening + path)
        if held > _MAX_HELD:
            raise self._likeliest_drift()
        # The widest drift is followed first, so that a refusal comes soon.
        length = len(level.opening) + len(path)
        heapq.heappush(self._queue, (-held, length, next(self._order), live, level, path))

    def _visit(self, live: Live, level: _Level, path: Path) -> None:
        if live not in self._turns:
            self._turns[live] = list(self._turns_of(live, level.opening + path))
        self._spend(len(self._turns[live]))
        for turn in self._turns[live]:
            if turn.op == StackOp.KEEP:
                if turn.live not in level.reached:
                    self._reach(turn.live, level, (*path, turn.tokens))
            elif turn.op == StackOp.PUSH:
                self._call(turn, level, (*path, turn.tokens))
            elif turn not in level.closers:
                level.closers[turn] = path
                for top in level.callers:
                    self._close(level, turn, top)

    def _call(self, turn: _Turn, caller: _Level, path: Path) -> None:
        if turn.live not in self._levels:
            self._levels[turn.live] = _Level(caller.opening + path)
            self._reach(turn.live, self._levels[turn.live], ())
        level, top = self._levels[turn.live], turn.pushed
        if top not in level.callers:
            level.callers[top], level.exits[top] = {}, {}
            for closer in level.closers:
                self._close(level, closer, top)
        if caller not in level.callers[top]:
            level.callers[top][caller] = path
            self._spend(len(level.exits[top]))
            for after, inside in level.exits[top].items():
                self._reach(after, caller, path + inside)

    def _close(self, level: _Level, closer: _Turn, top: Symbol) -> None:
        if (closer, top) not in self._pops:
            self._pops[closer, top] = self._pops_of(closer, top)
        self._spend(1)
        for tokens, after in self._pops[closer, top]:
            if after not in level.exits[top]:
                level.exits[top][after] = inside = (*level.closers[closer], tokens)
                self._spend(len(level.callers[top]))
                for caller, before in level.callers[top].items():
                    self._reach(after, caller, before + inside)

    def _turns_of(self, live: Live, path: Path) -> Iterator[_Turn]:
        if live not in self._parts:  # these outlive a change of colour
            self._parts[live] = self._parts_of(live)
        parts, work = self._parts[live]
        self._spend(work)
        tokens_of = [0] * len(StackOp)
        for tokens, targets in parts:
            if _POP in targets:
                turn = _Turn(tokens, StackOp.POP)
            elif self.readings.holding.isdisjoint(targets):
                turn = _Turn(tokens, StackOp.KEEP, targets)
            else:
                turn = self._push_if_all_can(live, tokens, targets, (*path, tokens))
            tokens_of[turn.op] |= tokens
            if turn.op != StackOp.PUSH and not self.readings.holding.isdisjoint(targets):
                self.unpushed.append((live, tokens))
            if turn.op != StackOp.POP:
                yield turn
        if closers := frozenset(self._closers(live, tokens_of[StackOp.POP])):
            yield _Turn(tokens_of[StackOp.POP], StackOp.POP, closers)
        kept, pushed = tokens_of[StackOp.KEEP], tokens_of[StackOp.PUSH]
        for number in live:
            self.kept[number] |= kept
            self.pushed[number] |= pushed

    def _parts_of(self, live: Live) -> tuple[list[tuple[int, Live]], int]:
        """Disjoint sets of tokens, each with its targets, and the work of finding them."""
        targets_of: dict[int, set[int]] = defaultdict(set)
        for number in live:
            for target, tokens in self.readings.moves(number).items():
                targets_of[tokens].add(target)
            targets_of[self.readings.needs_pop(number)].add(_POP)
        parts = disjoint_labels(targets_of)
        return parts, len(parts) * len(targets_of)

    def _closers(self, live: Live, popping: int) -> Iterator[int]:
        """The readings that may outlive a pop, or need the top to tell if the sentence may end."""
        for number in live:
            reading = self.readings.all[number]
            may_return = reading.frame.callee != ROOT and self.readings.may_end(reading)
            if may_return or any(label & popping for label in self.readings.moves(number).values()):
                yield number

    def _push_if_all_can(self, live: Live, tokens: int, targets: Live, path: Path) -> _Turn:
        reached = [self.readings.all[target] for target in sorted(targets)]
        if any(map(blocks_push, reached)):
            return _Turn(tokens, StackOp.KEEP, targets)
        makers = defaultdict(set)
        for number in live if self._apart else ():
            for target, label in self.readings.moves(number).items():
                if label & tokens:
                    makers[self.readings.all[target]].add(number)
        self._colour({each: frozenset(makers[each]) for each in reached if each.held}, path)
        pushes = [self.after_push(each) for each in reached]
        symbol = frozenset(mark for _, mark in pushes if mark)
        self.symbols[symbol] = None
        return _Turn(tokens, StackOp.PUSH, frozenset(number for number, _ in pushes), symbol)

    def after_push(self, reading: LiveReading) -> tuple[int, Mark | None]:
        """What a reading becomes when the stack pushes, and the mark that it leaves there."""
        if not reading.held:
            return self.readings.number(reading), None
        call = self._call_of(reading)
        frame = Frame(call[0], self._colours[call])
        after = self.readings.number(reading._replace(held=reading.held[1:], frame=frame))
        return after, Mark(frame, reading.held[0], reading.frame)

    def _call_of(self, reading: LiveReading) -> tuple[int, int, Frame]:
        return self.readings.callee_of_outermost(reading), reading.held[0], reading.frame

    def _colour(self, pushing: dict[LiveReading, Live], path: Path) -> None:
        """A frame returns to all of its marks, so calls share one only if their readings do too."""
        inside = defaultdict(set)
        for reading, makers in pushing.items():
            inside[self._call_of(reading)].add(
                (reading.place, reading.held[1:], reading.tint, makers)
            )
        for one, other in itertools.permutations(inside, 2):
            if one[0] == other[0] and inside[one] != inside[other]:
                self._rivals[one].add(other)
        for call in inside:
            taken = {self._colours.get(rival) for rival in self._rivals[call]}
            if call not in self._colours or self._colours[call] in taken:
                self._recoloured |= call in self._colours
                self._colours[call] = min(set(range(len(taken) + 1)) - taken)
                if self._colours[call] == _MAX_COLOURS:
                    self._drifts.setdefault(0, self._drift(list(pushing), path))
                    raise self._likeliest_drift()

    def _pops_of(self, closer: _Turn, top: Symbol) -> list[tuple[int, Live]]:
        readings, live, popping = self.readings, closer.live, closer.tokens
        targets_of: dict[int, set[int]] = defaultdict(set)
        for number in sorted(live):
            frame = readings.all[number].frame
            marks = sorted(mark for mark in top if mark.frame == frame)
            self.tops[number].update(marks)
            returns: Sequence[Mark | None] = marks
            for mark in (returns or [None]) if popping else ():
                self.popped[number][mark] |= popping
                source = readings.popped(number, mark) if mark else number
                for target, tokens in readings.moves(source).items():
                    targets_of[tokens & popping].add(target)
        parts = disjoint_labels(targets_of)
        self._spend(len(live) * len(top) + len(parts) * len(targets_of))
        return parts

    def _drift(self, readings: list[LiveReading], path: Path) -> DriftError:
        deepest = max(readings, key=lambda each: len(each.held))
        open_calls = Counter(self.readings.owners[p] for p in (*deepest.held[1:], deepest.place))
        return DriftError(open_calls.most_common(1)[0][0], path)

    def _likeliest_drift(self) -> DriftError:
        """The widest of the rule that widened the drift most often; others only add to it."""
        drifts = list(self._drifts.values())
        blame = Counter(drift.callee for drift in drifts)
        return max(reversed(drifts), key=lambda drift: blame[drift.callee])


def blocks_push(reading: LiveReading) -> bool:
    return not reading.held and reading.frame.callee != ROOT
