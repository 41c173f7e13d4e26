"""Spreading a column over pipeline stages, so that every clock has a few gates' work.

A token moves on by one stage a clock, whether or not others follow it. A *carried* register takes
a value from one stage to the next, at every clock. A *held* register keeps a value for the next
token in the same stage, and loads only when a token is there. So gaps in the input change no
result, and delay none.

Each unit gets the earliest stage at which its inputs are ready, and a wide OR is summed over
several stages, in gates of at most 13 inputs. The pipeline never stops: a place in the result queue
is reserved before a token is taken.
"""

from __future__ import annotations

import enum
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pysim.arch.stream.column import INPUT_ROLES, Column, Role, Term, Unit
from pysim.graphs import components

GATE_INPUTS = 13
"""Six two-input terms and a partial result: two levels of four-input LUTs."""
# A wide OR is summed at fixed stages, so that all users of a value can share one chain of delays.
_SUMMING_STRIDE = 2
# Longer spans lie in later stages even where nothing forces it. That keeps all wires short.
_LENGTHS_PER_STAGE = 2


class Source(enum.Enum):
    GATE = "gates"
    CARRIED = "carried"
    HELD = "held"


class Wire(NamedTuple):
    stage: int
    source: Source
    bit: int


@dataclass
class Stage:
    gates: list[list[tuple[Wire, ...]]] = field(default_factory=list)
    """Each is an OR of ANDs of this stage's registers."""
    carried: list[Wire] = field(default_factory=list)
    """What each register loads from the stage before. Stage 0 has the inputs in their place."""
    held: list[Wire] = field(default_factory=list)


@dataclass(frozen=True)
class Schedule:
    inputs: list[Unit]
    stages: list[Stage]
    outputs: list[Wire]
    """A register for each output that was asked for; their stages rise."""
    states: dict[Wire, int]
    """The held registers that say "this symbol spans the sentence so far", and their symbols."""


class _Use(NamedTuple):
    """A gate or input, as it was `age` tokens ago."""

    origin: Wire
    age: int = 0

    @property
    def ready(self) -> int:
        """The first stage at which it can come from a register."""
        return self.origin.stage + (self.origin.source == Source.GATE and self.age == 0)


_Product = tuple[_Use, ...]


def schedule(column: Column, outputs: Sequence[Unit]) -> Schedule:
    placer = _Placer(column, outputs)
    taps, stage = [], 0
    for unit in outputs:
        use = _Use(placer.origins[unit])
        stage = max(stage + 1, use.ready)
        taps.append((use, stage))
    uses = [
        (use, stage)
        for stage, gates in placer.gates.items()
        for gate in gates
        for product in gate
        for use in product
    ]
    stages = [Stage() for _ in range(stage + 1)]
    wires = _delay_lines([*uses, *taps], stages)
    for number, gates in placer.gates.items():
        stages[number].gates = [
            [tuple(wires[use, number] for use in product) for product in gate] for gate in gates
        ]
    prefixes = {
        _Use(origin, 1): unit.symbol
        for unit, origin in placer.origins.items()
        if unit.role == Role.PREFIX
    }
    states = {
        wire: prefixes[use]
        for (use, _), wire in wires.items()
        if use in prefixes and wire.source == Source.HELD
    }
    return Schedule(placer.inputs, stages, [wires[tap] for tap in taps], states)


