"""Which states of a pushdown automaton can be live together, without listing sets of states.

The stack is taken to be able to do anything, so the answers may hold more than can happen. A
*letter* is a token with one thing that the stack can do on it: keep, push, or pop some symbol.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from operator import or_

from pysim.automata.nfa import ENTRY
from pysim.automata.pushdown import PushdownAutomaton, StackOp, Term
from pysim.automata.readings import Budget
from pysim.graphs import closure, set_bits

_WORK_PER_CLAIM = 8
_Claim = tuple[int, int, bool]
"""That the first state covers the second, and whether both are in a field."""


class Letters:
    """`successors` has, for each state, the letters on which it enters each other."""

    def __init__(self, automaton: PushdownAutomaton) -> None:
        self._size = max((term.tokens.bit_length() for *_, term in automaton.terms()), default=1)
        pushing = _tokens(term for terms in automaton.marks for term in terms)
        self._moves = [
            (StackOp.KEEP, 0, (1 << self._size) - 1),
            (StackOp.PUSH, 0, pushing),
            *((StackOp.POP, top, _tokens(automaton.pops)) for top in automaton.symbols),
        ]
        self._popping: dict[int, int] = defaultdict(int)
        for term in automaton.pops:
            self._popping[term.state] |= term.tokens
        self._endings: dict[int, set[int | None]] = defaultdict(set)
        for state, mark in automaton.endings:
            self._endings[state].add(mark)
        self.successors: list[dict[int, int]] = [defaultdict(int) for _ in automaton.entering]
        for target, terms in enumerate(automaton.entering):
            for term in terms:
                self.successors[term.state][target] |= self.of(term)

    def of(self, term: Term) -> int:
        letters = 0
        for index, (op, top, tokens) in enumerate(self._moves):
            if term.op in (None, op) and (term.mark is None or top >> term.mark & 1):
                impossible = 0 if op == StackOp.POP else self._popping[term.state]
                letters |= (term.tokens & tokens & ~impossible) << index * self._size
        return letters

    def tokens(self, letters: int) -> int:
        parts = (letters >> index * self._size for index in range(len(self._moves)))
        return reduce(or_, parts) & (1 << self._size) - 1

    def ends_whenever(self, state: int, other: int) -> bool:
        return None in self._endings[state] or self._endings[state] >= self._endings[other]

    def from_any(self, states: Iterable[int], budget: Budget) -> dict[int, int]:
        """The letters on which any of these states enters each other."""
        entered: dict[int, int] = defaultdict(int)
        for state in states:
            budget.spend(len(self.successors[state]))
            for target, letters in self.successors[state].items():
                entered[target] |= letters
        return entered

    def companions(self, budget: Budget) -> list[int]:
        """For each state, those that can be live with it, itself included."""
        found = [0] * len(self.successors)
        found[ENTRY] = 1 << ENTRY
        fresh = {ENTRY: 1 << ENTRY}
        while fresh:
            state = next(iter(fresh))
            entered = by_letters(self.from_any(set_bits(fresh.pop(state)), budget))
            budget.spend(len(entered) * len(self.successors[state]))
            for target, letters in self.successors[state].items():
                if new := entered_on(entered, letters) & ~found[target]:
                    found[target] |= new
                    fresh[target] = fresh.get(target, 0) | new
        return found


def by_letters(entered: dict[int, int]) -> dict[int, int]:
    """For each label, the set of states that have it."""
    states: dict[int, int] = defaultdict(int)
    for target, letters in entered.items():
        states[letters] |= 1 << target
    return states


def entered_on(states_by_letters: dict[int, int], letters: int) -> int:
    return reduce(or_, (states for on, states in states_by_letters.items() if on & letters), 0)


def _tokens(terms: Iterable[Term]) -> int:
    return reduce(or_, (term.tokens for term in terms), 0)


class Simulation:
    """Whether one of two live states can do, step by step, all that the other can.

    While both are in a field, they must also leave it together; `later` are its states.
    """

    def __init__(self, letters: Letters, later: int, budget: Budget) -> None:
        self._letters, self._later, self._budget = letters, later, budget
        self._holds: dict[_Claim, bool] = {}

    def covers(self, large: int, small: int, *, in_field: bool = False) -> bool:
        """All the claims that this rests on are assumed, and then withdrawn until none fails."""
        needs: dict[_Claim, list[tuple[int, dict[_Claim, int]]]] = {}
        users: dict[_Claim, list[_Claim]] = defaultdict(list)

        def rests_on(claim: _Claim) -> list[_Claim]:
            if claim in self._holds:
                return []
            self._holds[claim] = self._letters.ends_whenever(*claim[:2])
            needs[claim] = self._needs(*claim) if self._holds[claim] else []
            others = [other for _, ways in needs[claim] for other in ways]
            for other in others:
                users[other].append(claim)
            return others

        closure([(large, small, in_field)], rests_on)
        stale = list(needs)
        while stale:
            claim = stale.pop()
            self._budget.spend(len(needs[claim]))
            if self._holds[claim] and any(self._unmet(*need) for need in needs[claim]):
                self._holds[claim] = False
                stale += users[claim]
        return self._holds[large, small, in_field]

    def covers_by_leaving(self, large: int, small: int, letters: int) -> bool:
        """Whether `large` matches every move of `small` on these letters, and leaves the field."""
        exits = self._letters.successors[large].items()
        for target, on in self._letters.successors[small].items():
            needed = on & letters
            for other, offered in exits:
                if needed & offered and not self._later >> other & 1 and self.covers(other, target):
                    needed &= ~offered
            if needed:
                return False
        return True

    def _needs(self, large: int, small: int, in_field: bool) -> list[tuple[int, dict[_Claim, int]]]:
        """For each move of `small`: its letters, and the claims by which `large` may match it."""
        successors, later = self._letters.successors, self._later * in_field
        self._budget.spend(_WORK_PER_CLAIM * len(successors[large]) * len(successors[small]))
        possible = self._letters.of(Term(large, -1))
        needs = []
        for target, on in successors[small].items():
            stays = bool(later >> target & 1)
            if letters := on & possible & ~successors[large].get(target, 0):
                ways = {
                    (other, target, stays): offered
                    for other, offered in successors[large].items()
                    if offered & letters and later >> other & 1 == stays
                }
                needs.append((letters, ways))
        return needs

    def _unmet(self, letters: int, ways: dict[_Claim, int]) -> int:
        return letters & ~reduce(or_, (on for claim, on in ways.items() if self._holds[claim]), 0)
