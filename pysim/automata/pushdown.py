"""A nondeterministic automaton whose live states all share one stack.

Any number of states are live at once. On each token the stack does one thing for all of them: it
keeps, pushes or pops. A stack symbol is a set of *marks*, each of which is a place to go on from
when the rule that is being read ends. Every signal is an OR of terms, so the automaton can be read
as logic, with a flip-flop for each state, or be determinised into tables.
"""

from __future__ import annotations

import enum
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pysim.automata.nfa import ENTRY
from pysim.graphs import set_bits

START = 1 << ENTRY
"""The live states before the first token. Sets of states, marks and tokens are bits of integers."""


class StackOp(enum.IntEnum):
    KEEP = 0
    PUSH = 1
    POP = 2


class Term(NamedTuple):
    """True if `state` is live and the token is one of `tokens`, and whatever else is given."""

    state: int
    tokens: int
    mark: int | None = None
    """This mark is on top of the stack, before the token's push or pop."""
    op: StackOp | None = None
    """The stack does this on the token. Only terms that enter a state can depend on it."""
    tint: int = 0
    """What the token is a part of when it is read so, if the grammar was tinted."""


class Ending(NamedTuple):
    """The sentence may end if `state` is live and, if one is given, `mark` is on top."""

    state: int
    mark: int | None = None


class Transition(NamedTuple):
    live: int
    op: StackOp
    pushed: int
    """The symbol that is pushed, or 0."""


@dataclass(frozen=True, eq=False)
class PushdownAutomaton:
    """`ENTRY` is live before the first token, and never again.

    The stack pops if a term of `pops` is true. It pushes if a term of `marks` is true and none of
    `holds` is. It never does both, and what it does never depends on what it holds. No term reads
    or pops an entry that the same sentence did not push, so the stack needs no clearing.
    """

    entering: tuple[tuple[Term, ...], ...]
    """For each state, the terms that make it live after the token."""
    pops: tuple[Term, ...]
    marks: tuple[tuple[Term, ...], ...]
    """For each mark, the terms that put it in the symbol that is pushed."""
    holds: tuple[Term, ...]
    endings: tuple[Ending, ...]
    symbols: tuple[int, ...]
    """Every set of marks that can be pushed."""
    bottoms: frozenset[int]
    """The symbols beneath which nothing is ever read: pushing one makes the depth 1."""
    abandons: bool
    """Whether one of `bottoms` can be pushed on entries that no live state needs any more."""
    recursive: tuple[int, ...]
    """The grammar's symbols that take an entry of the stack. With none, there is no stack."""
    origins: tuple[int, ...]
    """For each state, the grammar's symbols that it is a place in."""
    entries_per_level: int = 0
    pushes_at_brackets: bool = False
    """Then each pair of brackets is a level, even one outside any recursion."""
    accepts_empty: bool = False

    def capacity(self, max_depth: int) -> int:
        """Entries enough for `max_depth` levels of nesting, and for what the innermost holds."""
        return (max_depth + 1) * self.entries_per_level

    def step(self, live: int, token: int, top: int) -> Transition:
        """What a token does. Only a pop reads `top`, and only to find the live states."""
        true = [
            (role, index, term)
            for state in set_bits(live)
            for role, index, term in self._leaving[state]
            if term.tokens >> token & 1 and (term.mark is None or top >> term.mark & 1)
        ]
        roles = {role for role, _, _ in true}
        op = StackOp.KEEP
        if "pop" in roles:
            op = StackOp.POP
        elif "mark" in roles and "hold" not in roles:
            op = StackOp.PUSH
        entered = {index for role, index, term in true if role == "state" and term.op in (None, op)}
        marked = {index for role, index, _ in true if role == "mark" and op == StackOp.PUSH}
        return Transition(
            sum(1 << state for state in entered), op, sum(1 << mark for mark in marked)
        )

    def may_end(self, live: int, top: int) -> bool:
        if live == START:
            return self.accepts_empty
        return any(
            live >> state & 1 and (mark is None or top >> mark & 1) for state, mark in self.endings
        )

    def run(self, tokens: Iterable[int]) -> Iterator[tuple[int, Sequence[int]]]:
        """The live states and the stack, top last: at the start, and after each token."""
        live = START
        stack: list[int] = []
        steps: dict[tuple[int, int, int], Transition] = {}
        yield live, stack
        for token in tokens:
            key = live, token, stack[-1] if stack else 0
            live, op, pushed = steps.get(key) or steps.setdefault(key, self.step(*key))
            if op == StackOp.POP:
                stack.pop()
            elif op == StackOp.PUSH:
                if pushed in self.bottoms:
                    stack.clear()
                stack.append(pushed)
            yield live, stack

    def accepts(self, tokens: Iterable[int]) -> bool:
        *_, (live, stack) = self.run(tokens)
        return self.may_end(live, stack[-1] if stack else 0)

    def terms(self) -> Iterator[tuple[str, int, Term]]:
        """Every term, with what it drives: a `state` or `mark` and its number, `pop` or `hold`."""
        signals = {
            "state": self.entering,
            "mark": self.marks,
            "pop": [self.pops],
            "hold": [self.holds],
        }
        for role, sums in signals.items():
            for index, terms in enumerate(sums):
                yield from ((role, index, term) for term in terms)

    @cached_property
    def _leaving(self) -> list[list[tuple[str, int, Term]]]:
        leaving: list[list[tuple[str, int, Term]]] = [[] for _ in self.entering]
        for role, index, term in self.terms():
            leaving[term.state].append((role, index, term))
        return leaving
