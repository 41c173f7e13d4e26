"""Finding fields in a stored packet, where one pass cannot decide them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from amaranth import Cat, Module, Signal, Value

from pysim.automata.pushdown import PushdownAutomaton, Term
from pysim.automata.tagged import TaggedAutomaton, Tags
from pysim.graphs import set_bits
from rtl_gen.arch.pushdown.finder import Finder, FinderParts
from rtl_gen.arch.pushdown.logic import DECODING, TermLogic, any_bit, class_signals
from rtl_gen.lib.memories import wide_ram
from rtl_gen.lib.words import delayed, joined

_READING = 2  # block RAM, and a register behind it
_TO_STEP = _READING + DECODING
OVERHEAD = 16
"""Clocks for each request, besides three for each token."""


def backward_terms(automaton: PushdownAutomaton) -> list[list[Term]]:
    """For each state, the terms by which it leads to another, which stands in their `state`."""
    leading: dict[int, list[Term]] = defaultdict(list)
    for target, terms in enumerate(automaton.entering):
        for term in terms:
            leading[term.state].append(term._replace(state=target))
    return [leading[state] for state in range(len(automaton.entering))]


def following_terms(automaton: PushdownAutomaton, tags: Tags) -> dict[int, list[Term]]:
    """For each later state of a field, the terms by which the same field goes on there."""
    inside = tags.first | tags.later
    return {
        state: [term for term in automaton.entering[state] if inside >> term.state & 1]
        for state in set_bits(tags.later)
    }


def field_states(tagged: TaggedAutomaton) -> list[int]:
    return sorted({state for tags in tagged.tags for state in set_bits(tags.first | tags.later)})


class StoredFinder(Finder):
    """Reads a request three times, a token a clock, and takes no other meanwhile.

    Forwards, as it arrives, the cell gives the verdict, and the tokens are stored with the stack's
    moves. Backwards, it finds the states that lead to acceptance. Forwards again, it follows those
    from the leftmost start for as long as any is left. Tokens past `max_len` are dropped.
    """

    latency = _TO_STEP + 2

    def __init__(self, parts: FinderParts, max_len: int) -> None:
        super().__init__(parts)
        self._max_len = max_len
        self._at = Signal(range(max_len), reset_less=True)
        self._backwards, self._forwards, self._at_end = Signal(), Signal(), Signal()

    def elaborate(self, platform: object) -> Module:
        m = Module()
        tagged, _, cell, _, _ = self._parts
        automaton = tagged.automaton
        valid, token, seen, counts, status, matched = self.observe(m)
        opening = {state: bit for (what, state), bit in seen.items() if what == "live"}
        stored = [token, counts, cell.move, joined(list(opening.values()))]
        token, counts, move, opened = self._ram(
            m, "tokens", stored, valid & self._sequence(m, valid), self._at
        )
        counts, move, opened = (delayed(m, x, "stored", DECODING) for x in (counts, move, opened))
        reading = delayed(m, self._backwards | self._forwards, "reading", _READING, reset=True)
        classes = class_signals(m, token, reading, automaton)

        def logic_over(states: dict[int, Signal]) -> TermLogic:
            logic = TermLogic(m, automaton, states, classes)
            m.d.comb += Cat(logic.push, logic.pop, logic.top).eq(move)
            return logic

        back = delayed(m, self._backwards, "back", _TO_STEP, reset=True)
        leads = {
            s: Signal(name=f"leads{s}", reset_less=True) for s in range(len(automaton.entering))
        }
        logic = logic_over(leads)
        with m.If(cell.done):
            m.d.sync += [bit.eq(seen.get(("final", state), 0)) for state, bit in leads.items()]
        with m.Elif(back):
            sums = map(logic.any_of, backward_terms(automaton))
            m.d.sync += [bit.eq(value) for bit, value in zip(leads.values(), sums, strict=True)]
        was_live, kept = dict(zip(opening, opened, strict=True)), field_states(tagged)
        in_parse = joined([leads[state] & was_live.get(state, 1) for state in kept])
        (read,) = self._ram(m, "parses", [in_parse], back, delayed(m, self._at, "at", _TO_STEP))
        useful = dict(zip(kept, delayed(m, read, "useful", DECODING), strict=True))

        step = delayed(m, self._forwards, "step", _TO_STEP, reset=True)
        stepped = delayed(m, step, "stepped", reset=True)
        found = Signal.like(self.o)
        for tags, flags, final in zip(tagged.tags, found.flags, found.final, strict=True):
            states = set_bits(tags.first | tags.later)
            held = {state: Signal(name=f"follows{state}", reset_less=True) for state in states}
            logic, following = logic_over(held), following_terms(automaton, tags)
            going = {s: logic.any_of(terms) & useful[s] for s, terms in following.items()}
            goes_on, inside = any_bit(list(going.values())), any_bit(list(held.values()))
            with m.If(back):
                m.d.sync += [bit.eq(0) for bit in held.values()]
            with m.Elif(step):
                m.d.sync += [bit.eq(going.get(s, useful[s] & ~goes_on)) for s, bit in held.items()]
            went_on = delayed(m, goes_on, "went_on")
            ended = delayed(m, inside, "was_inside") & ~went_on
            m.d.comb += [
                flags.eq(Cat(ended, ended, inside & ~went_on, inside)),
                final.eq(Cat(inside, inside)),
            ]

        verdict = Signal(len(Cat(found.status, found.matched)), reset_less=True)
        with m.If(cell.done):
            m.d.sync += verdict.eq(Cat(status[: len(found.status)], matched))
        m.d.comb += [
            found.token.eq(delayed(m, token, "replayed", DECODING + 1)),
            found.counts.eq(delayed(m, counts, "counts")),
            found.last.eq(delayed(m, self._at_end, "at_end", _TO_STEP + 1)),
            Cat(found.status, found.matched).eq(verdict),
            self.valid.eq(delayed(m, stepped, "found_valid", reset=True)),
            self.o.eq(delayed(m, Value.cast(found), "found")),
        ]
        return m

    def _sequence(self, m: Module, arrives: Value) -> Value:
        """Drive the address and the passes. Returns whether a token that arrives has a place."""
        at, end = self._at, Signal.like(self._at)
        has_place, loading = Signal(init=1), Signal(init=1)
        m.d.comb += [self.i.ready.eq(loading), self._at_end.eq(at == end)]
        with m.If(self.i.valid & self.i.payload.last):
            m.d.sync += loading.eq(0)
        turned = delayed(m, self._backwards & (at == 0), "turned", _TO_STEP, reset=True)
        with m.FSM():
            with m.State("empty"):
                m.d.sync += [at.eq(0), has_place.eq(1)]
                m.next = "storing"
            with m.State("storing"):
                with m.If(arrives & has_place):
                    m.d.sync += [end.eq(at), at.eq(at + 1), has_place.eq(at != self._max_len - 1)]
                with m.If(self._parts.cell.done):
                    m.next = "stored"
            with m.State("stored"):
                m.d.sync += at.eq(end)
                m.next = "backwards"
            with m.State("backwards"):
                m.d.comb += self._backwards.eq(1)
                with m.If(at == 0):
                    m.next = "turning"
                with m.Else():
                    m.d.sync += at.eq(at - 1)
            with m.State("turning"), m.If(turned):
                m.next = "forwards"
            with m.State("forwards"), m.If(self.room):
                m.d.comb += self._forwards.eq(1)
                m.d.sync += at.eq(at + 1)
                with m.If(self._at_end):
                    m.next = "sending"
            with m.State("sending"), m.If(self.valid & self.o.last):
                m.d.sync += loading.eq(1)
                m.next = "empty"
        return has_place

    def _ram(
        self, m: Module, name: str, values: Sequence[Value], write: Value, write_at: Value
    ) -> list[Value]:
        """The values that were written at the address of `_READING` clocks ago."""
        bits = [bit for value in values for bit in value]
        banks = wide_ram(
            m, name, self._max_len, read_at=self._at, write_at=write_at, write=write, bits=bits
        )
        word, parts = delayed(m, joined(banks), name), []
        for value in values:
            parts.append(word[: len(value)])
            word = word[len(value) :]
        return parts
