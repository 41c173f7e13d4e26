"""Taking a regular language away from a rule, and asking whether one language holds another."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, cast

from pysim.errors import ParsegateError
from pysim.grammar.lowering.passes import prune
from pysim.grammar.model import Grammar, Rule
from pysim.grammar.product import IDLE, MAX_STEPS, Product, State, StepLimitError
from pysim.grammar.regular import START, Dfa, Subset, dfa_of, grammar_of
from pysim.graphs import closure


class Exclusion(NamedTuple):
    """`rule` no longer matches what `without` matches."""

    rule: int
    without: int


class _Excluder:
    """Each open target has a run of the automaton, and a state lists them, the innermost last."""

    def __init__(self, targets: Collection[int], dfa: Dfa) -> None:
        self._targets, self._dfa = targets, dfa

    def split(self, state: State, tokens: int) -> list[tuple[int, State]]:
        parts = [(tokens, IDLE)]
        for run in cast("tuple[Subset, ...]", state):
            parts = [
                (part, (*runs, after))
                for whole, runs in parts
                for part, after in self._dfa.split(run, whole)
            ]
        return parts

    def concerns(self, symbol: int) -> bool:
        return symbol in self._targets

    def narrow(self, state: State) -> State:
        """Runs that have met count once, and dead ones not at all, so states are finitely many."""
        return tuple(dict.fromkeys(filter(None, state)))

    def resume(self, state: State, end: State) -> State:
        moved = dict(zip(self.narrow(state), end, strict=True))
        return tuple(moved.get(run, run) for run in state)

    def enter(self, symbol: int, state: State) -> State:
        return (*state, START) if symbol in self._targets else state

    def leave(self, symbol: int, state: State) -> State | None:
        if symbol not in self._targets:
            return state
        return None if self._dfa.accepts(cast(Subset, state[-1])) else state[:-1]


def exclude(grammar: Grammar, exclusions: Iterable[Exclusion]) -> Grammar:
    """Where a `without` uses a rule that another exclusion narrows, that one is made first."""
    waiting = list(dict.fromkeys(exclusions))
    while waiting:
        ready = (each for each in waiting if not _depends(grammar, each, waiting))
        waiting.remove(chosen := next(ready, waiting[0]))
        grammar = _exclude_one(grammar, chosen)
    return grammar


def _depends(grammar: Grammar, exclusion: Exclusion, others: list[Exclusion]) -> bool:
    used = {grammar.principals[s] for s in closure([exclusion.without], grammar.children)}
    narrowed = {grammar.principals[other.rule] for other in others if other != exclusion}
    return not used.isdisjoint(narrowed)


def _exclude_one(grammar: Grammar, exclusion: Exclusion) -> Grammar:
    rule, without = (grammar.symbols[symbol] for symbol in exclusion)
    dfa = dfa_of(grammar, [[exclusion.without]])
    if dfa is None:
        message = f"{without.name!r} cannot be excluded: it embeds a rule in itself, or is too"
        raise ParsegateError(f"{message} large, and so gives no finite automaton", without.location)
    targets = grammar.copies_of(exclusion.rule)
    try:
        result = Product(grammar, _Excluder(targets, dfa), targets).grammar()
    except StepLimitError:
        message = f"excluding {without.name!r} from {rule.name!r} passes the limit of"
        raise ParsegateError(f"{message} {MAX_STEPS:,} steps", rule.location) from None
    # A rule with nothing left is unproductive, not undefined.
    emptied = [Rule(s, (s,), rule.location) for s in targets if not result.rules_of[s]]
    return dataclasses.replace(result, rules=(*result.rules, *emptied))


def is_within(grammar: Grammar, choices: Iterable[Sequence[int]], dfa: Dfa, steps: int) -> bool:
    """Whether `steps` are enough to show that the automaton accepts all that the choices match."""
    part = prune(grammar_of(grammar, choices))
    try:
        product = Product(part, _Excluder([part.start], dfa), [part.start], steps)
    except StepLimitError:
        return False
    return not product.ends[part.start, IDLE]
