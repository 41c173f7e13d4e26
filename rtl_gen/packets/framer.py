"""From the bytes of packets to a core's requests."""

from __future__ import annotations

from amaranth import Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from pysim.wire.protocol import Kind
from rtl_gen.lib.streams import beat_layout
from rtl_gen.packets.beats import packet_layout


class Framer(wiring.Component):
    """Leaves out null bytes, delimiters and the first `offset` bytes of each packet.

    Each byte is held until it is known whether it is the last. A packet with nothing left is the
    empty sentence. It takes a byte a clock, and a request ends one clock after its packet.
    """

    def __init__(self, offset: int, delimiter: int | None) -> None:
        self._offset, self._delimiter = offset, delimiter
        super().__init__(
            {
                "i": In(stream.Signature(packet_layout(1))),
                "o": Out(stream.Signature(beat_layout(8))),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        byte, ends = self.i.payload, self.i.valid & self.i.payload.last
        wanted = self.i.valid & byte.keep
        if self._delimiter is not None:
            wanted &= byte.data != self._delimiter
        if self._offset:
            header_left = Signal(range(-1, self._offset), init=self._offset - 1)
            with m.If(self.o.ready & ends):
                m.d.sync += header_left.eq(header_left.init)
            with m.Elif(self.o.ready & wanted & ~header_left[-1]):
                m.d.sync += header_left.eq(header_left - 1)
            wanted &= header_left[-1]

        held, holding, ending = Signal(8, reset_less=True), Signal(), Signal()
        with m.If(self.o.ready):
            m.d.sync += [holding.eq(wanted | (holding & ~ending)), ending.eq(ends)]
            with m.If(wanted):
                m.d.sync += held.eq(byte.data)
        m.d.comb += [
            self.i.ready.eq(self.o.ready),
            self.o.valid.eq(ending | (holding & wanted)),
            self.o.payload.data.eq(held),
            self.o.payload.kind.eq(Mux(holding, Kind.TOKEN, Kind.EMPTY)),
            self.o.payload.last.eq(ending),
        ]
        return m
