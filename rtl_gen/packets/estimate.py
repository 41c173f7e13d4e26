"""What a packet bus adds to its cores. Registers are counted; LUTs were fitted to ECP5 designs."""

from __future__ import annotations

import math

from pysim.wire.bus import Bus
from rtl_gen.lib.estimate import Estimate, block_ram, clock_rate, registers
from rtl_gen.lib.fifo import PIECE_DEPTH
from rtl_gen.packets.dealer import rotator_stages
from rtl_gen.packets.responses import QUEUE_DEPTH


def bus_estimate(
    bus: Bus, cell: Estimate | None, core: Estimate, word_bits: int, family: str
) -> Estimate:
    """The whole design, from one `core` and, if its response is only a status, its `cell`."""
    beat_bits = 9 * bus.width + 1 + (bus.user_bits if bus.filter else 0)
    framer = Estimate(4 + 2 * bus.offset.bit_length(), 10 + bus.offset.bit_length())
    total = _skid(beat_bits if bus.filter else word_bits + 1)
    if not bus.wide:
        total += core + framer + _skid(10) * 2
    elif cell:
        total += _dealer(bus, family) + (cell + framer + Estimate(4, 4)) * bus.width
        total += _fifo(4, bus.buffer, family) + registers(15 * 16, family)
    else:
        queues = _fifo(10, QUEUE_DEPTH, family) + _fifo(word_bits + 1, QUEUE_DEPTH, family)
        total += (core + framer + queues + Estimate(word_bits, 2)) * bus.width
        total += _dealer(bus, family) + _fifo(6, bus.buffer, family) + _skid(word_bits)
    if bus.delimiter is not None:
        total += _skid(beat_bits + 2 * bus.width) + Estimate(8 * bus.width, bus.width)
    if bus.filter or (bus.wide and bus.delimiter is not None):
        total += _skid(beat_bits)
    if bus.filter:
        total += _fifo(beat_bits, bus.buffer, family) + Estimate(100, 75)
    if bus.filter and bus.wide:
        total += _fifo(4, bus.buffer, family)
    return total


def _skid(bits: int) -> Estimate:
    return Estimate(bits + 5, 2 * bits + 3)


def _ram(bits: int, depth: int, family: str) -> Estimate:
    pieces, piece = -(-depth // PIECE_DEPTH), min(depth, PIECE_DEPTH)
    block_bits, widest = block_ram(family)
    blocks = math.ceil(bits / min(widest, block_bits // piece)) * pieces
    choice = Estimate(bits * (pieces - 1), bits * (pieces > 1), blocks, clock_rate(140, family))
    return choice + registers(bits * (pieces + 1), family)


def _fifo(bits: int, depth: int, family: str) -> Estimate:
    pointer = depth.bit_length()
    return _ram(bits, depth, family) + _skid(bits) + Estimate(6 * pointer, 5 * pointer)


def _dealer(bus: Bus, family: str) -> Estimate:
    pointer, rotated = bus.buffer.bit_length(), 9 * rotator_stages(bus.width)
    bank = _ram(9, bus.buffer, family) + Estimate(rotated + 6, rotated + 6)
    bank += registers(2 * pointer + 14, family)
    scheduler = _fifo(pointer + 2, bus.buffer, family) + Estimate(14 * pointer, 7 * pointer)
    return bank * bus.width + scheduler