class _Placer:
    """Gives each unit that the outputs depend on its gates, as early as they can be."""

    def __init__(self, column: Column, outputs: Sequence[Unit]) -> None:
        self.inputs: list[Unit] = []
        self.gates: dict[int, list[list[_Product]]] = defaultdict(list)
        self.origins: dict[Unit, Wire] = {}
        self.terms: dict[Unit, list[Term]] = {}
        self._built: dict[tuple[int, frozenset[_Product]], Wire] = {}

        def sources(unit: Unit) -> list[Unit]:
            self.terms[unit] = [] if unit.role in INPUT_ROLES else column.terms(unit)
            return [tap.unit for term in self.terms[unit] for tap in term]

        for group in components(outputs, sources):
            unit = group[0]
            if unit.role in INPUT_ROLES:
                self.origins[unit] = Wire(0, Source.CARRIED, len(self.inputs))
                self.inputs.append(unit)
            elif any(tap.unit in group for term in self.terms[unit] for tap in term):
                self._place_loop(group)
            else:
                self.origins[unit] = self._place(self._products(unit), unit.length)

    def _products(self, unit: Unit) -> list[_Product]:
        products = (
            tuple(_Use(self.origins[tap.unit], tap.age) for tap in term)
            for term in self.terms[unit]
        )
        return list(dict.fromkeys(products))

    def _place_loop(self, group: list[Unit]) -> None:
        """Units that depend on each other's last value share a stage, however wide they are."""
        taps = [tap for unit in group for term in self.terms[unit] for tap in term]
        outside = [_Use(self.origins[t.unit], t.age) for t in taps if t.unit in self.origins]
        stage = max(use.ready for use in outside)
        for bit, unit in enumerate(group, len(self.gates[stage])):
            self.origins[unit] = Wire(stage, Source.GATE, bit)
        self.gates[stage] += map(self._products, group)

    def _place(self, products: list[_Product], length: int) -> Wire:
        match products:
            case [[_Use(origin, 0)]]:
                return origin
        arrivals: dict[int, list[_Product]] = defaultdict(list)
        for product in products:
            arrivals[max(use.ready for use in product)].append(product)
        last = max([length // _LENGTHS_PER_STAGE, *arrivals])
        stage = min(arrivals, default=last)
        pool = arrivals[stage]
        while stage < last or _width(pool) > GATE_INPUTS:
            coming = arrivals[stage + 1]
            if stage + 1 >= last:
                summing = _width(pool + coming) > GATE_INPUTS
            else:
                summing = stage % _SUMMING_STRIDE == 0 and len(pool) > 1
            if summing and _width(pool) > 1:
                pool = [(_Use(self._gate(stage, part)),) for part in _gate_loads(pool)]
            pool += coming
            stage += 1
        return self._gate(stage, pool)

    def _gate(self, stage: int, products: list[_Product]) -> Wire:
        """Different symbols often have the same terms at some lengths; they share a gate."""
        key = stage, frozenset(products)
        if key not in self._built:
            self._built[key] = Wire(stage, Source.GATE, len(self.gates[stage]))
            self.gates[stage].append(products)
        return self._built[key]


def _width(products: Sequence[_Product]) -> int:
    return sum(map(len, products))


def _gate_loads(products: list[_Product]) -> Iterator[list[_Product]]:
    load: list[_Product] = []
    for product in products:
        if _width(load) + len(product) > GATE_INPUTS:
            yield load
            load = []
        load.append(product)
    yield load


def _delay_lines(
    uses: Sequence[tuple[_Use, int]], stages: list[Stage]
) -> dict[tuple[_Use, int], Wire]:
    """Add the registers that bring each value to the stages that use it, at the right ages."""
    places: dict[Wire, set[tuple[int, int]]] = defaultdict(set)
    for use, stage in uses:
        places[use.origin].add((stage, use.age))
    wires = {}
    for origin, needed in places.items():
        latest = [origin]  # for each age, the value's register in the latest stage so far
        for stage, age in sorted(needed):
            older = _nearest(latest, stage, age)
            wire = latest[older]
            while wire.stage < stage:
                registers = stages[wire.stage + 1].carried
                registers.append(wire)
                wire = latest[older] = Wire(wire.stage + 1, Source.CARRIED, len(registers) - 1)
            for newer in range(older, age):
                stages[stage].held.append(wire)
                wire = Wire(stage, Source.HELD, len(stages[stage].held) - 1)
                latest[newer + 1 : newer + 2] = [wire]
            wires[_Use(origin, age), stage] = wire
    return wires


def _nearest(latest: list[Wire], stage: int, age: int) -> int:
    """The age of the register from which the fewest new ones lead to this stage and age."""
    best = min(age, len(latest) - 1)
    for older in reversed(range(best)):
        if older + stage <= best + latest[best].stage:
            break
        if older + latest[older].stage > best + latest[best].stage:
            best = older
    return best
