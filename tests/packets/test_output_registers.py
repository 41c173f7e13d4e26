"""Flip-flops move into a block RAM only where that changes no value."""

import copy

import pytest

import parsegate
from rtl_gen.flow.output_registers import use_output_registers
from tests.packets.netlists import block_rams, synthesised, with_netlist
from tests.packets.support import LIST

CLOCK, ENABLE, OTHER, READ, REGISTERED = [2], [3], [4], [5], [6]


def cell(kind, settings, **pins):
    directions = {pin: "output" if pin == "Q" or pin[:2] == "DO" else "input" for pin in pins}
    return {
        "type": kind,
        "parameters": settings,
        "connections": pins,
        "port_directions": directions,
    }


def netlist():
    """As Yosys writes a RAM with a read enable, one used bit, and a flip-flop behind it."""
    ram = {"REGMODE_B": "NOREG", "CLKBMUX": "CLKB", "DATA_WIDTH_A": "1001", "DATA_WIDTH_B": "1001"}
    flop = {"CEMUX": "CE", "CLKMUX": "CLK", "LSRMUX": "LSR", "REGSET": "RESET"}
    control = {"CLKB": CLOCK, "CEB": ENABLE, "OCEB": ["1"], "RSTB": ["0"]}
    cells = {
        "ram": cell("DP16KD", ram, **control, DOB0=READ, DOB1=[7]),
        "flop": cell("TRELLIS_FF", flop, CLK=CLOCK, CE=ENABLE, LSR=["0"], DI=READ, Q=REGISTERED),
    }
    return {"ports": {"out": {"bits": REGISTERED}}, "cells": cells}


def test_the_ram_takes_the_flip_flops_place():
    use_output_registers(module := netlist())
    (ram,) = module["cells"].values()
    assert ram["parameters"]["REGMODE_B"] == "OUTREG"
    assert (ram["connections"]["DOB0"], ram["connections"]["OCEB"]) == (REGISTERED, ENABLE)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("cells flop connections CE", OTHER),
        ("cells flop connections CLK", OTHER),
        ("cells flop connections LSR", OTHER),
        ("cells flop parameters CEMUX", "INV"),
        ("cells flop parameters CEMUX", "1 "),
        ("cells flop parameters REGSET", "SET"),
        ("cells ram connections RSTB", OTHER),
        ("cells ram parameters DATA_WIDTH_B", "100100"),
        ("ports out bits", READ),
        ("ports out bits", [7]),
    ],
)
def test_anything_else_is_left_alone(path, value):
    place = module = netlist()
    *parents, key = path.split()
    for parent in parents:
        place = place[parent]
    place[key] = value
    before = copy.deepcopy(module)
    use_output_registers(module)
    assert module == before


def test_a_changed_netlist_passes_the_bench_and_a_wrong_change_does_not(tmp_path):
    bundle = parsegate.generate(LIST, tmp_path / "rtl", width=2, filter=True, buffer=2048)
    module = synthesised(bundle, "ecp5-25k-6")
    rams = block_rams(module)
    assert {ram["parameters"]["REGMODE_B"] for ram in rams} == {"OUTREG"}
    assert parsegate.verify(with_netlist(bundle, module, tmp_path / "right").folder, cases=8).passed
    for ram in rams:
        ram["connections"]["OCEB"] = ["1"]
    wrong = with_netlist(bundle, module, tmp_path / "wrong")
    assert not parsegate.verify(wrong.folder, cases=8).passed
