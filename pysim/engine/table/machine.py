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
from pysim.wire.protocol import Status

LONGEST_IN_LANES = kernels.LANE_BYTES // 8  # on average; longer ones too often span two lanes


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

    def judge(
        self, data: Bytes, ends: Offsets, separator: int | None, max_len: int
    ) -> tuple[Bytes, Offsets]:
        """A status for each sentence, and their fields as rows of sentence, path, start and length.

        A `separator` is a byte that follows each sentence, and is in none.
        """
        verdicts = np.full(len(ends), OPEN, np.uint8)
        short = kernels.BLOCK_BYTES <= len(data) <= LONGEST_IN_LANES * len(ends)
        if short and separator is not None and not self.table.tagged.tags:
            cells, lost = self._lanes_for(separator, len(data))
            trace = np.empty(kernels.BLOCK_BYTES, np.uint8)
            kernels.run_lanes(cells, lost, data, ends, verdicts, trace)
        too_long = _longer_than(max_len, ends)
        verdicts[too_long] = kernels.REJECT  # so that they are not read, however deep they nest
        cursor = Cursor(self, len(ends) * len(self.table.tagged.tags))
        cursor.run(data, ends, verdicts)
        verdicts[too_long] = Status.TOO_LONG  # ACCEPT and REJECT are statuses already
        return verdicts, cursor.fields

    def _lanes_for(self, separator: int, size: int) -> tuple[Cells, int]:
        """An old copy is right, but leaves more OPEN. It is renewed once it has earned its cost."""
        lanes, table = self._lanes.get(separator), self.table
        if lanes is None or (lanes.source != (table, table.learned) and lanes.credit > 0):
            with self.lock:
                lanes = self._lanes[separator] = _Lanes(table, separator)
        lanes.credit += size
        return lanes.cells, lanes.lost


class _Lanes:
    def __init__(self, table: Table, separator: int) -> None:
        self.source = (table, table.learned)
        self.cells, self.lost = table.for_lanes(separator)
        self.credit = -self.cells.nbytes


def _longer_than(max_len: int, ends: Offsets) -> Offsets:
    if int(ends[-1]) <= max_len:
        return ends[:0]
    return np.flatnonzero(np.diff(ends, prepend=-1) - 1 > max_len)


def find_ends(data: Bytes, separator: int, expected: int) -> Offsets:
    """The places of a byte. It is quickest if there are no more than `expected`."""
    ends = np.empty(expected, np.int64)
    count = kernels.find_ends(data, np.array([separator * 0x01010101], np.uint32), ends)
    return ends[:count] if count <= expected else find_ends(data, separator, count)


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

    def run(self, data: Bytes, ends: Offsets, verdicts: Bytes) -> None:
        cursor = self._cursor
        while not kernels.run(
            self._table.cells, data, ends, verdicts, self._stack, cursor, self._fields
        ):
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
