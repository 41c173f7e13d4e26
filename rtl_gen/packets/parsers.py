"""Which parser of packets a grammar's design gets."""

from __future__ import annotations

from functools import partial
from typing import Any, Protocol

from pysim.wire.bus import Bus
from rtl_gen.arch.options import Options
from rtl_gen.lib.streams import Core
from rtl_gen.packets.responses import WideResponses
from rtl_gen.packets.shell import Narrow, PacketShell
from rtl_gen.packets.verdicts import CellLane, WideVerdicts


class LaneSource(Protocol):
    """What this needs of a `GrammarDesign`, which describes each."""

    bus: Bus
    options: Options
    output_width: int

    @property
    def accepts_empty(self) -> bool: ...
    @property
    def sends_only_status(self) -> bool: ...
    def core(self) -> Core: ...
    def lane(self) -> Core: ...
    def verdict_cell(self) -> Any: ...


def packet_shell(design: LaneSource) -> PacketShell:
    bus = design.bus
    if not bus.wide:
        return PacketShell(Narrow(design.core(), bus), bus)
    if not design.sends_only_status:
        return PacketShell(WideResponses(design.lane, design.output_width, bus), bus)
    return PacketShell(WideVerdicts(partial(_cell_lane, design), bus), bus)


def _cell_lane(design: LaneSource) -> CellLane:
    return CellLane(design.verdict_cell(), design.bus, design.options.max_len, design.accepts_empty)
