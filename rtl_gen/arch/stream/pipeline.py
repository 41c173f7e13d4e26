"""A scheduled column as hardware, with the intake in front of it."""

from __future__ import annotations

import bisect
import itertools
from collections import defaultdict
from collections.abc import Iterable

from amaranth import Const, Elaboratable, Module, Signal, Value

from pysim.arch.stream.column import FIRST, Role, Unit
from pysim.arch.stream.schedule import Schedule, Source, Wire
from pysim.grammar.model import Grammar
from pysim.grammar.state_names import StateName, state_names
from rtl_gen.lib.intake import Intake
from rtl_gen.lib.words import gathered, joined

_WORD_BITS = 4096


def input_classes(plan: Schedule, lowered: Grammar) -> dict[Unit, frozenset[int]]:
    """The tokens that each of the column's terminal inputs stands for."""
    terminals = (unit for unit in plan.inputs if unit.role == Role.TOKEN)
    return {unit: lowered.symbols[unit.symbol].tokens or frozenset() for unit in terminals}


def named_states(plan: Schedule, lowered: Grammar) -> dict[Wire, StateName]:
    origins = [lowered.symbols[symbol].origins for symbol in plan.states.values()]
    return dict(zip(plan.states, state_names(lowered, origins), strict=True))


class ColumnPipeline(Elaboratable):
    """Each stage's gates and registers are bits of a few wide words, but a state has its own name.

    `occupied[s]` is high at the clock when a token is in stage s; `outputs[n]` is then that token's
    value, for the schedule's output in that stage. `intake` takes a beat a clock, and never stalls.
    A token reaches stage s `Intake.LATENCY` + s + 1 clocks later.
    """

    def __init__(
        self, plan: Schedule, lowered: Grammar, max_len: int | None, accepts_empty: bool
    ) -> None:
        self._plan = plan
        classes = input_classes(plan, lowered)
        self.intake = Intake(lowered.alphabet, list(classes.values()), max_len, accepts_empty)
        self._inputs = {unit: self.intake.classes[bit] for bit, unit in enumerate(classes)}
        self.occupied = [Signal(name=f"stage{n}_occupied") for n in range(len(plan.stages))]
        self._words: dict[tuple[int, Source], list[Signal]] = {}
        self._firsts: dict[tuple[int, Source], list[int]] = {}
        names: dict[tuple[int, Source], dict[int, str]] = defaultdict(dict)
        for wire, state in named_states(plan, lowered).items():
            names[wire.stage, wire.source][wire.bit] = state.signal
        for number, stage in enumerate(plan.stages):
            sizes = (
                len(stage.gates),
                len(stage.carried if number else plan.inputs),
                len(stage.held),
            )
            for source, size in zip(Source, sizes, strict=True):
                name = f"stage{number}_{source.value}"
                own = names[number, source]
                cuts = sorted({*range(0, size, _WORD_BITS), *own, *(bit + 1 for bit in own), size})
                self._firsts[number, source] = cuts[:-1]
                self._words[number, source] = [
                    Signal(end - first, name=own.get(first, name), reset_less=True)
                    for first, end in itertools.pairwise(cuts)
                ]
        self.outputs = [self._gathered([wire]) for wire in plan.outputs]

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.intake = intake = self.intake
        for earlier, later in itertools.pairwise([intake.closed, *self.occupied]):
            m.d.sync += later.eq(earlier)
        inputs = [
            self._inputs.get(unit, intake.first if unit == FIRST else ~intake.first)
            for unit in self._plan.inputs
        ]
        for number, stage in enumerate(self._plan.stages):
            for word, first in self._pieces(number, Source.GATE):
                gates = stage.gates[first : first + len(word)]
                m.d.comb += word.eq(joined([self._gate(terms) for terms in gates]))
            for word, first in self._pieces(number, Source.CARRIED):
                part = slice(first, first + len(word))
                loaded = self._gathered(stage.carried[part]) if number else joined(inputs[part])
                m.d.sync += word.eq(loaded)
            with m.If(self.occupied[number]):
                for word, first in self._pieces(number, Source.HELD):
                    m.d.sync += word.eq(self._gathered(stage.held[first : first + len(word)]))
        return m

    def _pieces(self, stage: int, source: Source) -> Iterable[tuple[Signal, int]]:
        return zip(self._words[stage, source], self._firsts[stage, source], strict=True)

    def _gathered(self, wires: Iterable[Wire]) -> Value:
        return gathered(map(self._place, wires))

    def _place(self, wire: Wire) -> tuple[Signal, int]:
        firsts = self._firsts[wire.stage, wire.source]
        piece = bisect.bisect(firsts, wire.bit) - 1
        return self._words[wire.stage, wire.source][piece], wire.bit - firsts[piece]

    def _gate(self, terms: list[tuple[Wire, ...]]) -> Value:
        if not terms:
            return Const(0)
        # A term of one input is ANDed with itself, so that a gate is two word operations.
        return (self._gathered(t[0] for t in terms) & self._gathered(t[-1] for t in terms)).any()
