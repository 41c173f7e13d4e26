"""From wide beats to a byte a clock for each of N lanes, a whole packet to a lane."""

from __future__ import annotations

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from rtl_gen.lib.copies import copies
from rtl_gen.lib.fifo import Ram, pointer_shape
from rtl_gen.lib.words import delayed
from rtl_gen.packets.beats import packet_layout
from rtl_gen.packets.scheduler import Scheduler, lane_counter, turn_layout

GROUP = 8
"""Lanes that share one copy of a counter. A single copy could not reach across a large chip."""


def rotator_stages(lanes: int) -> int:
    return (lanes - 1).bit_length()


class Dealer(wiring.Component):
    """Byte k of every beat is stored in bank k. A lane reads a beat from one bank after another.

    The lanes are one bank apart, so no two meet, and a rotator takes each bank's byte to its lane.
    `lanes` have no handshake: a lane with nothing to do gets null bytes. A beat's last byte reaches
    its lane `latency` clocks after `turn` shows it. Beats before `tail` may be overwritten.
    `i.ready` comes from a register. The other ports are the `Scheduler`'s.
    """

    def __init__(self, width: int, depth: int) -> None:
        self._width, self._depth = width, depth
        self.latency = Ram.latency_for(depth) + rotator_stages(width)
        super().__init__(
            {
                "i": In(stream.Signature(packet_layout(width))),
                "lanes": Out(data.ArrayLayout(packet_layout(1), width)),
                "turn": Out(turn_layout(depth)),
                "tail": In(pointer_shape(depth)),
                "lane_room": In(1, init=1),
                "admit": In(1, init=1),
                "starts": Out(1),
                "ends": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        width, depth = self._width, self._depth
        m.submodules.scheduler = scheduler = Scheduler(width, depth)
        beat = Signal(self.i.payload.shape(), reset_less=True)
        stored = delayed(m, self.i.valid & self.i.ready, "stored", reset=True)
        m.d.sync += beat.eq(self.i.payload)
        m.d.comb += [
            self.i.ready.eq(scheduler.room),
            scheduler.stored.eq(stored),
            scheduler.stored_last.eq(beat.last),
            scheduler.tail.eq(self.tail),
            scheduler.lane_room.eq(self.lane_room),
            scheduler.admit.eq(self.admit),
            self.turn.eq(scheduler.turns[width - 1]),
            self.starts.eq(scheduler.starts),
            self.ends.eq(scheduler.ends),
        ]

        latency, read = Ram.latency_for(depth), []
        _, banks = copies(m, platform, "bank", lambda: Ram(9, depth, zeroed=False), width)
        for k, bank in enumerate(banks):
            if k % GROUP == 0:
                head = Signal(range(depth), name=f"head{k}")
                with m.If(stored):
                    m.d.sync += head.eq(head + 1)
            m.d.comb += [
                # The place at the head is free, so it does no harm to write it at every clock.
                bank.write.eq(1),
                bank.write_at.eq(head),
                bank.entry.eq(Cat(beat.data.word_select(k, 8), beat.keep[k])),
                bank.advance.eq(1),
                bank.read_at.eq(scheduler.turns[k].at),
            ]
            reads = delayed(m, scheduler.turns[k].reads, "reads", latency, reset=True)
            ends = delayed(m, scheduler.ends, "ends", latency, reset=True) if k == width - 1 else 0
            read.append(Cat(bank.word[:8], bank.word[8] & reads, ends))
        m.d.comb += self.lanes.eq(Cat(self._rotated(m, read, latency)))
        return m

    def _rotated(self, m: Module, banks: list[Value], late: int) -> list[Value]:
        """At clock t, bank k has a byte for lane (t - late - k) mod N."""
        width = self._width
        amounts = [lane_counter(m, width, -late) for _ in range(0, width, GROUP)]
        row = [banks[-lane] for lane in range(width)]
        for stage in range(rotator_stages(width)):
            shifts = [delayed(m, amount[stage], "shifts", stage) for amount in amounts]
            moved = (
                Mux(shifts[lane // GROUP], row[lane - (1 << stage)], row[lane])
                for lane in range(width)
            )
            row = [
                Cat(delayed(m, byte[:8], "byte"), delayed(m, byte[8:], "flags", reset=True))
                for byte in moved
            ]
        return row
