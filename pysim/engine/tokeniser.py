"""Lines of text to token numbers in bulk, eight bytes at a time."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from pysim.engine.jit import leaf_kernel
from pysim.engine.joins import Numbers
from pysim.engine.kernels import Offsets, Words, u64

_GOLDEN = 0x9E3779B97F4A7C15  # Fibonacci hashing
_ONES = 0x0101010101010101
_MISSING = 0xFFFFFFFF

# The faults of a line, as bits.
UNKNOWN_WORD = 1
UNUSUAL = 2  # a control character, or what may be another spelling of a known word


class Lines(NamedTuple):
    tokens: Numbers
    starts: Offsets
    lengths: Offsets
    faults: NDArray[np.uint8]


class Tokeniser:
    """A trie whose edges are eight bytes of a word, held in one hash table.

    A word's last edge has fewer than eight bytes, perhaps none, and leads to its number.
    """

    def __init__(self, numbers: Mapping[bytes, int]) -> None:
        edges: dict[tuple[int, int], int] = {}
        for word, number in numbers.items():
            if min(word) > 0x20:
                node = 0
                for at in range(0, len(word) + 1, 8):
                    edge = (node, int.from_bytes(word[at : at + 8], "little"))
                    node = edges.setdefault(edge, number if at + 8 > len(word) else len(edges) + 1)
        bits = max(10, (4 * len(edges)).bit_length())
        self._shift = 64 - bits
        self._table = np.full((1 << bits, 2), _MISSING << 32, np.uint64)
        taken = set()
        for (node, piece), target in edges.items():
            slot = (piece + node) * _GOLDEN % (1 << 64) >> self._shift
            while slot in taken:
                slot = (slot + 1) % (1 << bits)
            taken.add(slot)
            self._table[slot] = (piece, target << 32 | node)

    def split(self, data: bytes | memoryview) -> Lines:
        """Split at ASCII white space. Each line must end with LF."""
        padded = b"".join([data, bytes(8)])
        windows = np.ndarray(len(data), "<u8", padded, strides=(1,))
        tokens = np.empty(len(data) // 2 + 1, np.uint32)
        count = np.count_nonzero(np.frombuffer(padded, np.uint8) == ord("\n"))
        ends, faults = np.zeros(count + 1, np.int64), np.zeros(count, np.uint8)
        _split(windows, self._table, self._shift, tokens, ends, faults)
        return Lines(tokens, ends[:-1], np.diff(ends), faults)


def split_bytes(data: bytes | memoryview) -> Lines:
    """The same for a grammar over bytes, in which every byte but LF is a token."""
    tokens = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero(tokens == ord("\n"))
    lengths = np.diff(ends, prepend=-1) - 1
    return Lines(tokens.astype(np.uint32), ends - lengths, lengths, np.zeros(len(ends), np.uint8))


@leaf_kernel
def _split(
    windows: Words,
    table: Words,
    shift: int,
    tokens: Numbers,
    ends: Offsets,
    faults: NDArray[np.uint8],
) -> None:
    """`windows[i]` is the eight bytes from byte `i` on."""
    at, count, line, node = u64(0), u64(0), 0, u64(0)
    while at < u64(len(windows)):
        window = windows[at]
        # The lowest bit set here lies in the first byte that is a space or a control character.
        stops = (window - u64(0x21 * _ONES)) & ~window & u64(0x80 * _ONES)
        size = u64(trailing_zeros(stops)) >> u64(3)  # type: ignore[call-arg]
        piece = window & ((stops ^ (stops - u64(1))) >> u64(8)) if stops else window
        target = u64(0)
        if size or node:
            slot = (piece + node) * u64(_GOLDEN) >> u64(shift)
            while table[slot, 0] != piece or table[slot, 1] & u64(_MISSING) != node:
                if table[slot, 1] >> u64(32) == u64(_MISSING):
                    unusual = piece & u64(0x80 * _ONES) != 0 or 0 < node < _MISSING
                    faults[line] |= UNUSUAL if unusual else UNKNOWN_WORD
                    break
                slot = (slot + u64(1)) & u64(len(table) - 1)
            target = table[slot, 1] >> u64(32)
            if not stops:
                at, node = at + u64(8), target
                continue
            tokens[count] = target
            count, node = count + u64(1), u64(0)
        at += size + u64(1)
        separator = window >> (size << u64(3)) & u64(0xFF)
        if separator == 0x0A:
            line += 1
            ends[line] = count
        elif separator != 0x20 and not 0x09 <= separator <= 0x0D:
            faults[line] |= UNUSUAL
