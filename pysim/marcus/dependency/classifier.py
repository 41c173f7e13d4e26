"""A network whose inputs are features: what the parser and the tagger have in common."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, groupby
from typing import Any, NamedTuple

import numpy as np

from pysim.fixed import Range, quantise
from pysim.marcus.dependency.inference import Array, Kernel
from pysim.marcus.dependency.vocabulary import Feature, Vocabulary
from pysim.marcus.network import Perceptron
from pysim.modelfile import ModelFile

CEILING = 6.0
"""Where a float hidden unit saturates. In fixed point, that is its top value."""
INPUTS = Range.signed(8)
MAX_DIMENSIONS = 256

_BYTE = Range(-127, 127)
_ACTIVATIONS = Range.unsigned(7)
_BIAS_INPUT = 64
_MAX_FEATURES = 128
_MAX_FOLDED_WEIGHTS = 1 << 27
_MAX_SCORE_UNIT = 1e6


class FloatWeights(NamedTuple):
    tables: Mapping[str, Array]
    layers: Sequence[Array]


def table_heights(features: Sequence[Feature]) -> dict[str, int]:
    """The rows that the features read of each table, in the order of its first use."""
    return {f.table: max(g.size for g in features if g.table == f.table) for f in features}


def fold(features: Sequence[Feature], tables: Mapping[str, Array], weights: Array) -> list[Array]:
    """For each feature, what each of its values adds to the first layer's sums."""
    blocks = []
    for feature in features:
        table = tables[feature.table][: feature.size]
        blocks.append(table @ weights[: table.shape[1]])
        weights = weights[table.shape[1] :]
    return blocks


