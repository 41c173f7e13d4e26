"""Holding each packet until its verdict, and passing only those that are accepted."""

from __future__ import annotations

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from pysim.wire.protocol import STATUS_BITS, Status
from rtl_gen.lib.fifo import Fifo
from rtl_gen.lib.intake import STATUS_SHAPE
from rtl_gen.lib.streams import SkidBuffer, word_layout
from rtl_gen.lib.words import delayed
from rtl_gen.shell import FILTER_PORTS

_NUMBER_BITS = 4  # A packet that fills the store has at most five others ahead of it.


class Filter(wiring.Component):
    """Sends each packet `to_parser`, and keeps a copy until its status comes `from_parser`.

    It takes a beat a clock, and passes or drops a beat a clock. `verdict_valid` is high for one
    clock for each packet, in order, as its first beat is passed or dropped.

    A packet of more than `depth` beats is cut off there, counted, and dropped as TOO_LONG whatever
    the parser says of its beginning. `to_parser.ready` must not depend on `valid`.
    """

    def __init__(self, layout: data.StructLayout, depth: int) -> None:
        self._depth = depth
        packets = stream.Signature(layout)
        super().__init__(
            {
                "i": In(packets),
                "o": Out(packets),
                "to_parser": Out(packets),
                "from_parser": In(stream.Signature(word_layout(STATUS_BITS))),
                **FILTER_PORTS,
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.store = store = Fifo(self.i.payload.shape(), self._depth)
        verdict_layout = data.StructLayout({"status": STATUS_SHAPE, "passes": 1})
        # While a long packet leaves, a wide parser must be free to answer the short ones behind it.
        wide = len(self.i.payload.keep) > 1
        verdicts = Fifo(verdict_layout, self._depth) if wide else SkidBuffer(verdict_layout)
        m.submodules.verdicts = verdicts
        status = Mux(self._admit(m, store), Status.TOO_LONG, self.from_parser.payload.data)
        m.d.comb += [
            verdicts.i.valid.eq(self.from_parser.valid),
            self.from_parser.ready.eq(verdicts.i.ready),
            verdicts.i.payload.status.eq(status),
            verdicts.i.payload.passes.eq(status == Status.ACCEPT),
        ]

        beat, verdict, first = store.o.payload, verdicts.o.payload, Signal(init=1)
        judged = store.o.valid & verdicts.o.valid
        m.d.comb += [
            self.o.payload.eq(beat),
            self.o.valid.eq(judged & verdict.passes),
            store.o.ready.eq(verdicts.o.valid & self.o.ready),
            verdicts.o.ready.eq(store.o.valid & self.o.ready & beat.last),
        ]
        with m.If(judged & self.o.ready):
            m.d.sync += first.eq(beat.last)
        m.d.sync += [
            self.verdict_valid.eq(judged & self.o.ready & first),
            self.verdict_status.eq(verdict.status),
        ]
        return m

    def _admit(self, m: Module, store: Fifo) -> Value:
        """Feed the store and the parser. Returns whether the next status is of a cut packet."""
        beat, discarding = self.i.payload, Signal()
        beats_left = Signal(range(-1, self._depth), init=self._depth - 2)
        offered, last = self.i.valid & ~discarding, beat.last | beats_left[-1]
        for port, other in ((store.i, self.to_parser), (self.to_parser, store.i)):
            m.d.comb += [
                port.payload.eq(beat),
                port.payload.last.eq(last),
                port.valid.eq(offered & other.ready),
            ]
        room = store.i.ready & self.to_parser.ready
        m.d.comb += self.i.ready.eq(discarding | room)

        stored, cut = offered & room, offered & room & beats_left[-1] & ~beat.last
        with m.If(stored):
            m.d.sync += beats_left.eq(Mux(last, beats_left.init, beats_left - 1))
        m.d.sync += discarding.eq(cut | (discarding & ~(self.i.valid & beat.last)))

        arrived, answered, cut_number = (
            Signal(_NUMBER_BITS, name=name) for name in ("arrived", "answered", "cut_number")
        )
        marked = Signal()
        is_cut = marked & (answered == cut_number)
        with m.If(delayed(m, stored & last, "ended", reset=True)):
            m.d.sync += arrived.eq(arrived + 1)
        with m.If(self.from_parser.valid & self.from_parser.ready):
            m.d.sync += [answered.eq(answered + 1), marked.eq(marked & ~is_cut)]
        with m.If(delayed(m, cut, "was_cut", reset=True)):
            m.d.sync += [
                marked.eq(1),
                cut_number.eq(arrived),
                self.oversize_count.eq(self.oversize_count + 1),
            ]
        return is_cut
