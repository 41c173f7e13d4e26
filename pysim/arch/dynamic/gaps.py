"""The links into the learn units and the free match units (section 5.1).

Each function here gives what some unit receives from its neighbours at one step. None follows the
tree, or decides what is learned: `recruiting` has the units that do.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Protocol

import numpy as np

from pysim.arch.dynamic.ranking import Division, Production
from pysim.arch.dynamic.settling import Settling
from pysim.arch.network.units import Flags, Network, UnitKind
from pysim.grammar.analysis import nullable
from pysim.grammar.model import Grammar, Rule, Span


class Roles:
    """The symbols that a learned rule may use.

    A child cannot be one that may be empty: the rule would then imply others, and the network would
    no longer be that of the grown grammar.
    """

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        optional = nullable(grammar)
        self.parents = grammar.nonterminals
        self.words = tuple(s for s in grammar.terminals if grammar.symbols[s].tokens)
        self.phrases = tuple(s for s in grammar.nonterminals if s not in optional)
        self.children = (*self.words, *self.phrases)

    def allow(self, production: Production) -> bool:
        """A rule has one terminal, or two symbols of either kind."""
        lhs, rhs = production
        sons = self.words if len(rhs) == 1 else self.children
        return lhs in self.parents and len(rhs) in (1, 2) and all(son in sons for son in rhs)

    def rule(self, production: Production) -> Rule:
        return Rule(*production, self._grammar.symbols[production[0]].location)

    def renames(self, rule: Rule) -> bool:
        """Whether the rule only gives a phrase a second name, which learning does not hear."""
        return len(rule.rhs) == 1 and rule.rhs[0] in self.phrases


class Inputs(Protocol):
    """What reaches the learning units from the rest of the network."""

    def inhibits_learning(self, span: Span) -> bool:
        """At the learn unit of this nonterminal unit."""

    def site(self, role: str, start: int, length: int) -> Sequence[int]:
        """The symbols that are active at a free match unit's `left`, `right` or `only` site."""

    def inhibits_division(self, span: Span, division: Division) -> bool:
        """Whether a fixed match unit of the same division is primed."""


class ParseInputs:
    """The inputs during a parse, as they stand at one step.

    A learn unit is inhibited by each match unit of its nonterminal that is primed, or that is
    partially primed and has no input from some nonterminal child, which can learn for itself.
    A nonterminal feeds the sites if it is primed, unless by a unit rule; it then inhibits the
    link from a word in the same place.
    """

    def __init__(self, network: Network, roles: Roles, settling: Settling) -> None:
        self._network, self._roles, self._circuit = network, roles, settling.circuit
        self._active, self._primed = settling.level > 0, settling.primed
        self._top_down = settling.top_down

    def stirred(self) -> list[Span]:
        """The nonterminals whose learn units are about to leave rest, from left to right."""
        if not self._top_down.any():
            return []
        units = np.flatnonzero(self._top_down & ~self._inhibited).tolist()
        spans = (span for span in map(self._network.span, units) if span[0] in self._roles.parents)
        return sorted(spans, key=lambda span: span[1])

    def inhibits_learning(self, span: Span) -> bool:
        symbol, start, length = span
        return bool(self._inhibited[self._network.symbol_rows[symbol, length].first + start])

    def site(self, role: str, start: int, length: int) -> Sequence[int]:
        words, phrases = self._heard
        return (role != "only" and phrases.get((start, length))) or words.get((start, length), ())

    def inhibits_division(self, span: Span, division: Division) -> bool:
        """A primed match unit inhibits the learn unit as well, so this link adds nothing."""
        return False

    @cached_property
    def _inhibited(self) -> Flags:
        circuit = self._circuit
        is_phrase = self._network.kinds[circuit.children] == UnitKind.NONTERMINAL
        silent = circuit.owners[is_phrase & ~self._primed[circuit.children]]
        inhibiting = self._primed[circuit.units]
        inhibiting[silent] = self._active[circuit.units[silent]]
        inhibited = np.zeros(circuit.size, np.bool_)
        inhibited[circuit.parents[inhibiting]] = True
        return inhibited

    @cached_property
    def _heard(self) -> tuple[Mapping[tuple[int, int], list[int]], ...]:
        network, roles = self._network, self._roles
        words, phrases = defaultdict(list), defaultdict(list)
        is_word = self._primed[: network.size] & (network.kinds == UnitKind.TERMINAL)
        for symbol, start, length in map(network.span, np.flatnonzero(is_word).tolist()):
            words[start, length].append(symbol)
        for match in self._circuit.matches(self._primed):
            if match.rule.lhs in roles.phrases and not roles.renames(match.rule):
                phrases[match.span[1:]].append(match.rule.lhs)
        return words, phrases


class PoolInputs:
    """The inputs in the global learn state (5.2): the pools prime each son at every position.

    The global unit cancels all inhibition of learn units. `primed` has the places of the fixed
    match units that these sons prime.
    """

    def __init__(
        self, network: Network, sons: Mapping[str, int], primed: Collection[tuple[Span, Division]]
    ) -> None:
        self._rows, self._sons, self._primed = network.symbol_rows, sons, primed

    def inhibits_learning(self, span: Span) -> bool:
        return False

    def site(self, role: str, start: int, length: int) -> Sequence[int]:
        son = self._sons.get(role)
        return [son] if son is not None and (son, length) in self._rows else []

    def inhibits_division(self, span: Span, division: Division) -> bool:
        return (span, division) in self._primed
