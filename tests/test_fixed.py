import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from amaranth import Module, Signal, signed, unsigned
from amaranth.sim import Simulator

from pysim import fixed
from pysim.fixed import Range
from rtl_gen.lib import fixed as twins


@pytest.mark.parametrize("shift", [0, 1, 3])
def test_halves_round_up(shift):
    values = range(-40, 41)
    expected = [math.floor(Fraction(value, 1 << shift) + Fraction(1, 2)) for value in values]
    assert [fixed.round_shift(value, shift) for value in values] == expected
    assert fixed.quantise(values, 0.5**shift, Range.signed(8)).tolist() == expected


def test_widths_are_the_narrowest_that_hold_the_range():
    for low, high in itertools.combinations(range(-17, 18), 2):
        kind = Range.signed if low < 0 else Range.unsigned
        narrowest = next(bits for bits in range(1, 9) if kind(bits).holds([low, high]))
        assert Range(low, high).bits == narrowest


def test_ranges_of_dot_products_are_reached_and_never_passed():
    weights = np.random.default_rng(0).integers(-8, 8, (4, 3))
    sums = np.array(list(itertools.product(range(-2, 4), repeat=4))) @ weights + [5, 0, -9]
    assert fixed.dot_ranges(weights, [5, 0, -9], Range(-2, 3)) == [Range.of(s) for s in sums.T]


def test_packed_fields_come_back():
    word = fixed.pack([-8, 7, -1], 4)
    assert word == 0xF78
    assert [fixed.sign_extend(word >> shift, 4) for shift in (0, 4, 8)] == [-8, 7, -1]


def simulate(m, bench, clocked=False):
    simulator = Simulator(m)
    if clocked:
        simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()


@pytest.mark.parametrize("shape", [signed(6), unsigned(5), signed(2)])
@pytest.mark.parametrize(
    "limits", [Range(-4, 3), Range(0, 7), Range(-3, 3), Range(2, 9), Range(-64, 63)]
)
def test_hardware_rounds_and_saturates_alike(shape, limits):
    value = Signal(shape)

    async def bench(ctx):
        for number in range(-32 * shape.signed, 32):
            ctx.set(value, number)
            held = ctx.get(value)
            assert ctx.get(twins.saturate(value, limits)) == fixed.saturate(held, limits)
            assert ctx.get(twins.round_shift(value, 2)) == fixed.round_shift(held, 2)

    simulate(Module(), bench)


@pytest.mark.parametrize(("count", "register_every"), [(1, 0), (5, 0), (7, 1), (11, 2)])
def test_hardware_breaks_ties_alike(count, register_every):
    m = Module()
    scores = [Signal(signed(2)) for _ in range(count)]
    allowed = [Signal() for _ in range(count)]
    index, _ = twins.winner(m, scores, allowed, register_every=register_every)
    random = np.random.default_rng(0)

    async def bench(ctx):
        for _ in range(60):
            values, flags = random.integers(-2, 2, count), random.integers(0, 2, count)
            for signal, value in zip(scores + allowed, [*values, *flags], strict=True):
                ctx.set(signal, int(value))
            for _ in range(twins.winner_latency(count, register_every)):
                await ctx.tick()
            assert ctx.get(index) == fixed.winner(values, flags)

    simulate(m, bench, clocked=bool(register_every))
