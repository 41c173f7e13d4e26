"""A bundle's Verilog as a core with plain requests and responses, whatever its bus."""

from __future__ import annotations

from typing import Any

from amaranth import ClockSignal, Instance, Module, Mux, ResetInserter, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In

from pysim.wire.protocol import STATUS_BITS, Kind, Status, bus_width
from rtl_gen.bundle.manifest import Manifest
from rtl_gen.lib.streams import Core
from rtl_gen.packets.framer import Framer
from rtl_gen.shell import word_ports


class BundleAdapter(Core):
    """A bundle's Verilog behind a core's plain streams. `restart` resets it.

    On the plain bus it is only wires. On a packet bus it takes at most a byte a clock, and pauses
    after each beat, which is ample for a serial line. A filter's response is the verdict, and then
    the bytes that pass.
    """

    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self.restart = Signal()
        bus = manifest.bus
        words = STATUS_BITS if bus.filter else bus_width(manifest.output_width + bus.flag_bits)
        super().__init__(manifest.input_width // bus.width, words)

    def elaborate(self, platform: object) -> Any:
        m = Module()
        manifest = self._manifest
        signature = wiring.Signature(manifest.ports)
        ports = signature.create(path=())
        m.submodules.parser = Instance(
            manifest.name,
            ("i", manifest.reset_port, self.restart if manifest.reset == "high" else ~self.restart),
            *(
                ("i" if member.flow == In else "o", name, getattr(ports, name))
                for name, member in manifest.ports.items()
            ),
            i_clk=ClockSignal(),
        )
        if manifest.bus.plain:
            m.d.comb += [
                ports.s_axis_tdata.eq(self.i.payload.data),
                ports.s_axis_tuser.eq(self.i.payload.kind),
                ports.s_axis_tlast.eq(self.i.payload.last),
                ports.s_axis_tvalid.eq(self.i.valid),
                self.i.ready.eq(ports.s_axis_tready),
            ]
        else:
            # A filter's verdicts cannot be made to wait, so it gets one packet at a time.
            self._pack(m, ports, in_turn(m, self.i, self.o) if manifest.bus.filter else 1)
        if manifest.bus.filter:
            self._unpack(m, ports)
        else:
            m.d.comb += [
                self.o.payload.data.eq(word_ports(ports)),
                self.o.payload.last.eq(ports.m_axis_tlast),
                self.o.valid.eq(ports.m_axis_tvalid),
                ports.m_axis_tready.eq(self.o.ready),
            ]
        return ResetInserter(self.restart)(m)

    def _pack(self, m: Module, ports: Any, allowed: Value | int) -> None:
        """Gather bytes into beats, and add the delimiter."""
        bus, beat = self._manifest.bus, self.i.payload
        keep, ending = Signal(bus.width), Signal()
        m.d.comb += self.i.ready.eq(~ports.s_axis_tvalid & ~ending & allowed)
        if bus.wide:
            m.d.comb += ports.s_axis_tkeep.eq(keep)
        if bus.reads_user:
            m.d.comb += ports.s_axis_tuser.eq(Mux(keep[0], Kind.TOKEN, Kind.EMPTY))

        def add(byte: Value | int) -> None:
            for lane in range(bus.width):
                with m.If(~keep[lane]):
                    m.d.sync += ports.s_axis_tdata.word_select(lane, 8).eq(byte)
            filled = keep << 1 | 1
            m.d.sync += [keep.eq(filled), ports.s_axis_tvalid.eq(filled[bus.width - 1])]

        with m.If(ports.s_axis_tvalid):
            with m.If(ports.s_axis_tready):
                m.d.sync += [ports.s_axis_tvalid.eq(0), ports.s_axis_tlast.eq(0), keep.eq(0)]
        with m.Elif(ending):
            add(bus.delimiter or 0)
            m.d.sync += [ports.s_axis_tvalid.eq(1), ending.eq(0)]
        with m.Elif(self.i.valid & self.i.ready):
            with m.If(beat.kind != Kind.EMPTY):
                add(beat.data)
            if bus.delimiter is not None:
                m.d.sync += ending.eq(beat.last)
            else:
                with m.If(beat.last):
                    m.d.sync += [ports.s_axis_tvalid.eq(1), ports.s_axis_tlast.eq(1)]

    def _unpack(self, m: Module, ports: Any) -> None:
        bus = self._manifest.bus
        m.submodules.framer = framer = Framer(0, None)
        byte, lane = framer.i.payload, Signal(range(max(bus.width, 2)))
        status, judged = Signal.like(ports.verdict_status), Signal()
        with m.If(ports.verdict_valid):
            m.d.sync += [status.eq(ports.verdict_status), judged.eq(1)]
        with m.Elif(judged):
            m.d.comb += [
                byte.data.eq(status),
                byte.keep.eq(1),
                byte.last.eq(status != Status.ACCEPT),
                framer.i.valid.eq(1),
            ]
            m.d.sync += judged.eq(~framer.i.ready)
        with m.Elif(ports.m_axis_tvalid):
            final = lane == bus.width - 1
            m.d.comb += [
                byte.data.eq(ports.m_axis_tdata.word_select(lane, 8)),
                byte.keep.eq(ports.m_axis_tkeep.bit_select(lane, 1) if bus.wide else 1),
                byte.last.eq(ports.m_axis_tlast & final),
                framer.i.valid.eq(1),
                ports.m_axis_tready.eq(framer.i.ready & final),
            ]
            with m.If(framer.i.ready):
                m.d.sync += lane.eq(Mux(final, 0, lane + 1))
        m.d.comb += [
            self.o.payload.data.eq(framer.o.payload.data),
            self.o.payload.last.eq(framer.o.payload.last),
            self.o.valid.eq(framer.o.valid),
            framer.o.ready.eq(self.o.ready),
        ]


def in_turn(m: Module, requests: Any, responses: Any) -> Value:
    """Whether a beat may be taken, if no request is to begin before the last one is answered."""
    begun, owed = Signal(), Signal()
    with m.If(responses.valid & responses.ready & responses.payload.last):
        m.d.sync += owed.eq(0)
    with m.If(requests.valid & requests.ready):
        m.d.sync += begun.eq(~requests.payload.last)
        with m.If(~begun):
            m.d.sync += owed.eq(1)
    return begun | ~owed
