"""The network's bottom-up half once more, for scans with long matches: only what is on costs time.

The stream is read token by token. For each row, the spans that end at the current token are a bit
for each start. Those that a later join may need are kept for `max_len` tokens. A join whose left
part has one length, as a keyword or a bracket has, is a shift, and so takes 64 starts at once.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pysim.engine.jit import inlined, leaf_kernel
from pysim.engine.joins import Joins, Numbers, end_to_end, fixed_lengths
from pysim.engine.kernels import Offsets, Words
from pysim.engine.table.vectors import leading_zeros, trailing_zeros

i64: Any = np.int64
u64: Any = np.uint64

MIN_RING_WORDS = 1 << 16
MAX_RING_WORDS = 1 << 25  # 256 MB
_TOKENS_IN_ADVANCE = 1024
_LONGEST_SHIFT = 63


class _Shifts(NamedTuple):
    """The joins whose left row has one length, listed by right row."""

    at: Numbers
    left: Numbers
    out: Numbers
    length: Numbers  # by row, where it is such a left one; otherwise 0
    is_right: Numbers  # by row, whether it ends some other join


class _Memory(NamedTuple):
    """Word `w` of a row holds the starts from `64 * w` on, counted from the window's first word."""

    ring: Words  # for each kept row: its number, its first word, how many words, and the words
    columns: Offsets  # also a ring: where the rows kept at each position end
    began: Words  # a ring of words, each by row: where the rows of one length have started
    on: Words  # by row, and after those the starts that are still to be joined
    fresh: Words  # by row, the starts that are still to be copied and shifted
    first: Offsets  # by row, the range of its words that may be other than 0
    past: Offsets
    used: Offsets  # how many rows are on, and then their numbers
    todo: Numbers  # the row and word of each that is `fresh`
    credit: Offsets  # how many more steps may be taken, and how many each token adds


class SparseScanner:
    def __init__(self, joins: Joins, max_len: int, steps_per_token: int) -> None:
        self._joins, self._max_len, self._steps = joins, max_len, steps_per_token
        self._shifts = _shifts_of(joins)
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
            self._is_current = _scan(
                self._joins, self._shifts, self._memory, numbers, *where, found
            )
            if self._is_current:
                self._position += len(stream)
                return found[len(stream) - len(tokens) :]
            if self._memory.credit[0] < 0:
                break
            self._ring_words *= 8
        return None

    def _start(self) -> None:
        rows, words = self._joins.rows, self._max_len // 64 + 2
        first, past, used = np.zeros((3, rows + 1), np.int64)
        self._position = 0
        self._memory = _Memory(
            np.empty(self._ring_words, np.uint64),
            np.zeros(2 << (self._max_len + 1).bit_length(), np.int64),
            np.zeros((1 << words.bit_length(), rows), np.uint64),
            np.zeros((rows + 1, words), np.uint64),
            np.zeros((rows, words), np.uint64),
            first,
            past,
            used,
            np.empty((rows * words, 2), np.uint32),
            np.array([_TOKENS_IN_ADVANCE * self._steps, self._steps], np.int64),
        )


def _shifts_of(joins: Joins) -> _Shifts:
    lengths = fixed_lengths(joins, _LONGEST_SHIFT)
    by_right: list[list[tuple[int, int]]] = [[] for _ in lengths]
    length, is_right = np.zeros((2, joins.rows), np.uint32)
    for left, right, out in joins.triples():
        if lengths[left]:
            by_right[right].append((left, out))
            length[left] = lengths[left]
        else:
            is_right[right] = True
    at, lefts = end_to_end([[left for left, _ in pairs] for pairs in by_right])
    _, outs = end_to_end([[out for _, out in pairs] for pairs in by_right])
    return _Shifts(at, lefts, outs, length, is_right)


@inlined
def _turn_on(memory: _Memory, count: int, row: int, word: int, bits: int) -> int:
    """Turn on some starts in one word of a row. Takes and returns the length of `todo`."""
    bits &= ~memory.on[row, word]
    if not bits:
        return count
    memory.on[row, word] |= bits
    if not memory.past[row]:
        memory.used[0] += 1
        memory.used[u64(memory.used[0])], memory.first[row] = row, word
    elif i64(word) < memory.first[row]:
        memory.first[row] = word
    if i64(word) >= memory.past[row]:
        memory.past[row] = i64(word) + 1
    if not memory.fresh[row, word]:
        memory.todo[u64(count), 0], memory.todo[u64(count), 1] = row, word
        count += 1
    memory.fresh[row, word] |= bits
    return count


