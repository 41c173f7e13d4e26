"""The AXI4-Stream shell around every core."""

from __future__ import annotations

from typing import Any

from amaranth import Cat, Module, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from pysim.wire.bus import PLAIN, Bus
from pysim.wire.protocol import STATUS_CODE_BITS
from rtl_gen.lib.streams import Core, SkidBuffer

FILTER_PORTS = {
    "verdict_valid": Out(1),
    "verdict_status": Out(STATUS_CODE_BITS),
    "oversize_count": Out(32),
}


def shell_ports(input_width: int, output_width: int, bus: Bus = PLAIN) -> dict[str, wiring.Member]:
    """The widths are those of TDATA."""
    return {
        "s_axis_tdata": In(input_width),
        **({"s_axis_tkeep": In(bus.width)} if bus.wide else {}),
        "s_axis_tuser": In(bus.user_bits),
        "s_axis_tlast": In(1),
        "s_axis_tvalid": In(1),
        "s_axis_tready": Out(1),
        "m_axis_tdata": Out(output_width),
        **({"m_axis_tkeep": Out(bus.width)} if bus.filter and bus.wide else {}),
        **({"m_axis_tuser": Out(bus.user_bits)} if bus.filter else {}),
        **({"m_axis_tuser": Out(bus.flag_bits)} if bus.flag_bits else {}),
        "m_axis_tlast": Out(1),
        "m_axis_tvalid": Out(1),
        "m_axis_tready": In(1),
        **(FILTER_PORTS if bus.filter else {}),
    }


def word_ports(ports: Any) -> Value:
    """Where a response word leaves: TDATA, and above it TUSER if there is one."""
    if hasattr(ports, "m_axis_tuser"):
        return Cat(ports.m_axis_tdata, ports.m_axis_tuser)
    return Value.cast(ports.m_axis_tdata)


class Shell(wiring.Component):
    """A core behind flat AXI4-Stream ports.

    Every output comes straight from a register, so no path runs through the shell from port to
    port. It adds one clock of latency each way and costs no throughput.
    """

    def __init__(self, core: Core, bus: Bus = PLAIN) -> None:
        self.core = core
        super().__init__(shell_ports(*bus.data_widths(core.input_width, core.output_width), bus))

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.parser = core = self.core
        m.submodules.requests = requests = SkidBuffer(core.i.payload.shape())
        m.submodules.responses = responses = SkidBuffer(core.o.payload.shape())
        wiring.connect(m, requests.o, core.i)
        wiring.connect(m, core.o, responses.i)
        m.d.comb += [
            requests.i.payload.data.eq(self.s_axis_tdata),
            requests.i.payload.kind.eq(self.s_axis_tuser),
            requests.i.payload.last.eq(self.s_axis_tlast),
            requests.i.valid.eq(self.s_axis_tvalid),
            self.s_axis_tready.eq(requests.i.ready),
            word_ports(self).eq(responses.o.payload.data),
            self.m_axis_tlast.eq(responses.o.payload.last),
            self.m_axis_tvalid.eq(responses.o.valid),
            responses.o.ready.eq(self.m_axis_tready),
        ]
        return m
