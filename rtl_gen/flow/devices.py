"""The FPGAs that a core can be placed and routed on."""

from __future__ import annotations

from dataclasses import dataclass

from pysim.errors import check_choice


@dataclass(frozen=True)
class Device:
    family: str
    nextpnr_options: tuple[str, ...]
    pins: int
    lut: int
    ff: int
    bram: int
    dsp: int
    pin_names: tuple[str, ...] = ()
    """Pins for the ports, the clock's first. Without them, nextpnr chooses."""


# The left edge, from its middle outwards. Left to itself, nextpnr scatters pins around this large
# die, and the longest path is then one wire to a pin.
_CABGA381_PINS = """
G2 F1 H2 G1 G3 F3 F2 E2 J4 J5 J3 K3 H4 G5 H5 H3 K2 J1 H1 K1 C1 D1 D2 E1 K4 K5 L4 L5 A2 B1 B2 C2
F4 E3 E5 F5 E4 D5 C3 D3 C4 B4 A3 B3 A4 A5 B5 C5 M4 N5 N4 P5 N3 M3 L3 L2 N2 M1 L1 N1 P1 P2 P3 P4
"""
_QN88_PINS = (52, *range(25, 43), 48, 49, 51, *range(53, 58), 63, *range(68, 78))


def _ecp5(size: str, grade: int, pins: int, lut: int, bram: int, dsp: int) -> Device:
    options = (f"--{size}", "--speed", str(grade), "--package", "CABGA381")
    return Device("ecp5", options, pins, lut, lut, bram, dsp, tuple(_CABGA381_PINS.split()))


def _gw1nr_9() -> Device:
    options = ("--device", "GW1NR-LV9QN88PC6/I5", "--vopt", "family=GW1N-9C")
    return Device(
        "gowin", options, len(_QN88_PINS), 8640, 6480, 26, 20, tuple(map(str, _QN88_PINS))
    )


DEVICES = {
    "ice40-up5k": Device("ice40", ("--up5k", "--package", "sg48"), 39, 5280, 5280, 30, 8),
    "ice40-hx8k": Device("ice40", ("--hx8k", "--package", "ct256"), 206, 7680, 7680, 32, 0),
    "ecp5-25k-6": _ecp5("25k", 6, 197, 24288, 56, 28),
    "ecp5-45k-6": _ecp5("45k", 6, 203, 43848, 108, 72),
    "ecp5-85k-6": _ecp5("85k", 6, 205, 83640, 208, 156),
    "ecp5-85k-8": _ecp5("85k", 8, 205, 83640, 208, 156),
    "gw1nr-9": _gw1nr_9(),
}


def device_named(name: str) -> Device:
    check_choice("device", name, DEVICES)
    return DEVICES[name]
