"""Every place in an endless stream where a sentence of the grammar ends."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Iterable, Iterator, Sequence

from pysim.engine.automaton import DfaState
from pysim.engine.tables import tables_for
from pysim.grammar.model import Grammar

Match = tuple[int, int]
"""The position after a match's last token, counted from 0, and its length."""

CHUNK_TOKENS = 1 << 16
WORK_BEFORE_BATCH = 300_000  # about as long as Numba takes to load


class Scanner:
    """Takes a stream piece by piece, in memory that depends on `max_len` alone.

    A short stream goes through the automaton, from every start at once. A long one repays loading
    the batch engine, which then takes over.
    """

    def __init__(self, grammar: Grammar, max_len: int) -> None:
        self._tables = tables_for(grammar)
        self._max_len = max_len
        self._position = 0
        self._recent: deque[int] = deque(maxlen=max_len - 1)
        # For each live state, by identity: bit n is set if the last n + 1 tokens lead to it.
        self._live: dict[int, tuple[DfaState, int]] = {}

    def feed(self, tokens: Sequence[int]) -> list[Match]:
        """The longest non-empty match that ends with each of these tokens, where there is one."""
        matches: list[Match] = []
        done = 0
        while done < len(tokens):
            if self._batch_pays(len(tokens) - done):
                piece = tokens[done : done + CHUNK_TOKENS]
                matches += self._in_batch(piece)
            else:
                piece = tokens[done : done + 64]
                matches += self._one_by_one(piece)
            done += len(piece)
            self._position += len(piece)
            self._recent.extend(piece[-self._max_len :])
        return matches

    def _batch_pays(self, ahead: int) -> bool:
        """Whether the work so far, and that of the tokens ahead at the same rate, repays it."""
        tables = self._tables
        # The first steps are mostly learning, which says little about the rest.
        if tables.scan_work > WORK_BEFORE_BATCH // 10 and self._position:
            expected = tables.scan_work * (1 + ahead / self._position)
            if expected > WORK_BEFORE_BATCH:
                tables.scan_work = WORK_BEFORE_BATCH + 1
        return tables.scan_work > WORK_BEFORE_BATCH and tables.batch.can_scan(self._max_len)

    def _in_batch(self, tokens: Sequence[int]) -> Iterable[Match]:
        skip = len(self._recent)
        stream = [*self._recent, *tokens]
        ends, lengths = self._tables.batch.longest_matches(stream, self._max_len, skip)
        return zip((ends + (self._position - skip)).tolist(), lengths.tolist(), strict=True)

    def _one_by_one(self, tokens: Sequence[int]) -> Iterator[Match]:
        automaton = self._tables.automaton
        start, window = automaton.start, (1 << self._max_len) - 1
        self._tables.scan_work -= automaton.work
        for end, token in enumerate(tokens, self._position + 1):
            first = start[token]
            live = {id(first): (first, 1)} if first.items_ else {}
            matched = int(first.accepts)
            for state, ages in self._live.values():
                after, ages = state[token], ages << 1 & window
                if ages and after.items_:
                    if after.accepts:
                        matched |= ages
                    if id(after) in live:
                        ages |= live[id(after)][1]
                    live[id(after)] = (after, ages)
            self._live = live
            self._tables.scan_work += 1 + len(live) // 2
            if matched:
                yield end, matched.bit_length()
        self._tables.scan_work += automaton.work


def longest_matches(grammar: Grammar, tokens: Iterable[int], max_len: int) -> Iterator[Match]:
    """For each position where a match of 1 to `max_len` tokens ends: (end, longest length).

    This reads ahead of its results; use a `Scanner` to answer a live stream at once.
    """
    scanner, stream = Scanner(grammar, max_len), iter(tokens)
    while chunk := list(itertools.islice(stream, CHUNK_TOKENS)):
        yield from scanner.feed(chunk)
