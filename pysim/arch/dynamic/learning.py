"""A network that learns productions: locally, then everywhere, and later if need be (section 5)."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pysim.arch.dynamic.circuit import Circuit, Match, strip_at, strips_of, unit_at
from pysim.arch.dynamic.gaps import Inputs, ParseInputs, PoolInputs, Roles
from pysim.arch.dynamic.ranking import Division, Production, Ranking
from pysim.arch.dynamic.recruiting import FreeMatch, Group, Pools, Role, lessons, roles_in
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
    """A unit with no input stays at rest, so only those with some are stepped. A free match unit
    gets its number when it first responds, and another takes its place: none ever run out.
    """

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

    def propose(self, sentence: Sentence) -> Lesson:
        """What `teach` would give, with the network left as it is."""
        settling = Settling.of(self.network, self.circuit, sentence).settle()
        productions = dict.fromkeys(lessons(ParseInputs(self.network, self.roles, settling)))
        rules = [self.roles.rule(each) for each in productions if each not in self._rules]
        return Lesson(settling.status, settling.winners, rules)

    def parse(self, sentence: Sentence) -> Settling:
        """Parse with the learn units held at rest."""
        settling = Settling.of(self.network, self.circuit, sentence)
        self._show("parse", settling=settling)
        while settling.step():
            self._show("parse", settling=settling)
        return settling

    def learn_locally(self, sentence: Sentence) -> Lesson:
        """Parse, and let free match units fill the gaps of a near miss, there alone (5.1)."""
        settling = Settling.of(self.network, self.circuit, sentence)
        groups: dict[Span, Group] = {}
        fixed: dict[int, Match] = {}
        running = True
        while running:
            self._show("local" if groups else "parse", groups.values(), settling)
            inputs = ParseInputs(self.network, self.roles, settling)
            running = settling.step() | self._step(groups.values(), inputs)
            fixed |= self._recruit(groups.values())
            for span in inputs.stirred():
                if span not in groups:
                    held = bool(settling.level[unit_at(self.network, span)])
                    groups[span], running = Group(span, held=held), True
            for group in groups.values():
                for match in filter(lambda match: match.top_down, group.free):
                    settling.on[self._sons(group, match)] = True
        self._unspread |= fixed
        return Lesson(settling.status, settling.winners, self._rank(fixed.values()))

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

        lhs, rhs = production
        fixed = self.instances(production)
        sons = {role: son for role, son in roles_in(production) if role != "parent"}
        inputs = PoolInputs(self.network, sons, {(match.span, match.division) for match in fixed})
        groups = [Group(span, held=True) for span in self._spans_of(lhs)]
        primed = [unit_at(self.network, span) for son in rhs for span in self._spans_of(son)]
        driven |= dict.fromkeys(primed, PRIMED)
        self._show("global", groups, driven=driven)
        driven |= dict.fromkeys(fixed.values(), PRIMED)
        while groups:
            stirring = [group for group in groups if group.step(inputs)]
            self._recruit(groups)
            if not any(group.responding or not group.learn.exhausted for group in stirring):
                break
            self._show("global", groups, driven=driven)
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
        groups = [Group.rehearsing(m.span, m.division, m.rule.rhs, u) for u, m in matches.items()]
        running, quiet = bool(groups), PoolInputs(self.network, {}, ())
        while running:
            self._show("deferred", groups)
            running = self._step(groups, quiet)
        self.learn_globally()

    def _step(self, groups: Collection[Group], inputs: Inputs) -> bool:
        return any([self._pools.step(groups), *(group.step(inputs) for group in groups)])

    def _instance(self, group: Group, free: FreeMatch) -> Match:
        production = group.span[0], free.sons
        rule = self._rules.get(production) or self.roles.rule(production)
        return Match(rule, group.span[1], free.division)

    def _recruit(self, groups: Iterable[Group]) -> dict[int, Match]:
        """Number the free match units that have just left rest, and add their links."""
        fresh = [(self._instance(g, f), f) for g in groups for f in g.responding if not f.number]
        fresh.sort(key=lambda pair: (sum(pair[0].division), pair[0].division, pair[0].start))
        recruits: dict[int, Match] = {}
        for match, free in fresh:
            last, free.number = self._strips[-1] if recruits else None, self._size
            if last and match == last.match._replace(start=last.match.start + last.width):
                self._strips[-1] = last._replace(width=last.width + 1)
            else:
                self._strips.append(strip_at(self.network, free.number, 1, match))
                self._fixed_at.append(self._clock)
            self.added.append(AddedUnit("match", match=match))
            recruits[free.number] = match
            self._circuit = None
        return recruits

    def _rank(self, matches: Iterable[Match]) -> list[Rule]:
        """The new rules among these, which are ranked below all others, from left to right."""
        known = len(self.learned)
        for rule, _, _ in sorted(matches, key=lambda match: (match.start, match.division)):
            if rule[:2] not in self._rules:
                self._rules[rule[:2]] = rule
                self._ranking.append(rule)
                self.learned.append(rule)
        return self.learned[known:]

    def _spans_of(self, symbol: int) -> Iterator[Span]:
        for row in self.network.symbol_rows.values():
            if row.symbol == symbol:
                yield from ((symbol, start, row.length) for start in range(row.width))

    def _sons(self, group: Group, free: FreeMatch) -> list[int]:
        return [unit_at(self.network, part) for part in self._instance(group, free).parts]

    def _number(self, unit: AddedUnit) -> int:
        if unit not in self._numbers:
            self._numbers[unit] = self._size
            self.added.append(unit)
        return self._numbers[unit]

    def _show(
        self,
        phase: str,
        groups: Iterable[Group] = (),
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
        for group in groups:
            raised.append((unit_at(self.network, group.span), group.nonterminal))
            raised.append((self._number(AddedUnit("learn", group.span)), group.learn.potential))
            for match in group.responding:
                raised.append((match.number or 0, match.potential))
                raised += [(unit, match.top_down) for unit in self._sons(group, match)]
        potentials = np.zeros(self._size)
        if settling:
            potentials[: settling.circuit.size] = settling.potentials
        for unit, potential in raised:
            potentials[unit] = max(potentials[unit], potential)
        self._watch(phase, potentials)
