"""The float network that is trained on a treebank, with its gradients and optimiser."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from pysim.engine.jit import kernel
from pysim.marcus.dependency.classifier import CEILING, Classifier, FloatWeights, table_heights
from pysim.marcus.dependency.inference import Array
from pysim.marcus.dependency.recipes import Recipe
from pysim.marcus.dependency.vocabulary import Feature

_NOISE = 1 << 21
_compiled = partial(kernel, fastmath=True, error_model="numpy")


class LabelledSteps(NamedTuple):
    """Rows of feature `values`, and for each output whether it is `legal` and among the `best`."""

    values: Array
    legal: Array
    best: Array


class Learner:
    """A table that has a matrix in `parts` is trained as that matrix times its parts' vectors."""

    def __init__(
        self,
        recipe: Recipe,
        features: Sequence[Feature],
        parts: Mapping[str, Any],
        outputs: int,
        random: np.random.Generator,
    ) -> None:
        self.recipe, self.features, self.random = recipe, features, random
        heights = table_heights(features)
        self.names = list(heights)
        self.parts = [
            parts[name][:rows] if name in parts else None for name, rows in heights.items()
        ]
        self._wholes = [None if part is None else part.T.tocsr() for part in self.parts]
        self.counts = [sum(feature.table == name for feature in features) for name in heights]
        inputs = sum(recipe.dimensions[feature.table] for feature in features)
        self.embeddings = [
            self._normal((rows if part is None else part.shape[1], recipe.dimensions[name]), 0.2)
            for (name, rows), part in zip(heights.items(), self.parts, strict=True)
        ]
        sizes = list(pairwise([inputs, *recipe.hidden, outputs]))
        self.weights = [self._normal(shape, shape[0] ** -0.5) for shape in sizes]
        self.biases = [np.zeros(width, np.float32) for _, width in sizes]
        self._parameters = [*self.embeddings, *self.weights, *self.biases]
        self._moments = [np.zeros((2, array.size), np.float32) for array in self._parameters]
        self._updates = 0
        # Windows at random places in one long mask are much cheaper than fresh random numbers.
        size = _NOISE + recipe.batch * max(inputs, *recipe.hidden)
        self._masks = {
            rate: (random.random(size, np.float32) >= rate) / np.float32(1 - rate)
            for rate in (recipe.input_dropout, recipe.hidden_dropout)
        }

    def tables(self) -> list[Array]:
        """The embedding of each value, in the order of `names`."""
        return _products(self.parts, self.embeddings)

    def classifier(self) -> Classifier:
        tables = [table.astype(np.float16) for table in self.tables()]
        pairs = zip(self.weights, self.biases, strict=True)
        layers = [np.vstack(pair).astype(np.float16) for pair in pairs]
        real = FloatWeights(dict(zip(self.names, tables, strict=True)), layers)
        return Classifier.quantised(self.features, real, folded=self.recipe.folded)

    def learn(self, batch: LabelledSteps, done: float) -> Array:
        """Take one step toward the best outputs, when the share `done` of training is over.
        Returns the odds before the step."""
        tables = self.tables()
        groups = np.split(batch.values, np.cumsum(self.counts)[:-1], axis=1)
        parts = [t.take(g, axis=0).reshape(len(g), -1) for t, g in zip(tables, groups, strict=True)]
        levels = np.concatenate(parts, axis=1)
        slopes = [self._mask(self.recipe.input_dropout, levels.shape)]
        levels *= slopes[0]
        inputs = [levels]
        for weights, bias in zip(self.weights[:-1], self.biases, strict=False):
            levels = levels @ weights
            slopes.append(
                _activate(levels, bias, self._mask(self.recipe.hidden_dropout, levels.shape))
            )
            inputs.append(levels)
        scores = np.where(batch.legal, levels @ self.weights[-1] + self.biases[-1], -np.inf)
        odds = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -40)) * batch.legal
        odds /= odds.sum(axis=1, keepdims=True)
        wanted = odds * batch.best
        wanted /= wanted.sum(axis=1, keepdims=True)
        error = odds - wanted

        weight_gradients: list[Array] = []
        bias_gradients: list[Array] = []
        for layer in reversed(range(len(self.weights))):
            weight_gradients.insert(0, inputs[layer].T @ error)
            bias_gradients.insert(0, error.sum(axis=0))
            error = error @ self.weights[layer].T
            if layer and self.recipe.sparsity:
                error += self.recipe.sparsity
            error *= slopes[layer]
        table_gradients = [np.zeros_like(table) for table in tables]
        column = 0
        for gradient, group in zip(table_gradients, groups, strict=True):
            column = _scatter(gradient, np.ascontiguousarray(group), error, column)
        table_gradients = _products(self._wholes, table_gradients)
        rate = self.recipe.learning_rate * min(done * 50, 1 - done)
        self._update([*table_gradients, *weight_gradients, *bias_gradients], rate)
        return np.asarray(odds)

    def _update(self, gradients: Sequence[Array], rate: float) -> None:
        self._updates += 1
        step = np.float32(rate * (1 - 0.99**self._updates) ** 0.5 / (1 - 0.9**self._updates))
        keep = np.float32(1 - rate * self.recipe.weight_decay)
        for array, gradient, moments in zip(
            self._parameters, gradients, self._moments, strict=True
        ):
            _adamw(array.ravel(), gradient.ravel(), moments[0], moments[1], step, keep)

    def _normal(self, shape: tuple[int, int], deviation: float) -> Array:
        return self.random.normal(0, deviation, shape).astype(np.float32)

    def _mask(self, rate: float, shape: tuple[int, ...]) -> Array:
        start = self.random.integers(_NOISE)
        return np.reshape(self._masks[rate][start : start + shape[0] * shape[1]], shape)


def _products(matrices: Sequence[Any], tables: Sequence[Array]) -> list[Array]:
    return [t if m is None else m @ t for m, t in zip(matrices, tables, strict=True)]


@_compiled
def _activate(sums: Array, bias: Array, mask: Array) -> Array:
    """Turn `sums` into activations in place, and return their slopes."""
    slopes = np.empty_like(sums)
    zero, ceiling = np.float32(0), np.float32(CEILING)
    for row in range(len(sums)):
        for unit in range(len(bias)):
            total = sums[row, unit] + bias[unit]
            slopes[row, unit] = mask[row, unit] * ((total > zero) & (total < ceiling))
            sums[row, unit] = mask[row, unit] * min(max(total, zero), ceiling)
    return slopes


@_compiled
def _scatter(gradient: Array, values: Array, error: Array, column: int) -> int:
    """Add the error of each feature, from `column` on, to its value's row. Returns the end."""
    width = gradient.shape[1]
    for row in range(len(values)):
        for feature in range(values.shape[1]):
            target, source = gradient[values[row, feature]], error[row, column + feature * width :]
            for index in range(width):
                target[index] += source[index]
    return int(column + values.shape[1] * width)


@_compiled
def _adamw(
    array: Array, gradient: Array, mean: Array, square: Array, step: np.float32, keep: np.float32
) -> None:
    tiny = np.float32(1e-12)  # keeps unused rows' moments from becoming slow subnormal numbers
    for index in range(len(array)):
        slope = gradient[index] + tiny
        mean[index] += np.float32(0.1) * (slope - mean[index])
        square[index] += np.float32(0.01) * (slope * slope - square[index])
        change = step * mean[index] / (np.sqrt(square[index]) + np.float32(1e-4))
        array[index] = keep * array[index] - change
