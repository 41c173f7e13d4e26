"""A board that takes raw bytes from a UART pin, with no host and no frames."""

from __future__ import annotations

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import data, stream, wiring

from pysim.wire.bus import Bus
from pysim.wire.protocol import Status
from rtl_gen.board import uart
from rtl_gen.board.adapter import in_turn
from rtl_gen.board.bridge import bridge_ports
from rtl_gen.board.packets import ResponsePacker
from rtl_gen.lib.fifo import Fifo
from rtl_gen.lib.streams import word_layout
from rtl_gen.packets.framer import Framer

QUEUE_BYTES = 2048


class RawBridge(wiring.Component):
    """Cuts what `rx` hears into sentences at the delimiter, and sends the responses on `tx`.

    From a filter, only the lines that pass are sent. A sender cannot be made to wait, so a byte is
    lost if the queue is full, or its stop bit is bad. `damaged` then pulses, and the line is not
    passed, or ends its response with OVERFLOW. It has the ports of `Bridge`.
    """

    def __init__(
        self, bus: Bus, output_width: int, rx_clocks_per_bit: float, tx_clocks_per_bit: float
    ) -> None:
        self._bus = bus
        self._clocks_per_bit = rx_clocks_per_bit, tx_clocks_per_bit
        super().__init__(bridge_ports(8, output_width))

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.receiver = receiver = uart.Receiver(self._clocks_per_bit[0])
        m.submodules.transmitter = transmitter = uart.Transmitter(self._clocks_per_bit[1])
        entry = data.StructLayout({"byte": 8, "after_loss": 1})
        m.submodules.queue = queue = Fifo(entry, QUEUE_BYTES)
        m.d.sync += self.restart.eq(0)
        lost = Signal()
        m.d.sync += lost.eq(self.damaged | (lost & ~self.heard))
        m.d.comb += [
            receiver.rx.eq(self.rx),
            self.tx.eq(transmitter.tx),
            self.heard.eq(receiver.o.valid),
            self.damaged.eq(receiver.bad_stop_bit | (receiver.o.valid & ~queue.i.ready)),
            queue.i.valid.eq(receiver.o.valid),
            queue.i.payload.byte.eq(receiver.o.payload),
            queue.i.payload.after_loss.eq(lost),
        ]
        self._send(m, transmitter.i, spoiled=self._parse(m, queue.o))
        return m

    def _parse(self, m: Module, heard: Any) -> Signal:
        """One line at a time. Returns whether the present one has lost a byte."""
        m.submodules.framer = framer = Framer(0, self._bus.delimiter)
        wiring.connect(m, framer.o, wiring.flipped(self.requests))
        line = stream.Signature(word_layout(0)).create()
        allowed = in_turn(m, line, self.responses)
        m.d.comb += [
            line.valid.eq(heard.valid),
            line.ready.eq(framer.i.ready & allowed),
            line.payload.last.eq(heard.payload.byte == self._bus.delimiter),
            heard.ready.eq(line.ready),
            framer.i.valid.eq(heard.valid & allowed),
            framer.i.payload.data.eq(heard.payload.byte),
            framer.i.payload.keep.eq(1),
            framer.i.payload.last.eq(line.payload.last),
        ]
        spoiled, continued = Signal(), Signal()
        with m.If(heard.valid & heard.ready):
            m.d.sync += [
                spoiled.eq(heard.payload.after_loss | (spoiled & continued)),
                continued.eq(~line.payload.last),
            ]
        return spoiled

    def _send(self, m: Module, line: Any, spoiled: Signal) -> None:
        responses, word = self.responses, self.responses.payload
        if self._bus.filter:
            is_verdict = Signal(init=1)
            with m.If(responses.valid & responses.ready):
                m.d.sync += is_verdict.eq(word.last)
            m.d.comb += [
                line.payload.eq(word.data),
                line.valid.eq(responses.valid & ~is_verdict & ~spoiled),
                responses.ready.eq(line.ready | is_verdict | spoiled),
            ]
            return
        m.submodules.packer = packer = ResponsePacker(len(word.data))
        wiring.connect(m, packer.o, line)
        m.d.comb += [
            packer.i.payload.data.eq(Mux(spoiled & word.last, Status.OVERFLOW, word.data)),
            packer.i.payload.last.eq(word.last),
            packer.i.valid.eq(responses.valid),
            responses.ready.eq(packer.i.ready),
        ]
