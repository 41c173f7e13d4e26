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

# In multiples of the time that NumPy loses on a word.
_LOADING_NUMBA = 500_000
_ROUND = 150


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
        self.lost = 0

    def repays_compiling(self, lengths: Sequence[int]) -> bool:
        """Adds a batch of sentences, which takes a round for each word of its longest."""
        self.lost += sum(lengths) + _ROUND * max(lengths, default=0)
        return self.lost > _LOADING_NUMBA


WORKLOAD = Workload()
