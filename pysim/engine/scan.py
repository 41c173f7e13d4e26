"""Every place in an endless stream where a sentence of the grammar ends."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from pysim.engine import choice
from pysim.engine.automaton import DfaState
from pysim.engine.tables import tables_for
from pysim.grammar.model import Grammar

if TYPE_CHECKING:
    from pysim.engine.kernels import Offsets
    from pysim.engine.sparse import SparseScanner

Match = tuple[int, int]
"""The position after a match's last token, counted from 0, and its length."""

CHUNK_TOKENS = 1 << 16
_STRETCH = 16  # tokens that the automaton takes between looks at whether the kernels pay


class Scanner:
    """Takes a stream piece by piece, in memory that depends on `max_len` alone.

    A short stream goes through the automaton, from every start at once. A long one repays loading
    the kernels, which then take over.
    """

    def __init__(self, grammar: Grammar, max_len: int, weight: int = 1) -> None:
        self._tables = tables_for(grammar)
        self._weight = weight  # how often its work counts towards the kernels
        self._max_len = max_len
        self._position = 0
        self._recent: deque[int] = deque(maxlen=max_len - 1)
        # For each live state, by identity: bit n is set if the last n + 1 tokens lead to it.
        self._live: dict[int, tuple[DfaState, int]] = {}
        self._is_current = True  # whether `_live` has seen all the tokens
        self._limit = min(max_len, choice.FIRST_SCAN_LIMIT)  # with which the network runs
        self._longest_dense = choice.LONGEST_DENSE_SCAN
        self._sparse: SparseScanner | None = None
        self._steps_refused = 0  # for each token, that were too few for the sparse kernel

    def feed(self, tokens: Sequence[int]) -> list[Match]:
        """The longest non-empty match that ends with each of these tokens, where there is one."""
        matches: list[Match] = []
        done = 0
        while done < len(tokens):
            found = None
            if self._kernels_pay(len(tokens) - done):
                found = self._by_kernels(piece := tokens[done : done + CHUNK_TOKENS])
            if found is None:
                piece = tokens[done : done + _STRETCH]
                matches += self._by_automaton(piece)
            else:
                (ends,) = found.nonzero()
                matches += zip(
                    (ends + self._position + 1).tolist(), found[ends].tolist(), strict=True
                )
            self._is_current = found is None
            done += len(piece)
            self._position += len(piece)
            self._recent.extend(piece[-self._max_len :])
        return matches

    def _kernels_pay(self, ahead: int) -> bool:
        """Whether the work so far, and that of the tokens ahead at the same rate, repays them."""
        tables, enough = self._tables, choice.WORK_BEFORE_SCAN / self._weight
        # The first steps are mostly learning, which says little about the rest.
        if not tables.scan_pays and tables.scan_work > enough / 10:
            tables.scan_pays = tables.scan_work * (1 + ahead / max(1, tables.scan_tokens)) > enough
        return tables.scan_pays and self._steps_per_token() >= 2 * self._steps_refused

    def _steps_per_token(self) -> int:
        """As many of the sparse kernel's steps as take the time that the automaton has taken."""
        tables = self._tables
        return 1 + choice.SPARSE_STEPS_PER_ITEM * tables.scan_work // max(1, tables.scan_tokens)

    def _by_kernels(self, tokens: Sequence[int]) -> Offsets | None:
        """The length of the longest match at each token, or 0. None if the automaton must serve."""
        batch = self._tables.batch
        while self._limit <= self._longest_dense and batch.can_scan(self._limit):
            found, nears_limit = batch.longest_matches([*self._recent, *tokens], self._limit)
            if self._limit == self._max_len or not nears_limit:
                return found[len(self._recent) :]
            self._limit = self._max_len
        if not self._sparse:
            from pysim.engine.sparse import SparseScanner

            self._sparse = SparseScanner(batch.joins, self._max_len, self._steps_per_token())
        longest = self._sparse.longest(self._recent, tokens)
        if longest is None and batch.can_scan(self._limit):
            self._longest_dense = self._limit
            return self._by_kernels(tokens)
        if longest is None:  # the automaton serves, until it has slowed down by half
            self._sparse, self._steps_refused = None, self._steps_per_token()
        return longest

    def _by_automaton(self, tokens: Sequence[int]) -> list[Match]:
        if not self._is_current:
            self._live, self._sparse = {}, None  # which would miss these tokens
            deque(self._one_by_one(self._recent), maxlen=0)
        return list(self._one_by_one(tokens))

    def _one_by_one(self, tokens: Sequence[int]) -> Iterator[Match]:
        automaton = self._tables.automaton
        start, window = automaton.start, (1 << self._max_len) - 1
        self._tables.scan_work -= automaton.work
        self._tables.scan_tokens += len(tokens)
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


def longest_matches(
    grammar: Grammar, tokens: Iterable[int], max_len: int, weight: int = 1
) -> Iterator[Match]:
    """For each position where a match of 1 to `max_len` tokens ends: (end, longest length).

    This reads ahead of its results; use a `Scanner` to answer a live stream at once.
    """
    scanner, stream = Scanner(grammar, max_len, weight), iter(tokens)
    while chunk := list(itertools.islice(stream, CHUNK_TOKENS)):
        yield from scanner.feed(chunk)
