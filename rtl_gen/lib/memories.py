"""Memories of any width, cut into banks. Reading takes one clock."""

from __future__ import annotations

from collections.abc import Sequence

from amaranth import Module, Value
from amaranth.lib.memory import Memory

from rtl_gen.lib.words import joined

BANK_BITS = 144
"""A whole number of block RAMs in every family, whether they are 16, 18 or 36 bits wide."""

NO_COLLISIONS = {"no_rw_check": 1}
"""Marks a memory of which no word is used if it is read while it is written.

Unless told so, synthesis builds a bypass, which can take more logic than the rest of a core.
"""


def bank_widths(width: int) -> list[int]:
    return [min(BANK_BITS, width - first) for first in range(0, width, BANK_BITS)]


def wide_ram(
    m: Module,
    name: str,
    depth: int,
    *,
    read_at: Value,
    write_at: Value,
    write: Value,
    bits: Sequence[Value],
) -> list[Value]:
    """The word that each bank reads."""
    words = []
    for bank, width in enumerate(bank_widths(len(bits))):
        memory = Memory(shape=width, depth=depth, init=[], attrs=NO_COLLISIONS)
        m.submodules[f"{name}{bank}"] = memory
        writer, reader = memory.write_port(), memory.read_port()
        m.d.comb += [
            writer.addr.eq(write_at),
            writer.en.eq(write),
            writer.data.eq(joined(bits[bank * BANK_BITS :][:width])),
            reader.addr.eq(read_at),
        ]
        words.append(reader.data)
    return words


def wide_rom(m: Module, name: str, rows: Sequence[int], width: int, read_at: Value) -> list[Value]:
    """The word that each bank reads."""
    return [
        look_up(
            m, f"{name}{bank}", [row >> bank * BANK_BITS & (1 << n) - 1 for row in rows], read_at, n
        )
        for bank, n in enumerate(bank_widths(width))
    ]


def look_up(m: Module, name: str, table: Sequence[int], index: Value, width: int) -> Value:
    """The entry at `index` a clock ago. An index past the table gives some defined value."""
    address_bits = (len(table) - 1).bit_length()
    m.submodules[name] = memory = Memory(shape=width, depth=1 << address_bits, init=table)
    reader = memory.read_port()
    m.d.comb += reader.addr.eq(index)
    return reader.data
