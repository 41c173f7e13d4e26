"""A host that drives a netlist's ports and checks its responses, clock by clock, on formulas.

Given constants it is a simulator, and given variables it builds the formula to be refuted. It
follows the handshake, so it needs to know no latency, and none has to be the same for all data.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rtl_gen.formal.graph import FALSE, TRUE, Bits, LogicGraph, bits, number
from rtl_gen.formal.netlist import Netlist, Ports
from rtl_gen.lib.streams import KIND_BITS


class SymbolicExchange(NamedTuple):
    """A request and the response that it must get, provided that `given` holds."""

    beats: Bits
    """A row for each beat: TDATA, then TUSER."""
    words: Bits
    """A row for each word: whether it is sent at all, then TDATA. The last is always sent."""
    given: int = TRUE
    whole: bool = True
    """False if the response goes on with words that are not checked."""


@dataclass(frozen=True)
class Case:
    """Requests sent in turn, with fixed gaps and back-pressure."""

    exchanges: Sequence[SymbolicExchange]
    traffic: str = "after a reset"
    gaps: Sequence[int] = (0,)
    """The idle clocks before each beat; the pattern repeats."""
    ready: Sequence[bool] = (True,)
    """m_axis_tready at each clock; the pattern repeats."""
    blocked_for: int = 0
    """If set, m_axis_tready stays low for so many clocks, and until TVALID has been seen."""
    settling: int = 16
    """The clocks for which the host listens on after the last response."""


class FreeValues:
    """The values that nothing constrains: `x`, and the input bus while it is not valid."""

    def __init__(self, graph: LogicGraph, netlist: Netlist) -> None:
        self._graph = graph
        self.bus_width = len(netlist.inputs["s_axis_tdata"]) + KIND_BITS + 1
        self._width = self.bus_width + len(netlist.undefined)
        self._rows: list[Bits] = []

    def at(self, clock: int) -> Bits:
        while len(self._rows) <= clock:
            self._rows.append(self._graph.variables(self._width))
        return self._rows[clock]


def bus_inputs(bus: Bits, valid: int, ready: int, reset: int = FALSE) -> Ports:
    """`bus` is TDATA, TUSER and TLAST."""
    return {
        "s_axis_tdata": bus[: -KIND_BITS - 1],
        "s_axis_tuser": bus[-KIND_BITS - 1 : -1],
        "s_axis_tlast": bus[-1:],
        "s_axis_tvalid": bits([valid]),
        "m_axis_tready": bits([ready]),
        "reset": bits([reset]),
    }


class Host:
    """Its places in the beats and in the words map each possible index to a condition."""

    def __init__(
        self,
        graph: LogicGraph,
        netlist: Netlist,
        case: Case,
        noise: Callable[[int], Bits],
        state: Bits,
    ) -> None:
        self._graph, self._netlist, self._case, self._noise = graph, netlist, case, noise
        self.state = state
        self.clock = 0
        self.faults: list[int] = []
        """Conditions under which a wrong word has come."""
        self.quiet = 0
        """The clocks since the last good transfer, apart from those that the host held up."""
        self.heard: list[tuple[int, int]] = []
        """TDATA and TLAST of the words received, which mean something only in a simulation."""

        self._slots: list[Bits | None] = []
        self._words: list[tuple[Bits, int | None]] = []
        beats = 0
        for exchange in case.exchanges:
            for count, beat in enumerate(exchange.beats, 1):
                self._slots += [None] * case.gaps[beats % len(case.gaps)]
                self._slots.append(bits([*beat, count == len(exchange.beats)]))
                beats += 1
            for count, word in enumerate(exchange.words, 1):
                last = int(count == len(exchange.words)) if exchange.whole else None
                self._words.append((word, last))
        self._open_ended = not all(exchange.whole for exchange in case.exchanges)
        self._woken = int(not case.blocked_for)
        self._sending = {0: TRUE}
        self._awaiting = self._skipping_absent({0: TRUE})

    @property
    def finished(self) -> int:
        """The condition under which every beat has been taken and every response has come."""
        sent = self._sending.get(len(self._slots), FALSE)
        return self._graph.both(sent, self._awaiting.get(len(self._words), FALSE))

    def tick(self) -> None:
        graph, case, netlist = self._graph, self._case, self._netlist
        willing = self.clock >= case.blocked_for and case.ready[self.clock % len(case.ready)]
        ready = self._woken if willing else FALSE
        noise = self._noise(self.clock)
        split = len(noise) - len(netlist.undefined)
        bus, valid = self._offer(noise[:split])
        inputs = bus_inputs(bus, valid, ready)
        outputs, self.state = netlist.step(graph, self.state, inputs, noise[split:])
        self.clock += 1

        before = self._sending, self._awaiting
        self._send(outputs["s_axis_tready"][0])
        self._woken = graph.either(self._woken, outputs["m_axis_tvalid"][0])
        if (transfer := graph.both(ready, outputs["m_axis_tvalid"][0])) != FALSE:
            self._receive(transfer, outputs["m_axis_tdata"], outputs["m_axis_tlast"][0])
        moved = before != (self._sending, self._awaiting)
        self.quiet = 0 if moved and not self.faults else self.quiet + willing

    def _beat(self, slot: int) -> Bits | None:
        return self._slots[slot] if slot < len(self._slots) else None

    def _offer(self, noise: Bits) -> tuple[Bits, int]:
        graph = self._graph
        beats = {slot: self._beat(slot) for slot in self._sending}
        rows = [noise if beat is None else beat for beat in beats.values()]
        valid = graph.any(self._sending[slot] for slot, beat in beats.items() if beat is not None)
        if len(rows) == 1:
            return rows[0], valid
        conditions = list(self._sending.values())
        return bits([graph.any(map(graph.both, conditions, c)) for c in np.transpose(rows)]), valid

    def _send(self, ready: int) -> None:
        def moves(slot: int) -> int:
            return int(slot < len(self._slots)) if self._beat(slot) is None else ready

        self._sending = self._advanced(self._sending, moves)

    def _receive(self, transfer: int, data: Bits, last: int) -> None:
        graph, count = self._graph, len(self._words)
        self.heard.append((number(data & 1), int(last)))
        for place, condition in self._awaiting.items():
            wrong = [int(not self._open_ended)]
            if place < count:
                word, ends = self._words[place]
                wrong = [*map(graph.differ, data, word[1:]), FALSE if ends is None else last ^ ends]
            arrives = graph.both(condition, transfer)
            self.faults += filter(None, (graph.both(arrives, literal) for literal in wrong))
        awaiting = self._advanced(self._awaiting, lambda at: transfer if at < count else FALSE)
        self._awaiting = self._skipping_absent(awaiting)

    def _advanced(self, places: dict[int, int], moves: Callable[[int], int]) -> dict[int, int]:
        graph = self._graph
        after: dict[int, int] = defaultdict(int)
        for place, condition in places.items():
            for to, when in ((place, moves(place) ^ 1), (place + 1, moves(place))):
                after[to] = graph.either(after[to], graph.both(condition, when))
        return {place: condition for place, condition in after.items() if condition != FALSE}

    def _skipping_absent(self, places: dict[int, int]) -> dict[int, int]:
        graph, after, passing = self._graph, {}, FALSE
        for place in range(min(places), len(self._words) + 1):
            if passing == FALSE and place > max(places):
                break
            here = graph.either(passing, places.get(place, FALSE))
            sent = self._words[place][0][0] if place < len(self._words) else TRUE
            after[place], passing = graph.both(here, sent), graph.both(here, sent ^ 1)
        return {place: condition for place, condition in after.items() if condition != FALSE}
