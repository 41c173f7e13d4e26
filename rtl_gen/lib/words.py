"""Whole-word expressions that stay shallow, and so within what Amaranth's back ends can take."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence

from amaranth import Cat, Const, Module, Signal, Value

LUT_INPUTS = 4
_MAX_OPERANDS = 256


def balanced(operator: Callable[[Value, Value], Value], values: Sequence[Value]) -> Value:
    if len(values) == 1:
        return values[0]
    half = len(values) // 2
    return operator(balanced(operator, values[:half]), balanced(operator, values[half:]))


def any_of(values: Sequence[Value]) -> Value:
    """The bitwise OR."""
    return balanced(Value.__or__, values) if values else Const(0)


def joined(parts: Sequence[Value]) -> Value:
    """Like `Cat`, for any number of parts."""
    if len(parts) <= _MAX_OPERANDS:
        return Cat(parts)
    return joined([Cat(parts[n : n + _MAX_OPERANDS]) for n in range(0, len(parts), _MAX_OPERANDS)])


def gathered(bits: Iterable[tuple[Value, int]]) -> Value:
    """The word made of these bits of other words, with neighbours taken as one slice."""
    runs: list[tuple[Value, int, int]] = []
    for word, bit in bits:
        if runs and runs[-1][0] is word and runs[-1][2] == bit:
            runs[-1] = (word, runs[-1][1], bit + 1)
        else:
            runs.append((word, bit, bit + 1))
    return joined([word[start:stop] for word, start, stop in runs])


def selected(one_hot: Value, choices: Sequence[int]) -> Value:
    """The constant whose bit of `one_hot` is set."""
    masks = (
        sum((choice >> bit & 1) << index for index, choice in enumerate(choices))
        for bit in range(max(choices).bit_length())
    )
    return Cat((one_hot & mask).any() for mask in masks)


def lowest_bit(bits: Value) -> Value:
    """Only the lowest of those that are set."""
    return Cat(bit & ~bits[:n].any() for n, bit in enumerate(bits))


def delayed(m: Module, value: Value, name: str, clocks: int = 1, *, reset: bool = False) -> Value:
    """`value` as it was some clocks ago. Only flags that say "valid" need the reset."""
    for _ in range(clocks):
        register = Signal(len(value), name=name, reset_less=not reset)
        m.d.sync += register.eq(value)
        value = register
    return value


def signal_name(text: str) -> str:
    """A readable name, safe in Verilog, for a signal that stands for something of the user's."""
    return re.sub(r"\W+", "_", text, flags=re.ASCII)[:64]
