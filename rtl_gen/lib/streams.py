"""The streams that every core speaks, and the buffers that carry them."""

from __future__ import annotations

from amaranth import Module, Mux, ShapeLike, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from pysim.wire.protocol import Kind

KIND_BITS = max(Kind).bit_length()


def beat_layout(width: int) -> data.StructLayout:
    """One beat of a request; `kind` is a `pysim.wire.protocol.Kind`."""
    return data.StructLayout({"data": width, "kind": KIND_BITS, "last": 1})


def word_layout(width: int) -> data.StructLayout:
    """One word of a response."""
    return data.StructLayout({"data": width, "last": 1})


class Core(wiring.Component):
    """A parser: request packets come in on `i`, and one response each leaves on `o`, in order.

    `i` carries `beat_layout(input_width)` and `o` carries `word_layout(output_width)`. Each
    subclass states its latency between these two, with `o` ready; the shell adds two clocks.
    """

    def __init__(self, input_width: int, output_width: int) -> None:
        self.input_width = input_width
        self.output_width = output_width
        super().__init__(
            {
                "i": In(stream.Signature(beat_layout(input_width))),
                "o": Out(stream.Signature(word_layout(output_width))),
            }
        )


class SkidBuffer(wiring.Component):
    """Registers a stream in both directions. Latency is one clock; throughput is one a clock."""

    def __init__(self, shape: ShapeLike) -> None:
        super().__init__({"i": In(stream.Signature(shape)), "o": Out(stream.Signature(shape))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        width = len(Value.cast(self.i.payload))
        main = Signal(width, reset_less=True)
        spare = Signal(width, reset_less=True)
        spare_valid = Signal()
        waiting = spare_valid | (self.i.valid & self.i.ready)
        stalled = self.o.valid & ~self.o.ready

        with m.If(~spare_valid):
            m.d.sync += spare.eq(self.i.payload)
        with m.If(~stalled):
            m.d.sync += main.eq(Mux(spare_valid, spare, self.i.payload))
        m.d.sync += [
            self.o.valid.eq(waiting | stalled),
            spare_valid.eq(waiting & stalled),
            # Not simply ~spare_valid: nothing may be taken during a reset.
            self.i.ready.eq(~(waiting & stalled)),
        ]
        m.d.comb += self.o.payload.eq(main)
        return m
