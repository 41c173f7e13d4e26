"""The loops that read the table, and its layout.

A row is `STRIDE` cells, and is known by the index of its first. Cell `b` is the entry for byte `b`:
the next row, plus one of the actions below. Most entries have no action, and cost one load.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim.automata.tagged import FLAG_BITS, FieldFlag
from pysim.engine.jit import inlined, leaf_kernel
from pysim.engine.table.vectors import (
    RANGES,
    WIDTH,
    entry_at,
    equal,
    outside_ranges,
    outside_text,
    trailing_zeros,
)

Bytes = NDArray[np.uint8]
Cells = NDArray[np.uint32]
Offsets = NDArray[np.int64]

i64: Any = np.int64
u64: Any = np.uint64  # unsigned indices spare Numba its test for negative ones

# The cells of a row after its entries.
RUN_RANGES = 256  # the bytes on which the row leads to itself, as `vectors` wants them
VERDICT = 264  # ACCEPT if the sentence may end here
OLDEST = 265  # the stack symbol that SPILL stores
FLAGS = 266  # two cells: the `FieldFlag`s that MARK applies
FINAL_FLAGS = 268  # two cells: those for the end of the sentence
STRIDE = 272  # no power of two, so that rows do not compete for the same lines of the cache

ACTION = 1 << 24
ROW = ACTION - 1
SKIP_RUN = 1 * ACTION  # the row leads to itself: pass over all the bytes that do the same
# The same, for the first few kinds of run in a table, whose ranges stand at fixed places. The
# processor guesses the kind, and so can begin the skip before it has found the row.
SKIP_SHARED = (2 * ACTION, 3 * ACTION, 4 * ACTION)
SHARED_RANGES = (STRIDE, STRIDE + 2 * RANGES, STRIDE + 4 * RANGES)
SKIP_TEXT = 5 * ACTION  # as SKIP_RUN, and every UTF-8 character beyond ASCII leads back here too
SPILL = 6 * ACTION  # move a symbol from the row to the stack
REFILL = 7 * ACTION  # the named row is indexed by a symbol from the stack, and gives the next
CLEAR = 8 * ACTION  # empty the stack
MARK = 9 * ACTION  # in all of a row: apply its flags to the byte before, and read this one again
DEAD = 10 * ACTION
UNKNOWN = 11 * ACTION

REJECT, ACCEPT, TOO_LONG, OPEN = range(4)  # verdicts; all but the last are statuses too
MAX_PATHS = 15  # their flags fill a signed word

# The cells of a cursor. The sentence starts at byte ORIGIN, and its fields at FIRST of all COUNT.
INDEX, AT, STATE, DEPTH, ORIGIN, FIRST, COUNT, REGISTERS = range(8)
CURSOR_CELLS = REGISTERS + 2 * MAX_PATHS
SPARE_FIELDS = 2 * MAX_PATHS  # the most that the end of a sentence can add
_ENDED, _CONFIRMED, _BEGINS = map(int, (FieldFlag.ENDED, FieldFlag.CONFIRMED, FieldFlag.FIRST))

# In bytes walked. A skip is often a mispredicted branch, so short runs do not repay it.
_SKIP_COST, _TRIAL, _PAUSE = 6, 64, 4096

LANES = 8
LANE_BYTES = 8192 + 64
BLOCK_BYTES = LANES * LANE_BYTES
LONGEST_IN_LANES = LANE_BYTES // 8  # on average; longer sentences too often span two lanes


@inlined
def _past_run(cells: Cells, ranges: int, data: Bytes, at: int, end: int) -> int:
    """It may overshoot `end`."""
    while at < end and at + u64(WIDTH) <= u64(len(data)):
        stops = outside_ranges(data, at, cells, u64(ranges))
        if stops:
            at += u64(trailing_zeros(stops))
            break
        at += u64(WIDTH)
    return at


@inlined
def _past_text(cells: Cells, row: int, data: Bytes, start: int, end: int) -> Any:
    """The end of the last whole character of the run."""
    at = start
    while u64(3) <= at < end and at + u64(WIDTH) <= u64(len(data)):
        stops = outside_text(data, at, cells, row + u64(RUN_RANGES))
        if stops:
            at += u64(trailing_zeros(stops))
            break
        at += u64(WIDTH)
    at = at if at < end else end
    for back, lead in ((1, 0xC0), (2, 0xE0), (3, 0xF0)):
        if at >= start + u64(back) and data[at - u64(back)] >= lead:
            return at - u64(back)
    return at


@inlined
def _skip(cells: Cells, data: Bytes, end: int, entry: int, at: int, row: int) -> tuple[int, int]:
    """Take the byte at `at`, whose entry is one of the skips, and the run that it begins."""
    after = at + u64(1)
    if entry >= SKIP_TEXT:
        past = _past_text(cells, row, data, at, end)
        return (past, row) if past > at else (after, entry & u64(ROW))
    if after == end or cells[row + u64(data[after])] != entry:
        return after, row
    if entry < SKIP_SHARED[0]:
        return _past_run(cells, row + u64(RUN_RANGES), data, after, end), row
    if entry < SKIP_SHARED[1]:
        return _past_run(cells, SHARED_RANGES[0], data, after, end), row
    if entry < SKIP_SHARED[2]:
        return _past_run(cells, SHARED_RANGES[1], data, after, end), row
    return _past_run(cells, SHARED_RANGES[2], data, after, end), row


@inlined
def _walk(cells: Cells, data: Bytes, end: int, at: int, row: int) -> tuple[int, int]:
    """Go on without skipping, so that no branch depends on where a run starts or stops."""
    while at < end:
        entry = entry_at(cells, u64(data[at]), row)
        if entry >= SPILL:
            break
        at, row = at + u64(1), entry & u64(ROW)
    return at, row


@inlined
def _apply_flags(cells: Cells, where: int, at: int, cursor: Offsets, fields: Offsets) -> None:
    """A row of `fields` is a sentence, a path, a start and a length, in the order of `in_order`."""
    flags = i64(cells[where]) | i64(cells[where + u64(1)]) << 32
    position, path = i64(at) - cursor[ORIGIN], 0
    while flags:
        register = u64(REGISTERS + 2 * path)
        if flags & _ENDED:
            cursor[register + u64(1)] = position
        if flags & _CONFIRMED:
            start, length = cursor[register], cursor[register + u64(1)] - cursor[register]
            _insert(cursor, fields, path, start, length)
        if flags & _BEGINS:
            cursor[register] = position
        flags, path = flags >> FLAG_BITS, path + 1


@inlined
def _insert(cursor: Offsets, fields: Offsets, path: int, start: int, length: int) -> None:
    """A field is confirmed after those inside it, but stands before them."""
    place, new = u64(cursor[COUNT]), (start, -length, path)
    while place > u64(cursor[FIRST]):
        last = place - u64(1)
        if (fields[last, 2], -fields[last, 3], fields[last, 1]) < new:
            break
        for column in range(4):
            fields[place, column] = fields[last, column]
        place = last
    fields[place, 0], fields[place, 1] = cursor[INDEX], path
    fields[place, 2], fields[place, 3] = start, length
    cursor[COUNT] += 1


@inlined
def _advance(
    cells: Cells, data: Bytes, end: int, stack: Bytes, cursor: Offsets, fields: Offsets, gain: int
) -> int:
    """Go on to `end`, or stop before a byte that is dead or that needs the caller's help.

    `gain` is what skipping has lately saved. Once that is negative, it is left off for a while.
    """
    at, row, depth = u64(cursor[AT]), u64(cursor[STATE]), u64(cursor[DEPTH])
    while at < end:
        entry = entry_at(cells, u64(data[at]), row)
        if entry < ACTION:
            at, row = at + u64(1), entry
        elif entry < SPILL:
            start = at
            if gain < 0:
                stop = at + u64(-gain)
                at, row = _walk(cells, data, stop if stop < end else end, at, row)
                gain = _TRIAL if at == stop else gain + i64(at - start)
                continue
            at, row = _skip(cells, data, end, entry, at, row)
            gain += i64(at - start) - _SKIP_COST
            gain = -_PAUSE if gain < 0 else gain if gain < _PAUSE else _PAUSE
        elif entry < REFILL:
            if depth == len(stack):
                break
            stack[depth] = cells[row + u64(OLDEST)]
            at, row, depth = at + u64(1), entry & u64(ROW), depth + u64(1)
        elif entry < CLEAR:
            entry = u64(cells[(entry & u64(ROW)) + u64(stack[depth - u64(1)])])
            if entry >= ACTION:
                break
            at, row, depth = at + u64(1), entry, depth - u64(1)
        elif entry < MARK:
            at, row, depth = at + u64(1), entry & u64(ROW), u64(0)
        elif entry < DEAD and cursor[COUNT] + SPARE_FIELDS <= len(fields):
            _apply_flags(cells, row + u64(FLAGS), at - u64(1), cursor, fields)
            row = entry & u64(ROW)
        else:
            break
    cursor[AT], cursor[STATE], cursor[DEPTH] = at if at < end else end, row, depth
    return gain


@leaf_kernel
def run(
    cells: Cells,
    data: Bytes,
    ends: Offsets,
    verdicts: Bytes,
    stack: Bytes,
    cursor: Offsets,
    fields: Offsets,
) -> bool:
    """Judge the sentences that are still OPEN. One byte lies between each and the next.

    Returns False if it needs a new entry, or more room for the stack or the fields. `cursor` says
    where to go on from, and is left where the last sentence ended or died.
    """
    gain = _TRIAL
    for index in range(cursor[INDEX], len(ends)):
        if verdicts[index] != OPEN:
            continue
        if index != cursor[INDEX]:
            cursor[INDEX], cursor[STATE], cursor[DEPTH], cursor[FIRST] = index, 0, 0, cursor[COUNT]
            cursor[AT] = cursor[ORIGIN] = ends[index - 1] + 1
        end = u64(ends[index])
        gain = _advance(cells, data, end, stack, cursor, fields, gain)
        at, row = u64(cursor[AT]), u64(cursor[STATE])
        if cursor[COUNT] + SPARE_FIELDS > len(fields):
            return False
        if at < end and cells[row + u64(data[at])] != DEAD:
            return False
        if cells[row] & ~ROW == MARK:
            _apply_flags(cells, row + u64(FLAGS), end - u64(1), cursor, fields)
        verdicts[index] = REJECT if at < end else cells[row + u64(VERDICT)]
        if verdicts[index] == ACCEPT:
            _apply_flags(cells, row + u64(FINAL_FLAGS), end, cursor, fields)
        else:
            cursor[COUNT] = cursor[FIRST]
    return True


@leaf_kernel
def run_batch(
    lanes: Cells,
    separator: Cells,
    max_len: int,
    trace: Bytes,
    cells: Cells,
    data: Bytes,
    ends: Offsets,
    verdicts: Bytes,
    stack: Bytes,
    cursor: Offsets,
    fields: Offsets,
) -> tuple[int, bool]:
    """All the steps for a batch in one call, since a thread may wait for the GIL after each.

    Given a `separator`, it finds the `ends` itself. Returns how many sentences there are, and what
    `run` does. If they are more than `ends` can hold, it judges none.
    """
    count = _find_ends(data, separator, ends) if len(separator) else len(ends)
    if count > len(ends):
        return count, False
    ends = ends[:count]
    for index in range(count):
        verdicts[u64(index)] = OPEN
    if len(lanes) and BLOCK_BYTES <= len(data) <= LONGEST_IN_LANES * count:
        _run_lanes(lanes, data, ends, verdicts, trace)
    start = 0
    for index in range(count if len(data) > max_len else 0):
        if ends[index] - start > max_len:
            verdicts[index] = TOO_LONG  # and so it is not read, however deep it nests
        start = ends[index] + 1
    return count, run(cells, data, ends, verdicts, stack, cursor, fields)


@inlined
def _find_ends(data: Bytes, separator: Cells, ends: Offsets) -> int:
    """Count the separators, and note the places of as many as fit."""
    count, at = 0, u64(0)
    while at + u64(2 * WIDTH) <= u64(len(data)):
        found = equal(data, at, separator, u64(0))
        found |= equal(data, at + u64(WIDTH), separator, u64(0)) << u64(WIDTH)
        while found:
            if count < len(ends):
                ends[u64(count)] = at + u64(trailing_zeros(found))
            count, found = count + 1, found & (found - u64(1))
        at += u64(2 * WIDTH)
    for place in range(i64(at), len(data)):
        if data[place] == separator[0] & 0xFF:
            if count < len(ends):
                ends[count] = place
            count += 1
    return count


@inlined
def _run_lanes(cells: Cells, data: Bytes, ends: Offsets, verdicts: Bytes, trace: Bytes) -> None:
    """Judge short sentences, eight parts of the data at a time, so that their loads overlap.

    `cells` has no actions, and a separator leads to a row whose low bits are the verdict. A lane
    starts in the last row, which knows no verdict, so a sentence that two lanes share stays OPEN.
    """
    index, lost = u64(0), len(cells) - STRIDE
    for block in range(0, len(data), BLOCK_BYTES):
        first = u64(min(block, len(data) - BLOCK_BYTES))
        a = b = c = d = e = f = g = h = u64(lost)
        for step in range(LANE_BYTES):
            i = u64(step)
            a = _lane_step(cells, data, first, trace, i, a)
            b = _lane_step(cells, data, first, trace, i + u64(LANE_BYTES), b)
            c = _lane_step(cells, data, first, trace, i + u64(2 * LANE_BYTES), c)
            d = _lane_step(cells, data, first, trace, i + u64(3 * LANE_BYTES), d)
            e = _lane_step(cells, data, first, trace, i + u64(4 * LANE_BYTES), e)
            f = _lane_step(cells, data, first, trace, i + u64(5 * LANE_BYTES), f)
            g = _lane_step(cells, data, first, trace, i + u64(6 * LANE_BYTES), g)
            h = _lane_step(cells, data, first, trace, i + u64(7 * LANE_BYTES), h)
        while index < u64(len(ends)) and u64(ends[index]) < first + u64(BLOCK_BYTES):
            verdicts[index] = trace[u64(ends[index]) - first] & 3
            index += u64(1)


@inlined
def _lane_step(cells: Cells, data: Bytes, first: int, trace: Bytes, at: int, row: int) -> Any:
    row = u64(cells[row + u64(data[first + at])])
    trace[at] = row
    return row
