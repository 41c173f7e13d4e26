"""The units that do the learning: those at one gap (section 5.1), and the central pools (5.2).

Each unit's `step` is given that unit's own inputs and nothing else. Their potentials are whole
numbers, so floating and fixed point agree.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from pysim.arch.dynamic.gaps import Inputs, ParseInputs
from pysim.arch.dynamic.ranking import Division, Production
from pysim.arch.network.three_level import ON, PRIMED
from pysim.grammar.model import Span

EXCITED = 15
_EXCITED_STEPS = 3
_LEARN_PERCENT = 80  # the weight from a nonterminal unit to its learn unit
Role = tuple[str, int]
"""A unit of the central pools: `parent`, `left`, `right` or `only`, and a symbol."""


def sites_for(arity: int) -> tuple[str, ...]:
    return ("only",) if arity == 1 else ("left", "right")


def roles_in(production: Production) -> set[Role]:
    lhs, rhs = production
    return {("parent", lhs), *zip(sites_for(len(rhs)), rhs, strict=True)}


class LearnUnit:
    """Rises with its nonterminal's potential, and decays once it is exhausted."""

    def __init__(self) -> None:
        self.potential = 0
        self.exhausted = False

    def step(self, nonterminal: int, inhibited: bool) -> None:
        if inhibited:
            self.potential = 0
        elif self.exhausted:
            self.potential = max(self.potential - 1, 0)
        else:
            self.potential = min(self.potential + nonterminal * _LEARN_PERCENT // 100, EXCITED)
            self.exhausted = self.potential == EXCITED


class FreeMatch:
    """A match unit for one division, with a site for each part, and a link from every symbol.

    It responds to its learn unit if exactly one link is active at each site. Once excited it is
    fixed: only those links keep their weight, and its top-down links to them gain one.
    """

    def __init__(self, division: Division) -> None:
        self.division = division
        self.potential = 0
        self.sons: tuple[int, ...] = ()
        """The symbols of the links that it responds to."""
        self.number: int | None = None
        """Its place among the network's units, once it has left rest."""
        self.top_down = 0
        """What it gives those sons."""
        self._fixed_for = 0

    def step(self, learn: int, sites: Iterable[Sequence[int]], inhibited: bool) -> None:
        self.top_down = self.potential if self._fixed_for > 1 else 0
        if self._fixed_for:
            self._fixed_for += 1
            self.potential = EXCITED if self._fixed_for <= _EXCITED_STEPS else ON
            return
        heard = list(sites) if learn > PRIMED and not inhibited else []
        if not heard or any(len(active) != 1 for active in heard):
            self.potential = 0
            return
        self.sons = tuple(symbol for (symbol,) in heard)
        self.potential = learn - PRIMED
        if learn >= ON:
            self.excite()

    def excite(self) -> None:
        self.potential, self._fixed_for = EXCITED, 1


class Group:
    """A nonterminal unit just turned on from above, its learn unit and its free match units.

    Unless `held` on by something else, the nonterminal decays until a match unit supports it.
    """

    def __init__(self, span: Span, *, held: bool) -> None:
        self.span, length = span, span[2]
        self._held = held
        self.nonterminal = ON
        self.learn = LearnUnit()
        splits = ((split, length - split) for split in range(1, length))
        self.free = [FreeMatch(division) for division in ((length,), *splits)]

    @classmethod
    def rehearsing(cls, span: Span, division: Division, sons: tuple[int, ...], unit: int) -> Group:
        """A fixed match unit that has just become excited by itself (section 5.3)."""
        group, match = cls(span, held=True), FreeMatch(division)
        match.sons, match.number = sons, unit
        match.excite()
        group.nonterminal, group.free = 0, [match]
        return group

    @property
    def responding(self) -> list[FreeMatch]:
        return [match for match in self.free if match.potential]

    def step(self, inputs: Inputs) -> bool:
        """All its units take one step at once. Returns whether any changed, or is about to."""
        before = self._potentials()
        nonterminal, learn = self.nonterminal, self.learn.potential
        support = max(match.potential for match in self.free)

        if support == EXCITED:
            self.nonterminal = EXCITED
        elif support == ON or self._held:
            self.nonterminal = ON
        elif not support:
            self.nonterminal = max(nonterminal - 1, 0)
        self.learn.step(nonterminal, support >= ON or inputs.inhibits_learning(self.span))
        for match in self.free if learn or support else ():  # otherwise all stay at rest
            inhibited = inputs.inhibits_division(self.span, match.division)
            match.step(learn, self._sites(inputs, match.division), inhibited)
        return support == EXCITED or before != self._potentials()

    def _sites(self, inputs: Inputs, division: Division) -> Iterator[Sequence[int]]:
        start = self.span[1]
        for role, length in zip(sites_for(len(division)), division, strict=True):
            yield inputs.site(role, start, length)
            start += length

    def _potentials(self) -> list[object]:
        matches = ((match.potential, match.top_down) for match in self.responding)
        return [self.nonterminal, self.learn.potential, *matches]

    def excited_roles(self) -> set[Role]:
        roles = {("parent", self.span[0])} if self.nonterminal == EXCITED else set()
        for match in self.free:
            if match.top_down == EXCITED:
                roles.update(zip(sites_for(len(match.sons)), match.sons, strict=True))
        return roles


def lessons(inputs: ParseInputs) -> Iterator[Production]:
    """What the units learn if their inputs stay as they are, from left to right."""
    for span in inputs.stirred():
        group = Group(span, held=True)
        while group.step(inputs) and not group.responding:
            pass
        yield from ((span[0], match.sons) for match in group.responding)


class Pools:
    """The central units, which note a production if it is the only one being learned."""

    def __init__(self) -> None:
        self.primed: set[Role] = set()
        self.production: Production | None = None
        """The production unit that is primed. It keeps itself so, and inhibits all others."""
        self._rising: Production | None = None

    def step(self, groups: Iterable[Group]) -> bool:
        """Take one step. Returns whether any pool unit is, or has just been, primed."""
        before, pattern = self.primed, self._pattern()
        if self.production is None and pattern == self._rising:
            self.production = pattern
        self._rising = pattern
        self.primed = {role for group in groups for role in group.excited_roles()}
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
