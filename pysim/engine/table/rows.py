"""The table itself, filled as far as the input leads.

A row stands for a set of live states together with the top few symbols of the stack. Most pushes
and pops then only change the row, and the stack in memory is used when those few run over or out.
"""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pysim.automata.pushdown import START, StackOp, Transition
from pysim.automata.tagged import FLAG_BITS, FieldFlag, TaggedAutomaton
from pysim.engine.table import kernels
from pysim.engine.table.kernels import ACTION, ROW, STRIDE, Cells
from pysim.engine.table.steps import UTF8_LEADS, Steps
from pysim.engine.table.vectors import RANGES

HELD_SYMBOLS = 4
MAX_ROWS = 30_000  # 33 MB
MAX_SYMBOLS = 255  # the stack in memory has a byte for each entry

_FOUR_TIMES = 0x01010101
_NOT_INSIDE = ~sum(FieldFlag.INSIDE << FLAG_BITS * path for path in range(kernels.MAX_PATHS))


class RowState(NamedTuple):
    live: int
    held: tuple[int, ...]
    """The top of the stack, top last. Beneath the first symbol lies a 0. With none, this is a row
    that REFILL indexes."""
    pending: int = 0
    flags: int = 0
    """Those of the last byte, if they are still to be applied."""


class Table:
    """Rows and entries are only ever added, so kernels may read while one thread learns."""

    def __init__(self, tagged: TaggedAutomaton, most_held: int = HELD_SYMBOLS) -> None:
        self.most_held = most_held
        self.tagged, self._automaton = tagged, tagged.automaton
        self.steps = Steps(self._automaton)
        self.cells: Cells = np.empty(64 * STRIDE, np.uint32)
        self.states: list[RowState] = []
        self.learned = 0
        self._symbols = [0, *self._automaton.symbols]
        self._rows: dict[RowState, int] = {}
        self._runs: dict[tuple[tuple[int, int], ...], int] = {}  # the kinds, in order
        self._bytes_in = cache(_bytes_in)
        self._tags = cache(self._tags_after)
        self._has_text_runs = cache(self._loops_on_text)
        self.row(RowState(START, (0,)))
        self.row(RowState(0, (0,)))  # never entered: it holds `SHARED_RANGES`

    def state(self, row: int) -> RowState:
        return self.states[row // STRIDE]

    def row(self, state: RowState) -> int:
        if (row := self._rows.get(state)) is not None:
            return row
        live, held, pending, flags = state
        entry = kernels.MARK | self.row(state._replace(flags=0)) if held and flags else None
        row = len(self.states) * STRIDE
        if row == len(self.cells):
            self.cells = np.concatenate([self.cells, self.cells])
        cells = self.cells[row : row + STRIDE]
        cells[:] = entry or kernels.UNKNOWN
        if held:
            cells[kernels.VERDICT] = self._automaton.may_end(live, held[-1])
            cells[kernels.OLDEST] = self._symbols.index(held[0])
            final = self.tagged.final_flags(live, held[-1], pending)
            for where, value in ((kernels.FLAGS, flags), (kernels.FINAL_FLAGS, final)):
                cells[where + 1], cells[where] = divmod(value, 1 << 32)
        self.states.append(state)
        self._rows[state] = row  # last, so that Ctrl-C leaves no row half made
        return row

    def learn(self, row: int, byte: int, beneath: int) -> None:
        """Fill in what this byte needs. `beneath` is the top entry of the stack in memory."""
        live, held, pending, flags = self.state(row)
        if flags:
            return
        self.learned += 1
        alike, step = self.steps.step(live, byte, held[-1])
        held, action = self._moved(step, held)
        after = RowState(step.live, held, *self._tags(step.live, pending))
        entry = self.row(after) | action if step.live else kernels.DEAD
        if entry == row and step.op == StackOp.KEEP:
            entry |= self._run_action(row, live)
        elif entry < ACTION and not alike & ~UTF8_LEADS and self._has_text_runs(live, pending):
            entry |= kernels.SKIP_TEXT
            self._set_ranges(row + kernels.RUN_RANGES, live)
        elif entry & ~ROW == kernels.REFILL:
            target = self.row(after._replace(held=(self._symbols[beneath],)))
            self.cells[(entry & ROW) + beneath] = target
        self.cells[row : row + 256][self._bytes_in(alike)] = entry

    def _moved(self, step: Transition, held: tuple[int, ...]) -> tuple[tuple[int, ...], int]:
        """The symbols that are held after a step, and what the stack in memory must do."""
        if step.op == StackOp.KEEP:
            return held, 0
        if step.op == StackOp.POP:
            return held[:-1], 0 if held[1:] else kernels.REFILL
        if step.pushed in self._automaton.bottoms:
            return (0, step.pushed), kernels.CLEAR if held[0] else 0
        if len(held) < self.most_held:
            return (*held, step.pushed), 0
        return (*held[1:], step.pushed), kernels.SPILL

    def _tags_after(self, live: int, pending: int) -> tuple[int, int]:
        flags, pending = self.tagged.flags(live, pending)
        return pending, flags & _NOT_INSIDE

    def _loops_on_text(self, live: int, pending: int) -> bool:
        passed = self.steps.text_loop[live]
        is_quiet = all(self._tags(each, pending) == (pending, 0) for each in passed)
        return bool(passed and is_quiet and self.steps.loops[live])

    def _run_action(self, row: int, live: int) -> int:
        kind = self._runs.setdefault(tuple(self.steps.loops[live][:RANGES]), len(self._runs))
        if kind < len(kernels.SKIP_SHARED):
            self._set_ranges(kernels.SHARED_RANGES[kind], live)
            return kernels.SKIP_SHARED[kind]
        self._set_ranges(row + kernels.RUN_RANGES, live)
        return kernels.SKIP_RUN

    def _set_ranges(self, where: int, live: int) -> None:
        ranges = (self.steps.loops[live] * RANGES)[:RANGES]
        values = [value * _FOUR_TIMES for low, high in ranges for value in (low, high - low)]
        self.cells[where : where + 2 * RANGES] = values

    def for_lanes(self, separator: int) -> Cells:
        """A copy without actions, whose last row is for the sentences that need any."""
        size = len(self.states) * STRIDE
        rows = self.cells[:size].reshape(-1, STRIDE)
        restarts = size + np.arange(4) * (STRIDE + 1)  # by verdict, which is in the low bits
        dead, lost = size + 4 * STRIDE, size + 5 * STRIDE
        cells = np.empty(lost + STRIDE, np.uint32)
        copy = cells.reshape(-1, STRIDE)
        copy[:-6] = np.where(rows < kernels.SPILL, rows & ROW, lost)
        copy[:-6][rows == kernels.DEAD] = dead
        copy[:-6, separator] = restarts[(rows[:, kernels.VERDICT] == kernels.ACCEPT).astype(int)]
        copy[-2], copy[-1] = dead, lost
        copy[-2:, separator] = restarts[[kernels.REJECT, kernels.OPEN]]
        for restart in restarts:
            cells[restart : restart + 256] = copy[0, :256]
        return cells


def _bytes_in(alike: int) -> NDArray[np.intp]:
    bits = np.frombuffer(alike.to_bytes(32, "little"), np.uint8)
    return np.flatnonzero(np.unpackbits(bits, bitorder="little"))
