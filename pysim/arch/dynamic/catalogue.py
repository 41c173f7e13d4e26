"""What each unit of a traced network is, whether the plain network has it or learning added it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pysim.arch.dynamic.circuit import Match, unit_at
from pysim.arch.dynamic.learning import AddedUnit
from pysim.arch.dynamic.reading import rule_text
from pysim.arch.network.units import Network
from pysim.grammar.model import Span


class Entry(NamedTuple):
    kind: str
    """`terminal`, `nonterminal`, `match` or `end_marker`, or that of an `AddedUnit`."""
    name: str
    span: Span | None = None
    """The unit's own, or that of the nonterminal unit that it serves."""
    children: tuple[int, ...] = ()


@dataclass(frozen=True)
class Catalogue:
    network: Network
    added: Sequence[AddedUnit] = ()

    def __getitem__(self, unit: int) -> Entry:
        network = self.network
        if unit >= network.size:
            return self._added(self.added[unit - network.size])
        row = network.rows[network.row_of[unit]]
        if row.rule:
            return self._match(Match(row.rule, unit - row.first, row.division))
        return Entry(row.kind.name.lower(), network.name(unit), network.span(unit))

    def _match(self, match: Match) -> Entry:
        network = self.network
        children = tuple(unit_at(network, part) for part in match.parts)
        parent = network.name(unit_at(network, match.span))
        name = f"{parent} -> {' '.join(map(network.name, children))}"
        return Entry("match", name, match.span, children)

    def _added(self, unit: AddedUnit) -> Entry:
        network = self.network
        if unit.match:
            return self._match(unit.match)
        if unit.span:
            return Entry(unit.kind, f"learn {network.name(unit_at(network, unit.span))}", unit.span)
        if unit.role:
            role, symbol = unit.role
            return Entry(unit.kind, f"{network.grammar.symbols[symbol].name}.{role}")
        if unit.production:
            return Entry(unit.kind, rule_text(network.grammar, unit.production))
        return Entry(unit.kind, "global learn")
