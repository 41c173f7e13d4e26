"""The order in which a network core sends out its terminal and nonterminal units.

Units are sorted by where they end, so a short sentence needs only the first few words. Match units
are not sent: one is on exactly when its parent and all its children are.
"""

from __future__ import annotations

import bisect
from collections.abc import Sequence

import numpy as np

from pysim.arch.network.units import Flags, Network
from pysim.grammar.model import Span
from pysim.graphs import set_bits
from pysim.wire.protocol import Response

WORD_BITS = 32


class UnitOrder:
    def __init__(self, network: Network, rows: Sequence[tuple[int, int]] | None = None) -> None:
        """`rows` gives the first unit and the length of other rows to send in their place."""
        self.network = network
        if rows is None:
            rows = [(row.first, row.length) for _, row in sorted(network.symbol_rows.items())]
        by_end = sorted(
            (start + length, rank, first + start)
            for rank, (first, length) in enumerate(rows)
            for start in range(network.max_len - length + 1)
        )
        self._ends = [end for end, _, _ in by_end]
        self.units = [unit for _, _, unit in by_end]

    def word_count(self, length: int) -> int:
        """How many words follow the status of an accepted sentence of this length."""
        return -(-bisect.bisect_right(self._ends, length) // WORD_BITS)

    def words(self, on: Flags, length: int) -> list[int]:
        size = self.word_count(length) * WORD_BITS // 8
        packed = np.packbits(on[self.units], bitorder="little").tobytes()
        return [int(word) for word in np.frombuffer(packed[:size].ljust(size, b"\0"), "<u4")]

    def units_on(self, words: Response) -> list[int]:
        return [self.units[n * WORD_BITS + b] for n, w in enumerate(words) for b in set_bits(w)]

    def spans(self, words: Response) -> set[Span]:
        return set(map(self.network.span, self.units_on(words)))
