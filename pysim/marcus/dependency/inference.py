"""The two ways in which sentences are tagged and parsed.

NumPy takes one step of many sentences at a time. Numba, in `compiled`, takes one sentence after
another. It is faster, but slow to load. Both call the same rules, which therefore take numbers or
arrays of them alike, and `choose` where they would branch.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Numbers = Any
"""A number for one sentence, or an array with one for each of many."""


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
