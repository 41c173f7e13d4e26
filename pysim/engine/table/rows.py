"""The table itself, filled as far as the input leads.

A row stands for a set of live states together with the top few symbols of the stack. Most pushes
and pops then only change the row, and the stack in memory is used when those few run over or out.
"""

from __future__ import annotations

import numpy as np

from pysim.automata.pushdown import START, PushdownAutomaton, StackOp, Transition
from pysim.engine.table import kernels
from pysim.engine.table.kernels import ACTION, ROW, STRIDE, Cells
from pysim.engine.table.steps import UTF8_LEADS, Steps
from pysim.engine.table.vectors import RANGES

State = tuple[int, tuple[int, ...]]
"""The live states, and the top of the stack, top last. Beneath the first symbol lies a 0."""

HELD_SYMBOLS = 4
MAX_ROWS = 30_000  # 33 MB
MAX_SYMBOLS = 255  # the stack in memory has a byte for each entry

_FOUR_TIMES = 0x01010101


class Table:
    """Rows and entries are only ever added, so kernels may read while one thread learns."""

    def __init__(self, automaton: PushdownAutomaton) -> None:
        self.steps = Steps(automaton)
        self.cells: Cells = np.empty(64 * STRIDE, np.uint32)
        self.states: list[State] = []
        self.learned = 0
        self._automaton = automaton
        self._symbols = [0, *automaton.symbols]
        self._rows: dict[State, int] = {}
        self.row((START, (0,)))

    def state(self, row: int) -> State:
        return self.states[row // STRIDE]

    def row(self, state: State) -> int:
        """With no symbols, this is the row that REFILL indexes."""
        if (row := self._rows.get(state)) is not None:
            return row
        row = self._rows[state] = len(self.states) * STRIDE
        if row == len(self.cells):
            self.cells = np.concatenate([self.cells, self.cells])
        self.cells[row : row + STRIDE] = kernels.UNKNOWN
        live, held = state
        if held:
            self.cells[row + kernels.VERDICT] = self._automaton.may_end(live, held[-1])
            self.cells[row + kernels.OLDEST] = self._symbols.index(held[0])
        self.states.append(state)
        return row

    def learn(self, row: int, byte: int, beneath: int) -> None:
        """Fill in what this byte needs. `beneath` is the top entry of the stack in memory."""
        self.learned += 1
        live, held = self.state(row)
        alike, step = self.steps.step(live, byte, held[-1])
        entry = self._entry(step, held)
        if entry == row:
            entry |= kernels.SKIP_RUN
            self._set_ranges(row, live)
        elif entry < ACTION and not alike & ~UTF8_LEADS and self._has_text_runs(live):
            entry |= kernels.SKIP_TEXT
            self._set_ranges(row, live)
        elif entry & ~ROW == kernels.REFILL:
            target = self.row((step.live, (self._symbols[beneath],)))
            self.cells[(entry & ROW) + beneath] = target
        bits = np.frombuffer(alike.to_bytes(32, "little"), np.uint8)
        self.cells[row : row + 256][np.unpackbits(bits, bitorder="little").view(bool)] = entry

    def _entry(self, step: Transition, held: tuple[int, ...]) -> int:
        live, op, pushed = step
        if not live:
            return kernels.DEAD
        if op == StackOp.KEEP:
            return self.row((live, held))
        if op == StackOp.POP:
            return self.row((live, held[:-1])) | (0 if held[1:] else kernels.REFILL)
        if pushed in self._automaton.bottoms:
            return self.row((live, (0, pushed))) | (kernels.CLEAR if held[0] else 0)
        if len(held) < HELD_SYMBOLS:
            return self.row((live, (*held, pushed)))
        return self.row((live, (*held[1:], pushed))) | kernels.SPILL

    def _has_text_runs(self, live: int) -> bool:
        return self.steps.loops_on_text[live] and bool(self.steps.loops[live])

    def _set_ranges(self, row: int, live: int) -> None:
        ranges = (self.steps.loops[live] * RANGES)[:RANGES]
        values = [value * _FOUR_TIMES for low, high in ranges for value in (low, high - low)]
        self.cells[row + kernels.RUN_RANGES : row + kernels.RUN_RANGES + 2 * RANGES] = values

    def for_lanes(self, separator: int) -> tuple[Cells, int]:
        """A copy without actions, for `run_lanes`, and its row for sentences that need any."""
        size = len(self.states) * STRIDE
        rows = self.cells[:size].reshape(-1, STRIDE)
        lost, dead = size, size + STRIDE
        restarts = size + 2 * STRIDE + np.arange(3) * (STRIDE + 1)  # by verdict, in the low bits
        cells = np.empty(size + 5 * STRIDE, np.uint32)
        copy = cells.reshape(-1, STRIDE)
        copy[:-5] = np.where(rows < kernels.SPILL, rows & ROW, lost)
        copy[:-5][rows == kernels.DEAD] = dead
        copy[-5], copy[-4] = lost, dead
        verdicts = [*(rows[:, kernels.VERDICT] == kernels.ACCEPT), kernels.OPEN, kernels.REJECT]
        copy[:-3, separator] = restarts[np.array(verdicts, np.int64)]
        for restart in restarts:
            cells[restart : restart + 256] = copy[0, :256]
        return cells, lost
