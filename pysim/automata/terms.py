"""From what a survey saw to the terms of the automaton, with a state for each reading."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import reduce
from operator import and_, or_

from pysim.automata.nfa import Edge, Nfa
from pysim.automata.pushdown import Ending, PushdownAutomaton, StackOp, Term
from pysim.automata.readings import ROOT, Budget, Frame, Mark, Readings
from pysim.automata.recursive import RecursiveNfa
from pysim.automata.sharing import Survey, Symbol, blocks_push

_Kind = tuple[str, int | None, StackOp | None, int]
"""What a term drives, the mark that it reads or writes, the stack's move for it, and its tint."""


def share_stack(network: RecursiveNfa, budget: Budget, *, apart: bool = False) -> PushdownAutomaton:
    """Exactly the network's language. Raises `DriftError` or `OverBudgetError` otherwise."""
    network = network.real_time().determinised() if apart else network.real_time()
    return _Terms(Survey(Readings(network, budget), apart=apart), network).automaton()


def _mark_bits(symbols: Collection[Symbol]) -> dict[Mark, int]:
    """Marks share a bit where a reading that looks for one can never find the other instead."""
    beside: dict[Frame, set[Mark]] = defaultdict(set)
    for symbol in symbols:
        for mark in symbol:
            beside[mark.frame] |= symbol
    bits: dict[Mark, int] = {}
    for mark in sorted(frozenset().union(*symbols)):
        taken = {
            bit
            for other, bit in bits.items()
            if other in beside[mark.frame]
            or mark in beside[other.frame]
            or (other.below.callee == ROOT) != (mark.below.callee == ROOT)
        }
        bits[mark] = min(set(range(len(taken) + 1)) - taken)
    return bits


