"""When a treebank model's input is large enough to pay for loading Numba."""

from __future__ import annotations

from collections.abc import Sequence

SENTENCES = 2048
"""So many at a time make up for the cost of NumPy's calls."""

# Microseconds, of which only the proportions matter.
_LOADING_NUMBA = 1_000_000
_LOST_ON_A_ROUND = 400
_LOST_ON_A_WORD, _LOST_ON_A_FOLDED_WORD = 8, 1.5


class Workload:
    """Counts the time that NumPy has lost. Once that would have loaded Numba, Numba is used, so
    neither a small input nor an endless one takes much longer than it must."""

    def __init__(self) -> None:
        self.lost = 0.0
        self.expected = 0
        """The words in the file that is being read, so that a large one need not wait."""

    def repays_compiling(self, lengths: Sequence[int], *, folded: bool) -> bool:
        """Adds a batch of sentences, which takes a round for each word of its longest."""
        words, self.expected = max(sum(lengths), self.expected), 0
        self.lost += words * (_LOST_ON_A_FOLDED_WORD if folded else _LOST_ON_A_WORD)
        self.lost += max(lengths, default=0) * _LOST_ON_A_ROUND
        return self.lost > _LOADING_NUMBA


WORKLOAD = Workload()
