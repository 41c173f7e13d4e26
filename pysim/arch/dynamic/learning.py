"""A network that learns productions: locally, then everywhere, and later if need be (section 5)."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pysim.arch.dynamic.circuit import Circuit, Match, strip_at, strips_of, unit_at
from pysim.arch.dynamic.gaps import Roles, lessons
from pysim.arch.dynamic.ranking import Division, Production, Ranking
from pysim.arch.dynamic.recruiting import Pools, Role, Site, roles_in
from pysim.arch.dynamic.settings import Dynamics
from pysim.arch.dynamic.settling import Settling
from pysim.arch.network.three_level import ON, PRIMED
from pysim.arch.network.units import Network, build_network
from pysim.errors import ParsegateError
from pysim.grammar.model import Grammar, Rule, Sentence, Span
from pysim.wire.protocol import Status


class AddedUnit(NamedTuple):
    """A unit that only a learning network has. Its number follows those of the plain network."""

    kind: str
    """`learn`, `match`, `pool`, `production` or `global`."""
    span: Span | None = None
    match: Match | None = None
    role: Role | None = None
    production: Production | None = None


class Lesson(NamedTuple):
    status: Status
    winners: list[Match]
    """The match units of the parse or near miss."""
    rules: list[Rule]
    """The rules that were new."""


Watcher = Callable[[str, NDArray[np.float64]], None]
"""Is given the phase and every unit's potential at each step."""


def divisions_of(network: Network, rhs: tuple[int, ...]) -> Iterator[Division]:
    """The ways in which a rule of one or two symbols fits a network, shortest first."""
    for length in range(1, network.max_len + 1):
        splits: list[Division] = [(split, length - split) for split in range(1, length)]
        for division in [(length,)] if len(rhs) == 1 else splits:
            if all(part in network.symbol_rows for part in zip(rhs, division, strict=True)):
                yield division


