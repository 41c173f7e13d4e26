"""A pushdown automaton as logic: a flip-flop for each state, and the stack."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from amaranth import Cat, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from pysim.automata.nfa import ENTRY
from pysim.automata.pushdown import Ending, PushdownAutomaton
from rtl_gen.arch.pushdown.logic import DECODING, TermLogic, any_bit, class_signals
from rtl_gen.lib.stack import SymbolStack
from rtl_gen.lib.words import delayed

_OR_INPUTS = 16  # two levels of LUTs


def cell_latency(watches: Sequence[Sequence[Ending]]) -> int:
    stages = 2
    while _OR_INPUTS**stages < max(map(len, watches)):
        stages += 1
    return DECODING + 1 + stages


class PushdownCell(wiring.Component):
    """Takes a token a clock, with gaps anywhere or none at all, and never stalls.

    `latency` clocks after `valid`, bit n of `seen` tells whether any ending of `watches[n]` holds
    after that token, and `overflow` whether the sentence has yet needed more than `capacity`
    entries. For a token with `last`, `done` is then high, and `accepted` is bit 0 of `seen`.
    If `traced`, `move` has the token's push and pop, and the top that it found.
    """

    def __init__(
        self,
        automaton: PushdownAutomaton,
        names: Sequence[str],
        watches: Sequence[Sequence[Ending]],
        token_width: int,
        capacity: int,
        *,
        traced: bool = False,
    ) -> None:
        self._automaton = automaton
        self._names = names
        self._watches = watches
        self._capacity = capacity
        self.latency = cell_latency(watches)
        ports = {"valid": In(1), "token": In(token_width), "last": In(1)}
        ports |= {"done": Out(1), "accepted": Out(1), "overflow": Out(1)}
        ports |= {"move": Out(2 + len(automaton.marks))} if traced else {}
        super().__init__(ports | {"seen": Out(len(watches))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        automaton = self._automaton
        live = [Signal(name=name, reset_less=True) for name in self._names]
        classes = class_signals(m, self.token, self.valid, automaton)
        logic = TermLogic(m, automaton, dict(enumerate(live)), classes)
        step = delayed(m, self.valid, "step", DECODING, reset=True)
        restart = Signal(init=1)
        ending = delayed(m, self.valid & self.last, "ending", reset=True)
        m.d.sync += restart.eq(ending)
        m.d.comb += [
            self.done.eq(delayed(m, ending, "ended", self.latency - 1, reset=True)),
            self.accepted.eq(self.seen[0]),
        ]

        if automaton.symbols:
            self._add_stack(m, logic, first=live[ENTRY])
        if "move" in self.signature.members:
            move = Cat(logic.push, logic.pop, logic.top)
            m.d.comb += self.move.eq(delayed(m, move, "move", self.latency - DECODING))
        entered = [logic.any_of(terms) for terms in automaton.entering]
        with m.If(restart):
            m.d.sync += [state.eq(number == ENTRY) for number, state in enumerate(live)]
        with m.Elif(step):
            m.d.sync += [state.eq(value) for state, value in zip(live, entered, strict=True)]

        # A restart clears the states, so those that are watched have a second flip-flop.
        @cache
        def after(state: int) -> Value:
            return delayed(m, entered[state], f"{self._names[state]}_after")

        for bit, endings in zip(self.seen, self._watches, strict=True):
            parts = [
                after(s) if mark is None else after(s) & logic.top[mark] for s, mark in endings
            ]
            m.d.comb += bit.eq(_pipelined_or(m, parts, self.latency - DECODING - 1))
        return m

    def _add_stack(self, m: Module, logic: TermLogic, first: Value) -> None:
        automaton = self._automaton
        m.submodules.stack = stack = SymbolStack(len(logic.top), self._capacity, automaton.symbols)
        clear = first
        if automaton.abandons:
            clear |= stack.push & stack.symbol.matches(*sorted(automaton.bottoms))
        m.d.comb += [
            stack.symbol.eq(Cat(logic.any_of(terms) for terms in automaton.marks)),
            logic.push.eq(stack.symbol.any() & ~logic.any_of(automaton.holds)),
            logic.pop.eq(logic.any_of(automaton.pops)),
            logic.top.eq(stack.top),
            stack.push.eq(logic.push),
            stack.pop.eq(logic.pop),
            stack.clear.eq(clear),
        ]
        overflowed = Signal(reset_less=True)
        begun = delayed(m, first, "begun", SymbolStack.OVERFLOW_LATENCY)
        m.d.sync += overflowed.eq(stack.overflow | (overflowed & ~begun))
        late = self.latency - DECODING - SymbolStack.OVERFLOW_LATENCY - 1
        m.d.comb += self.overflow.eq(delayed(m, overflowed, "overflow", late))


def _pipelined_or(m: Module, bits: Sequence[Value], clocks: int) -> Value:
    for _ in range(clocks):
        parts = [bits[first : first + _OR_INPUTS] for first in range(0, len(bits), _OR_INPUTS)]
        bits = [delayed(m, any_bit(part), "any_seen") for part in parts]
    return any_bit(bits)