@dataclass(frozen=True, eq=False)
class Classifier:
    """The network's inputs are either its features' `embeddings`, one after another, or, in a
    folded network, which has none, one input per value of each feature: 0, but for the feature's
    present value, which is the constant that feeds the bias."""

    features: Sequence[Feature]
    network: Perceptron
    embeddings: Mapping[str, Array]
    real: FloatWeights
    score_unit: float | None = None
    """If set, `real` is only the integers scaled, and a score of 1 stands for this much."""

    @classmethod
    def quantised(
        cls, features: Sequence[Feature], real: FloatWeights, *, folded: bool
    ) -> Classifier:
        """Give each layer the finest scale at which its weights fit a byte."""
        first, *later = (layer.astype(np.float64) for layer in real.layers)
        tables = {name: table.astype(np.float64) for name, table in real.tables.items()}
        embeddings: dict[str, Array] = {}
        if folded:
            weights = np.vstack(fold(features, tables, first[:-1])) / _BIAS_INPUT
        else:
            scales = {name: _byte_scale(table, axis=0) for name, table in tables.items()}
            embeddings = {name: _bytes(table, scales[name]) for name, table in tables.items()}
            weights = first[:-1] / np.concatenate([scales[f.table] for f in features])[:, None]

        level_scale = _ACTIVATIONS.high / CEILING
        per_input = [np.vstack([weights, first[-1] / _BIAS_INPUT])]
        per_input += [np.vstack([w[:-1] / level_scale, w[-1] / _BIAS_INPUT]) for w in later]
        layers, shifts = [], []
        for layer in per_input[:-1]:
            peak = np.abs(layer).max() * level_scale / _BYTE.high
            shifts.append(next(s for s in count() if s == 16 or peak * 2 ** (s + 1) > 1.3))
            layers.append(_bytes(layer, level_scale * 2 ** shifts[-1]))
        layers.append(_bytes(per_input[-1], _byte_scale(per_input[-1])))
        network = Perceptron(layers, shifts, 8, _ACTIVATIONS.bits, _BIAS_INPUT)
        return cls(features, network, embeddings, real)

    def without_floats(self) -> Classifier:
        """The same integers, with no weights from before rounding. It must have `embeddings`."""
        real = _scaled(self.network, self.embeddings, 1).layers[-1]
        unit = float((self.real.layers[-1] * real).sum() / (np.square(real).sum() or 1))
        real_weights = _scaled(self.network, self.embeddings, unit)
        return replace(self, real=real_weights, score_unit=unit)

    @property
    def weight_bytes(self) -> int:
        return sum(array.size for array in (*self.network.layers, *self.embeddings.values()))

    @property
    def terms(self) -> int:
        """The most inputs that are not 0 in one step."""
        return self.network.sizes[0] if self.embeddings else len(self.features)

    def inputs(self, values: Array) -> Array:
        """The integer network's inputs, given each feature's value."""
        pairs = zip(self.features, values, strict=True)
        if self.embeddings:
            return np.concatenate([self.embeddings[f.table][value] for f, value in pairs])
        one_hot = np.concatenate([np.arange(feature.size) == value for feature, value in pairs])
        return np.where(one_hot, self.network.bias_input, 0)

    def scores(self, values: Array, *, use_float: bool) -> Array:
        """For one step's `values`, or a row of them for each of many. The integers are those of
        `network.scores(inputs(values))`, but held as floats, which BLAS multiplies."""
        tables, (first, *later) = self._real if use_float else self._whole
        if tables:
            sums, column, row = first[-1], 0, 0
            for name, width in self._runs:
                inputs = tables[name].take(values[..., column : (column := column + width)], axis=0)
                inputs = inputs.reshape(*values.shape[:-1], -1)
                sums = sums + inputs @ first[row : (row := row + inputs.shape[-1])]
        else:
            rows = self.network.layers[0].take((values + self._starts).T, axis=0)
            scale = first.dtype.type(self.network.bias_input / 2 ** self.network.shifts[0])
            sums = rows.sum(axis=0, dtype=np.int16) * scale + first[-1]
        ceiling = CEILING if use_float else self.network.activations.high
        for layer in later:
            levels = sums.clip(0, ceiling, out=sums)
            sums = (levels if use_float else np.floor(levels, out=levels)) @ layer[:-1]
            sums += layer[-1]
        return np.asarray(sums)

    @cached_property
    def _starts(self) -> Array:
        return np.cumsum([0] + [feature.size for feature in self.features[:-1]])

    @cached_property
    def _runs(self) -> list[tuple[str, int]]:
        """Each table, and how many features in a row read it."""
        return [(name, len([*run])) for name, run in groupby(f.table for f in self.features)]

    @cached_property
    def _real(self) -> FloatWeights:
        tables = {name: table.astype(np.float32) for name, table in self.real.tables.items()}
        return FloatWeights(tables, [layer.astype(np.float32) for layer in self.real.layers])

    @cached_property
    def _whole(self) -> FloatWeights:
        """The integer network, with each layer's shift and rounding half taken into its weights."""
        network = self.network
        sums = network.sum_range(INPUTS, self.terms)
        exact = np.float32 if max(-sums.low, sums.high) <= 1 << 24 else np.float64
        layers = []
        for index, shift in enumerate([*network.shifts, 0]):
            layer: Array = network.layers[index].astype(exact)
            layer[-1] = network.bias(index) + (1 << shift >> 1)
            layers.append(layer / (1 << shift))
        return FloatWeights(
            {n: table.astype(exact) for n, table in self.embeddings.items()}, layers
        )

    @cached_property
    def kernel(self) -> Kernel:
        network = self.network
        first = network.layers[0][:-1]
        if not self.embeddings:
            rows = first * np.int16(network.bias_input)
        else:
            # Sums of up to 256 products of bytes are exact in single precision.
            blocks = fold(self.features, self.embeddings, first.astype(np.float32))
            rows = np.concatenate(blocks, dtype=np.int32, casting="unsafe")
        # Whole vectors are faster than ragged ends, and the units that pad them stay silent.
        widths = np.array([-(-width // 32) * 32 for width in network.sizes[1:]])
        biases = np.zeros((len(widths), widths.max()), np.int32)
        weights = np.zeros((len(widths) - 1, widths.max(), widths.max()), np.int16)
        for index, (layer, shift) in enumerate(
            zip(network.layers, [*network.shifts, 0], strict=True)
        ):
            biases[index, : layer.shape[1]] = network.bias(index) + (1 << shift >> 1)
            if index:
                weights[index - 1, : len(layer) - 1, : layer.shape[1]] = layer[:-1]
        shifts, ceiling = np.array(network.shifts), network.activations.high
        return Kernel(self._starts, rows, biases, weights, widths, shifts, ceiling)

    def settings(self, prefix: str = "") -> dict[str, Any]:
        settings = {"features": [list(f) for f in self.features], **self.network.settings()}
        settings |= {} if self.score_unit is None else {"score_unit": self.score_unit}
        return {prefix + name: value for name, value in settings.items()}

    def arrays(self, prefix: str = "") -> dict[str, Array]:
        arrays = self.network.arrays()
        arrays |= {f"fixed.{name}": table for name, table in self.embeddings.items()}
        if self.score_unit is None:
            arrays |= {f"float.{name}": table for name, table in self.real.tables.items()}
            arrays |= {f"float.layer{index}": each for index, each in enumerate(self.real.layers)}
        return {prefix + name: array for name, array in arrays.items()}

    @classmethod
    def from_file(
        cls,
        file: ModelFile,
        prefix: str,
        vocabulary: Vocabulary,
        exists: Callable[[Feature], bool],
        outputs: int,
    ) -> Classifier:
        """Reads the settings and arrays whose names begin with `prefix`."""
        file = replace(
            file, settings=_under(prefix, file.settings), arrays=_under(prefix, file.arrays)
        )
        features = _read_features(file, vocabulary, exists)
        heights = table_heights(features)
        only_integers = file.version >= 3 and "score_unit" in file.settings
        kind, limits = ("fixed", INPUTS) if only_integers else ("float", None)
        tables = {name: file.array(f"{kind}.{name}", (None, None), limits) for name in heights}
        for name, table in tables.items():
            if len(table) < heights[name] or not 0 < table.shape[1] <= MAX_DIMENSIONS:
                raise file.damaged(f"the array '{kind}.{name}' has the wrong shape, {table.shape}")
        inputs = sum(tables[feature.table].shape[1] for feature in features)
        values = sum(feature.size for feature in features)
        embeddings = {}
        if f"fixed.{features[0].table}" in file.arrays:
            for name, table in tables.items():
                embeddings[name] = file.array(f"fixed.{name}", table.shape, INPUTS).astype(np.int8)
        network = Perceptron.from_file(file, inputs if embeddings else values, outputs)
        if values * network.sizes[1] > _MAX_FOLDED_WEIGHTS:
            raise file.damaged("the first layer is too large")
        if only_integers:
            if not 0 <= (unit := file.setting("score_unit", float)) < _MAX_SCORE_UNIT:
                raise file.damaged("the setting 'score_unit' is out of range")
            return cls(features, network, embeddings, _scaled(network, embeddings, unit), unit)
        sizes = [inputs, *network.sizes[1:]]
        layers = [
            file.array(f"float.layer{index}", (sizes[index] + 1, sizes[index + 1]))
            for index in range(len(network.layers))
        ]
        return cls(features, network, embeddings, FloatWeights(tables, layers))


def _scaled(
    network: Perceptron, embeddings: Mapping[str, Array], score_unit: float
) -> FloatWeights:
    """The float network that computes as the integers do, but does not round its units."""
    input_unit, level_unit = 1 / _BIAS_INPUT, CEILING / network.activations.high
    tables = {name: table * np.float32(input_unit) for name, table in embeddings.items()}
    layers = []
    for index, sum_unit in enumerate([*(level_unit / 2**s for s in network.shifts), score_unit]):
        weights = network.layers[index][:-1] / (level_unit if index else input_unit)
        layers.append((np.vstack([weights, network.bias(index)]) * sum_unit).astype(np.float32))
    return FloatWeights(tables, layers)


def _under(prefix: str, named: Mapping[str, Any]) -> dict[str, Any]:
    return {name.removeprefix(prefix): v for name, v in named.items() if name.startswith(prefix)}


def _read_features(
    file: ModelFile, vocabulary: Vocabulary, exists: Callable[[Feature], bool]
) -> list[Feature]:
    with file.checking():
        features = [Feature(*entry) for entry in file.setting("features", list)]
        if not 0 < len(features) <= _MAX_FEATURES:
            raise ValueError("too many features, or none")
        for feature in features:
            place, field, size = feature
            known = exists(feature) and type(size) is int
            if not known or not 2 <= size <= vocabulary.size(feature.table):
                raise ValueError(f"no feature {place}.{field} of size {size}")
    return features


def _byte_scale(real: Array, axis: int | None = None) -> Array:
    peak = np.abs(real).max(axis=axis)
    return np.asarray(_BYTE.high / np.where(peak, peak, np.abs(real).max() or 1))


def _bytes(real: Array, scale: Array | float) -> Array:
    return quantise(real, scale, _BYTE).astype(np.int8)
