"""Watching the potential of every unit of a network with dynamics, in any simulator."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from amaranth import Const, Module, Signal
from numpy.typing import NDArray

from pysim.arch.dynamic.ranking import Production
from pysim.arch.dynamic.settings import FixedArithmetic
from pysim.arch.network.three_level import ON
from pysim.grammar.model import Sentence
from rtl_gen.arch.dynamic.design import DynamicDesign
from rtl_gen.arch.dynamic.layout import Layout, UnitRow
from rtl_gen.arch.dynamic.levels import PRIMED
from rtl_gen.arch.dynamic.spare import Weights, rule_layout
from rtl_gen.arch.dynamic.units import Units
from rtl_gen.arch.network.loader import Loader
from rtl_gen.arch.network.probe import PROBE_BITS, ProbeCore, snapshots
from rtl_gen.lib.streams import Core


def watch_potentials(
    design: DynamicDesign,
    sentence: Sentence,
    steps: int,
    engine: str,
    templates: Sequence[Production | None] = (),
) -> Iterator[NDArray[np.float64]]:
    """Every unit's potential at steps 1 to `steps`, given what each spare rule holds."""
    layout = design.layout()
    registers = _registers(layout)
    probe = _DynamicProbeDesign(design, templates)
    for bits in snapshots(probe, sentence, steps, engine):
        values = {}
        for register in registers:
            bits, values[id(register)] = divmod(bits, 1 << len(register))
        yield _potentials(layout, values)


def _words(layout: Layout) -> list[UnitRow]:
    return [layout.markers, *layout.symbols.values(), *layout.match_words]


def _registers(layout: Layout) -> list[Signal]:
    contests = [contest for row in layout.contests.values() for contest in row]
    registers = [wire for word in _words(layout) for wire in (*word.level.wires.values(), word.on)]
    return registers + [
        side for contest in contests for side in (contest.leading, contest.trailing)
    ]


def _potentials(layout: Layout, values: dict[int, int]) -> NDArray[np.float64]:
    """`values` has each register's value, by its `id`."""

    def units(word: UnitRow, register: Signal) -> list[int]:
        return [word.first + n for n in range(word.width) if values[id(register)] >> n & 1]

    words = _words(layout)
    levels = np.zeros(max(word.first + word.width for word in words))
    for word in words:
        for step, wire in word.level.wires.items():
            levels[units(word, wire)] = step
    for key, contests in layout.contests.items():
        for start, contest in enumerate(contests):
            rivals = [word.first + start for _, word in layout.matches[key]]
            primed = [unit for unit in rivals if levels[unit] == PRIMED]
            levels[primed] = values[id(contest.trailing)]
            levels[primed[:1]] = values[id(contest.leading)]
    potentials = levels / FixedArithmetic.one
    for word in words:
        potentials[units(word, word.on)] = ON
    return np.asarray(potentials)


class _DynamicProbeDesign(DynamicDesign):
    output_width = PROBE_BITS

    def __init__(self, design: DynamicDesign, templates: Sequence[Production | None]) -> None:
        super().__init__(design.grammar, design.max_len, design.dynamics, design.spare_rules)
        self.templates = templates

    def lane(self) -> Core:
        return ProbeCore(self, self.network, self._watched)

    def _watched(self, m: Module, loader: Loader) -> tuple[Units, list[Signal]]:
        layout = self.layout()
        shape, weights = rule_layout(self.roles), []
        none = (1 << shape["right"].width) - 1
        for production in self.templates:
            lhs, rhs = production or (0, ())
            rule = Signal(
                shape, init=dict(zip(shape.members, (lhs, *rhs, none, none), strict=False))
            )
            weights.append(Weights(m, self.roles, rule, Const(production is not None)))
        return Units(layout, loader.stimulus, weights), _registers(layout)
