"""A rule that is defined twice with `=`, in different words."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from pysim.errors import Diagnostic, Location, ParsegateError
from pysim.grammar.exclusion import is_within
from pysim.grammar.expressions.builder import Run
from pysim.grammar.model import Grammar
from pysim.grammar.regular import dfa_of

_STEPS = 100_000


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

    def holds(outer: Collection[Run], inner: Collection[Run]) -> bool:
        dfa = dfa_of(grammar, outer)
        return dfa is not None and is_within(grammar, inner, dfa, _STEPS)

    first = grammar.symbols[rival.symbol]
    clash = f"{rival.name!r} is already defined on line {first.location.line}"
    if rival.name != first.name:
        clash += f", as {first.name!r} (ABNF names ignore case)"
    if holds(rival.first, rival.later):
        if holds(rival.later, rival.first):
            return []
        if is_joined and rival.name == first.name:
            return [Diagnostic(rival.location, f"{clash}; this adds nothing, so that one stands")]
    raise ParsegateError(
        f"{clash}, and differently; add choices with '=/', or keep each document in a file of its "
        "own and join them with --with",
        rival.location,
    )
