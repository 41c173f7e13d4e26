"""Moving flip-flops into the output registers of an ECP5's block RAMs, which Yosys never uses.

Without its register, a RAM's output takes over 4 ns, so the flip-flop behind it must be close by.
The placer cannot arrange that when the RAMs of a wide bus cover the chip.
"""

from __future__ import annotations

from collections import Counter
from typing import Any

Cell = dict[str, Any]
_WIDEST_PORT = 18  # Past this, the two ports' outputs are one word.
_PLAIN_FLIP_FLOP = {"CLKMUX": "CLK", "LSRMUX": "LSR", "REGSET": "RESET"}


def use_output_registers(module: dict[str, Any]) -> None:
    """Change a module of a Yosys netlist. Each value stays the same at every clock.

    A RAM is changed if each bit that is read from its port B goes only to a flip-flop that starts
    at 0, has no reset, and has the port's own clock and enable.
    """
    cells: dict[str, Cell] = module["cells"]
    loads = Counter(bit for port in module["ports"].values() for bit in port["bits"])
    for cell in cells.values():
        for port, bits in cell["connections"].items():
            if cell["port_directions"][port] != "output":
                loads.update(bits)
    flip_flop_behind = {
        cell["connections"]["DI"][0]: name
        for name, cell in cells.items()
        if cell["type"] == "TRELLIS_FF"
    }
    for ram in [cell for cell in cells.values() if _reads_on_port_b(cell)]:
        pins = ram["connections"]
        used = {
            pin: bits[0] for pin, bits in pins.items() if pin.startswith("DOB") and loads[bits[0]]
        }
        if used and all(
            loads[bit] == 1
            and bit in flip_flop_behind
            and _in_step(cells[flip_flop_behind[bit]], ram)
            for bit in used.values()
        ):
            ram["parameters"]["REGMODE_B"] = "OUTREG"
            pins["OCEB"] = pins["CEB"]
            for pin, bit in used.items():
                pins[pin] = cells.pop(flip_flop_behind[bit])["connections"]["Q"]


def _reads_on_port_b(cell: Cell) -> bool:
    settings = cell["parameters"]
    return (
        cell["type"] == "DP16KD"
        and (settings["REGMODE_B"], settings["CLKBMUX"]) == ("NOREG", "CLKB")
        and all(int(settings[f"DATA_WIDTH_{port}"], 2) <= _WIDEST_PORT for port in "AB")
        and cell["connections"]["RSTB"] == ["0"]
    )


def _in_step(flip_flop: Cell, ram: Cell) -> bool:
    settings, pins = flip_flop["parameters"], flip_flop["connections"]
    enable = {"CE": pins.get("CE"), "1": ["1"]}.get(settings["CEMUX"].strip())
    return bool(
        _PLAIN_FLIP_FLOP.items() <= settings.items()
        and pins["LSR"] == ["0"]
        and pins["CLK"] == ram["connections"]["CLKB"]
        and enable == ram["connections"]["CEB"]
    )
