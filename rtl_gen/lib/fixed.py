"""The hardware twins of `pysim.fixed`. Each gives exactly its twin's result."""

from __future__ import annotations

from collections.abc import Sequence

from amaranth import Const, Module, Mux, Shape, Signal, Value

from pysim.fixed import Range
from rtl_gen.lib.words import balanced


def shape_of(limits: Range) -> Shape:
    return Shape(limits.bits, signed=limits.low < 0)


def round_shift(value: Value, shift: int) -> Value:
    return (value + (1 << shift >> 1)).shift_right(shift)


def saturate(value: Value, limits: Range) -> Value:
    """`value` clamped to `limits`, in the shape that just holds them."""
    shape = shape_of(limits)
    if limits == (Range.signed if shape.signed else Range.unsigned)(shape.width):
        # The limits fill the shape, so the upper bits tell all, without a carry chain.
        negative = value[-1] if value.shape().signed else Const(0)
        upper = value[min(shape.width - shape.signed, len(value)) :]
        below = negative & ~upper.all() if shape.signed else negative
        above = ~negative & upper.any()
    else:
        below, above = value < limits.low, value > limits.high
    clamped = Mux(below, limits.low, Mux(above, limits.high, value))[: shape.width]
    return clamped.as_signed() if shape.signed else clamped


def sum_tree(values: Sequence[Value]) -> Value:
    """The sum as a balanced tree of adders, wide enough never to overflow."""
    return balanced(Value.__add__, values) if values else Const(0)


def winner(
    m: Module,
    scores: Sequence[Value],
    allowed: Sequence[Value] | None = None,
    *,
    register_every: int = 0,
) -> tuple[Value, Value]:
    """The index of the largest allowed score, and that score, by a tournament built in `m`.

    With `register_every`, a register follows every so many rounds, and the result is
    `winner_latency` clocks late. If no score is allowed, the index is 0.
    """
    index_bits = (len(scores) - 1).bit_length()
    flags = [Const(1)] * len(scores) if allowed is None else allowed
    players: list[tuple[Value, Value, Value]] = [
        (Const(index, index_bits), score, flag)
        for index, (score, flag) in enumerate(zip(scores, flags, strict=True))
    ]
    for round_number in range(1, index_bits + 1):
        registered = register_every and round_number % register_every == 0
        domain = m.d.sync if registered else m.d.comb
        survivors: list[tuple[Value, Value, Value]] = []
        for place in range(0, len(players), 2):
            first, second = players[place], players[min(place + 1, len(players) - 1)]
            upset = Signal(name=f"round{round_number}_upset")
            if second is not first:
                m.d.comb += upset.eq(second[2] & (~first[2] | (second[1] > first[1])))
            best = Mux(upset, second[1], first[1])
            index = Signal(index_bits, name=f"round{round_number}_index", reset_less=True)
            score = Signal(best.shape(), name=f"round{round_number}_score", reset_less=True)
            domain += [index.eq(Mux(upset, second[0], first[0])), score.eq(best)]
            flag: Value = Const(1)
            if allowed is not None:
                flag = Signal(name=f"round{round_number}_allowed", reset_less=True)
                domain += flag.eq(first[2] | second[2])
            survivors.append((index, score, flag))
        players = survivors
    return players[0][:2]


def winner_latency(count: int, register_every: int) -> int:
    return (count - 1).bit_length() // register_every if register_every else 0
