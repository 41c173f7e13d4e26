"""N cells behind a wide bus, for responses that are only a status."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from pysim.wire.bus import Bus
from pysim.wire.protocol import STATUS_BITS, Kind, Status
from rtl_gen.lib.copies import copies
from rtl_gen.lib.fifo import RingBuffer
from rtl_gen.lib.intake import STATUS_SHAPE
from rtl_gen.lib.streams import word_layout
from rtl_gen.lib.words import LUT_INPUTS, any_of, delayed
from rtl_gen.packets.beats import packet_layout
from rtl_gen.packets.dealer import Dealer
from rtl_gen.packets.framer import Framer
from rtl_gen.packets.scheduler import Frontier


class CellLane(wiring.Component):
    """One lane of `WideVerdicts`, around the cell that `GrammarDesign.verdict_cell` gives.

    `byte` comes at every clock, with no handshake, and is null if there is none. `status` is a
    packet's `latency` clocks after its end, and zero at any other time.
    """

    def __init__(self, cell: Any, bus: Bus, max_len: int | None, accepts_empty: bool) -> None:
        self._cell, self._bus = cell, bus
        self._max_len, self._accepts_empty = max_len, accepts_empty
        self.latency: int = cell.latency + 2
        super().__init__({"byte": In(packet_layout(1)), "status": Out(STATUS_SHAPE)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.framer = framer = Framer(self._bus.offset, self._bus.delimiter)
        m.submodules.cell = cell = self._cell
        beat = framer.o.payload
        empty = beat.kind == Kind.EMPTY
        m.d.comb += [
            framer.i.valid.eq(1),
            framer.i.payload.eq(self.byte),
            framer.o.ready.eq(1),
            cell.valid.eq(framer.o.valid & ~empty),
            cell.token.eq(beat.data),
            cell.last.eq(beat.last),
        ]
        status = Mux(cell.overflow, Status.OVERFLOW, cell.accepted)
        if self._max_len is not None:
            room = Signal(range(-1, self._max_len), init=self._max_len - 1)
            with m.If(beat.last):
                m.d.sync += room.eq(room.init)
            with m.Elif(cell.valid & ~room[-1]):
                m.d.sync += room.eq(room - 1)
            status = Mux(delayed(m, room[-1], "too_long", cell.latency), Status.TOO_LONG, status)
        accepts = beat.last & empty & self._accepts_empty
        otherwise = delayed(m, accepts, "accepts_empty", cell.latency, reset=True)
        m.d.sync += self.status.eq(Mux(cell.done, status, otherwise))
        return m


class WideVerdicts(wiring.Component):
    """A status for each packet, in order. It takes a beat a clock; `i.ready` is a register.

    Cells never stall, so a packet's status comes a fixed time after its last beat is read, and no
    two come at once. Each is put at its beat's place in a second buffer, which is read in order.
    """

    def __init__(self, lane: Callable[[], CellLane], bus: Bus) -> None:
        self._lane, self._bus = lane, bus
        super().__init__(
            {
                "i": In(stream.Signature(packet_layout(bus.width))),
                "o": Out(stream.Signature(word_layout(STATUS_BITS))),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        width, depth = self._bus.width, self._bus.buffer
        m.submodules.dealer = dealer = Dealer(width, depth)
        wiring.connect(m, wiring.flipped(self.i), dealer.i)
        original, lanes = copies(m, platform, "lane", self._lane, width)
        m.d.comb += [lane.byte.eq(byte) for lane, byte in zip(lanes, dealer.lanes, strict=True)]

        statuses: list[Value] = [lane.status for lane in lanes]
        latency = dealer.latency + original.latency
        while len(statuses) > 1:
            groups = (statuses[n : n + LUT_INPUTS] for n in range(0, len(statuses), LUT_INPUTS))
            statuses = [delayed(m, any_of(group), "status") for group in groups]
            latency += 1
        at = delayed(m, dealer.turn.at, "at", latency, reset=True)
        reads = delayed(m, dealer.turn.reads, "reads", latency, reset=True)
        ends = delayed(m, dealer.ends, "ends", latency)

        m.submodules.frontier = frontier = Frontier(width, depth)
        entry = data.StructLayout({"status": STATUS_SHAPE, "last": 1})
        m.submodules.results = results = RingBuffer(entry, depth)
        result = results.o.payload
        m.d.comb += [
            frontier.at.eq(at),
            results.write.eq(reads),
            results.write_at.eq(at),
            results.entry.status.eq(statuses[0]),
            results.entry.last.eq(ends),
            results.limit.eq(frontier.beat),
            dealer.tail.eq(results.tail),
            results.o.ready.eq(self.o.ready | ~result.last),
            self.o.valid.eq(results.o.valid & result.last),
            self.o.payload.data.eq(result.status),
            self.o.payload.last.eq(1),
        ]
        return m
