"""One column of the network: the units whose spans end at the newest token.

All columns are alike, so one can serve for every token if it remembers what it was. The column is
a graph of ORs of ANDs, in which an input may be taken as it was some tokens ago.
"""

from __future__ import annotations

import enum
from typing import NamedTuple

from pysim.grammar.lengths import possible_lengths
from pysim.grammar.lowering.pipeline import Lowered
from pysim.graphs import closure, set_bits

NOTHING = -1
"""In place of a symbol: the empty beginning of the sentence."""


class Role(enum.Enum):
    FIRST = "this is the sentence's first token"
    LATER = "this is not its first token"
    TOKEN = "the token is one of the terminal's"
    LATER_TOKEN = "it is, and it is not the first"
    SPAN = "the symbol spans the last `length` tokens"
    PREFIX = "the symbol spans the whole sentence so far"
    AFTER = "the symbol spanned the whole sentence `length` tokens ago"
    JOIN = "the symbol, then the floating symbol `right`, span the whole sentence so far"
    WITHIN = "the last `length` tokens belong to one sentence"
    MATCH = "they do, and the symbol spans them"


INPUT_ROLES = (Role.FIRST, Role.LATER, Role.TOKEN)


class Unit(NamedTuple):
    role: Role
    symbol: int = NOTHING
    length: int = 0
    right: int = NOTHING


class Tap(NamedTuple):
    unit: Unit
    age: int = 0


Term = tuple[Tap, ...]
FIRST, LATER = Unit(Role.FIRST), Unit(Role.LATER)


class Column:
    """Units are made up on demand, so those that no output depends on never exist."""

    def __init__(self, lowered: Lowered, max_len: int | None) -> None:
        self.grammar = lowered.grammar
        self.floating = lowered.floating
        self.max_len = max_len if max_len and self.floating else 1
        self.lengths = possible_lengths(self.grammar, self.max_len)

    @property
    def verdict(self) -> Unit:
        return Unit(Role.PREFIX, self.grammar.start)

    @property
    def matches(self) -> list[Unit]:
        start = self.grammar.start
        return [Unit(Role.MATCH, start, length) for length in set_bits(self.lengths[start])]

    def terms(self, unit: Unit) -> list[Term]:
        """A unit that is not an input is true if all the taps of any one of these terms are."""
        role, symbol, length, right = unit
        match role:
            case Role.SPAN:
                return self._span_terms(symbol, length)
            case Role.PREFIX:
                return self._prefix_terms(symbol)
            case Role.JOIN:
                return self._join_terms(symbol, right)
            case Role.LATER_TOKEN:
                return [(Tap(Unit(Role.TOKEN, symbol)), Tap(LATER))]
            case Role.AFTER | Role.WITHIN if length > 1:
                return [(Tap(unit._replace(length=length - 1), 1), Tap(LATER))]
            case Role.AFTER if symbol != NOTHING:
                return [(Tap(Unit(Role.PREFIX, symbol), 1), Tap(LATER))]
            case Role.AFTER:
                return [(Tap(FIRST),)]
            case Role.WITHIN:
                return [(Tap(FIRST),), (Tap(LATER),)]
            case _:
                return [(Tap(self._span(symbol, length)), Tap(Unit(Role.WITHIN, length=length)))]

    def _span(self, symbol: int, length: int) -> Unit:
        if self.grammar.is_terminal(symbol):
            return Unit(Role.TOKEN, symbol)
        return Unit(Role.SPAN, symbol, length)

    def _span_terms(self, symbol: int, length: int) -> list[Term]:
        terms: list[Term] = []
        for rule in self.grammar.rules_of[symbol]:
            left, right = rule.rhs[0], rule.rhs[-1]
            if len(rule.rhs) == 1:
                if self.lengths[left] >> length & 1:
                    terms.append((Tap(self._span(left, length)),))
                continue
            terms += [
                (Tap(self._span(left, length - n), n), Tap(self._span(right, n)))
                for n in set_bits(self.lengths[right] & (1 << length) - 1)
                if self.lengths[left] >> length - n & 1
            ]
        return terms

    def _prefix_terms(self, symbol: int) -> list[Term]:
        grammar = self.grammar

        def anchored_children(parent: int) -> list[int]:
            return [] if parent in self.floating else grammar.unit_children(parent)

        # Unit rules are written out: a loop of single bits has no spare clock to pass them on.
        terms: list[Term] = []
        for part in sorted(closure([symbol], anchored_children)):
            if grammar.is_terminal(part):
                terms.append((Tap(Unit(Role.TOKEN, part)), Tap(FIRST)))
            elif part in self.floating:
                terms.append((Tap(Unit(Role.JOIN, NOTHING, right=part)),))
            else:
                pairs = (rule.rhs for rule in grammar.rules_of[part] if len(rule.rhs) == 2)
                terms += [self._prefix_term(*pair) for pair in pairs]
        return list(dict.fromkeys(terms))

    def _prefix_term(self, left: int, right: int) -> Term:
        if self.grammar.is_terminal(right):
            return Tap(Unit(Role.PREFIX, left), 1), Tap(Unit(Role.LATER_TOKEN, right))
        return (Tap(Unit(Role.JOIN, left, right=right)),)

    def _join_terms(self, left: int, right: int) -> list[Term]:
        shortest = 0 if left == NOTHING else next(set_bits(self.lengths[left]), self.max_len)
        return [
            (Tap(Unit(Role.AFTER, left, length)), Tap(self._span(right, length)))
            for length in set_bits(self.lengths[right])
            if shortest + length <= self.max_len
        ]
