"""The units that do the learning: those at one gap (section 5.1), and the central pools (5.2).

Their potentials are whole numbers, so floating and fixed point agree.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from pysim.arch.dynamic.circuit import Match
from pysim.arch.dynamic.ranking import Production
from pysim.arch.network.three_level import ON, PRIMED
from pysim.grammar.model import Span

EXCITED = 15
_EXCITED_STEPS = 3
_LEARN_PERCENT = 80  # the weight from a nonterminal unit to its learn unit
Role = tuple[str, int]
"""A unit of the central pools: `parent`, `left`, `right` or `only`, and a symbol."""


def roles_in(production: Production) -> set[Role]:
    lhs, rhs = production
    names = ("only",) if len(rhs) == 1 else ("left", "right")
    return {("parent", lhs), *zip(names, rhs, strict=True)}


class Site:
    """A nonterminal unit just turned on from above, its learn unit and its free match units.

    `matches` are those that respond, by unit number; they all behave alike. Unless `held` on by
    something else, the nonterminal decays until one of them supports it.
    """

    def __init__(self, span: Span, matches: Mapping[int, Match], *, held: bool) -> None:
        self.span = span
        self.matches = matches
        self._held = held
        self.nonterminal = ON
        self.learn = 0
        self.match = 0
        self.children = 0
        """What the matches give their children, once the top-down links have weight."""
        self._exhausted = False
        self._linked = False
        self._excited_for = 0

    @classmethod
    def rehearsing(cls, unit: int, match: Match) -> Site:
        """A fixed match unit that has just become excited by itself (section 5.3)."""
        site = cls(match.span, {unit: match}, held=True)
        site.nonterminal, site.match, site._excited_for = 0, EXCITED, 1
        return site

    def step(self) -> bool:
        """Take one step. Returns whether anything changed, or is about to."""
        before = (self.nonterminal, self.learn, self.match, self.children)
        nonterminal, learn, match, _ = before
        excited = match == EXCITED

        if excited:
            self.nonterminal = EXCITED
        elif match == ON or self._held:
            self.nonterminal = ON
        elif not match:
            self.nonterminal = max(nonterminal - 1, 0)

        if self._excited_for:
            self.learn = 0
        elif self._exhausted:
            self.learn = max(learn - 1, 0)
        else:
            self.learn = min(learn + nonterminal * _LEARN_PERCENT // 100, EXCITED)
            self._exhausted = self.learn == EXCITED

        if self._excited_for or (self.matches and learn >= ON):
            self._excited_for += 1
            self.match = EXCITED if self._excited_for <= _EXCITED_STEPS else ON
        elif self.matches:
            self.match = max(learn - PRIMED, 0)

        self.children = match if self._linked else 0
        self._linked |= excited
        return excited or before != (self.nonterminal, self.learn, self.match, self.children)

    def excited_roles(self) -> set[Role]:
        roles = {role for match in self.matches.values() for role in roles_in(match.rule[:2])}
        parent, children = self.nonterminal == EXCITED, self.children == EXCITED
        return {role for role in roles if (parent if role[0] == "parent" else children)}


class Pools:
    """The central units, which note a production if it is the only one being learned."""

    def __init__(self) -> None:
        self.primed: set[Role] = set()
        self.production: Production | None = None
        """The production unit that is primed. It keeps itself so, and inhibits all others."""
        self._rising: Production | None = None

    def step(self, sites: Iterable[Site]) -> bool:
        """Take one step. Returns whether any pool unit is, or has just been, primed."""
        before, pattern = self.primed, self._pattern()
        if self.production is None and pattern == self._rising:
            self.production = pattern
        self._rising = pattern
        self.primed = {role for site in sites for role in site.excited_roles()}
        return bool(before or self.primed)

    def _pattern(self) -> Production | None:
        """Two production units that both have all their inputs force each other to rest."""
        symbols = dict(self.primed)
        if len(symbols) == len(self.primed):
            if symbols.keys() == {"parent", "only"}:
                return symbols["parent"], (symbols["only"],)
            if symbols.keys() == {"parent", "left", "right"}:
                return symbols["parent"], (symbols["left"], symbols["right"])
        return None