class _Terms:
    """Terms are gathered as the edges of an NFA, so that merging its states merges the readings.

    Each kind of term has letters of its own. All but those that enter a state lead to `sink`.
    """

    def __init__(self, survey: Survey, network: RecursiveNfa) -> None:
        self.survey, self.readings, self.network = survey, survey.readings, network
        self.width = network.alphabet_size
        self.marks = _mark_bits(survey.symbols)
        self.kinds: dict[_Kind, int] = {}
        self.edges: list[Edge] = []
        self.sink = len(self.readings.all)
        self.marking: dict[int, int] = defaultdict(int)

    def automaton(self) -> PushdownAutomaton:
        for number in sorted(self.survey.kept):
            self.add_moves(number)
            self.add_endings(number)
            self.add(number, self.sink, self.readings.needs_pop(number), ("pop", None, None))
        self.add_holds()
        origins = [self.readings.origins[reading.place] for reading in self.readings.all]
        return self.decoded(Nfa.build(self.edges, [self.sink], [*origins, 0]).reduced())

    def add(
        self, source: int, target: int, tokens: int, kind: tuple[str, int | None, StackOp | None]
    ) -> None:
        if tokens:
            tint = 0 if target == self.sink else self.readings.all[target].tint
            shift = self.kinds.setdefault((*kind, tint), len(self.kinds)) * self.width
            self.edges.append((source, target, tokens << shift))

    def add_moves(self, number: int) -> None:
        """A term depends on the stack's move only where this reading has seen more than one."""
        survey = self.survey
        seen = {
            StackOp.KEEP: survey.kept[number],
            StackOp.PUSH: survey.pushed[number],
            StackOp.POP: reduce(or_, survey.popped[number].values(), 0),
        }
        moves: dict[tuple[int, int | None], dict[StackOp, int]]
        moves = defaultdict(lambda: dict.fromkeys(StackOp, 0))
        for target, tokens in self.readings.moves(number).items():
            moves[target, None][StackOp.KEEP] |= tokens & seen[StackOp.KEEP]
            if tokens := tokens & seen[StackOp.PUSH]:
                after, mark = survey.after_push(self.readings.all[target])
                moves[after, None][StackOp.PUSH] |= tokens
                if mark:
                    self.marking[number] |= tokens
                    self.add(number, self.sink, tokens, ("mark", self.marks[mark], None))
        for target, top, tokens in self.popping_moves(number):
            moves[target, top][StackOp.POP] |= tokens
        for (target, top), by_op in moves.items():
            doubtful = reduce(or_, (seen[op] & ~by_op[op] for op in StackOp))
            if top is not None:
                doubtful = seen[StackOp.KEEP] | seen[StackOp.PUSH]
            for op, tokens in by_op.items():
                self.add(number, target, tokens & ~doubtful, ("state", top, None))
                self.add(number, target, tokens & doubtful, ("state", top, op))

    def popping_moves(self, number: int) -> Iterator[tuple[int, int | None, int]]:
        """Targets, each with the mark that it needs, unless every mark would do, and its tokens."""
        popped = self.survey.popped[number]
        by_target: dict[int, dict[Mark | None, int]] = defaultdict(lambda: dict.fromkeys(popped, 0))
        for mark, popping in popped.items():
            source = self.readings.popped(number, mark) if mark else number
            for target, tokens in self.readings.moves(source).items():
                by_target[target][mark] = tokens & popping
        for target, by_mark in by_target.items():
            common = reduce(and_, by_mark.values())
            yield target, None, common
            yield from ((target, self.marks[m], by_mark[m] & ~common) for m in by_mark if m)

    def add_endings(self, number: int) -> None:
        reading = self.readings.all[number]
        if not self.readings.may_end(reading):
            return
        if reading.frame.callee == ROOT:
            self.add(number, self.sink, 1, ("end", None, None))
        for mark in sorted(self.survey.tops[number]):
            if mark.place in self.readings.finals:
                self.add(number, self.sink, 1, ("end", self.marks[mark], None))

    def add_holds(self) -> None:
        """Only where some term would push, and then from as few readings as will stop it."""
        readings = self.readings
        for live, tokens in self.survey.unpushed:
            tokens &= reduce(or_, (self.marking[number] for number in live))
            for number in sorted(live) if tokens else ():
                moves = readings.moves(number).items()
                blocking = (label for target, label in moves if blocks_push(readings.all[target]))
                stopped = tokens & reduce(or_, blocking, readings.needs_pop(number))
                self.add(number, self.sink, stopped, ("hold", None, None))
                tokens &= ~stopped

    def decoded(self, merged: Nfa) -> PushdownAutomaton:
        """The sink has the highest number, so every other state keeps its own."""
        states = [state for state in merged.states if state not in merged.finals]
        kinds = list(self.kinds)
        terms: dict[tuple[str, int | None], list[Term]] = defaultdict(list)
        for source, target, label in merged.edges:
            while label:
                index = (label.bit_length() - 1) // self.width
                role, mark, op, tint = kinds[index]
                tokens = label >> index * self.width
                label ^= tokens << index * self.width
                if role == "mark":
                    terms[role, mark].append(Term(source, tokens))
                else:
                    driven = target if role == "state" else None
                    terms[role, driven].append(Term(source, tokens, mark, op, tint))
        symbols = {sum(1 << self.marks[m] for m in each): each for each in self.survey.symbols}
        return PushdownAutomaton(
            entering=tuple(tuple(terms["state", state]) for state in states),
            pops=tuple(terms["pop", None]),
            marks=tuple(tuple(terms["mark", bit]) for bit in sorted(set(self.marks.values()))),
            holds=tuple(terms["hold", None]),
            endings=tuple(Ending(term.state, term.mark) for term in terms["end", None]),
            symbols=tuple(sorted(symbols)),
            bottoms=frozenset(
                bits for bits, each in symbols.items() if all(m.below.callee == ROOT for m in each)
            ),
            abandons=self.survey.abandons,
            recursive=tuple(self.network.callees),
            origins=tuple(merged.origins[state] for state in states),
        )
