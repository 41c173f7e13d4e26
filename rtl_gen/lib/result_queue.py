"""Back-pressure for a pipeline that cannot stop."""

from __future__ import annotations

from amaranth import Module, Mux, Signal
from amaranth.lib import data, memory, stream, wiring
from amaranth.lib.wiring import In, Out

from rtl_gen.lib.words import any_of, delayed

BANK_DEPTH = 16  # of one piece of distributed RAM
# From a push until its place can be reserved again, when the reader is ready.
_ROUND_TRIP = 4
# Reservations that may still be made after the one that is last in time to lower `room`.
_OVERRUN = 2


class ResultQueue(wiring.Component):
    """A queue in which a place is reserved, while there is `room`, before its entry is pushed.

    It is deep enough to keep `room` high while entries are pushed `latency` clocks after they are
    reserved, one a clock, and `o` is ready. `room` comes straight from a register. Up to `late`
    more places may be reserved after it has fallen. An `entry` is on `o` four clocks after its
    `push`.
    """

    def __init__(self, width: int, latency: int, late: int = 0) -> None:
        self.depth = self.depth_for(latency + late)
        self._overrun = _OVERRUN + late
        super().__init__(
            {
                "room": Out(1),
                "reserve": In(1),
                "push": In(1),
                "entry": In(width),
                "o": Out(stream.Signature(width)),
            }
        )

    @staticmethod
    def depth_for(latency: int) -> int:
        return -(-(latency + _ROUND_TRIP + _OVERRUN) // BANK_DEPTH) * BANK_DEPTH

    def elaborate(self, platform: object) -> Module:
        m = Module()
        # Both counts run downwards, so that their sign bits are the flags.
        credit = Signal(range(-self._overrun - 1, self.depth), init=self.depth - self._overrun - 1)
        backlog = Signal(range(-self.depth, 1))
        waiting = backlog[-1]
        advance = self.o.ready | ~self.o.valid
        pop = waiting & advance
        reserved = delayed(m, self.reserve, "reserved", reset=True)
        freed = delayed(m, pop, "freed", reset=True)
        written = delayed(m, self.push, "written", reset=True)
        with m.If(reserved ^ freed):
            m.d.sync += credit.eq(credit + Mux(reserved, -1, 1))
        with m.If(written ^ pop):
            m.d.sync += backlog.eq(backlog + Mux(written, -1, 1))
        m.d.comb += self.room.eq(~credit[-1])

        # All banks are read at once, and one is chosen a clock later: no path does both.
        banks = data.ArrayLayout(len(self.entry), self.depth // BANK_DEPTH)
        m.submodules.entries = entries = memory.Memory(shape=banks, depth=BANK_DEPTH, init=[])
        writer, reader = entries.write_port(granularity=1), entries.read_port()
        write_bank, read_bank = Signal(banks.length, init=1), Signal(banks.length, init=1)
        fetched = Signal()
        m.d.comb += [
            writer.data.eq(self.entry.replicate(banks.length)),
            writer.en.eq(Mux(self.push, write_bank, 0)),
            reader.en.eq(advance),
        ]
        for port, bank, moves in ((writer, write_bank, self.push), (reader, read_bank, pop)):
            with m.If(moves):
                m.d.sync += bank.eq(bank.rotate_left(1))
                with m.If(bank[-1]):
                    m.d.sync += port.addr.eq(port.addr + 1)
        # Fetching has moved the choice on by one.
        choices = zip(read_bank.rotate_right(1), reader.data, strict=True)
        with m.If(advance):
            m.d.sync += [
                fetched.eq(waiting),
                self.o.valid.eq(fetched),
                self.o.payload.eq(any_of([Mux(bit, entry, 0) for bit, entry in choices])),
            ]
        return m
