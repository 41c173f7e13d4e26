"""What a core will take on an FPGA, worked out from its structure, without synthesis.

Registers are counted. LUTs follow from the gates' fan-in, with factors that were fitted to
routed ECP5 designs. Clock rates are rough, and serve only to rank the architectures.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass

from pysim.grammar.model import Alphabet
from pysim.wire.requests import token_width
from rtl_gen.lib.classes import rectangles
from rtl_gen.lib.result_queue import BANK_DEPTH, ResultQueue
from rtl_gen.lib.stack import MAX_IN_REGISTERS, REGISTERS_ABOVE_RAM
from rtl_gen.lib.streams import KIND_BITS
from rtl_gen.lib.words import LUT_INPUTS

_SPEED = {"ecp5": 1.0, "gowin": 0.7, "ice40": 0.35}
_SHAPES_18K = ((512, 36), (1024, 18), (2048, 9), (4096, 4), (8192, 2), (16384, 1))
_SHAPES_4K = ((256, 16), (512, 8), (1024, 4), (2048, 2))
BLOCK_SHAPES = {"ecp5": _SHAPES_18K, "gowin": _SHAPES_18K, "ice40": _SHAPES_4K}
"""The depths and widths that one block RAM can have, the widest first."""
_PIECES_PER_BLOCK = 32


@dataclass(frozen=True)
class Estimate:
    lut: int
    ff: int
    bram: int = 0
    mhz: float = math.inf

    def __add__(self, other: Estimate) -> Estimate:
        """Both parts in one clock domain."""
        mhz = min(self.mhz, other.mhz)
        return Estimate(self.lut + other.lut, self.ff + other.ff, self.bram + other.bram, mhz)

    def __mul__(self, copies: int) -> Estimate:
        return Estimate(self.lut * copies, self.ff * copies, self.bram * copies, self.mhz)


def gate_luts(inputs: int) -> int:
    """The LUTs in a tree over this many inputs."""
    return math.ceil(max(inputs - 1, 0) / (LUT_INPUTS - 1))


def block_ram(family: str) -> tuple[int, int]:
    """The bits in one, and in its widest word."""
    depth, width = BLOCK_SHAPES[family][0]
    return depth * width, width


def clock_rate(ecp5_mhz: float, family: str) -> float:
    return round(ecp5_mhz * _SPEED[family])


def buffers_estimate(input_width: int, output_bits: int) -> Estimate:
    """A skid buffer each way, as the shell has; `output_bits` leaves out those that never vary."""
    bits = input_width + KIND_BITS + 1 + output_bits + 1
    return Estimate(lut=bits + 10, ff=2 * bits + 6)


def classes_estimate(classes: Sequence[Iterable[int]], width: int) -> Estimate:
    """The decoder, with a register for each class."""
    shapes = [rectangles(tokens) for tokens in classes]
    highs = {high for shape in shapes for high, _ in shape}
    lows = {low for shape in shapes for _, low in shape}
    decoding = len(lows) + len(highs) * gate_luts(width - LUT_INPUTS)
    matching = sum(gate_luts(2 * len(shape)) for shape in shapes)
    return Estimate(lut=decoding + matching, ff=len(highs) + len(lows) + len(shapes))


def intake_estimate(
    alphabet: Alphabet, classes: Sequence[Set[int]], max_len: int | None
) -> Estimate:
    sets = [*classes, range(alphabet.size)]
    counter = max_len.bit_length() + 1 if max_len else 0
    rest = Estimate(lut=len(sets) + counter + 18, ff=2 * len(sets) + counter + 26)
    return classes_estimate(sets, token_width(alphabet)) + rest


def ram_estimate(width: int, depth: int, family: str) -> Estimate:
    """With a registered read. Synthesis takes block RAM once that is the cheaper."""
    pieces = math.ceil(width / 4) * math.ceil(depth / BANK_DEPTH)
    if family != "ice40" and pieces < _PIECES_PER_BLOCK:
        banks = math.ceil(depth / BANK_DEPTH)
        return Estimate(lut=6 * pieces + banks + width * gate_luts(2 * banks - 1), ff=width)
    bits, widest = block_ram(family)
    blocks = max(math.ceil(width / widest), math.ceil(width * depth / bits))
    return Estimate(lut=0, ff=0, bram=blocks, mhz=clock_rate(145, family))


def stack_estimate(width: int, capacity: int, symbols: int, family: str) -> Estimate:
    code, count = (symbols - 1).bit_length() if symbols else width, capacity.bit_length()
    coding = code * gate_luts(symbols) + symbols * gate_luts(code)
    top = Estimate(lut=3 * width + code + coding + count + 6, ff=2 * width + code + count + 4)
    if capacity <= MAX_IN_REGISTERS:
        return top + Estimate(lut=code, ff=code) * (capacity - 1)
    ram = ram_estimate(code, 1 << (capacity - REGISTERS_ABOVE_RAM - 1).bit_length(), family)
    return top + ram + Estimate(lut=3 * code + count + 4, ff=3 * code + count)


def registers(count: int, family: str) -> Estimate:
    """Flip-flops with no logic before them. On the iCE40 each takes a logic cell, LUT and all."""
    return Estimate(lut=count if family == "ice40" else 0, ff=count)


def queue_estimate(width: int, latency: int, family: str) -> Estimate:
    depth = ResultQueue.depth_for(latency)
    banks = depth // BANK_DEPTH
    control = Estimate(
        lut=4 * depth.bit_length() + 20, ff=2 * depth.bit_length() + 14 + (banks + 1) * (width + 2)
    )
    if family == "ice40":
        return control + Estimate(lut=0, ff=0, bram=1)
    # Distributed RAM comes in pieces of 16 by 4 bits, at six LUTs each.
    return control + Estimate(lut=banks * (6 * math.ceil(width / 4) + width), ff=0)
