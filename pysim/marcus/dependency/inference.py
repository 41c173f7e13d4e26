"""`Perceptron.scores` for inputs that are features, compiled by Numba."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

Array = NDArray[Any]


class Kernel(NamedTuple):
    """An integer network, laid out for `infer`."""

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


@njit(cache=True, inline="always")
def workspace(kernel: Kernel) -> tuple[Array, Array, Array]:
    """Room for a layer's sums, and for the numbers and levels of its units that are not 0."""
    width = kernel.biases.shape[1]
    return np.empty(width, np.int32), np.empty(width, np.uint32), np.empty(width, np.int32)


@njit(cache=True, inline="always")
def infer(kernel: Kernel, values: Array, sums: Array, active: Array, levels: Array) -> None:
    """Leave the outputs' scores at the start of `sums`."""
    starts, rows, biases, weights, widths, shifts, ceiling = kernel
    _copy(sums, biases[0])
    for index in range(len(values)):
        row = np.uint32(starts[index] + values[index])
        for unit in range(rows.shape[1]):
            sums[unit] += rows[row, unit]
    for layer in range(len(shifts)):
        count = 0
        for unit in range(widths[layer]):
            level = min(sums[unit] >> shifts[layer], ceiling)
            active[count], levels[count] = unit, level
            count += level > 0
        _copy(sums, biases[layer + 1])
        _add_rows(sums, weights[layer], active[:count], levels, widths[layer + 1])


@njit(cache=True, inline="always")
def _copy(target: Array, source: Array) -> None:
    """Much faster than slice assignment, which checks for overlap and broadcasts."""
    for index in range(len(target)):
        target[index] = source[index]


@njit(cache=True, inline="always")
def _add_rows(sums: Array, weights: Array, active: Array, levels: Array, width: int) -> None:
    for index in range(len(active)):
        source, level = active[index], levels[index]
        for unit in range(width):
            sums[unit] += level * weights[source, unit]
