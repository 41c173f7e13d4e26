"""The bottom-up half of Fanty's network, evaluated for many inputs at once, one to a bit.

The units of one row and length lie side by side, `width` machine words for each start position.
So all the match units of one join and split are a single loop of AND and OR, which the compiler
turns into vector instructions. A row gets storage only once something may turn it on.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pysim.engine.jit import inlined, leaf_kernel
from pysim.engine.joins import Joins, Numbers

Offsets = NDArray[np.int64]
Words = NDArray[np.uint64]

# Unsigned indices spare Numba its test for negative ones, which would prevent vector code.
u64 = np.uint64


class BlockMemory(NamedTuple):
    """For one block. Kernels that allocate nothing load sooner."""

    pool: Words
    where: Offsets  # by length and row: the place of its units in the pool, or 0 if none is on
    lefts: Numbers  # by length, the rows that are on and begin some join
    left_count: Offsets


@inlined
def _claim(pool: Words, size: int) -> int:
    """The offset of `size` cleared words. Word 0 of the pool says how many are in use."""
    at = pool[0]
    pool[0] = at + u64(size)
    for i in range(size):
        pool[at + u64(i)] = 0
    return np.int64(at)  # type: ignore[return-value]


@inlined
def _prime(
    joins: Joins,
    tokens: Numbers,
    starts: Offsets,
    lengths: Offsets,
    positions: int,
    pool: Words,
    where: Offsets,
) -> None:
    """Turn on the terminals. Lane `i` reads `lengths[i]` tokens from `starts[i]` on."""
    token_at, token_rows, width = joins.token_at, joins.token_rows, (len(starts) + 63) // 64
    for lane in range(len(starts)):
        bit, start = u64(1) << u64(lane & 63), starts[lane]
        for position in range(lengths[lane]):
            token = tokens[u64(start + position)]
            if token < len(token_at) - 1:
                for index in range(token_at[token], token_at[u64(token + 1)]):
                    row = token_rows[u64(index)]
                    if not where[row]:
                        where[row] = _claim(pool, positions * width)
                    pool[u64(where[row] + position * width + (lane >> 6))] |= bit


@inlined
def _settle(joins: Joins, size: int, pool: Words, where: Offsets, lefts: Numbers) -> int:
    """Finish one length: drop the rows that stayed off, and make the copies of the others.

    Lists in `lefts` the rows that begin some join, and returns how many there are.
    """
    join_at, copy_at, copy_out = joins.join_at, joins.copy_at, joins.copy_out
    count = 0
    for row in range(len(where)):
        if not where[row]:
            continue
        source, any_on = u64(where[row]), u64(0)
        for i in range(size):
            any_on |= pool[source + u64(i)]
        if not any_on:
            where[row] = 0
            continue
        if join_at[row] < join_at[row + 1]:
            lefts[count] = row
            count += 1
        for index in range(copy_at[row], copy_at[row + 1]):
            if not where[copy_out[index]]:
                where[copy_out[index]] = _claim(pool, size)
            out = u64(where[copy_out[index]])
            for i in range(size):
                pool[out + u64(i)] |= pool[source + u64(i)]
    return count


@inlined
def _evaluate(
    joins: Joins,
    tokens: Numbers,
    starts: Offsets,
    lengths: Offsets,
    positions: int,
    max_len: int,
    memory: BlockMemory,
) -> None:
    join_at, join_right, join_out = joins.join_at, joins.join_right, joins.join_out
    pool, where, lefts, left_count = memory
    width = (len(starts) + 63) // 64
    pool[0] = 1
    _prime(joins, tokens, starts, lengths, positions, pool, where[1])
    for length in range(1, max_len + 1):
        size = (positions - length + 1) * width
        for split in range(1, length):
            for each in range(left_count[split]):
                row = lefts[split, each]
                left = u64(where[split, row])
                for index in range(join_at[row], join_at[u64(row + 1)]):
                    found = where[length - split, join_right[u64(index)]]
                    if not found:
                        continue
                    target = join_out[u64(index)]
                    if not where[length, target]:
                        where[length, target] = _claim(pool, size)
                    out, right = u64(where[length, target]), u64(found + split * width)
                    for i in range(size):
                        pool[out + u64(i)] |= pool[left + u64(i)] & pool[right + u64(i)]
        left_count[length] = _settle(joins, size, pool, where[length], lefts[length])


@leaf_kernel
def accept(
    joins: Joins,
    tokens: Numbers,
    starts: Offsets,
    lengths: Offsets,
    memory: BlockMemory,
    accepted: NDArray[np.bool_],
) -> None:
    """Judge one block of non-empty sentences, of which the last is the longest."""
    _evaluate(joins, tokens, starts, lengths, lengths[-1], lengths[-1], memory)
    pool, where = memory.pool, memory.where
    for lane in range(len(starts)):
        at = where[lengths[lane], joins.start]
        accepted[lane] = at != 0 and (pool[at + (lane >> 6)] >> u64(lane & 63)) & u64(1) != 0


@leaf_kernel
def accept_one(tokens: Numbers, on: Words, lefts: Numbers, *joins: Any) -> bool:
    """Judge one sentence of 1 to 64 tokens. Here the bits of a word are the start positions.

    `on` is zeros by length and row. `lefts` has room for each such pair that begins some join.
    `Joins` come field by field, which Numba takes in much less time.
    """
    start, token_at, token_rows, join_at, join_right, join_out, copy_at, copy_out = joins
    rows = len(join_at) - 1
    left_count = 0
    for position in range(len(tokens)):
        token = tokens[position]
        for index in range(token_at[token], token_at[token + 1]):
            on[1, token_rows[index]] |= u64(1) << u64(position)
    for length in range(1, len(tokens) + 1):
        for each in range(left_count):
            split, row = lefts[each, 0], lefts[each, 1]
            left, rest = on[split, row], u64(length - split)
            for index in range(join_at[row], join_at[u64(row + 1)]):
                bits = left & (on[rest, join_right[u64(index)]] >> u64(split))
                if bits:
                    on[length, join_out[u64(index)]] |= bits
        for each in range(rows):
            if on[length, each]:
                for index in range(copy_at[each], copy_at[each + 1]):
                    on[length, copy_out[index]] |= on[length, each]
                lefts[left_count, 0], lefts[left_count, 1] = length, each
                left_count += join_at[each] < join_at[each + 1]
    return on[len(tokens), start] != 0  # type: ignore[no-any-return]


@leaf_kernel
def mark_matches(
    joins: Joins,
    tokens: Numbers,
    starts: Offsets,
    lengths: Offsets,
    positions: int,
    max_len: int,
    memory: BlockMemory,
    longest: Offsets,
) -> None:
    """Raise `longest[end]` for each match in one block of windows."""
    width = (len(starts) + 63) // 64
    _evaluate(joins, tokens, starts, lengths, positions, max_len, memory)
    pool, where = memory.pool, memory.where
    for length in range(1, max_len + 1):
        at = where[length, joins.start]
        if not at:
            continue
        for position in range(positions - length + 1):
            for word in range(width):
                bits, lane = pool[at + position * width + word], word * 64
                while bits:
                    if bits & u64(1) and longest[starts[lane] + position + length] < length:
                        longest[starts[lane] + position + length] = length
                    bits >>= u64(1)
                    lane += 1
