"""A board's PLL, as Verilog from the calculator that comes with each family's tools."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from pysim.errors import ParsegateError
from rtl_gen.tools import find_tool, run_tool, scratch_folder

MODULE = "parsegate__pll"
_TOLERANCE = 0.1

# The pins that are a PLL's own pad, and so cannot reach it through the fabric.
_ICE40_PLL_PADS = {("iCE40UP5K", "SG48", "35"), ("iCE40UP3K", "SG48", "35")}


class Pll(NamedTuple):
    verilog: str
    mhz: float
    """The nearest that it can come to the clock asked for."""
    input_port: str
    output_port: str
    takes_pad: bool


def pll_for(platform: Any, family: str, mhz: float) -> Pll:
    oscillator = platform.default_clk_frequency / 1e6
    arguments = ["-i", f"{oscillator:g}", "-o", f"{mhz:g}", "-f", "pll.v"]
    ports, takes_pad = ("clock_in", "clock_out"), False
    if family == "ice40":
        pin = platform.lookup(platform.default_clk).ios[0].names[0]
        takes_pad = (platform.device, platform.package, pin) in _ICE40_PLL_PADS
        tool = "yowasp-icepll"
        arguments += ["-m", "-n", MODULE, *(["-p"] if takes_pad else [])]
    elif family == "ecp5":
        tool, ports = "yowasp-ecppll", ("clkin", "clkout0")
        arguments += ["-n", MODULE]
    else:
        tool = "gowin_pll"
        arguments += ["-m", MODULE, "-d", platform.part]

    find_tool(tool)
    refusal = f"the board's PLL cannot make {mhz:g} MHz from its {oscillator:g} MHz oscillator"
    advice = f"choose another --mhz; {oscillator:g} needs no PLL"
    with scratch_folder({}) as folder:
        try:
            run_tool(tool, arguments, folder)
            verilog = (folder / "pll.v").read_text(encoding="utf-8")
        except (ParsegateError, FileNotFoundError):
            raise ParsegateError(f"{refusal}; {advice}") from None
    found = re.search(r"(?:Achieved output frequency:|clkout0, //)\s*([\d.]+) MHz", verilog)
    if not found or abs(float(found[1]) / mhz - 1) > _TOLERANCE:
        raise ParsegateError(f"{refusal}; {advice}")
    return Pll(verilog, float(found[1]), *ports, takes_pad)