@inlined
def _spread(joins: Joins, shifts: _Shifts, memory: _Memory, count: int, oldest: int) -> None:
    """Hand the fresh starts on, through copies and shifts, until there are no more."""
    base, wrap, steps = u64(oldest >> 6), u64(len(memory.began) - 1), 0
    in_window = ~u64(0) << u64(oldest & 63)
    while count:
        count, steps = count - 1, steps + 1
        row, word = u64(memory.todo[u64(count), 0]), u64(memory.todo[u64(count), 1])
        bits, memory.fresh[row, word] = memory.fresh[row, word], 0
        if shifts.is_right[row]:
            memory.on[u64(len(memory.on) - 1), word] |= bits
        for index in range(joins.copy_at[row], joins.copy_at[row + u64(1)]):
            count = _turn_on(memory, count, u64(joins.copy_out[u64(index)]), word, bits)
        for index in range(shifts.at[row], shifts.at[row + u64(1)]):
            left, out = shifts.left[u64(index)], u64(shifts.out[u64(index)])
            length = u64(shifts.length[left])
            here = bits >> length & memory.began[(base + word) & wrap, left]
            count = _turn_on(memory, count, out, word, here if word else here & in_window)
            if word:
                last = word - u64(1)
                before = bits << (u64(64) - length) & memory.began[(base + last) & wrap, left]
                count = _turn_on(memory, count, out, last, before if last else before & in_window)
    memory.credit[0] -= steps


@inlined
def _join(joins: Joins, memory: _Memory, split: int, oldest: int) -> int:
    """Join the kept spans that end at `split` to those that start there. Returns as `_turn_on`."""
    ring, wrap, base = memory.ring, u64(len(memory.ring) - 1), oldest >> 6
    word, bit = u64((split >> 6) - base), u64(1) << u64(split & 63)
    at, todo = memory.columns[(split - 1) & (len(memory.columns) - 1)], 0
    while at < memory.columns[split & (len(memory.columns) - 1)]:
        left, first = ring[u64(at) & wrap], i64(ring[u64(at + 1) & wrap]) - base
        count = i64(ring[u64(at + 2) & wrap])
        for index in range(joins.join_at[left], joins.join_at[left + u64(1)]):
            if memory.on[joins.join_right[u64(index)], word] & bit:
                memory.credit[0] -= count
                out = u64(joins.join_out[u64(index)])
                for i in range(-first if first < 0 else 0, count):
                    bits = ring[u64(at + 3 + i) & wrap]
                    if first + i == 0:
                        bits &= ~u64(0) << u64(oldest & 63)
                    todo = _turn_on(memory, todo, out, u64(first + i), bits)
        at += 3 + count
        memory.credit[0] -= 1
    return todo


@inlined
def _keep(joins: Joins, shifts: _Shifts, memory: _Memory, at: int, base: int) -> int:
    """Store the rows that begin some join, in the ring from `at` on, and turn all off."""
    ring, wrap = memory.ring, u64(len(memory.ring) - 1)
    for index in range(1, memory.used[0] + 1):
        row = u64(memory.used[u64(index)])
        first, past = memory.first[row], memory.past[row]
        if shifts.length[row]:
            memory.began[(base + first) & (len(memory.began) - 1), row] |= memory.on[row, first]
        elif joins.join_at[row] < joins.join_at[row + u64(1)]:
            ring[u64(at) & wrap], ring[u64(at + 1) & wrap] = row, base + first
            ring[u64(at + 2) & wrap] = past - first
            for word in range(first, past):
                ring[u64(at + 3 + word - first) & wrap] = memory.on[row, u64(word)]
            at += 3 + past - first
        for word in range(first, past):
            memory.on[row, u64(word)] = 0
        memory.past[row] = 0
    memory.used[0] = 0
    return at


@leaf_kernel
def _scan(
    joins: Joins,
    shifts: _Shifts,
    memory: _Memory,
    tokens: Numbers,
    position: int,
    max_len: int,
    found: Offsets,
) -> bool:
    on, columns, wrap = memory.on, memory.columns, len(memory.columns) - 1
    for offset in range(len(tokens)):
        token, last = tokens[offset], position + offset
        oldest = last + 1 - max_len if last >= max_len else 0
        base, todo = oldest >> 6, 0
        word = (last >> 6) - base
        if not last & 63:
            for each in range(len(shifts.length)):
                memory.began[(last >> 6) & (len(memory.began) - 1), each] = 0
        if token < len(joins.token_at) - 1:
            for index in range(joins.token_at[token], joins.token_at[token + 1]):
                row = u64(joins.token_rows[index])
                todo = _turn_on(memory, todo, row, u64(word), u64(1) << u64(last & 63))
        # A join gives only earlier starts, so the latest is complete when its turn comes.
        waiting, joined = on[len(on) - 1], u64(0)
        while True:
            _spread(joins, shifts, memory, todo, oldest)
            waiting[word] &= ~joined
            while word and not waiting[word]:
                word -= 1
            if not waiting[word]:
                break
            bit = 63 - i64(leading_zeros(waiting[word]))
            split, joined = 64 * (base + word) + bit, u64(1) << u64(bit)
            todo = _join(joins, memory, split, oldest) if split > oldest else 0
        if memory.past[joins.start]:
            word = memory.first[joins.start]
            start = 64 * (base + word) + i64(trailing_zeros(on[joins.start, word]))
            found[offset] = last + 1 - start
        columns[(last + 1) & wrap] = _keep(joins, shifts, memory, columns[last & wrap], base)
        memory.credit[0] += memory.credit[1]
        kept = columns[(last + 1) & wrap] - columns[oldest & wrap]
        if kept > len(memory.ring) or memory.credit[0] < 0:
            return False
    return True
