"""Which lane reads which beat of the buffer, and when."""

from __future__ import annotations

import itertools

from amaranth import Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from rtl_gen.lib.fifo import Fifo, pointer_shape
from rtl_gen.lib.words import delayed

_LATE_BEATS = 8  # more than can arrive between filling the buffer and lowering `room`


def turn_layout(depth: int) -> data.StructLayout:
    """A lane's turn. `at` is the lowest beat that it may yet need, which it takes if it `reads`."""
    return data.StructLayout({"at": pointer_shape(depth), "reads": 1})


def lane_counter(m: Module, lanes: int, init: int = 0) -> Signal:
    """The number of the clock since reset, plus `init`, modulo `lanes`."""
    count = Signal(range(lanes), init=init % lanes)
    m.d.sync += count.eq(Mux(count == lanes - 1, 0, count + 1))
    return count


class Scheduler(wiring.Component):
    """Gives each stored packet to the first free lane, which reads one beat of it a turn.

    The lanes' places go round a ring, one stage a clock: `turns[k]` is that of lane (t - k) mod N
    at clock t. `ends` says that the last of them reads its packet's last beat, and `starts` that
    the first has just been given a packet. A lane reads only if `lane_room` was high a clock before
    its turn, and is given work only while `admit` is.

    No lane idles while a packet waits. So if beats come at most one a clock, and packets have at
    most P bytes, there is never more than N P clocks of work in hand, and each packet is parsed
    within 2 P clocks: a buffer of a little over 2 P beats never fills.

    A packet of more than half the buffer is dealt in pieces, all to one lane.
    """

    def __init__(self, lanes: int, depth: int) -> None:
        self._lanes, self._depth = lanes, depth
        super().__init__(
            {
                "stored": In(1),
                "stored_last": In(1),
                "tail": In(pointer_shape(depth)),
                "room": Out(1),
                "lane_room": In(1),
                "admit": In(1),
                "turns": Out(data.ArrayLayout(turn_layout(depth), lanes)),
                "starts": Out(1),
                "ends": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        depth, pieces = self._depth, self._pieces(m)
        place = data.StructLayout(
            {"turn": turn_layout(depth), "busy": 1, "end": range(depth), "unfinished": 1}
        )
        ring = [Signal(place, name=f"place{stage}") for stage in range(self._lanes)]
        for stage, (earlier, later) in enumerate(itertools.pairwise(ring), 1):
            m.d.sync += later.eq(earlier)
            m.d.comb += self.turns[stage].eq(later.turn)
        m.d.comb += self.turns[0].eq(ring[0].turn)

        old, new, piece = ring[-1], ring[0], pieces.o.payload
        undealt = Signal(pointer_shape(depth))
        m.d.comb += pieces.o.ready.eq(~old.busy & self.admit & (piece.first | old.unfinished))
        takes = pieces.o.valid & pieces.o.ready
        with m.If(takes):
            m.d.sync += undealt.eq(piece.end + 1)
        m.d.sync += [
            new.busy.eq(old.busy | takes),
            new.turn.reads.eq((old.busy | takes) & self.lane_room),
            new.turn.at.eq(Mux(old.busy, old.turn.at + old.turn.reads, undealt)),
            new.end.eq(Mux(old.busy, old.end, piece.end)),
            new.unfinished.eq(Mux(takes, ~piece.last, old.unfinished)),
            ring[1].busy.eq(new.busy & ~(new.turn.reads & (new.turn.at[:-1] == new.end))),
            self.starts.eq(takes & piece.first),
        ]
        m.d.comb += self.ends.eq(old.turn.reads & ~old.busy & ~old.unfinished)
        return m

    def _pieces(self, m: Module) -> Fifo:
        """The queue of where each piece ends. It has a place for every beat, so it never fills."""
        depth = self._depth
        layout = data.StructLayout({"end": pointer_shape(depth), "first": 1, "last": 1})
        m.submodules.pieces = pieces = Fifo(layout, depth)
        head, used = Signal(pointer_shape(depth)), Signal(pointer_shape(depth))
        first = Signal(init=1)
        beats_left = Signal(range(-1, depth // 2), init=depth // 2 - 2)
        closes = self.stored & (self.stored_last | beats_left[-1])
        with m.If(self.stored):
            m.d.sync += [head.eq(head + 1), beats_left.eq(beats_left - 1)]
        with m.If(closes):
            m.d.sync += [beats_left.eq(beats_left.init), first.eq(self.stored_last)]
        m.d.sync += [used.eq(head - self.tail), self.room.eq(used < depth - _LATE_BEATS)]
        m.d.comb += [
            pieces.i.valid.eq(closes),
            pieces.i.payload.end.eq(head),
            pieces.i.payload.first.eq(first),
            pieces.i.payload.last.eq(self.stored_last),
        ]
        return pieces


class Frontier(wiring.Component):
    """The buffer's low-water mark: every beat before `beat` has been read.

    `at` shows one lane's place at each clock, in turn. `beat` is the lowest of a whole round, so it
    lags by up to 2 N clocks.
    """

    def __init__(self, lanes: int, depth: int) -> None:
        self._lanes = lanes
        super().__init__({"at": In(pointer_shape(depth)), "beat": Out(pointer_shape(depth))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        lowest = Signal.like(self.at, name="lowest")
        round_ends = delayed(m, lane_counter(m, self._lanes) == 0, "round_ends", reset=True)
        with m.If(round_ends | (self.at - lowest)[len(lowest) - 1]):
            m.d.sync += lowest.eq(self.at)
        with m.If(round_ends):
            m.d.sync += self.beat.eq(lowest)
        return m
