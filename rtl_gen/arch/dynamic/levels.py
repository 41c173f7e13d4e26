"""Potentials as stacks of threshold units.

A unit reaches only a few of the fixed-point levels: in the Selman-Hirst grammar, three partial ones
and primed. So it gets one wire for each, which says "at least this". The largest of several
potentials is then an OR, and a weighted sum against a threshold is an OR of ANDs. Each wire is a
word, with a bit for every start position.
"""

from __future__ import annotations

import bisect
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache

import numpy as np
from amaranth import Const, Module, Mux, Signal, Value

from pysim.arch.dynamic.settings import FixedArithmetic
from rtl_gen.lib.words import any_of, balanced, signal_name

PRIMED: int = FixedArithmetic().primed
LevelSet = frozenset[int]
"""The levels above 0 that a unit can reach. `PRIMED` is always one."""
ALL_OR_NOTHING = frozenset({PRIMED})


class Levels:
    def __init__(self, wires: Mapping[int, Value]) -> None:
        self.wires = dict(sorted(wires.items()))
        self.steps = list(self.wires)

    @classmethod
    def signals(cls, steps: Iterable[int], width: int, name: str) -> Levels:
        return cls({step: Signal(width, name=signal_name(f"{name}_{step}")) for step in steps})

    @classmethod
    def largest(cls, m: Module, among: Sequence[Levels], width: int, name: str) -> Levels:
        steps = ALL_OR_NOTHING.union(*(levels.steps for levels in among))
        largest = cls.signals(steps, width, name)
        for step, wire in largest.wires.items():
            m.d.comb += wire.eq(any_of([levels.at_least(step) for levels in among]))
        return largest

    def at_least(self, level: int) -> Value:
        return self.wires[self.steps[bisect.bisect_left(self.steps, level)]]

    def above(self, level: int) -> Value:
        return self.at_least(level + 1) if level < PRIMED else Const(0, len(self.primed))

    @property
    def active(self) -> Value:
        return self.wires[self.steps[0]]

    @property
    def primed(self) -> Value:
        return self.wires[PRIMED]

    def window(self, start: int, width: int) -> Levels:
        return Levels({step: wire[start : start + width] for step, wire in self.wires.items()})

    def gated(self, enable: Value) -> Levels:
        return Levels({step: Mux(enable, wire, 0) for step, wire in self.wires.items()})


@cache
def thresholds(children: tuple[LevelSet, ...], cutoff: float | None) -> dict[int, int]:
    """For each level that a match unit can reach, the least sum of its children's that gives it."""
    full = PRIMED * len(children)
    found = {PRIMED: full}
    if cutoff is not None:
        totals = np.array(_sums(children)[1:-1], np.int64)
        partial = FixedArithmetic().partial(totals, np.full_like(totals, len(children)), cutoff)
        for total, level in zip(totals.tolist(), partial.tolist(), strict=True):
            if level:
                found.setdefault(level, total)
    return found


def claim(m: Module, children: Sequence[Levels], cutoff: float | None, name: str) -> Levels:
    """The level that these children give a match unit: the twin of `FixedArithmetic.partial`."""
    sets = tuple(frozenset(child.steps) for child in children)
    sums = [_sums(sets[index:]) for index in range(len(sets))]
    width = len(children[0].primed)

    @cache
    def reach(index: int, total: int) -> Value:
        """Whether the children from `index` on add up to `total`, one of their possible sums."""
        child = children[index]
        if index == len(children) - 1:
            return child.at_least(total)
        rest = sums[index + 1]
        terms: dict[int, Value] = {}  # by what the others must add; the least own level will do
        for own in (0, *child.steps):
            place = bisect.bisect_left(rest, total - own)
            if place < len(rest) and place not in terms:
                factors = [child.wires[own]] if own else []
                factors += [reach(index + 1, rest[place])] if place else []
                terms[place] = balanced(Value.__and__, factors)
        wire = Signal(width, name=signal_name(f"{name}_sum{index}_{total}"))
        m.d.comb += wire.eq(any_of(list(terms.values())))
        return wire

    return Levels({level: reach(0, total) for level, total in thresholds(sets, cutoff).items()})


def _sums(sets: Sequence[Collection[int]]) -> list[int]:
    """The possible sums of one level, or 0, from each set, in order."""
    sums = {0}
    for levels in sets:
        sums |= {total + level for total in sums for level in levels}
    return sorted(sums)
