"""Finding the token at which a candidate for a field is sure, or that one pass cannot tell.

A reading's *doubters* are those that can be live with it and do not hold its candidate. One is
answered when it dies, or enters a state that the reading enters too.
"""

from __future__ import annotations

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import or_

from pysim.automata.pairs import Letters, Simulation, by_letters, entered_on
from pysim.automata.pushdown import Ending, PushdownAutomaton, StackOp, Term
from pysim.automata.readings import Budget
from pysim.automata.tagged import Tags
from pysim.graphs import set_bits

_TERMS_PER_STATE = 12  # an event with more gets several states, so that its gates stay shallow
_OVERLAP = "can begin while an earlier one is still open"
_UNDECIDED = "can begin before the one before it is sure"
_TWO_ENDS = "can end in two places that stay possible together"
_NESTED = "can stay in doubt while the nesting deepens"


class UndecidedError(Exception):
    """`cause` completes a sentence about a field of the path with this index."""

    def __init__(self, index: int, cause: str) -> None:
        self.index = index
        self.cause = cause


def decide(
    automaton: PushdownAutomaton, parts: Sequence[Tags], budget: Budget, *, paths_are_parses: bool
) -> tuple[PushdownAutomaton, tuple[Tags, ...]]:
    """The automaton with states for waiting and for events, and the whole tags of each path."""
    letters = Letters(automaton)
    companions = letters.companions(budget)
    extension, tags = _Extension(automaton), []
    simulations = [Simulation(letters, part.later, budget) for part in parts]
    for index, (part, simulation) in enumerate(zip(parts, simulations, strict=True)):
        # The leftmost start is kept, so a later one must have no future that it has not.
        pairs = _pairs(companions, part.later, part.first)
        if not all(simulation.covers(*pair, in_field=True) for pair in pairs):
            raise UndecidedError(index, _OVERLAP)
        doubts = _Doubts(automaton, letters, part, budget, shared_frames=not paths_are_parses)
        doubts.follow(companions)
        if doubts.pushes_in_doubt:
            raise UndecidedError(index, _NESTED)
        tags.append(extension.add(part, doubts.undecided))
    extended = extension.finished()
    if not extension.originals:
        return extended, tuple(tags)

    # A register is written while readings wait only if they could as well hold the new value.
    events = Letters(extended)
    companions = events.companions(budget)
    for index, (each, simulation) in enumerate(zip(tags, simulations, strict=True)):
        if any(_pairs(companions, each.first, each.waiting)):
            raise UndecidedError(index, _UNDECIDED)
        for inside, waiting in _pairs(companions, each.first | each.later, each.waiting):
            ending = (on for to, on in events.successors[inside].items() if each.ends >> to & 1)
            original = extension.originals[waiting]
            if not simulation.covers_by_leaving(inside, original, reduce(or_, ending, 0)):
                raise UndecidedError(index, _TWO_ENDS)
    return extended, tuple(tags)


def _pairs(companions: Sequence[int], some: int, others: int) -> Iterator[tuple[int, int]]:
    return ((one, other) for one in set_bits(some) for other in set_bits(companions[one] & others))


