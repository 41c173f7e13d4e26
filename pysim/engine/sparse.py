"""The network's bottom-up half once more, for scans with long matches: only what is on costs time.

The stream is read token by token. For each row, the spans that end at the current token are a bit
for each start. Those that a later join may need are kept in a ring for `max_len` tokens.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pysim.engine.jit import inlined, leaf_kernel
from pysim.engine.joins import Joins, Numbers
from pysim.engine.kernels import Offsets, Words
from pysim.engine.table.vectors import leading_zeros, trailing_zeros

i64: Any = np.int64
u64: Any = np.uint64

MIN_RING_WORDS = 1 << 16
MAX_RING_WORDS = 1 << 25  # 256 MB
_TOKENS_IN_ADVANCE = 1024


class _Memory(NamedTuple):
    """Word `w` of a row holds the starts from `64 * w` on, counted from the window's first word."""

    ring: Words  # for each kept row: its number, its first word, how many words, and the words
    columns: Offsets  # also a ring: where the rows kept at each position end
    on: Words  # by row, and after those the starts that are still to be joined
    first: Offsets  # by row, the range of its words that may be other than 0
    past: Offsets
    used: Offsets  # how many rows are on, and then their numbers
    todo: Offsets
    credit: Offsets  # how many more steps may be taken, and how many each token adds
    is_right: Numbers  # by row, whether it ends some join


class SparseScanner:
    def __init__(self, joins: Joins, max_len: int, steps_per_token: int) -> None:
        self._joins, self._max_len, self._steps = joins, max_len, steps_per_token
        self._ring_words = MIN_RING_WORDS
        self._is_current = False

    def longest(self, recent: Sequence[int], tokens: Sequence[int]) -> Offsets | None:
        """The length of the longest match at each token, or 0. None if that costs too much.

        `recent` are the tokens before these, which it reads if it has to start again.
        """
        while self._ring_words <= MAX_RING_WORDS:
            stream = tokens if self._is_current else [*recent, *tokens]
            if not self._is_current:
                self._start()
            numbers = np.fromiter(stream, np.uint32, len(stream))
            found = np.zeros(len(stream), np.int64)
            where = (self._position, self._max_len)
            self._is_current = _scan(self._joins, self._memory, numbers, *where, found)
            if self._is_current:
                self._position += len(stream)
                return found[len(stream) - len(tokens) :]
            if self._memory.credit[0] < 0:
                break
            self._ring_words *= 8
        return None

    def _start(self) -> None:
        joins, max_len, rows = self._joins, self._max_len, self._joins.rows
        first, past, used = np.zeros((3, rows + 1), np.int64)
        self._position = 0
        self._memory = _Memory(
            np.empty(self._ring_words, np.uint64),
            np.zeros(2 << (max_len + 1).bit_length(), np.int64),
            np.zeros((rows + 1, max_len // 64 + 2), np.uint64),
            first,
            past,
            used,
            np.empty(len(joins.copy_out) + 1, np.int64),
            np.array([_TOKENS_IN_ADVANCE * self._steps, self._steps], np.int64),
            np.isin(np.arange(rows), joins.join_right).astype(np.uint32),
        )


@inlined
def _turn_on(joins: Joins, memory: _Memory, row: int, word: int, bits: int) -> None:
    """Turn on some starts in one word of a row, and of the rows that copy it."""
    on, todo, used = memory.on, memory.todo, memory.used
    todo[0], count = row, 1
    while count:
        count -= 1
        each = u64(todo[count])
        if not bits & ~on[each, word]:
            continue
        on[each, word] |= bits
        if not memory.past[each]:
            used[0] += 1
            used[used[0]], memory.first[each], memory.past[each] = each, word, word + 1
        elif word < memory.first[each]:
            memory.first[each] = word
        elif word >= memory.past[each]:
            memory.past[each] = word + 1
        if memory.is_right[each]:
            on[len(on) - 1, word] |= bits
        for index in range(joins.copy_at[each], joins.copy_at[each + u64(1)]):
            todo[count] = joins.copy_out[index]
            count += 1


@inlined
def _join(joins: Joins, memory: _Memory, split: int, oldest: int) -> None:
    """Join the spans that end at `split` to those that start there."""
    ring, wrap, base = memory.ring, len(memory.ring) - 1, oldest >> 6
    word, bit = (split >> 6) - base, u64(1) << u64(split & 63)
    at = memory.columns[(split - 1) & (len(memory.columns) - 1)]
    while at < memory.columns[split & (len(memory.columns) - 1)]:
        left, first = ring[at & wrap], i64(ring[(at + 1) & wrap]) - base
        count = i64(ring[(at + 2) & wrap])
        for index in range(joins.join_at[left], joins.join_at[left + u64(1)]):
            if memory.on[joins.join_right[index], word] & bit:
                memory.credit[0] -= count
                for i in range(-first if first < 0 else 0, count):
                    bits = ring[(at + 3 + i) & wrap]
                    if first + i == 0:
                        bits &= ~u64(0) << u64(oldest & 63)
                    _turn_on(joins, memory, i64(joins.join_out[index]), first + i, bits)
        at += 3 + count
        memory.credit[0] -= 1


@inlined
def _keep(joins: Joins, memory: _Memory, at: int, base: int) -> int:
    """Store the rows that begin some join from `at` on, and turn all off."""
    ring, wrap = memory.ring, len(memory.ring) - 1
    for index in range(1, memory.used[0] + 1):
        row = memory.used[index]
        first, past = memory.first[row], memory.past[row]
        if joins.join_at[row] < joins.join_at[row + 1]:
            ring[at & wrap], ring[(at + 1) & wrap] = row, base + first
            ring[(at + 2) & wrap] = past - first
            for word in range(first, past):
                ring[(at + 3 + word - first) & wrap] = memory.on[row, word]
            at += 3 + past - first
        for word in range(first, past):
            memory.on[row, word] = 0
        memory.past[row] = 0
    memory.used[0] = 0
    return at


@leaf_kernel
def _scan(
    joins: Joins, memory: _Memory, tokens: Numbers, position: int, max_len: int, found: Offsets
) -> bool:
    on, columns, wrap = memory.on, memory.columns, len(memory.columns) - 1
    for offset in range(len(tokens)):
        token, last = tokens[offset], position + offset
        oldest = last + 1 - max_len if last >= max_len else 0
        base = oldest >> 6
        if token < len(joins.token_at) - 1:
            for index in range(joins.token_at[token], joins.token_at[token + 1]):
                row = i64(joins.token_rows[index])
                _turn_on(joins, memory, row, (last >> 6) - base, u64(1) << u64(last & 63))
        # A join gives only earlier starts, so the latest is complete when its turn comes.
        for word in range((last >> 6) - base, -1, -1):
            while on[len(on) - 1, word]:
                bit = 63 - i64(leading_zeros(on[len(on) - 1, word]))
                if 64 * (base + word) + bit > oldest:
                    _join(joins, memory, 64 * (base + word) + bit, oldest)
                on[len(on) - 1, word] ^= u64(1) << u64(bit)
        if memory.past[joins.start]:
            word = memory.first[joins.start]
            start = 64 * (base + word) + i64(trailing_zeros(on[joins.start, word]))
            found[offset] = last + 1 - start
        columns[(last + 1) & wrap] = _keep(joins, memory, columns[last & wrap], base)
        memory.credit[0] += memory.credit[1]
        kept = columns[(last + 1) & wrap] - columns[oldest & wrap]
        if kept > len(memory.ring) or memory.credit[0] < 0:
            return False
    return True
