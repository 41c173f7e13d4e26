"""Between streams of bytes and a core's packets, in the forms that `pysim.wire.framing` defines."""

from __future__ import annotations

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from pysim.wire.framing import FLIP, RESPONSES, RUN_BITS, Delimiting
from rtl_gen.lib.streams import beat_layout, word_layout

BYTES = stream.Signature(8)


class Stuffer(wiring.Component):
    """Escapes the special bytes of each packet and adds its end byte. One byte in two clocks."""

    def __init__(self, delimiting: Delimiting) -> None:
        self.delimiting = delimiting
        super().__init__({"i": In(stream.Signature(word_layout(8))), "o": Out(BYTES)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        byte, escaped, ending = self.i.payload.data, Signal(), Signal()
        with m.If(self.o.valid):
            m.d.sync += self.o.valid.eq(~self.o.ready)
        with m.Elif(ending):
            m.d.sync += [self.o.payload.eq(self.delimiting.end), self.o.valid.eq(1), ending.eq(0)]
        with m.Elif(self.i.valid):
            m.d.sync += self.o.valid.eq(1)
            with m.If(byte.matches(*self.delimiting) & ~escaped):
                m.d.sync += [self.o.payload.eq(self.delimiting.escape), escaped.eq(1)]
            with m.Else():
                m.d.comb += self.i.ready.eq(1)
                m.d.sync += [
                    self.o.payload.eq(byte ^ Mux(escaped, FLIP, 0)),
                    escaped.eq(0),
                    ending.eq(self.i.payload.last),
                ]
        return m


class RequestUnpacker(wiring.Component):
    """Turns runs of bytes into beats of `width` bits.

    It takes a byte a clock on `i`. A beat is on `o` a clock after its last byte, and no byte is
    taken meanwhile.
    """

    def __init__(self, width: int) -> None:
        self.size = width // 8
        super().__init__({"i": In(BYTES), "o": Out(stream.Signature(beat_layout(width)))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        beat, byte = self.o.payload, self.i.payload
        in_run, ends_request = Signal(), Signal()
        beats_left, index = Signal(RUN_BITS), Signal(range(max(self.size, 2)))
        m.d.comb += self.i.ready.eq(~self.o.valid)
        with m.If(self.o.valid):
            m.d.sync += self.o.valid.eq(~self.o.ready)
        with m.Elif(self.i.valid & ~in_run):
            m.d.sync += [Cat(beats_left, beat.kind, ends_request).eq(byte), in_run.eq(1)]
        with m.Elif(self.i.valid):
            m.d.sync += [beat.data.eq(Cat(beat.data, byte)[8:]), index.eq(index + 1)]
            with m.If(index == self.size - 1):
                m.d.sync += [
                    self.o.valid.eq(1),
                    beat.last.eq(ends_request & (beats_left == 0)),
                    index.eq(0),
                    beats_left.eq(beats_left - 1),
                    in_run.eq(beats_left != 0),
                ]
        return m


class ResponsePacker(wiring.Component):
    """Turns words of `width` bits into bytes, with an end byte after each response.

    A word stays on `i` until its last byte has been read. `o` sends at most a byte in two clocks.
    """

    def __init__(self, width: int) -> None:
        self.size = width // 8
        super().__init__({"i": In(stream.Signature(word_layout(width))), "o": Out(BYTES)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.stuffer = stuffer = Stuffer(RESPONSES)
        wiring.connect(m, stuffer.o, wiring.flipped(self.o))
        index = Signal(range(max(self.size, 2)))
        final = index == self.size - 1
        m.d.comb += self.i.ready.eq(final & ~stuffer.i.valid)
        with m.If(stuffer.i.valid):
            m.d.sync += stuffer.i.valid.eq(~stuffer.i.ready)
        with m.Elif(self.i.valid):
            m.d.sync += [
                stuffer.i.payload.data.eq(self.i.payload.data.word_select(index, 8)),
                stuffer.i.payload.last.eq(self.i.payload.last & final),
                stuffer.i.valid.eq(1),
                index.eq(Mux(final, 0, index + 1)),
            ]
        return m