class _Doubts:
    def __init__(
        self,
        automaton: PushdownAutomaton,
        letters: Letters,
        part: Tags,
        budget: Budget,
        *,
        shared_frames: bool,
    ) -> None:
        self._letters, self._budget = letters, budget
        self._later, self._inside = part.later, part.first | part.later
        # Where calls share a frame, a doubter must also leave no mark but the reading's own.
        self._marks: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))
        for mark, terms in enumerate(automaton.marks if shared_frames else ()):
            for term in terms:
                self._marks[term.state][mark] |= letters.of(term._replace(op=StackOp.PUSH))
        self.undecided: dict[tuple[int, bool], int] = {}
        """For a state, and whether it waits: the tokens after which a doubter may be left."""
        self.pushes_in_doubt = False

    def follow(self, companions: Sequence[int]) -> None:
        doubters = {(state, False): companions[state] for state in set_bits(self._inside)}
        stale = dict.fromkeys(doubters)
        while stale:
            reading, _ = stale.popitem()
            for target, left in self._step(*reading, doubters[reading]):
                known = doubters.get((target, True))
                if known is None or left & ~known:
                    doubters[target, True] = left | (known or 0)
                    stale[target, True] = None

    def _step(self, state: int, waits: bool, doubters: int) -> Iterable[tuple[int, int]]:
        """Each state in which the reading must go on waiting, with the doubters that are left."""
        letters, budget = self._letters, self._budget
        own = {
            target: on
            for target, on in letters.successors[state].items()
            if waits or not self._later >> target & 1
        }
        # A reading that is in the field too agrees if it ends there, and doubts if it goes on.
        fellows = 0 if waits or not own else doubters & self._inside
        strangers = list(set_bits(doubters & ~fellows)) if own else []
        threats = letters.from_any(strangers, budget)
        for target, on in letters.from_any(set_bits(fellows), budget).items():
            threats[target] |= on * (self._later >> target & 1)
        left = by_letters({target: on & ~own.get(target, 0) for target, on in threats.items()})
        marks = self._marks[state]
        marked = (on & ~marks[m] for other in strangers for m, on in self._marks[other].items())
        doubtful = reduce(or_, (*left, *marked), 0) & reduce(or_, own.values(), 0)
        tokens = self.undecided[state, waits] = letters.tokens(doubtful)
        self.pushes_in_doubt |= bool(letters.tokens(reduce(or_, marks.values(), 0)) & tokens)
        waiting = letters.of(Term(state, tokens))
        return [(t, entered_on(left, on & waiting)) for t, on in own.items() if on & waiting]


class _Extension:
    """An automaton to which states are added. None of them moves the stack."""

    def __init__(self, automaton: PushdownAutomaton) -> None:
        self._automaton = automaton
        self._entering = [list(terms) for terms in automaton.entering]
        self._origins = list(automaton.origins)
        self._endings = list(automaton.endings)
        self.originals: dict[int, int] = {}
        """The state that each waiting one is a copy of."""
        self._leaving: dict[int, list[tuple[int, Term]]] = defaultdict(list)
        for target, terms in enumerate(automaton.entering):
            for term in terms:
                self._leaving[term.state].append((target, term))

    def finished(self) -> PushdownAutomaton:
        return dataclasses.replace(
            self._automaton,
            entering=tuple(map(tuple, self._entering)),
            origins=tuple(self._origins),
            endings=tuple(self._endings),
        )

    def add(self, part: Tags, undecided: dict[tuple[int, bool], int]) -> Tags:
        copies = {state: self._state(self._origins[state]) for state, waits in undecided if waits}
        self.originals |= {copy: state for state, copy in copies.items()}
        self._endings += [Ending(copies[s], m) for s, m in self._automaton.endings if s in copies]
        ends: list[Term] = []
        decided: dict[bool, list[Term]] = {False: [], True: []}
        for (state, waits), tokens in undecided.items():
            source = copies[state] if waits else state
            for target, term in self._leaving[state]:
                if waits or not part.later >> target & 1:
                    decided[waits].append(Term(source, term.tokens & ~tokens, term.mark, term.op))
                    if term.tokens & tokens and target in copies:
                        waiting = term._replace(state=source, tokens=term.tokens & tokens)
                        self._entering[copies[target]].append(waiting)
                        ends += [] if waits else [waiting]
        return part._replace(
            waiting=sum(1 << copy for copy in copies.values()),
            settles=self._event(decided[False]),
            ends=self._event(ends),
            confirms=self._event(decided[True]),
        )

    def _event(self, terms: Iterable[Term]) -> int:
        """New states, of which one is live after any of these terms was true."""
        tokens: dict[Term, int] = defaultdict(int)
        for term in terms:
            tokens[term._replace(tokens=0, tint=0)] |= term.tokens
        joined = [term._replace(tokens=found) for term, found in tokens.items() if found]
        joined.sort(key=lambda term: (term.tokens, term.state))
        states = 0
        for first in range(0, len(joined), _TERMS_PER_STATE):
            states |= 1 << self._state(0)
            self._entering[-1] = joined[first : first + _TERMS_PER_STATE]
        return states

    def _state(self, origins: int) -> int:
        self._entering.append([])
        self._origins.append(origins)
        return len(self._origins) - 1
