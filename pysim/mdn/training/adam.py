"""Kingma and Ba's optimiser."""

from __future__ import annotations

import numpy as np

from pysim.mdn.network import Numbers

_MOMENTUM, _MEMORY = 0.9, 0.99


class Adam:
    """Changes `weights` in place."""

    def __init__(self, weights: Numbers) -> None:
        self.weights = weights
        self._mean, self._square = np.zeros_like(weights), np.zeros_like(weights)
        self._steps = 0

    def step(self, gradient: Numbers, rate: float, rows: Numbers | slice = slice(None)) -> None:
        """`gradient` is that of `rows`; the other rows rest."""
        self._steps += 1
        self._mean[rows] = mean = _MOMENTUM * self._mean[rows] + (1 - _MOMENTUM) * gradient
        self._square[rows] = square = _MEMORY * self._square[rows] + (1 - _MEMORY) * gradient**2
        unbiased = (1 - _MEMORY**self._steps) ** 0.5 / (1 - _MOMENTUM**self._steps)
        self.weights[rows] -= rate * unbiased * mean / (np.sqrt(square) + 1e-6)
