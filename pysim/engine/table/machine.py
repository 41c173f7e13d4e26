"""Running the table: on one sentence, on its pieces, or on many."""

from __future__ import annotations

import threading

import numpy as np

from pysim.automata.tagged import TaggedAutomaton
from pysim.engine import automaton
from pysim.engine.table import kernels, rows
from pysim.engine.table.kernels import AT, COUNT, DEPTH, OPEN, STATE, Bytes, Cells, Offsets
from pysim.engine.table.rows import Table
from pysim.engine.table.steps import ALL_BYTES
from pysim.grammar.captures import Field
from pysim.graphs import set_bits

Judged = tuple[bytes, Offsets]
"""A status for each sentence, and their fields as rows of sentence, path, start and length."""

_RunArguments = tuple[Cells, Bytes, Offsets, Bytes, Bytes, Offsets, Offsets]
_NONE: Cells = np.empty(0, np.uint32)


class TooManyError(Exception):
    """The data holds more separators than there was room for."""

    def __init__(self, count: int) -> None:
        self.count = count


class TableMachine:
    """Threads may share it."""

    def __init__(self, tagged: TaggedAutomaton) -> None:
        self.table = Table(tagged)
        self.overflowed = False  # whether even the smallest kind of table has grown too large
        self.lock = threading.Lock()  # held while learning
        self._lanes: dict[int, _Lanes] = {}

    def cursor(self) -> Cursor:
        return Cursor(self)

    def accepts(self, sentence: bytes) -> bool:
        cursor = Cursor(self)
        return cursor.feed(sentence) == len(sentence) and cursor.could_end

    def fields(self, sentence: bytes) -> list[Field]:
        cursor = Cursor(self, len(self.table.tagged.tags))
        cursor.feed(sentence)
        return list(zip(*cursor.fields.T[1:].tolist(), strict=True))

    def judge(self, data: Bytes, ends: Offsets, max_len: int) -> Judged:
        """For the sentences that end at these places. One byte lies between each and the next."""
        return self._judge(data, ends, _NONE, _NONE, max_len)

    def judge_separated(self, data: Bytes, separator: int, most: int, max_len: int) -> Judged:
        """For sentences that each have this byte after them. More than `most` are an error."""
        lanes = _NONE if self.table.tagged.tags else self._lanes_for(separator, len(data))
        mark = np.array([separator * 0x01010101], np.uint32)
        return self._judge(data, np.empty(most, np.int64), mark, lanes, max_len)

    def _judge(self, data: Bytes, ends: Offsets, mark: Cells, lanes: Cells, max_len: int) -> Judged:
        cursor = Cursor(self, len(ends) * len(self.table.tagged.tags))
        verdicts = np.empty(len(ends), np.uint8)
        trace = np.empty(kernels.BLOCK_BYTES if len(lanes) else 0, np.uint8)
        limit, rest = min(max_len, len(data)), cursor.arguments(data, ends, verdicts)
        count, done = kernels.run_batch(lanes, mark, limit, trace, *rest)
        if count > len(ends):
            raise TooManyError(count)
        if not done:
            cursor.run(data, ends[:count], verdicts)
        return verdicts[:count].tobytes(), cursor.fields

    def _lanes_for(self, separator: int, size: int) -> Cells:
        """An old copy is right, but leaves more OPEN. It is renewed once it has earned its cost."""
        if size < kernels.BLOCK_BYTES:
            return _NONE
        lanes, table = self._lanes.get(separator), self.table
        if lanes is None or (lanes.source != (table, table.learned) and lanes.credit > 0):
            with self.lock:
                lanes = self._lanes[separator] = _Lanes(table, separator)
        lanes.credit += size
        return lanes.cells


class _Lanes:
    def __init__(self, table: Table, separator: int) -> None:
        self.source = (table, table.learned)
        self.cells = table.for_lanes(separator)
        self.credit = -self.cells.nbytes


class Cursor:
    """A place in a sentence. Its memory grows only with the nesting."""

    def __init__(self, machine: TableMachine, fields: int = 0) -> None:
        self._machine, self._table = machine, machine.table
        self._cursor: Offsets = np.zeros(kernels.CURSOR_CELLS, np.int64)
        self._fields: Offsets = np.empty((kernels.SPARE_FIELDS + fields, 4), np.int64)
        self._stack: Bytes = np.empty(256, np.uint8)

    def feed(self, piece: bytes) -> int:
        """Returns how many bytes it took. It stops before one that no sentence can go on with."""
        self._cursor[AT] = 0
        verdict = np.array([OPEN], np.uint8)
        self.run(np.frombuffer(piece, np.uint8), np.array([len(piece)], np.int64), verdict)
        return int(self._cursor[AT])

    @property
    def fields(self) -> Offsets:
        return self._fields[: self._cursor[COUNT]]

    @property
    def could_end(self) -> bool:
        return bool(self._table.cells[self._cursor[STATE] + kernels.VERDICT])

    @property
    def expected(self) -> frozenset[int]:
        live, held, *_ = self._table.state(self._cursor[STATE])
        steps = self._table.steps.steps(live, ALL_BYTES, held[-1])
        return frozenset(set_bits(sum(alike for alike, step in steps if step.live)))

    def arguments(self, data: Bytes, ends: Offsets, verdicts: Bytes) -> _RunArguments:
        return self._table.cells, data, ends, verdicts, self._stack, self._cursor, self._fields

    def run(self, data: Bytes, ends: Offsets, verdicts: Bytes) -> None:
        cursor = self._cursor
        while not kernels.run(*self.arguments(data, ends, verdicts)):
            if cursor[COUNT] + kernels.SPARE_FIELDS > len(self._fields):
                fields, self._fields = self.fields, np.empty((8 * len(self._fields), 4), np.int64)
                self._fields[: len(fields)] = fields
                continue
            at, row, depth = cursor[AT : DEPTH + 1].tolist()
            if depth == len(self._stack):
                self._grow_stack()
            with self._machine.lock:
                if len(self._table.states) > rows.MAX_ROWS:
                    row = cursor[STATE] = self._move_to_new_table(row)
                self._table.learn(row, int(data[at]), int(self._stack[depth - 1]) if depth else 0)

    def _grow_stack(self) -> None:
        if self._cursor[DEPTH] >= automaton.MAX_DEPTH:
            raise automaton.too_deep()
        self._stack = np.resize(self._stack, min(4 * len(self._stack), automaton.MAX_DEPTH))

    def _move_to_new_table(self, row: int) -> int:
        machine, old = self._machine, self._table
        if machine.table is old:
            # Most of the rows may differ only in the stack, so the next table holds less of it.
            machine.table, machine.overflowed = Table(old.tagged, 1), old.most_held == 1
        self._table = machine.table
        return self._table.row(old.state(row))
