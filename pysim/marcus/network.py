"""The integer network that picks each step, for rule files and treebanks alike."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pysim.fixed import Integers, Range, dot_ranges, round_shift, saturate
from pysim.modelfile import ModelFile

MAX_WIDTH = 1024
MAX_LAYERS = 4
VERSIONS = {"marcus-rules": 2, "marcus-treebank": 3}
"""The newest format of each kind of model file."""


@dataclass(frozen=True, eq=False)
class Perceptron:
    """Layers of integer weights, with a row per input and a column per unit.

    A layer's last row is its bias, whose input is the constant `bias_input`. A hidden unit's sum
    is rounded by its layer's shift, then saturated to `activations`. The outputs are plain sums.
    """

    layers: Sequence[NDArray[np.int8]]
    shifts: Sequence[int]
    weight_bits: int
    activation_bits: int
    bias_input: int

    @property
    def weights(self) -> Range:
        return Range.signed(self.weight_bits)

    @property
    def activations(self) -> Range:
        return Range.unsigned(self.activation_bits)

    @property
    def sizes(self) -> list[int]:
        """The number of inputs, and of units in each layer."""
        return [len(self.layers[0]) - 1] + [layer.shape[1] for layer in self.layers]

    @property
    def shape(self) -> tuple[object, ...]:
        """All that a core builds in, which is all but the weights."""
        return self.sizes, self.settings()

    def bias(self, layer: int) -> Integers:
        return np.asarray(self.layers[layer][-1], np.int64) * self.bias_input

    def scores(self, inputs: ArrayLike) -> Integers:
        values = np.asarray(inputs, np.int64)
        for index, layer in enumerate(self.layers):
            values = values @ layer[:-1] + self.bias(index)
            if index < len(self.shifts):
                values = saturate(round_shift(values, self.shifts[index]), self.activations)
        return values

    def unit_ranges(self, layer: int, inputs: Range) -> list[Range]:
        """The range of each unit's sum with these very weights, given the network's `inputs`."""
        values = self.activations if layer else inputs
        return dot_ranges(self.layers[layer][:-1], self.bias(layer), values)

    def sum_range(self, inputs: Range, terms: int) -> Range:
        """A range for every partial sum, with any weights, if at most `terms` inputs are not 0."""
        total = self.weights * (inputs | Range(0, 0)) * terms
        for width in self.sizes[1:-1]:
            total |= self.weights * self.activations * width
        half = max(1 << shift >> 1 for shift in self.shifts)
        return total + self.weights * self.bias_input + Range(0, half)

    def passes(self, lanes: int) -> Iterator[tuple[int, int]]:
        """The layer and first unit of each group of `lanes` units, in the order of computing."""
        for index, width in enumerate(self.sizes[1:]):
            for first in range(0, width, lanes):
                yield index, first

    def image(self, lanes: int) -> NDArray[np.int8]:
        """The weight memory: for each pass, all its layer's rows, padded with 0 to `lanes`."""
        blocks = [self.layers[i][:, first : first + lanes] for i, first in self.passes(lanes)]
        return np.concatenate([np.pad(b, ((0, 0), (0, lanes - b.shape[1]))) for b in blocks])

    def with_image(self, image: NDArray[np.int8]) -> Perceptron:
        """A network of the same shape, whose weights come from a memory laid out like `image`."""
        lanes = image.shape[1]
        layers = [np.empty_like(layer) for layer in self.layers]
        address = 0
        for index, first in self.passes(lanes):
            block = layers[index][:, first : first + lanes]
            block[:] = image[address : address + len(block), : block.shape[1]]
            address += len(block)
        return replace(self, layers=layers)

    def settings(self) -> dict[str, Any]:
        return {
            "shifts": list(self.shifts),
            "weight_bits": self.weight_bits,
            "activation_bits": self.activation_bits,
            "bias_input": self.bias_input,
        }

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {f"fixed.layer{index}": layer for index, layer in enumerate(self.layers)}

    @classmethod
    def from_file(cls, file: ModelFile, inputs: int, outputs: int) -> Perceptron:
        shifts = file.setting("shifts", list)
        valid = all(type(shift) is int and 0 <= shift <= 16 for shift in shifts)
        if not valid or not 0 < len(shifts) < MAX_LAYERS:
            raise file.damaged("the setting 'shifts' is out of range")
        weight_bits = file.integer("weight_bits", Range(2, 8))
        layers = []
        for index in range(len(shifts) + 1):
            shape = (inputs + 1, outputs if index == len(shifts) else None)
            layer = file.array(f"fixed.layer{index}", shape, Range.signed(weight_bits))
            layers.append(layer.astype(np.int8))
            inputs = layer.shape[1]
            if not 0 < inputs <= MAX_WIDTH:
                raise file.damaged(f"a layer has {inputs} units")
        activation_bits = file.integer("activation_bits", Range(1, 8))
        bias_input = file.integer("bias_input", Range(1, 127))
        return cls(layers, shifts, weight_bits, activation_bits, bias_input)
