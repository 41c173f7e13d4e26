"""The two ways in which sentences are tagged and parsed, and when each pays.

NumPy takes one step of many sentences at a time. Numba, in `compiled`, takes one sentence after
another. It is faster, but slow to load. Both call the same rules, which therefore take numbers or
arrays of them alike, and `choose` where they would branch.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Numbers = Any
"""A number for one sentence, or an array with one for each of many."""

SENTENCES = 2048
"""So many at a time make up for the cost of NumPy's calls."""

# Microseconds, of which only the proportions matter.
_LOADING_NUMBA = 1_000_000
_LOST_ON_A_ROUND = 400
_LOST_ON_A_WORD, _LOST_ON_A_FOLDED_WORD = 8, 1.5


class Kernel(NamedTuple):
    """An integer network, laid out for `compiled.infer`."""

    starts: Array
    """Each feature's first row."""
    rows: Array
    """What each value of each feature adds to the first layer's sums."""
    biases: Array
    """These include the half that rounds."""
    weights: Array
    """`weights[i]` leads from layer i to the next."""
    widths: Array
    shifts: Array
    ceiling: int


def choose(condition: Numbers, if_true: Numbers, if_false: Numbers) -> Numbers:
    return np.where(condition, if_true, if_false)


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
