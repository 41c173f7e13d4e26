"""The beats of a packet, and cutting a stream into packets at a delimiter."""

from __future__ import annotations

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from rtl_gen.lib.streams import SkidBuffer


def packet_layout(width: int, user_bits: int = 0) -> data.StructLayout:
    """One beat of `width` bytes. Any of them may be null, with its bit of `keep` low."""
    return data.StructLayout({"data": 8 * width, "keep": width, "user": user_bits, "last": 1})


class Splitter(wiring.Component):
    """Ends a packet at each delimiter, which stays in it. The input's `last` is not read.

    A beat is sent once for each packet that has bytes in it, with the other bytes null.
    Latency is one clock.
    """

    def __init__(self, layout: data.StructLayout, delimiter: int) -> None:
        self._delimiter = delimiter
        super().__init__({"i": In(stream.Signature(layout)), "o": Out(stream.Signature(layout))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        beat = self.i.payload
        lanes = range(width := len(beat.keep))
        m.submodules.marked = marked = SkidBuffer(
            data.StructLayout({"beat": beat.shape(), "ends": width, "cuts": width})
        )
        ends = beat.keep & Cat(beat.data.word_select(n, 8) == self._delimiter for n in lanes)
        m.d.comb += [
            marked.i.valid.eq(self.i.valid),
            self.i.ready.eq(marked.i.ready),
            marked.i.payload.beat.eq(beat),
            marked.i.payload.ends.eq(ends),
            marked.i.payload.cuts.eq(ends & Cat(beat.keep[n + 1 :].any() for n in lanes)),
        ]

        held, sent = marked.o.payload, Signal(width)
        pending, more = held.ends & ~sent, (held.cuts & ~sent).any()
        through_next_end = Cat(~pending[:n].any() for n in lanes)
        m.d.comb += [
            self.o.payload.eq(held.beat),
            self.o.payload.keep.eq(held.beat.keep & ~sent & through_next_end),
            self.o.payload.last.eq(pending.any()),
            self.o.valid.eq(marked.o.valid),
            marked.o.ready.eq(self.o.ready & ~more),
        ]
        with m.If(self.o.valid & self.o.ready):
            m.d.sync += sent.eq(Mux(more, through_next_end, 0))
        return m
