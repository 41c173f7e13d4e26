"""The AXI4-Stream shell of a parser on a packet bus."""

from __future__ import annotations

from typing import Any

from amaranth import Cat, Module, Mux
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from pysim.wire.bus import Bus
from pysim.wire.protocol import Kind
from rtl_gen.lib.streams import Core, SkidBuffer
from rtl_gen.packets.beats import Splitter, packet_layout
from rtl_gen.packets.filter import Filter
from rtl_gen.packets.framer import Framer
from rtl_gen.shell import FILTER_PORTS, shell_ports, word_ports


class NarrowParser(wiring.Component):
    """One core, for packets of a byte a beat. It adds two clocks; `i.ready` is a register."""

    def __init__(self, core: Core, bus: Bus) -> None:
        self._core, self._bus = core, bus
        words = stream.Signature(core.o.payload.shape())
        super().__init__({"i": In(stream.Signature(packet_layout(1))), "o": Out(words)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.bytes = arriving = SkidBuffer(packet_layout(1))
        m.submodules.framer = framer = Framer(self._bus.offset, self._bus.delimiter)
        m.submodules.requests = requests = SkidBuffer(framer.o.payload.shape())
        m.submodules.core = core = self._core
        wiring.connect(m, wiring.flipped(self.i), arriving.i)
        wiring.connect(m, arriving.o, framer.i)
        wiring.connect(m, framer.o, requests.i)
        wiring.connect(m, requests.o, core.i)
        wiring.connect(m, core.o, wiring.flipped(self.o))
        return m


class PacketShell(wiring.Component):
    """Ports, then the splitter and the filter if the bus has them, around a parser of packets.

    The parser's `i.ready` must come from a register. Then so does every output of the shell. The
    ports are those of `shell_ports`. The output adds a clock to what the parts take, and costs no
    throughput.
    """

    def __init__(self, parser: Any, bus: Bus) -> None:
        self._parser, self._bus = parser, bus
        super().__init__(shell_ports(*bus.data_widths(8, len(parser.o.payload.data)), bus))

    def elaborate(self, platform: object) -> Module:
        m = Module()
        bus = self._bus
        layout = packet_layout(bus.width, bus.user_bits if bus.filter else 0)
        m.submodules.parser = parser = self._parser
        source, results = self._input(m, layout), parser.o

        def through(name: str, stage: Any) -> Any:
            m.submodules[name] = stage
            wiring.connect(m, source, stage.i)
            return stage

        if bus.delimiter is not None:
            source = through("splitter", Splitter(layout, bus.delimiter)).o
        if bus.filter or (bus.wide and bus.delimiter is not None):
            source = through("packets", SkidBuffer(layout)).o
        if bus.filter:
            gate = through("filter", Filter(layout, bus.buffer))
            wiring.connect(m, parser.o, gate.from_parser)
            source, results = gate.to_parser, gate.o
            m.d.comb += [getattr(self, name).eq(getattr(gate, name)) for name in FILTER_PORTS]
        m.d.comb += [
            *(parser.i.payload[name].eq(source.payload[name]) for name in ("data", "keep", "last")),
            parser.i.valid.eq(source.valid),
            source.ready.eq(parser.i.ready),
        ]

        source = results
        out = through("responses", SkidBuffer(results.payload.shape())).o
        m.d.comb += [self.m_axis_tvalid.eq(out.valid), out.ready.eq(self.m_axis_tready)]
        word = Cat(out.payload.data, out.payload.user) if bus.filter else out.payload.data
        m.d.comb += [word_ports(self).eq(word), self.m_axis_tlast.eq(out.payload.last)]
        if bus.filter and bus.wide:
            m.d.comb += self.m_axis_tkeep.eq(out.payload.keep)
        return m

    def _input(self, m: Module, layout: Any) -> Any:
        source = stream.Signature(layout).create()
        keep = self.s_axis_tkeep if self._bus.wide else 1
        if self._bus.reads_user:
            keep = Mux(self.s_axis_tuser == Kind.EMPTY, 0, keep)
        m.d.comb += [
            source.payload.data.eq(self.s_axis_tdata),
            source.payload.keep.eq(keep),
            source.payload.user.eq(self.s_axis_tuser),
            source.payload.last.eq(self.s_axis_tlast),
            source.valid.eq(self.s_axis_tvalid),
            self.s_axis_tready.eq(source.ready),
        ]
        return source
