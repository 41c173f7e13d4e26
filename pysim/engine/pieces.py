"""One sentence that comes in pieces, judged in memory that grows only with its nesting."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from operator import getitem
from typing import TYPE_CHECKING

from pysim.engine.choice import BYTES_PER_ITEM, STRETCH
from pysim.engine.recogniser import Recogniser, Stop
from pysim.engine.tables import tables_for
from pysim.grammar.collector import collector_paused
from pysim.grammar.model import Grammar

if TYPE_CHECKING:
    from pysim.engine.table.machine import Cursor


class Prefix:
    """The longest part of the tokens so far that some sentence of the grammar begins with.

    It starts on the automaton. Until the table is chosen or refused the bytes are kept, for the
    table to read again.
    """

    def __init__(self, grammar: Grammar, weight: int) -> None:
        self._weight = weight  # how often each byte counts towards the table
        self._tables, self._recogniser = tables_for(grammar), Recogniser(grammar)
        self._state = self._tables.automaton.start
        self._cursor: Cursor | None = None
        self._kept: bytearray | None = bytearray()
        self._length = 0

    @collector_paused()
    def extend(self, tokens: Sequence[int]) -> int:
        """Returns how many it took. If that is not all, it must be given no more."""
        automaton, given, taken = self._tables.automaton, self._weight * len(tokens), 0
        while taken < len(tokens):
            if cursor := self._cursor or self._switch(given):
                taken += cursor.feed(bytes(tokens[taken:]))
                break
            before, stretch = automaton.work, tokens[taken : taken + STRETCH]
            taken += (count := self._by_automaton(stretch))
            if count < len(stretch):
                break
            given = BYTES_PER_ITEM * (automaton.work - before)
        self._length += taken
        return taken

    def _switch(self, given: int) -> Cursor | None:
        """Count more bytes towards the table, and go over to it if that is due."""
        may_switch = self._tables.awaits_table  # asked first: another thread may be compiling
        if machine := self._tables.machine(given):
            self._cursor = machine.cursor()
            self._cursor.feed(bytes(self._kept or b""))
        if machine or not may_switch:
            self._kept = None
        return self._cursor

    def _by_automaton(self, tokens: Sequence[int]) -> int:
        if self._kept is not None:
            self._kept += bytes(tokens)
        states = list(accumulate(tokens, getitem, initial=self._state))
        taken = len(tokens)
        if not states[-1].items_:
            taken = next(count for count, state in enumerate(states[1:]) if not state.items_)
        self._state = states[taken]
        return taken

    @property
    def stop(self) -> Stop:
        if self._cursor:
            return Stop(self._length, self._cursor.expected, self._cursor.could_end)
        return Stop(self._length, self._recogniser.expected(self._state), self._state.accepts)
