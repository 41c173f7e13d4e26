"""A network's match units in order of rank, with their links, as arrays."""

from __future__ import annotations

import bisect
import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pysim.arch.dynamic.ranking import Division, Ranking
from pysim.arch.dynamic.settings import Dynamics, Levels
from pysim.arch.network.units import Flags, Indices, Network, runs
from pysim.grammar.model import Rule, Span


class Match(NamedTuple):
    """A production instance: what one match unit stands for."""

    rule: Rule
    start: int
    division: Division

    @property
    def span(self) -> Span:
        return self.rule.lhs, self.start, sum(self.division)

    @property
    def parts(self) -> Iterator[Span]:
        start = self.start
        for symbol, length in zip(self.rule.rhs, self.division, strict=True):
            yield symbol, start, length
            start += length


class Strip(NamedTuple):
    """`width` match units from `first` on, each wired like the one before, a token later.

    The other fields are those of the first.
    """

    first: int
    width: int
    match: Match
    parent: int
    children: tuple[int, ...]


def unit_at(network: Network, span: Span) -> int:
    symbol, start, length = span
    return network.symbol_rows[symbol, length].first + start


def strip_at(network: Network, first: int, width: int, match: Match) -> Strip:
    children = tuple(unit_at(network, part) for part in match.parts)
    return Strip(first, width, match, unit_at(network, match.span), children)


def strips_of(network: Network) -> list[Strip]:
    return [
        strip_at(network, row.first, row.width, Match(row.rule, 0, row.division))
        for row in network.rows
        if row.rule
    ]


@dataclass(frozen=True, eq=False)
class Circuit:
    """Arrays with an entry for each match unit, the stronger first, and two with one per link."""

    dynamics: Dynamics
    size: int
    """The number of units of all kinds."""
    strips: Sequence[Strip]
    """In the order of their unit numbers."""
    units: Indices
    parents: Indices
    ends: Indices
    weights: Levels
    cyclic: Flags
    children: Indices
    owners: Indices
    """For each link from a child, the place of its match unit in the arrays above."""

    @classmethod
    def wire(cls, size: int, strips: Iterable[Strip], ranking: Ranking) -> Circuit:
        dynamics = ranking.dynamics
        ranked = sorted(strips, key=lambda s: ranking.key(s.match.rule, s.match.division))
        matches = [strip.match for strip in ranked]
        widths = np.array([strip.width for strip in ranked], np.int64)
        arities = np.array([len(strip.children) for strip in ranked], np.int64)
        link_widths = np.repeat(widths, arities)
        weights = [ranking.weight(m.rule, m.division) if dynamics.mutual else 1 for m in matches]
        return cls(
            dynamics,
            size,
            sorted(ranked, key=lambda strip: strip.first),
            units=runs([strip.first for strip in ranked], widths),
            parents=runs([strip.parent for strip in ranked], widths),
            ends=runs([match.start + sum(match.division) for match in matches], widths),
            weights=np.repeat(dynamics.arithmetic.weights(weights), widths),
            cyclic=np.repeat(np.array([ranking.is_cyclic(m.rule) for m in matches], bool), widths),
            children=runs([child for strip in ranked for child in strip.children], link_widths),
            owners=runs(np.repeat(widths.cumsum() - widths, arities), link_widths),
        )

    @cached_property
    def arities(self) -> Indices:
        return np.bincount(self.owners, minlength=len(self.units))

    def only(self, kept: Flags) -> Circuit:
        """The circuit in which all other match units stay at rest."""
        links = kept[self.owners]
        return dataclasses.replace(
            self,
            units=self.units[kept],
            parents=self.parents[kept],
            ends=self.ends[kept],
            weights=self.weights[kept],
            cyclic=self.cyclic[kept],
            children=self.children[links],
            owners=(kept.cumsum() - 1)[self.owners[links]],
        )

    def match(self, unit: int) -> Match:
        strip = self.strips[bisect.bisect_right(self.strips, unit, key=lambda s: s.first) - 1]
        return strip.match._replace(start=strip.match.start + unit - strip.first)

    def matches(self, chosen: Flags) -> list[Match]:
        """What the chosen match units stand for; `chosen` has a flag for every unit."""
        return [self.match(unit) for unit in self.units[chosen[self.units]].tolist()]
