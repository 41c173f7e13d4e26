"""A board's PLL as Verilog, with the ports `clock_in`, `clock_out` and `locked`."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from pysim.errors import ParsegateError
from rtl_gen.board.ecp5_pll import nearest_ecp5_pll
from rtl_gen.tools import find_tool, run_tool, scratch_folder

MODULE = "parsegate__pll"
_TOLERANCE = 0.1

# The pins that are a PLL's own pad, and so cannot reach it through the fabric.
_ICE40_PLL_PADS = {("iCE40UP5K", "SG48", "35"), ("iCE40UP3K", "SG48", "35")}


class Pll(NamedTuple):
    verilog: str
    mhz: float
    """The nearest that it can come to the clock asked for."""
    takes_pad: bool


def pll_for(platform: Any, family: str, mhz: float) -> Pll:
    oscillator = platform.default_clk_frequency / 1e6
    if family == "ecp5":
        settings = nearest_ecp5_pll(oscillator, mhz)
        pll = Pll(settings.verilog(MODULE), round(settings.mhz, 6), False) if settings else None
    else:
        pll = _calculated(platform, family, oscillator, mhz)
    if pll is None or abs(pll.mhz / mhz - 1) > _TOLERANCE:
        raise ParsegateError(
            f"the board's PLL cannot make {mhz:g} MHz from its {oscillator:g} MHz oscillator; "
            f"choose another --mhz; {oscillator:g} needs no PLL"
        )
    return pll


def _calculated(platform: Any, family: str, oscillator: float, mhz: float) -> Pll | None:
    """From the calculator that comes with the family's tools."""
    arguments = ["-i", f"{oscillator:g}", "-o", f"{mhz:g}", "-f", "pll.v"]
    takes_pad = False
    if family == "ice40":
        pin = platform.lookup(platform.default_clk).ios[0].names[0]
        takes_pad = (platform.device, platform.package, pin) in _ICE40_PLL_PADS
        tool = "yowasp-icepll"
        arguments += ["-m", "-n", MODULE, *(["-p"] if takes_pad else [])]
    else:
        tool = "gowin_pll"
        arguments += ["-m", MODULE, "-d", platform.part]

    find_tool(tool)
    with scratch_folder({}) as folder:
        try:
            run_tool(tool, arguments, folder)
            verilog = (folder / "pll.v").read_text(encoding="utf-8")
        except (ParsegateError, FileNotFoundError):
            return None
    found = re.search(r"Achieved output frequency:\s*([\d.]+) MHz", verilog)
    return Pll(verilog, float(found[1]), takes_pad) if found else None
