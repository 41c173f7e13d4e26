"""A rule that is defined twice with `=`, in different words."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import NamedTuple

from pysim.errors import Diagnostic, Location, ParsegateError
from pysim.grammar.analysis import productive
from pysim.grammar.expressions.builder import Run
from pysim.grammar.model import Grammar
from pysim.graphs import closure

_STEPS = 100_000
_GLANCE_STEPS, _GLANCE_DEPTH = 2_000, 20

_Pairs = frozenset[tuple[int, int]]


class Rival(NamedTuple):
    """The later definition. The grammar holds only the first."""

    symbol: int
    name: str
    location: Location
    first: Collection[Run]
    later: Collection[Run]


def settle(grammar: Grammar, rival: Rival, *, is_joined: bool) -> list[Diagnostic]:
    """Refuse the later definition, unless it matches the same text as the first.

    A file that `is_joined` repeats other rules word for word, as when one RFC is pasted after
    another. There, a later definition may also match less.
    """
    first = grammar.symbols[rival.symbol]
    clash = f"{rival.name!r} is already defined on line {first.location.line}"
    if rival.name != first.name:
        clash += f", as {first.name!r} (ABNF names ignore case)"
    if _holds(grammar, rival.first, rival.later):
        if _holds(grammar, rival.later, rival.first):
            return []
        if is_joined and rival.name == first.name:
            return [Diagnostic(rival.location, f"{clash}; this adds nothing, so that one stands")]
    raise ParsegateError(
        f"{clash}, and differently; add choices with '=/', or keep each document in a file of its "
        "own and join them with --with",
        rival.location,
    )


def _holds(grammar: Grammar, outer: Collection[Run], inner: Collection[Run]) -> bool:
    """Whether `outer` matches all that `inner` does. Most cases are plain without an automaton."""
    if _Glance(grammar).covers(outer, inner, frozenset()):
        return True
    if not _tokens_used(grammar, inner) <= _tokens_used(grammar, outer):
        return False
    from pysim.grammar.exclusion import is_within
    from pysim.grammar.regular import dfa_of

    dfa = dfa_of(grammar, outer)
    return dfa is not None and is_within(grammar, inner, dfa, _STEPS)


def _tokens_used(grammar: Grammar, runs: Iterable[Run]) -> set[int]:
    """The tokens that stand in some text that these runs match."""
    deriving = productive(grammar)

    def parts(runs: Iterable[Run]) -> list[int]:
        return [s for run in runs if all(each in deriving for each in run) for s in run]

    used = closure(parts(runs), lambda s: parts(rule.rhs for rule in grammar.rules_of[s]))
    return {token for symbol in used for token in grammar.symbols[symbol].tokens or ()}


class _Glance:
    """Compares rules symbol by symbol. A yes is certain, by induction on the inner derivation."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar, self._steps = grammar, _GLANCE_STEPS

    def covers(self, outer: Collection[Run], inner: Iterable[Run], assumed: _Pairs) -> bool:
        return all(
            run in outer or any(self._run(each, run, assumed) for each in outer) for run in inner
        )

    def _run(self, outer: Run, inner: Run, assumed: _Pairs) -> bool:
        self._steps -= 1
        pairs = zip(outer, inner, strict=True)
        return len(outer) == len(inner) and all(self._symbol(*pair, assumed) for pair in pairs)

    def _symbol(self, outer: int, inner: int, assumed: _Pairs) -> bool:
        grammar = self._grammar
        if outer == inner or (outer, inner) in assumed:
            return True
        if self._steps < 0 or len(assumed) > _GLANCE_DEPTH:
            return False
        alike = closure([outer], grammar.unit_children)
        self._steps -= len(alike)
        if (tokens := grammar.symbols[inner].tokens) is not None:
            return not tokens.difference(*(grammar.symbols[s].tokens or () for s in alike))
        runs = [rule.rhs for s in alike for rule in grammar.rules_of[s] if len(rule.rhs) != 1]
        inside = (rule.rhs for rule in grammar.rules_of[inner])
        return self.covers([(outer,), *runs], inside, assumed | {(outer, inner)})
