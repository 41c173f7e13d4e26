"""Tagging and parsing in integers, one sentence after another, compiled by Numba."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba.extending import overload, register_jitable

from pysim.engine.jit import kernel as compiled
from pysim.marcus.dependency.classifier import Classifier
from pysim.marcus.dependency.inference import Array, Kernel, choose
from pysim.marcus.dependency.tagging import GUESS, feature_array, observe_window
from pysim.marcus.dependency.transitions import BELOW, SHIFT, advance, allowed, arcs_lost, observe
from pysim.marcus.dependency.vocabulary import RESERVED

__all__ = ["compiled", "guess", "parse_all"]

# From here on, a function that is `compiled` can call these. Numba's cache watches only the
# caller's file, so after editing one of them, delete `__pycache__`.
for _rule in (advance, allowed, arcs_lost, observe, observe_window):
    register_jitable(forceinline=True)(_rule)


@overload(choose, jit_options={"forceinline": True}, strict=False)
def _choose(*_: Any) -> Any:
    return lambda condition, if_true, if_false: if_true if condition else if_false


def _inlined(function: Any) -> Any:
    return compiled(function, inline="always")


def guess(tagger: Classifier, rows: Array, lengths: Sequence[int]) -> Array:
    """As `tagging.guess`."""
    rows, bounds, features = rows.copy(), np.cumsum([0, *lengths]), feature_array(tagger.features)
    _guess_all(rows, bounds, features, tagger.network.sizes[-1], tagger.kernel)
    return np.asarray(rows[:, GUESS] - RESERVED)


@compiled
def parse_all(nodes: Array, bounds: Array, features: Array, kinds: Array, kernel: Kernel) -> None:
    """Parse the sentences between successive `bounds`, in integers."""
    values = np.empty(len(features), np.int32)
    sums, active, levels = workspace(kernel)
    for sentence in range(len(bounds) - 1):
        top, front, end = 0, bounds[sentence], bounds[sentence + 1]
        while front < end or nodes[top, BELOW]:
            if top == 0:
                top, front = advance(nodes, top, front, 0, SHIFT)
                continue
            observe(nodes, top, front, end, features, values)
            infer(kernel, values, sums, active, levels)
            can = allowed(nodes, top, front, end)
            move, best = 0, -(1 << 40)
            for unit in range(len(kinds)):
                if sums[unit] > best and can[kinds[unit]]:
                    move, best = unit, sums[unit]
            top, front = advance(nodes, top, front, move, kinds[move])


@compiled
def _guess_all(rows: Array, bounds: Array, features: Array, outputs: int, kernel: Kernel) -> None:
    values = np.empty(len(features), np.int32)
    sums, active, levels = workspace(kernel)
    for sentence in range(len(bounds) - 1):
        start, end = bounds[sentence], bounds[sentence + 1]
        for word in range(start, end):
            observe_window(rows, word, start, end, features, values)
            infer(kernel, values, sums, active, levels)
            best = 0
            for unit in range(outputs):
                best = unit if sums[unit] > sums[best] else best
            rows[word, GUESS] = RESERVED + best


@_inlined
def workspace(kernel: Kernel) -> tuple[Array, Array, Array]:
    """Room for a layer's sums, and for the numbers and levels of its units that are not 0."""
    width = kernel.biases.shape[1]
    return np.empty(width, np.int32), np.empty(width, np.uint32), np.empty(width, np.int32)


@_inlined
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


@_inlined
def _copy(target: Array, source: Array) -> None:
    """Much faster than slice assignment, which checks for overlap and broadcasts."""
    for index in range(len(target)):
        target[index] = source[index]


@_inlined
def _add_rows(sums: Array, weights: Array, active: Array, levels: Array, width: int) -> None:
    for index in range(len(active)):
        source, level = active[index], levels[index]
        for unit in range(width):
            sums[unit] += level * weights[source, unit]