class LearningNetwork:
    """Free match units are made when they first respond, so the model never runs out of them."""

    def __init__(
        self, grammar: Grammar, max_len: int, dynamics: Dynamics, watch: Watcher | None = None
    ) -> None:
        self.network = network = build_network(grammar, max_len, everywhere=True)
        self.roles = Roles(grammar)
        self.learned: list[Rule] = []
        self.added: list[AddedUnit] = []
        self._watch = watch
        self._ranking = Ranking(network.grammar, dynamics)
        self._rules = {rule[:2]: rule for rule in network.grammar.rules}
        self._random = np.random.default_rng(abs(dynamics.seed))
        self._numbers: dict[AddedUnit, int] = {}
        self._strips = strips_of(network)
        self._fixed_at = [0] * len(self._strips)
        self._clock = 1
        self._dead: set[int] = set()
        self._unspread: dict[int, Match] = {}
        self._pools = Pools()
        self._circuit: Circuit | None = None

    @property
    def circuit(self) -> Circuit:
        if self._circuit is None:
            whole = Circuit.wire(self._size, self._strips, self._ranking)
            self._circuit = whole.only(~np.isin(whole.units, list(self._dead)))
        return self._circuit

    def teach(self, sentence: Sentence) -> Lesson:
        """Parse a sentence, and spread whatever it taught to every position."""
        lesson = self.learn_locally(sentence)
        self.learn_globally()
        self.catch_up()
        return lesson

    def parse(self, sentence: Sentence) -> Settling:
        """Parse with the learn units held at rest."""
        settling = Settling.of(self.network, self.circuit, sentence)
        self._show("parse", settling=settling)
        while settling.step():
            self._show("parse", settling=settling)
        return settling

    def learn_locally(self, sentence: Sentence) -> Lesson:
        """Parse, and let free match units fill the gaps of a near miss, there alone (5.1)."""
        circuit, known = self.circuit, len(self.learned)
        settling = Settling.of(self.network, circuit, sentence)
        waiting: dict[Span, list[Match]] | None = None
        sites: list[Site] = []
        running = True
        while running:
            self._show("local" if sites else "parse", sites, settling)
            expected = settling.expected
            running = settling.step() | self._step(sites)
            if waiting is None and settling.status is Status.NEAR_MISS:
                waiting = lessons(self.network, self.roles, settling, len(sentence))
                waiting = {gap: list(map(self._named, found)) for gap, found in waiting.items()}
            for gap in list(waiting or ()):
                unit = unit_at(self.network, gap)
                if waiting and (expected[unit] or settling.on[unit]):
                    recruits = self._recruit(waiting.pop(gap))
                    sites.append(Site(gap, recruits, held=bool(settling.level[unit])))
                    self._unspread |= recruits
                    running = True
            for site in filter(lambda site: site.children, sites):
                settling.on[self._children(site)] = True
        return Lesson(settling.status, settling.winners, self.learned[known:])

    def learn_globally(self) -> None:
        """Spread the production that the pools have noted, if any, to every position (5.2)."""
        production = self._pools.production
        if production is None:
            return
        self._pools = Pools()
        self._clock += 1
        central = AddedUnit("production", production=production)
        driven: dict[int, float] = {}
        for units, potential in (
            ([central], PRIMED),
            ([AddedUnit("global")], ON),
            ([central], ON),
            ([AddedUnit("pool", role=role) for role in sorted(roles_in(production))], ON),
        ):
            driven |= dict.fromkeys(map(self._number, units), potential)
            self._show("global", driven=driven)

        # A fixed match unit that primes inhibits the free ones of its division.
        fixed = self.instances(production)
        lacking = [match for match in self._everywhere(production) if match not in fixed]
        by_span: dict[Span, dict[int, Match]] = defaultdict(dict)
        for unit, match in self._recruit(lacking).items():
            by_span[match.span][unit] = match
        lhs, rhs = production
        sites = [Site(span, by_span[span], held=True) for span in self._spans_of(lhs)]
        sons = [unit_at(self.network, span) for son in rhs for span in self._spans_of(son)]
        driven |= dict.fromkeys(sons, PRIMED)
        self._show("global", sites, driven=driven)
        driven |= dict.fromkeys(fixed.values(), PRIMED)
        while any([site.step() and bool(site.matches) for site in sites]):  # noqa: C419
            self._show("global", sites, driven=driven)
        self._show("global")  # the pools are exhausted, and the network calms down
        self._unspread = {u: m for u, m in self._unspread.items() if m.rule[:2] != production}

    def catch_up(self) -> None:
        """Let newly fixed match units excite themselves until each has been spread (5.3)."""
        while self._unspread:
            chance = 1 / len(self._unspread)
            self._excite(
                {u: m for u, m in self._unspread.items() if self._random.random() < chance}
            )

    def rehearse(self, rounds: int) -> None:
        """Let any match unit excite itself, one a round on average, the youngest most often.

        Rehearsing a production replaces its dead match units. As in the paper, the pools hold only
        rules of one or two symbols.
        """
        for _ in range(rounds):
            self._clock += 1
            urges = np.array(
                [
                    (len(strip.children) <= 2) * strip.width / (self._clock - fixed_at)
                    for strip, fixed_at in zip(self._strips, self._fixed_at, strict=True)
                ]
            )
            if urges.any():
                chosen = self._random.choice(
                    len(urges), self._random.poisson(), p=urges / urges.sum()
                )
                strips = [self._strips[index] for index in chosen]
                units = {strip.first + int(self._random.integers(strip.width)) for strip in strips}
                self._excite({unit: self.circuit.match(unit) for unit in units - self._dead})

    def kill(self, match: Match) -> None:
        """Make a match unit die, as a fault would."""
        unit = self.instances(match.rule[:2]).get(match)
        if unit is None:
            raise ParsegateError("no live match unit stands for that production instance")
        self._dead.add(unit)
        self._unspread.pop(unit, None)
        self._circuit = None

    def instances(self, production: Production) -> dict[Match, int]:
        """The live match units of a production."""
        return {
            strip.match._replace(start=strip.match.start + offset): strip.first + offset
            for strip in self._strips
            if strip.match.rule[:2] == production
            for offset in range(strip.width)
            if strip.first + offset not in self._dead
        }

    @property
    def _size(self) -> int:
        return self.network.size + len(self.added)

    def _excite(self, matches: Mapping[int, Match]) -> None:
        sites = [Site.rehearsing(unit, match) for unit, match in matches.items()]
        running = bool(sites)
        while running:
            self._show("deferred", sites)
            running = self._step(sites)
        self.learn_globally()

    def _step(self, sites: list[Site]) -> bool:
        return any([self._pools.step(sites), *(site.step() for site in sites)])

    def _named(self, match: Match) -> Match:
        """The match with the one `Rule` that stands for its production, noted if it is new."""
        if match.rule[:2] not in self._rules:
            self._rules[match.rule[:2]] = match.rule
            self._ranking.append(match.rule)
            self.learned.append(match.rule)
        return match._replace(rule=self._rules[match.rule[:2]])

    def _recruit(self, matches: Iterable[Match]) -> dict[int, Match]:
        recruits: dict[int, Match] = {}
        for match in matches:
            last, unit = self._strips[-1] if recruits else None, self._size
            if last and match == last.match._replace(start=last.match.start + last.width):
                self._strips[-1] = last._replace(width=last.width + 1)
            else:
                self._strips.append(strip_at(self.network, unit, 1, match))
                self._fixed_at.append(self._clock)
            self.added.append(AddedUnit("match", match=match))
            recruits[unit] = match
            self._circuit = None
        return recruits

    def _everywhere(self, production: Production) -> Iterator[Match]:
        for division in divisions_of(self.network, production[1]):
            for start in range(self.network.max_len - sum(division) + 1):
                yield Match(self._rules[production], start, division)

    def _spans_of(self, symbol: int) -> Iterator[Span]:
        for row in self.network.symbol_rows.values():
            if row.symbol == symbol:
                yield from ((symbol, start, row.length) for start in range(row.width))

    def _children(self, site: Site) -> list[int]:
        return [unit_at(self.network, p) for match in site.matches.values() for p in match.parts]

    def _number(self, unit: AddedUnit) -> int:
        if unit not in self._numbers:
            self._numbers[unit] = self._size
            self.added.append(unit)
        return self._numbers[unit]

    def _show(
        self,
        phase: str,
        sites: Iterable[Site] = (),
        settling: Settling | None = None,
        driven: Mapping[int, float] | None = None,
    ) -> None:
        if self._watch is None:
            return
        raised = list((driven or {}).items())
        central = [AddedUnit("pool", role=role) for role in sorted(self._pools.primed)]
        if self._pools.production:
            central.append(AddedUnit("production", production=self._pools.production))
        raised += [(self._number(unit), PRIMED) for unit in central]
        for site in sites:
            raised.append((unit_at(self.network, site.span), site.nonterminal))
            raised.append((self._number(AddedUnit("learn", site.span)), site.learn))
            raised += [(unit, site.match) for unit in site.matches]
            raised += [(unit, site.children) for unit in self._children(site)]
        potentials = np.zeros(self._size)
        if settling:
            potentials[: settling.circuit.size] = settling.potentials
        for unit, potential in raised:
            potentials[unit] = max(potentials[unit], potential)
        self._watch(phase, potentials)
