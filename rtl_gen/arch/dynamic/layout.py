"""The signals of a network with dynamics: a word for each row of units."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from amaranth import Signal

from pysim.arch.dynamic.gaps import Roles
from pysim.arch.dynamic.ranking import Division, Ranking
from pysim.arch.dynamic.settings import Dynamics
from pysim.arch.dynamic.templates import spare_rows
from pysim.arch.network.units import Network
from pysim.grammar.model import Rule
from rtl_gen.arch.dynamic.contest import Potentials
from rtl_gen.arch.dynamic.levels import ALL_OR_NOTHING, Levels, LevelSet, thresholds
from rtl_gen.lib.words import signal_name

Key = tuple[int, int]
"""A symbol and a length."""


class UnitRow:
    """A row of units, the first of which has the number `first`."""

    def __init__(self, first: int, width: int, steps: LevelSet, name: str) -> None:
        self.first = first
        self.width = width
        self.name = signal_name(name)
        self.level = Levels.signals(steps, width, name)
        self.on = Signal(width, name=signal_name(f"{name}_on"))


class MatchWord(UnitRow):
    def __init__(self, first: int, width: int, steps: LevelSet, name: str, parts: Division) -> None:
        super().__init__(first, width, steps, "_".join([name, *map(str, parts)]))
        self.division = parts
        self.offsets = [sum(parts[:index]) for index in range(len(parts))]
        """How far after the match unit each child starts."""


class Layout:
    def __init__(
        self, network: Network, dynamics: Dynamics, roles: Roles, spare_rules: int
    ) -> None:
        self.network, self.dynamics, self.roles = network, dynamics, roles
        self.ranking = ranking = Ranking(network.grammar, dynamics)
        ruled = sorted(
            ((row.rule, row) for row in network.rows if row.rule),
            key=lambda entry: ranking.key(entry[0], entry[1].division),
        )
        spares = sorted(spare_rows(network, spare_rules).items(), key=lambda entry: -entry[0][1][0])

        # Rows of one length feed each other only through unit rules, so this soon stops.
        self._steps = dict.fromkeys(network.symbol_rows, ALL_OR_NOTHING)
        for length in range(1, network.max_len + 1):
            for division in {key[1] for key, _ in spares if sum(key[1]) == length}:
                for parent in roles.parents:
                    self._steps[parent, length] |= self._spare_steps(division)
            before = None
            while before != self._steps:
                before = self._steps.copy()
                for rule, row in ruled:
                    if row.length == length:
                        self._steps[row.symbol, length] |= self._match_steps(rule, row.division)

        names = [symbol.name for symbol in network.grammar.symbols]
        self.markers = UnitRow(
            network.end_markers.first, network.max_len + 1, ALL_OR_NOTHING, "end"
        )
        self.symbols = {
            key: UnitRow(
                row.first, row.width, self._steps[key], f"{names[row.symbol]}_{row.length}"
            )
            for key, row in network.symbol_rows.items()
        }
        self.matches: dict[Key, list[tuple[Rule, MatchWord]]] = defaultdict(list)
        """Below each row of nonterminals, the strongest first."""
        for rule, row in ruled:
            steps, name = self._match_steps(rule, row.division), f"{names[row.symbol]}_match"
            word = MatchWord(row.first, row.width, steps, name, row.division)
            self.matches[row.symbol, row.length].append((rule, word))
        self.spares: dict[tuple[int, int], list[MatchWord]] = defaultdict(list)
        """By template and length, the strongest first."""
        for (template, division), first in spares:
            width, steps = network.max_len - sum(division) + 1, self._spare_steps(division)
            word = MatchWord(first, width, steps, f"spare{template}", division)
            self.spares[template, sum(division)].append(word)
        self.sites = {
            (n, side, length): Levels.signals(
                self._site_steps(length), words[0].width, f"spare{n}_{length}_site{side}"
            )
            for (n, length), words in self.spares.items()
            for side in (0, 1)
        }
        """The level of each template's left and right child, by template, side and length."""
        self.contests = {
            key: [Potentials() for _ in range(self.symbols[key].width)]
            for key, rivals in self.matches.items()
            if dynamics.mutual and len(rivals) > 1
        }
        """With mutual inhibition, one for each start in each row that has rival match units."""

    @property
    def match_words(self) -> Iterator[MatchWord]:
        yield from (word for rivals in self.matches.values() for _, word in rivals)
        yield from (word for words in self.spares.values() for word in words)

    def cutoff(self, rule: Rule) -> float | None:
        return None if self.ranking.is_cyclic(rule) else self.dynamics.cutoff

    def sons(self, length: int) -> list[int]:
        """The symbols that a template can have as a child of this length."""
        return [son for son in self.roles.children if (son, length) in self.network.symbol_rows]

    def children_of(self, rule: Rule, word: MatchWord) -> list[Levels]:
        """The children of a word of match units, each lined up with it."""
        places = zip(rule.rhs, word.division, word.offsets, strict=True)
        return [self.symbols[son, n].level.window(at, word.width) for son, n, at in places]

    def heard_by(self, template: int, word: MatchWord) -> list[Levels]:
        """As `children_of`, for a template's match units."""
        places = enumerate(zip(word.division, word.offsets, strict=True))
        return [self.sites[template, side, n].window(at, word.width) for side, (n, at) in places]

    def users(self, template: int, side: int, length: int) -> list[MatchWord]:
        """A template's words of match units that have a child of this length on this side."""
        words = (
            w for n in range(length, self.network.max_len + 1) for w in self.spares[template, n]
        )
        return [word for word in words if word.division[side : side + 1] == (length,)]

    def _match_steps(self, rule: Rule, division: Division) -> LevelSet:
        children = tuple(self._steps[child] for child in zip(rule.rhs, division, strict=True))
        return frozenset(thresholds(children, self.cutoff(rule)))

    def _spare_steps(self, division: Division) -> LevelSet:
        if len(division) == 1:
            return ALL_OR_NOTHING
        return frozenset(thresholds(tuple(map(self._site_steps, division)), self.dynamics.cutoff))

    def _site_steps(self, length: int) -> LevelSet:
        return ALL_OR_NOTHING.union(*(self._steps[son, length] for son in self.sons(length)))
