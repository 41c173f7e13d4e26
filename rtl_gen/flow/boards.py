"""The boards that Parsegate knows by name. Importing this needs none of the FPGA tools."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

FAST_BAUD = 3_000_000
SAFE_BAUD = 115_200
MEMORIES = ("sram", "flash")


class Share(NamedTuple):
    lut: int
    ff: int
    bram: int


@dataclass(frozen=True)
class BoardType:
    device: str
    """A key of `DEVICES`."""
    mhz: float
    """The clock that it builds for by default."""
    baud: int
    bridge: Share
    """About what the serial bridge adds to a core; `benchmarks.boards` measures it."""
    platform: str
    loader_name: str
    """What openFPGALoader calls it."""
    memories: Sequence[str] = MEMORIES
    """Where a bitstream can be loaded; the default comes first."""
    top_baud: int = FAST_BAUD
    """The fastest rate of its USB adapter, which divides that as FTDI's chips do."""
    held_high: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Pins that must be driven high, by the platform's resource."""

    def nearest_baud(self, baud: int) -> int:
        """Divisors are 1, 1.5, or 2 to 16,383 7/8 in eighths, of the top rate or of 3 Mbaud."""
        rates = []
        for base in (self.top_baud, FAST_BAUD):
            eighths = min(max(round(8 * base / baud), 16), 8 * 16_384 - 1)
            rates += [round(8 * base / divisor) for divisor in (8, 12, eighths)]
        return min(rates, key=lambda rate: abs(rate - baud))


BOARDS = {
    "icebreaker": BoardType(
        device="ice40-up5k",
        mhz=30,
        baud=FAST_BAUD,
        bridge=Share(870, 460, 4),
        platform="amaranth_boards.icebreaker:ICEBreakerPlatform",
        loader_name="ice40_generic",
        memories=("flash",),  # its SRAM can be reached only after resoldering jumpers
        top_baud=12_000_000,
    ),
    "ulx3s-85f": BoardType(
        device="ecp5-85k-6",
        mhz=75,
        baud=FAST_BAUD,
        bridge=Share(760, 460, 2),
        platform="amaranth_boards.ulx3s:ULX3S_85F_Platform",
        loader_name="ulx3s",
        # The ESP32 reloads the FPGA if its GPIO0 stays low. That is pin L2 up to v3.0, and from
        # v3.1 it is F1, which the platform calls `en`. On the other revision each may be high.
        held_high={"esp32": ("gpio0", "en")},
    ),
    "tang-nano-9k": BoardType(
        device="gw1nr-9",
        mhz=36,
        baud=SAFE_BAUD,
        bridge=Share(760, 470, 2),
        platform="amaranth_boards.tang_nano_9k:TangNano9kPlatform",
        loader_name="tangnano9k",
    ),
}
