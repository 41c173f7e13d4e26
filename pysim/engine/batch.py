"""The batch engine: cuts sentences, or a stream, into blocks for the bit-parallel kernels."""

from __future__ import annotations

import threading
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pysim.engine import kernels
from pysim.engine.joins import Numbers, lower
from pysim.engine.kernels import BlockMemory, Offsets
from pysim.engine.trie import RuleTrie

LONGEST_SENTENCE = 128  # the cost is cubic; past this the automaton is the better bet
MAX_POOL_WORDS = 1 << 25  # 256 MB, of which only the rows that turn on are ever touched
CACHE_WORDS = 1 << 17  # a block should fit the processor's second-level cache
MAX_WIDTH = 32


class BatchEngine:
    """Safe to use from several threads at once."""

    def __init__(self, trie: RuleTrie) -> None:
        self.joins = lower(trie)
        self._rows = self.joins.rows
        self._accepts_empty = trie.grammar.start in trie.nullable
        self._local = threading.local()
        self.longest_sentence = max(
            length
            for length in range(LONGEST_SENTENCE + 1)
            if self._words(length, length) <= MAX_POOL_WORDS
        )

    def _words(self, positions: int, max_len: int) -> int:
        """The pool that 64 lanes need if every row turns on."""
        return self._rows * (positions * max_len - max_len * (max_len - 1) // 2)

    def _lanes(self, positions: int, max_len: int) -> int:
        words = self._words(positions, max_len)
        # Rows of a few words leave the vector units idle, which costs more than missing the cache.
        width = max(CACHE_WORDS // words, min(4, MAX_POOL_WORDS // words))
        return 64 * min(width, MAX_WIDTH)

    def _memory(self, positions: int, max_len: int, lanes: int) -> BlockMemory:
        size = 1 + self._words(positions, max_len) * -(-lanes // 64)
        if len(getattr(self._local, "pool", ())) < size:
            self._local.pool = np.empty(size, np.uint64)
        shape = (max_len + 1, self._rows)
        where, lefts = np.zeros(shape, np.int64), np.empty(shape, np.uint32)
        return BlockMemory(self._local.pool, where, lefts, np.zeros(max_len + 1, np.int64))

    def accepts(self, tokens: Numbers, starts: Offsets, lengths: Offsets) -> NDArray[np.bool_]:
        """Verdicts on sentences of up to `longest_sentence` tokens, which lie within `tokens`."""
        order = np.argsort(lengths.astype(np.uint8), kind="stable")
        starts, lengths = starts[order], lengths[order]
        verdicts = np.full(len(order), self._accepts_empty)
        last = len(order)
        while last and (longest := int(lengths[last - 1])):
            # A block runs to its longest sentence, so much shorter ones wait for the next.
            similar = min(last - 64, int(lengths.searchsorted(longest * 3 // 4)))
            first = max(last - self._lanes(longest, longest), similar, int(lengths.searchsorted(1)))
            block = slice(first, last)
            memory = self._memory(longest, longest, last - first)
            kernels.accept(
                self.joins, tokens, starts[block], lengths[block], memory, verdicts[block]
            )
            last = first
        accepted = np.empty_like(verdicts)
        accepted[order] = verdicts
        return accepted

    def accepts_one(self, tokens: Sequence[int]) -> bool:
        """The verdict on one sentence of 1 to 64 known tokens."""
        count, rows = len(tokens), self._rows
        on, lefts = np.zeros((count + 1, rows), np.uint64), np.empty((count * rows, 2), np.uint32)
        return kernels.accept_one(np.fromiter(tokens, np.uint32, count), on, lefts, *self.joins)

    def can_scan(self, max_len: int) -> bool:
        return self._words(4 * max_len, max_len) <= MAX_POOL_WORDS

    def longest_matches(self, stream: Sequence[int], max_len: int) -> tuple[Offsets, bool]:
        """The length of the longest match at each token, or 0; and if a higher limit might matter.

        Each lane takes one window of the stream, and windows overlap by all but one of `max_len`.
        """
        tokens = np.array(stream, np.uint32)
        positions = max(1, min(4 * max_len, len(tokens)))
        is_cut, nears_limit = max_len < positions, False
        max_len = min(max_len, positions)
        starts = np.arange(0, max(1, len(tokens) - max_len + 1), positions - max_len + 1)
        lengths = np.minimum(positions, len(tokens) - starts)
        longest = np.zeros(len(tokens) + 1, np.int64)
        lanes = self._lanes(positions, max_len)
        for first in range(0, len(starts) if len(tokens) else 0, lanes):
            block = slice(first, first + lanes)
            windows = (tokens, starts[block], lengths[block], positions)
            memory = self._memory(positions, max_len, min(lanes, len(starts)))
            kernels.mark_matches(self.joins, *windows, max_len, memory, longest)
            # The larger part of a join is at least half of it, so a longer span would show here.
            nears_limit |= bool(memory.where[max_len // 2 + 1 :].any())
        return longest[1:], is_cut and nears_limit
