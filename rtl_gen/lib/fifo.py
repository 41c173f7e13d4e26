"""Deep queues in block RAM, with a register on each side of it for a fast clock."""

from __future__ import annotations

from amaranth import Module, Mux, Shape, ShapeLike, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from rtl_gen.lib.memories import NO_COLLISIONS
from rtl_gen.lib.streams import SkidBuffer
from rtl_gen.lib.words import any_of, delayed

PIECE_DEPTH = 2048
"""Synthesis would build a deeper RAM with a multiplexer straight behind its slow outputs."""


def pointer_shape(depth: int) -> range:
    """A place in a ring of `depth`, a power of two. One more bit tells full from empty."""
    return range(2 * depth)


class Ram(wiring.Component):
    """Block RAM that stores an `entry` and reads a `word` at every clock.

    `read_at` may name a word two clocks after its `write`. The word comes after `latency` clocks at
    which `advance` is high. Unless the RAM is `zeroed`, its Verilog has no initial contents, on
    which Yosys spends much time.
    """

    def __init__(self, width: int, depth: int, *, zeroed: bool = True) -> None:
        self._attrs = NO_COLLISIONS | ({} if zeroed else {"uninitialised": 1})
        self._depth = depth
        self.latency = self.latency_for(depth)
        super().__init__(
            {
                "write": In(1),
                "write_at": In(range(depth)),
                "entry": In(width),
                "advance": In(1),
                "read_at": In(range(depth)),
                "word": Out(width),
            }
        )

    @staticmethod
    def latency_for(depth: int) -> int:
        return 2 if depth <= PIECE_DEPTH else 3

    def elaborate(self, platform: object) -> Module:
        m = Module()
        depth = min(self._depth, PIECE_DEPTH)
        low = (depth - 1).bit_length()
        write_at, entry = delayed(m, self.write_at, "write_to"), delayed(m, self.entry, "written")
        asked, fetched = (
            Signal(len(self.read_at) - low, name=name, reset_less=True)
            for name in ("asked", "fetched")
        )
        words = []
        for piece in range(self._depth // depth):
            memory = Memory(shape=len(self.word), depth=depth, init=[], attrs=self._attrs)
            m.submodules[f"piece{piece}"] = memory
            writer, reader = memory.write_port(), memory.read_port()
            m.d.comb += [
                writer.en.eq(delayed(m, self.write & (self.write_at[low:] == piece), "writes")),
                writer.addr.eq(write_at),
                writer.data.eq(entry),
                reader.en.eq(self.advance),
                reader.addr.eq(self.read_at),
            ]
            words.append(Signal(len(self.word), name=f"word{piece}", reset_less=True))
            with m.If(self.advance):
                m.d.sync += words[-1].eq(reader.data)
        if len(words) > 1:
            chosen = Signal(len(self.word), reset_less=True)
            with m.If(self.advance):
                m.d.sync += [
                    asked.eq(self.read_at[low:]),
                    fetched.eq(asked),
                    chosen.eq(any_of([Mux(fetched == n, word, 0) for n, word in enumerate(words)])),
                ]
            words = [chosen]
        m.d.comb += self.word.eq(words[0])
        return m


class RingBuffer(wiring.Component):
    """Written in any order, and sent in order, one entry a clock, from `tail` up to `limit`.

    `limit` may pass an entry two clocks after its `write`.
    """

    def __init__(self, shape: ShapeLike, depth: int) -> None:
        self._depth = depth
        super().__init__(
            {
                "write": In(1),
                "write_at": In(range(depth)),
                "entry": In(shape),
                "limit": In(pointer_shape(depth)),
                "tail": Out(pointer_shape(depth)),
                "o": Out(stream.Signature(shape)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        shape = self.o.payload.shape()
        m.submodules.ram = ram = Ram(Shape.cast(shape).width, self._depth)
        m.submodules.out = out = SkidBuffer(shape)
        wiring.connect(m, out.o, wiring.flipped(self.o))
        fetching, waiting = Signal(ram.latency), self.tail != self.limit
        m.d.comb += [
            ram.write.eq(self.write),
            ram.write_at.eq(self.write_at),
            ram.entry.eq(self.entry),
            ram.read_at.eq(self.tail),
            ram.advance.eq(out.i.ready),
            out.i.payload.eq(ram.word),
            out.i.valid.eq(fetching[-1]),
        ]
        with m.If(ram.advance):
            m.d.sync += fetching.eq(fetching << 1 | waiting)
            with m.If(waiting):
                m.d.sync += self.tail.eq(self.tail + 1)
        return m


class Fifo(wiring.Component):
    """Holds at least `depth` entries, a power of two, and moves one a clock.

    `i.ready` and `o` come from registers. While `roomy`, `reserve` more entries would be taken. The
    latency from `i` to `o` is the `Ram`'s and three clocks more.
    """

    def __init__(self, shape: ShapeLike, depth: int, reserve: int = 0) -> None:
        self._depth, self._reserve = depth, reserve
        entries = stream.Signature(shape)
        super().__init__({"i": In(entries), "o": Out(entries), "roomy": Out(1)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.ring = ring = RingBuffer(self.o.payload.shape(), self._depth)
        wiring.connect(m, ring.o, wiring.flipped(self.o))
        head, used = Signal.like(ring.tail, name="head"), Signal.like(ring.tail, name="used")
        m.d.comb += [
            ring.write.eq(self.i.valid & self.i.ready),
            ring.write_at.eq(head),
            ring.entry.eq(self.i.payload),
        ]
        with m.If(ring.write):
            m.d.sync += head.eq(head + 1)
        # `ready` is two writes late, and the ring's output holds two entries more.
        most = self._depth - 3
        m.d.sync += [
            ring.limit.eq(head),
            used.eq(head - ring.tail),
            self.i.ready.eq(used <= most),
            self.roomy.eq(used <= most - self._reserve),
        ]
        return m
