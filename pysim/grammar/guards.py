"""Making plain rules of guards: empty symbols that forbid some texts to come next."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import cast

from pysim.errors import ParsegateError
from pysim.grammar.model import Grammar
from pysim.grammar.product import IDLE, MAX_STEPS, Product, State, StepLimitError
from pysim.grammar.regular import START, Dfa, Subset, dfa_of
from pysim.graphs import closure

_Runs = tuple[tuple[int, Subset], ...]


class _Guards:
    """The state holds a run for each guard that the text so far has not yet satisfied."""

    def __init__(self, grammar: Grammar, forbidden: Mapping[int, Dfa | None]) -> None:
        self._forbidden = forbidden
        self._above = closure(forbidden, grammar.parents_of.__getitem__)

    def split(self, state: State, tokens: int) -> list[tuple[int, State]]:
        parts: list[tuple[int, _Runs]] = [(tokens, ())]
        for guard, run in cast(_Runs, state):
            dfa = cast(Dfa, self._forbidden[guard])
            parts = [
                (part, (*runs, (guard, after)) if after else runs)
                for whole, runs in parts
                for part, after in dfa.split(run, whole)
                if not dfa.accepts(after)
            ]
        return [(part, tuple(dict.fromkeys(runs))) for part, runs in parts]

    def concerns(self, symbol: int) -> bool:
        return symbol in self._above

    def narrow(self, state: State) -> State:
        return state

    def resume(self, state: State, end: State) -> State:
        return end

    def enter(self, symbol: int, state: State) -> State:
        return state

    def leave(self, symbol: int, state: State) -> State:
        if symbol not in self._forbidden:
            return state
        return tuple(dict.fromkeys([*state, (symbol, START)])) if self._forbidden[symbol] else IDLE


def apply_guards(
    grammar: Grammar, guards: Mapping[int, Sequence[int] | None], roots: Iterable[int]
) -> Grammar:
    """Each guard has the symbols that match what it forbids. One with None lifts all earlier ones.

    Whatever `roots` match must end with no guard in force.
    """
    try:
        forbidden = {guard: _automaton(grammar, run) for guard, run in guards.items()}
        return Product(grammar, _Guards(grammar, forbidden), roots).grammar()
    except StepLimitError:
        message = f"placing the ignored text passes the limit of {MAX_STEPS:,} steps"
        raise ParsegateError(message, grammar.symbols[grammar.start].location) from None


def _automaton(grammar: Grammar, run: Sequence[int] | None) -> Dfa | None:
    if run is None:
        return None
    if (dfa := dfa_of(grammar, [run])) is None:
        raise StepLimitError
    return dfa
