"""One sentence that comes in pieces, judged in memory that grows only with its nesting."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from operator import getitem
from typing import TYPE_CHECKING

from pysim.engine.recogniser import Recogniser, Stop
from pysim.engine.tables import tables_for
from pysim.grammar.collector import collector_paused
from pysim.grammar.model import Grammar

if TYPE_CHECKING:
    from pysim.engine.table.machine import Cursor

_STRETCH = 4096  # tokens between looks at whether the automaton is still alive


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
        self._kept = bytearray()
        self._length = 0

    def extend(self, tokens: Sequence[int]) -> int:
        """Returns how many it took. If that is not all, it must be given no more."""
        may_switch = self._tables.awaits_table  # asked first: another thread may be compiling
        if not self._cursor and (machine := self._tables.machine(self._weight * len(tokens))):
            self._cursor = machine.cursor()
            self._cursor.feed(bytes(self._kept))
        if self._cursor or not may_switch:
            self._kept.clear()
        else:
            self._kept += bytes(tokens)
        taken = self._cursor.feed(bytes(tokens)) if self._cursor else self._by_automaton(tokens)
        self._length += taken
        return taken

    @collector_paused()
    def _by_automaton(self, tokens: Sequence[int]) -> int:
        for first in range(0, len(tokens), _STRETCH):
            stretch = tokens[first : first + _STRETCH]
            states = list(accumulate(stretch, getitem, initial=self._state))
            if not states[-1].items_:
                taken = next(count for count, state in enumerate(states[1:]) if not state.items_)
                self._state = states[taken]
                return first + taken
            self._state = states[-1]
        return len(tokens)

    @property
    def stop(self) -> Stop:
        if self._cursor:
            return Stop(self._length, self._cursor.expected, self._cursor.could_end)
        return Stop(self._length, self._recogniser.expected(self._state), self._state.accepts)
