"""The two ring buffers that make a damaged or repeated frame harmless."""

from __future__ import annotations

from typing import Any

from amaranth import Module, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from pysim.wire.framing import BUFFER_BYTES, CHECK_BYTES, POSITIONS
from rtl_gen.board.packets import BYTES
from rtl_gen.lib.memories import NO_COLLISIONS

POSITION = range(POSITIONS)


def _ring(m: Module, o: Any, head: Value, tail: Value, limit: Value, hold: Value | int = 0) -> Any:
    """Send the bytes from `tail` up to `limit` to `o`. Returns a port that writes at `head`."""
    m.submodules.ring = ring = Memory(shape=8, depth=BUFFER_BYTES, init=[], attrs=NO_COLLISIONS)
    write, read = ring.write_port(), ring.read_port()
    m.d.comb += [write.addr.eq(head), read.addr.eq(tail)]
    fetched = Signal()
    with m.If(o.valid):
        m.d.sync += o.valid.eq(~o.ready)
    with m.Elif(fetched):
        m.d.sync += [o.payload.eq(read.data), o.valid.eq(1), tail.eq(tail + 1)]
    m.d.sync += fetched.eq(~(o.valid | fetched | hold) & (tail != limit))
    return write


class RequestBuffer(wiring.Component):
    """Holds a frame's bytes back from the core until `commit` says that the frame is sound.

    `rewind` forgets the bytes since the last commit. A frame that overflowed is never committed.
    Bytes come on `i` several clocks apart, and leave on `o` at one in three clocks. `accepted` and
    `taken` count those committed and those sent.
    """

    def __init__(self) -> None:
        super().__init__(
            {
                "i": In(stream.Signature(8, always_ready=True)),
                "commit": In(1),
                "rewind": In(1),
                "o": Out(BYTES),
                "accepted": Out(POSITION),
                "taken": Out(POSITION),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        head, full, overflowed = Signal(POSITION), Signal(), Signal()
        write = _ring(m, self.o, head, self.taken, self.accepted)
        m.d.sync += full.eq((head ^ self.taken) == BUFFER_BYTES)  # Bytes come many clocks apart.
        m.d.comb += [write.data.eq(self.i.payload), write.en.eq(self.i.valid & ~full)]
        with m.If(self.rewind):
            m.d.sync += [head.eq(self.accepted), overflowed.eq(0)]
        with m.Elif(write.en):
            m.d.sync += head.eq(head + 1)
        with m.Elif(self.i.valid):
            m.d.sync += overflowed.eq(1)
        with m.If(self.commit & ~overflowed):
            m.d.sync += self.accepted.eq(head - CHECK_BYTES)
        return m


class ResponseBuffer(wiring.Component):
    """Keeps each byte until the host has it, and stalls the core when it is full.

    `seek` frees the bytes before `position` and sends again from there. It takes a byte in two
    clocks on `i`, and sends one in three on `o`. `empty` says that all have been sent.
    """

    def __init__(self) -> None:
        super().__init__(
            {
                "i": In(BYTES),
                "seek": In(1),
                "position": In(POSITION),
                "o": Out(BYTES),
                "empty": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        head, tail, freed = Signal(POSITION), Signal(POSITION), Signal(POSITION)
        write = _ring(m, self.o, head, tail, head, hold=self.seek)
        m.d.comb += [write.data.eq(self.i.payload), write.en.eq(self.i.valid & self.i.ready)]
        m.d.sync += [
            self.i.ready.eq(((head ^ freed) != BUFFER_BYTES) & ~write.en),
            self.empty.eq(~self.o.valid & (tail == head)),
        ]
        with m.If(write.en):
            m.d.sync += head.eq(head + 1)
        with m.If(self.seek):
            m.d.sync += [freed.eq(self.position), tail.eq(self.position), self.o.valid.eq(0)]
        return m
