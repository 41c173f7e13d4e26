"""Which parser of packets a grammar's design gets."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from rtl_gen.packets.responses import WideResponses
from rtl_gen.packets.shell import Narrow, PacketShell
from rtl_gen.packets.verdicts import CellLane, WideVerdicts

if TYPE_CHECKING:
    from rtl_gen.arch.base import GrammarDesign


def packet_shell(design: GrammarDesign) -> PacketShell:
    bus = design.bus
    if not bus.wide:
        return PacketShell(Narrow(design.core(), bus), bus)
    if not design.sends_only_status:
        return PacketShell(WideResponses(design.lane, design.output_width, bus), bus)
    return PacketShell(WideVerdicts(partial(_cell_lane, design), bus), bus)


def _cell_lane(design: GrammarDesign) -> CellLane:
    return CellLane(design.verdict_cell(), design.bus, design.options.max_len, design.accepts_empty)
