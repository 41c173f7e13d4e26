"""A reading: one way to have read the tokens so far, less what the shared stack holds of it.

A reading holds the places that it must return to until every other can push one as well. After a
pop it holds the popped place again, until its own call ends.
"""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from pysim.automata.nfa import ENTRY
from pysim.automata.recursive import RecursiveNfa
from pysim.graphs import closure

ROOT = -1
_WORK_PER_MOVE = 4

Moves = dict[int, int]
"""For each reading that one leads to, by number, the tokens on which it does."""


class OverBudgetError(Exception):
    pass


@dataclass
class Budget:
    """Work is counted, not timed, so that a grammar is taken or refused alike on every machine."""

    work: int
    readings: int

    def spend(self, work: int) -> None:
        self.work -= work
        if self.work < 0:
            raise OverBudgetError


class Frame(NamedTuple):
    """The call whose return lies on top of the stack.

    Two calls of one rule that must return to different places from different states are told
    apart by `colour`. Readings in the frame of `ROOT` hold all of their returns themselves.
    """

    callee: int
    colour: int = 0


class LiveReading(NamedTuple):
    place: int
    held: tuple[int, ...] = ()
    """Returns that are not on the stack, outermost first."""
    frame: Frame = Frame(ROOT)
    tint: int = 0
    """That of the last token."""


class Mark(NamedTuple):
    """When `frame` ends, go on from `place`, which is in the frame `below`."""

    frame: Frame
    place: int
    below: Frame


class Readings:
    """Numbers readings as they turn up, and knows their moves. A place is a state of any NFA."""

    def __init__(self, network: RecursiveNfa, budget: Budget) -> None:
        self.budget = budget
        self.owners: list[int] = []
        self.origins: list[int] = []
        self.finals: set[int] = set()
        self._edges: list[list[tuple[int, int, int]]] = []
        self._calls: list[list[tuple[int, int]]] = []
        self._entries: dict[int, int] = {}
        for owner, automaton in {ROOT: network.root, **network.callees}.items():
            base = self._entries[owner] = len(self.owners)
            self.owners += [owner] * len(automaton.states)
            self.origins += automaton.origins
            self.finals |= {base + state for state in automaton.finals}
            for successors in automaton.successors:
                edges = [(base + target, label) for target, label in successors.items()]
                self._edges.append([(t, *m) for t, label in edges for m in network.tinted(label)])
                self._calls.append([(t, c) for t, label in edges for c in network.calls(label)])
        self._looping = {p for p, edges in enumerate(self._edges) for t, *_ in edges if t == p}
        sources = defaultdict(list)
        for source, target, _ in network.root.edges:
            sources[target].append(source)
        calling = (place for place in network.root.states if self._calls[place])
        self.past_calls = set(network.root.states) - closure(calling, sources.__getitem__)
        """The root's places from which no call can be reached."""
        self._follow: dict[int, int] = defaultdict(int)
        for after, callee in (call for calls in self._calls for call in calls):
            for _, tokens in self._onward(LiveReading(after)):
                self._follow[callee] |= tokens
        self.all: list[LiveReading] = []
        self.holding: set[int] = set()
        """The numbers of those that hold a return."""
        self._numbers: dict[LiveReading, int] = {}
        self._moves: dict[int, Moves] = {}
        self.number(LiveReading(ENTRY))

    def number(self, reading: LiveReading) -> int:
        if reading not in self._numbers:
            self._numbers[reading] = len(self.all)
            if reading.held:
                self.holding.add(len(self.all))
            self.all.append(reading)
            if len(self.all) > self.budget.readings:
                raise OverBudgetError
        return self._numbers[reading]

    def moves(self, number: int) -> Moves:
        """What a reading can do without the stack."""
        if number not in self._moves:
            reading = self.all[number]
            moves = self._all_moves(reading)
            # White space on both sides of a rule's edge would otherwise be read twice over.
            loops = [
                r for r in moves if r.place in self._looping and len(r.held) <= len(reading.held)
            ]
            for large, small in itertools.product(loops, moves):
                if moves[small] & moves[large] and self._covers(large, small):
                    moves[small] &= ~moves[large]
            self._moves[number] = {self.number(r): tokens for r, tokens in moves.items() if tokens}
        return self._moves[number]

    def needs_pop(self, number: int) -> int:
        """The tokens that could follow this reading's call, if it may end and holds no return."""
        place, held, frame, _ = self.all[number]
        return self._follow[frame.callee] if place in self.finals and not held else 0

    def popped(self, number: int, mark: Mark) -> int:
        place, held, *_ = self.all[number]
        return self.number(LiveReading(place, (mark.place, *held), mark.below))

    def callee_of_outermost(self, reading: LiveReading) -> int:
        """The rule that returns to the first of a reading's held places."""
        return self.owners[(*reading.held, reading.place)[1]]

    def may_end(self, reading: LiveReading) -> bool:
        """Whether a reading's frame may end here."""
        return self.finals.issuperset((reading.place, *reading.held))

    def _all_moves(self, reading: LiveReading) -> dict[LiveReading, int]:
        sources = [reading]
        if reading.held and reading.place in self.finals:
            sources.append(LiveReading(reading.held[-1], reading.held[:-1], reading.frame))
        moves: dict[LiveReading, int] = defaultdict(int)
        for source in sources:
            for target, tokens in self._onward(source):
                moves[target] |= tokens
        self.budget.spend(_WORK_PER_MOVE * (len(moves) + 1))
        return moves

    def _onward(self, reading: LiveReading) -> Iterator[tuple[LiveReading, int]]:
        place, held, frame, _ = reading
        for target, tint, tokens in self._edges[place]:
            yield LiveReading(target, held, frame, tint), tokens
        for after, callee in self._calls[place]:
            for target, tint, tokens in self._edges[self._entries[callee]]:
                yield LiveReading(target, (*held, after), frame, tint), tokens

    def _covers(self, large: LiveReading, small: LiveReading) -> bool:
        """Whether `large` can do all that `small` can, as far as one step shows."""
        if large.tint != small.tint:
            return False
        if len(large.held) >= len(small.held) or (self.may_end(small) and not self.may_end(large)):
            return False
        offered = self._all_moves(large)
        offered[small] |= offered[large]
        return all(not tokens & ~offered[to] for to, tokens in self._all_moves(small).items())
