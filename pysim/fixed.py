"""Fixed-point arithmetic, defined once for every parser; `rtl_gen.lib.fixed` has the twins.

Rounding is to the nearest integer, and a half goes up (toward +infinity), which in hardware is one
addition and a shift. Saturation clamps and never wraps. A tie for the largest value goes to the
lowest index. Widths are derived from value ranges, so nothing can overflow.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Integers = NDArray[np.int64]
_Value = TypeVar("_Value", int, NDArray[Any])


@dataclass(frozen=True)
class Range:
    """The integers from `low` to `high`, both included. Its arithmetic is interval arithmetic."""

    low: int
    high: int

    def __post_init__(self) -> None:
        if self.low > self.high:
            raise ValueError(f"the range {self.low}..{self.high} is empty")

    @classmethod
    def signed(cls, bits: int) -> Range:
        return cls(-(1 << bits - 1), (1 << bits - 1) - 1)

    @classmethod
    def unsigned(cls, bits: int) -> Range:
        return cls(0, (1 << bits) - 1)

    @classmethod
    def of(cls, values: ArrayLike) -> Range:
        """The narrowest range that holds all of `values`."""
        return cls(int(np.min(values)), int(np.max(values)))

    @property
    def bits(self) -> int:
        """The fewest bits that hold the range: two's complement if `low` is negative."""
        if self.low >= 0:
            return self.high.bit_length()
        return max(~self.low, self.high, 0).bit_length() + 1

    def holds(self, values: ArrayLike) -> bool:
        array = np.asarray(values)
        return array.size == 0 or self.low <= int(array.min()) <= int(array.max()) <= self.high

    def __add__(self, other: Range) -> Range:
        return Range(self.low + other.low, self.high + other.high)

    def __mul__(self, other: Range | int) -> Range:
        """The range of a product; `r * n` is also the range of a sum of n values from `r`."""
        factors = (other.low, other.high) if isinstance(other, Range) else (other,)
        products = [end * factor for end in (self.low, self.high) for factor in factors]
        return Range(min(products), max(products))

    def __or__(self, other: Range) -> Range:
        return Range(min(self.low, other.low), max(self.high, other.high))

    def __rshift__(self, shift: int) -> Range:
        """The range after `round_shift`."""
        return Range(round_shift(self.low, shift), round_shift(self.high, shift))


def round_shift(value: _Value, shift: int) -> _Value:
    """`value / 2**shift`, rounded."""
    rounded: _Value = (value + (1 << shift >> 1)) >> shift
    return rounded


def saturate(value: ArrayLike, limits: Range) -> NDArray[Any]:
    return np.asarray(np.minimum(np.maximum(value, limits.low), limits.high))


def quantise(real: ArrayLike, scale: ArrayLike, limits: Range) -> Integers:
    """`real * scale`, rounded and saturated."""
    return saturate(np.floor(np.multiply(real, scale) + 0.5), limits).astype(np.int64)


def winner(scores: ArrayLike, allowed: ArrayLike | None = None) -> Integers:
    """The index of the largest allowed score along the last axis; 0 if none is allowed."""
    if allowed is not None:
        scores = np.where(allowed, np.asarray(scores, np.int64), np.iinfo(np.int64).min)
    return np.asarray(np.argmax(scores, axis=-1), np.int64)


def dot_ranges(weights: ArrayLike, bias: ArrayLike, inputs: Range) -> list[Range]:
    """The exact range of each element of `x @ weights + bias`, for any x within `inputs`."""
    ends = np.multiply.outer([inputs.low, inputs.high], np.asarray(weights, np.int64))
    lows, highs = ends.min(axis=0).sum(axis=0) + bias, ends.max(axis=0).sum(axis=0) + bias
    return [Range(int(low), int(high)) for low, high in zip(lows, highs, strict=True)]


def pack(values: ArrayLike, bits: int) -> int:
    """One word of `bits`-bit fields in two's complement, with the first value lowest."""
    fields = np.asarray(values, np.int64).ravel().tolist()
    return sum((value % (1 << bits)) << index * bits for index, value in enumerate(fields))


def sign_extend(word: _Value, bits: int) -> _Value:
    """The low `bits` of `word`, read as two's complement."""
    sign = 1 << bits - 1
    extended: _Value = ((word & 2 * sign - 1) ^ sign) - sign
    return extended
