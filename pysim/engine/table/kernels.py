"""The loops that read the table, and its layout.

A row is `STRIDE` cells, and is known by the index of its first. Cell `b` is the entry for byte `b`:
the next row, plus one of the actions below. Most entries have no action, and cost one load.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim.engine.jit import leaf_kernel
from pysim.engine.table.vectors import WIDTH, equal, outside_ranges, outside_text, trailing_zeros

Bytes = NDArray[np.uint8]
Cells = NDArray[np.uint32]
Offsets = NDArray[np.int64]

i64: Any = np.int64
u64: Any = np.uint64  # unsigned indices spare Numba its test for negative ones

# The cells of a row after its entries.
RUN_RANGES = 256  # the bytes on which the row leads to itself, as `vectors` wants them
VERDICT = 264  # ACCEPT if the sentence may end here
OLDEST = 265  # the stack symbol that SPILL stores
STRIDE = 272  # no power of two, so that rows do not compete for the same lines of the cache

ACTION = 1 << 24
ROW = ACTION - 1
SKIP_RUN = 1 * ACTION  # the row leads to itself: pass over all the bytes that do the same
SKIP_TEXT = 2 * ACTION  # the same, and every UTF-8 character beyond ASCII leads back here too
SPILL = 3 * ACTION  # move a symbol from the row to the stack
REFILL = 4 * ACTION  # the named row is indexed by a symbol from the stack, and gives the next
CLEAR = 5 * ACTION  # empty the stack
DEAD = 6 * ACTION
UNKNOWN = 7 * ACTION

REJECT, ACCEPT, OPEN = 0, 1, 2  # verdicts
INDEX, AT, STATE, DEPTH = range(4)  # the cells of a cursor

# In bytes walked. A skip is often a mispredicted branch, so short runs do not repay it.
_SKIP_COST, _TRIAL, _PAUSE = 6, 64, 4096

LANES = 8
LANE_BYTES = 8192 + 64
BLOCK_BYTES = LANES * LANE_BYTES


@leaf_kernel
def _past_run(cells: Cells, row: int, data: Bytes, at: int, end: int) -> int:
    while at < end and at + u64(WIDTH) <= u64(len(data)):
        stops = outside_ranges(data, at, cells, row + u64(RUN_RANGES))
        if stops:
            at += u64(trailing_zeros(stops))
            break
        at += u64(WIDTH)
    return at if at < end else end


@leaf_kernel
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


@leaf_kernel
def _walk(cells: Cells, data: Bytes, end: int, at: int, row: int) -> tuple[int, int]:
    """Go on without skipping, so that no branch depends on where a run starts or stops."""
    while at < end:
        entry = u64(cells[row + u64(data[at])])
        if entry >= SPILL:
            break
        at, row = at + u64(1), entry & u64(ROW)
    return at, row


@leaf_kernel
def _advance(
    cells: Cells, data: Bytes, end: int, stack: Bytes, at: int, row: int, depth: int, gain: int
) -> tuple[int, int, int, int]:
    """Go on to `end`, or stop before a byte that is dead or that needs the caller's help.

    `gain` is what skipping has lately saved. Once that is negative, it is left off for a while.
    """
    while at < end:
        entry = u64(cells[row + u64(data[at])])
        if entry < ACTION:
            at, row = at + u64(1), entry
        elif entry < SPILL:
            start = at
            if gain < 0:
                stop = at + u64(-gain)
                at, row = _walk(cells, data, stop if stop < end else end, at, row)
                gain = _TRIAL if at == stop else gain + i64(at - start)
                continue
            if entry < SKIP_TEXT:
                at = _past_run(cells, row, data, at + u64(1), end)
            else:
                past = _past_text(cells, row, data, at, end)
                at, row = (past, row) if past > at else (at + u64(1), entry & u64(ROW))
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
        elif entry < DEAD:
            at, row, depth = at + u64(1), entry & u64(ROW), u64(0)
        else:
            break
    return at, row, depth, gain


@leaf_kernel
def run(
    cells: Cells, data: Bytes, ends: Offsets, verdicts: Bytes, stack: Bytes, cursor: Offsets
) -> bool:
    """Judge the sentences that are still OPEN. One byte lies between each and the next.

    Returns False if it needs a new entry or a larger stack. `cursor` says where to go on from, and
    is left where the last sentence ended or died.
    """
    index, at, row, depth = cursor[INDEX], u64(cursor[AT]), u64(cursor[STATE]), u64(cursor[DEPTH])
    gain = _TRIAL
    while index < len(ends):
        end = u64(ends[index])
        if verdicts[index] == OPEN:
            at, row, depth, gain = _advance(cells, data, end, stack, at, row, depth, gain)
            cursor[INDEX], cursor[AT], cursor[STATE], cursor[DEPTH] = index, at, row, depth
            if at < end and cells[row + u64(data[at])] != DEAD:
                return False
            verdicts[index] = REJECT if at < end else cells[row + u64(VERDICT)]
        index, at, row, depth = index + 1, end + u64(1), u64(0), u64(0)
    return True


@leaf_kernel
def find_ends(data: Bytes, separator: Cells, ends: Offsets) -> int:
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


@leaf_kernel
def run_lanes(
    cells: Cells, lost: int, data: Bytes, ends: Offsets, verdicts: Bytes, trace: Bytes
) -> None:
    """Judge short sentences, eight parts of the data at a time, so that their loads overlap.

    `cells` has no actions, and a separator leads to a row whose low bits are the verdict. A lane
    starts in the row `lost`, so a sentence that two lanes share stays OPEN.
    """
    index = 0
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
        while index < len(ends) and u64(ends[index]) < first + u64(BLOCK_BYTES):
            verdicts[index] = trace[u64(ends[index]) - first] & 3
            index += 1


@leaf_kernel
def _lane_step(cells: Cells, data: Bytes, first: int, trace: Bytes, at: int, row: int) -> Any:
    row = u64(cells[row + u64(data[first + at])])
    trace[at] = row
    return row
