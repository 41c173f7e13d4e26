"""Settings of an ECP5's PLL that are within its data sheet.

`ecppll` lets the phase detector run at 3.125 MHz, where the PLL may never signal lock.
"""

from __future__ import annotations

from typing import NamedTuple

# In MHz, from the sysCLOCK PLL timing of the ECP5 data sheet.
_DETECTOR_RANGE = (10, 400)
_VCO_RANGE = (400, 800)
_OUTPUT_RANGE = (3.125, 400)
_MAX_DIVISOR = 128


class Ecp5Pll(NamedTuple):
    """CLKOP only closes the loop, which leaves CLKOS free to take any divisor of the VCO."""

    oscillator: float
    input_divisor: int
    loop_divisor: int
    output_divisor: int

    @property
    def vco(self) -> float:
        return self.oscillator / self.input_divisor * self.loop_divisor

    @property
    def mhz(self) -> float:
        return self.vco / self.output_divisor

    def verilog(self, module: str) -> str:
        return f"""module {module} (input clock_in, output clock_out, output locked);
    wire feedback;
    (* FREQUENCY_PIN_CLKI="{self.oscillator:g}", FREQUENCY_PIN_CLKOS="{self.mhz:g}" *)
    (* ICP_CURRENT="12", LPF_RESISTOR="8", MFG_ENABLE_FILTEROPAMP="1", MFG_GMCREF_SEL="2" *)
    EHXPLLL #(
        .CLKI_DIV({self.input_divisor}), .CLKFB_DIV(1), .FEEDBK_PATH("CLKOP"),
        .CLKOP_ENABLE("ENABLED"), .CLKOP_DIV({self.loop_divisor}),
        .CLKOP_CPHASE({self.loop_divisor - 1}),
        .CLKOS_ENABLE("ENABLED"), .CLKOS_DIV({self.output_divisor}),
        .CLKOS_CPHASE({self.output_divisor - 1})
    ) pll (
        .CLKI(clock_in), .CLKFB(feedback), .CLKOP(feedback), .CLKOS(clock_out), .LOCK(locked),
        .RST(1'b0), .STDBY(1'b0), .PLLWAKESYNC(1'b0), .ENCLKOP(1'b0),
        .PHASESEL0(1'b0), .PHASESEL1(1'b0), .PHASEDIR(1'b1), .PHASESTEP(1'b1), .PHASELOADREG(1'b1)
    );
endmodule
"""


def nearest_ecp5_pll(oscillator: float, mhz: float) -> Ecp5Pll | None:
    """Of equally near settings, the one with the fastest detector and the most central VCO."""
    found = []
    divisors = range(1, _MAX_DIVISOR + 1)
    for input_divisor in (n for n in divisors if _within(oscillator / n, _DETECTOR_RANGE)):
        for loop_divisor in divisors:
            vco = oscillator / input_divisor * loop_divisor
            divisor = min(max(round(vco / mhz), 1), _MAX_DIVISOR)
            pll = Ecp5Pll(oscillator, input_divisor, loop_divisor, divisor)
            if _within(vco, _VCO_RANGE) and _within(pll.mhz, _OUTPUT_RANGE):
                error = round(abs(pll.mhz - mhz), 6)
                found.append((error, input_divisor, abs(vco - sum(_VCO_RANGE) / 2), pll))
    return min(found)[-1] if found else None


def _within(mhz: float, bounds: tuple[float, float]) -> bool:
    return bounds[0] <= mhz <= bounds[1]
