"""The job that takes a bundle to a bitstream for a board."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import NamedTuple

from amaranth.build import ResourceError

from pysim.errors import ParsegateError
from rtl_gen.board import clock
from rtl_gen.board.platforms import Board
from rtl_gen.board.system import system_sources
from rtl_gen.board.top import Top, request_rx
from rtl_gen.bundle.manifest import Bundle
from rtl_gen.flow.boards import SAFE_BAUD
from rtl_gen.flow.families import FAMILIES
from rtl_gen.flow.job import PACKED, ROUTED, Job

TOP = "parsegate__top"
MIN_CLOCKS_PER_BIT = 8
_BAUD_TOLERANCE = 0.02
_CONSTRAINTS = {"ice40": ".pcf", "ecp5": ".lpf", "gowin": ".cst"}


class RawInput(NamedTuple):
    """Where a board hears raw bytes. By default, on its own UART and at that one's rate."""

    pin: str | None = None
    baud: int | None = None


def board_job(
    bundle: Bundle, board: Board, mhz: float | None, baud: int | None, raw: RawInput | None = None
) -> Job:
    """Pins, and the options for nextpnr and the packer, are those of the board's platform."""
    platform, family = board.platform, FAMILIES[board.family]
    oscillator = platform.default_clk_frequency / 1e6
    mhz = mhz or (board.known.mhz if board.known else oscillator)
    pll = None if abs(mhz - oscillator) < 1e-3 else clock.pll_for(platform, board.family, mhz)
    mhz = pll.mhz if pll else oscillator
    baud = _checked_baud(board, mhz, SAFE_BAUD if raw and baud is None else baud)
    raw_baud = None if raw is None else raw.baud or baud
    if raw_baud and not 0 < raw_baud <= (fastest := _fastest_baud(mhz)):
        raise ParsegateError(f"at {mhz:g} MHz, --rx-baud takes 1 to {fastest:,}, not {raw_baud:,}")

    try:
        other_rx = None if raw is None or raw.pin is None else request_rx(platform, raw.pin)
        top = Top(pll, board.model.held_high if board.model else {}, other_rx)
        files = platform.prepare(top, TOP, emit_src=False).files
    except (ResourceError, AttributeError, NameError) as error:
        raise ParsegateError(f"cannot use {board.name}: {error}") from None
    sources = system_sources(bundle, mhz * 1e6, baud, raw_baud)
    if pll:
        sources[f"{clock.MODULE}.v"] = pll.verilog
    script = [f"read_verilog {' '.join(sources)}", f"read_rtlil {TOP}.il"]
    multipliers = board.family != "ice40" or platform.device.startswith(("iCE40UP", "iCE5LP"))
    constraints = TOP + _CONSTRAINTS[board.family]
    _, nextpnr, packer = json.loads(files[f"build_{TOP}.json"])["commands"]
    routed = nextpnr[nextpnr.index(family.routed_option) + 1]
    file_names = {routed: ROUTED, TOP + family.bitstream_suffix: PACKED}
    return Job(
        bundle=bundle,
        target=board.name,
        family=family,
        top=TOP,
        sources=sources | {f"{TOP}.il": files[f"{TOP}.il"]},
        constraints={constraints: files[constraints]},
        script=[*script, family.synthesis_command(TOP, multipliers=multipliers)],
        nextpnr_options=[*_nextpnr_options(nextpnr, family.routed_option), "--freq", f"{mhz:g}"],
        target_mhz=mhz,
        baud=baud,
        packer_options=[file_names.get(word, word) for word in _without(packer[1:], "--svf")],
    )


def _fastest_baud(mhz: float) -> int:
    return int(mhz * 1e6 / MIN_CLOCKS_PER_BIT)


def _checked_baud(board: Board, mhz: float, baud: int | None) -> int:
    fastest = _fastest_baud(mhz)
    if baud is None:
        baud = board.known.baud if board.known and board.known.baud <= fastest else SAFE_BAUD
    if not 0 < baud <= fastest:
        raise ParsegateError(f"at {mhz:g} MHz, --baud can be at most {fastest:,}, not {baud:,}")
    nearest = board.model.nearest_baud(baud) if board.model else baud
    if abs(nearest / baud - 1) > _BAUD_TOLERANCE:
        raise ParsegateError(
            f"the USB adapter of {board.name} cannot run at {baud:,} baud; its nearest rate is "
            f"{nearest:,}"
        )
    return baud


def _nextpnr_options(command: Sequence[str], routed_option: str) -> list[str]:
    options = _without(command[1:], "--log", "--json", routed_option)
    # Amaranth writes these for the older nextpnr-gowin.
    renamed = {"--family": "--vopt=family=", "--cst": "--vopt=cst="}
    words = (option for option in options if option != "--quiet")
    return [renamed[word] + next(words) if word in renamed else word for word in words]


def _without(words: Sequence[str], *options: str) -> list[str]:
    """A command line less some options, each with its value."""
    dropped = {at + step for at, word in enumerate(words) if word in options for step in (0, 1)}
    return [word for at, word in enumerate(words) if at not in dropped]
