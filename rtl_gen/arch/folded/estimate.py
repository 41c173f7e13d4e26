"""What a folded core will take on an FPGA, worked out from its cell and its memories.

The cell is counted. The factors for the control logic were fitted to routed designs.
"""

from __future__ import annotations

import math

from pysim.arch.folded.cell import Cell
from rtl_gen.arch.base import GrammarDesign
from rtl_gen.arch.folded.core import RESULT_LATENCY, Parts
from rtl_gen.lib.estimate import (
    BLOCK_SHAPES,
    Estimate,
    clock_rate,
    gate_luts,
    intake_estimate,
    queue_estimate,
    registers,
)
from rtl_gen.lib.intake import Intake
from rtl_gen.lib.memories import bank_widths

# Yosys gives a memory the form that costs least, by these figures from its libraries.
_BLOCK_COST = {"ecp5": 128, "gowin": 128, "ice40": 64}
_ROM_BIT_COST = 1 / 16
_DISTRIBUTED_BIT_COST = 1 / 16

_SPREAD_OUT_LUTS = 3000
"""From about this size, wires across the chip set the clock."""


def lane_estimate(design: GrammarDesign, parts: Parts, family: str) -> Estimate:
    cell, chart, lexicon, _ = parts
    total = _cell(cell, family) + _control(design, parts, family)
    total += _rom(len(lexicon.class_of), lexicon.class_bits, family)
    for width in bank_widths(len(cell.terminals)):
        total += _rom(len(lexicon.terminals_of), width, family, sparse=True)
    for width in (*bank_widths(len(cell.lefts)), *bank_widths(len(cell.rights))):
        total += _ram(chart.depth, width, family)
    # An ECP5 block RAM takes 5.8 ns to answer; otherwise the control logic sets the pace.
    mhz = 140 if family == "ecp5" and total.bram else 185
    if total.lut > _SPREAD_OUT_LUTS:
        mhz = 115
    return total + Estimate(0, 0, mhz=clock_rate(mhz, family))


def _cell(cell: Cell, family: str) -> Estimate:
    units = len(cell.terminals) + sum(gate_luts(2 * len(pairs) + 2) for pairs in cell.matches)
    fan_ins = [sum(map(len, gate)) for gate in cell.gates]
    combined = sum(fan_ins[gate] > 1 for gate in cell.outputs)
    operands = len(cell.terminals) + len(cell.lefts) + len(cell.rights)
    logic = Estimate(
        lut=units + sum(map(gate_luts, fan_ins)),
        ff=len(cell.terminals) + len(cell.matches) + combined,
    )
    return logic + registers(operands + len(cell.outputs) - combined, family)


def _control(design: GrammarDesign, parts: Parts, family: str) -> Estimate:
    cell, chart, lexicon, slot_format = parts
    position, classes = design.max_len.bit_length(), lexicon.class_bits
    address = (chart.depth - 1).bit_length() if cell.matches else 0
    logic = Estimate(lut=15 + 25 * position + 6 * address, ff=20 + 7 * position + 6 * address)
    carried = 100 + 14 * position + 5 * classes + design.grammar.alphabet.size.bit_length()
    entry = design.output_bits
    if slot_format.reported:
        entry = 2 * slot_format.field_bits + len(slot_format.reported) + 2
        logic += Estimate(lut=12 * position + entry, ff=entry)
        carried += 40 + 8 * position + 2 * len(slot_format.reported)
    queues = queue_estimate(classes + 5, Intake.LATENCY, family)
    queues += queue_estimate(entry, RESULT_LATENCY + 1, family)
    if family == "ice40":
        # Its queues are block RAMs of 16 bits, with a bypass, and its counters pack loosely.
        queues += Estimate(lut=70 + 5 * entry, ff=2 * entry, bram=(entry - 1) // 16)
    return (
        logic
        + registers(carried, family)
        + queues
        + intake_estimate(design.grammar.alphabet, [], design.max_len)
    )


def _blocks(depth: int, width: int, family: str) -> tuple[int, int]:
    """The fewest block RAMs for a memory, and how many of them are stacked for its depth."""
    shapes = BLOCK_SHAPES[family]
    stacks = ((math.ceil(depth / rows), math.ceil(width / bits)) for rows, bits in shapes)
    return min((stacked * beside, stacked) for stacked, beside in stacks)


def _in_blocks(blocks: int, stacked: int, width: int) -> Estimate:
    return Estimate(lut=width * gate_luts(2 * stacked) * (stacked > 1), ff=0, bram=blocks)


def _rom(entries: int, width: int, family: str, *, sparse: bool = False) -> Estimate:
    depth = 1 << (entries - 1).bit_length()
    blocks, stacked = _blocks(depth, width, family)
    if blocks * _BLOCK_COST[family] < depth * width * _ROM_BIT_COST:
        return _in_blocks(blocks, stacked, width)
    return Estimate(lut=width * (2 if sparse else math.ceil(entries / 16)), ff=width)


def _ram(depth: int, width: int, family: str) -> Estimate:
    blocks, stacked = _blocks(depth, width, family)
    layers = math.ceil(depth / 16)
    distributed_cost = 16 * layers * width * _DISTRIBUTED_BIT_COST
    if family == "ice40" or blocks * _BLOCK_COST[family] < distributed_cost:
        return _in_blocks(blocks, stacked, width)
    # Distributed RAM comes in pieces of 16 by 4 bits. Each takes six LUTs, and on Gowin parts
    # their flip-flops too.
    cells = 6 * layers * math.ceil(width / 4)
    choosing = width * gate_luts(2 * layers) * (layers > 1)
    return Estimate(lut=cells + choosing + layers, ff=width + cells * (family == "gowin"))
