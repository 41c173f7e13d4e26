"""What a settled near miss has to teach: where it has gaps, and what lies in them (section 5.1)."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from pysim.arch.dynamic.circuit import Match, unit_at
from pysim.arch.dynamic.ranking import Production
from pysim.arch.dynamic.settling import Settling
from pysim.arch.network.units import Network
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


def lessons(
    network: Network, roles: Roles, settling: Settling, tokens: int
) -> dict[Span, list[Match]]:
    """For each unit whose learn unit would fire, the production instances that it would learn.

    A learn unit fires if its nonterminal is expected but not primed, unless the fault lies with a
    nonterminal further down. Nothing here changes once priming has stopped.
    """
    primed = settling.primed
    active = {match.span: match for match in settling.circuit.matches(settling.level > 0)}
    phrases: dict[tuple[int, int], list[int]] = defaultdict(list)
    for span, match in active.items():
        heard = span[0] in roles.phrases and not roles.renames(match.rule)
        if heard and primed[unit_at(network, span)]:
            phrases[span[1:]].append(span[0])

    def words(start: int) -> list[int]:
        return [word for word in roles.words if primed[unit_at(network, (word, start, 1))]]

    def site(start: int, length: int) -> list[int]:
        return phrases[start, length] or (words(start) if length == 1 else [])

    def responses(symbol: int, start: int, length: int) -> Iterator[Match]:
        """A free match unit responds if each of its sites has exactly one active input."""
        if length == 1 and len(found := words(start)) == 1:
            yield Match(roles.rule((symbol, tuple(found))), start, (1,))
        for split in range(1, length):
            left, right = site(start, split), site(start + split, length - split)
            if len(left) == len(right) == 1:
                rule = roles.rule((symbol, (*left, *right)))
                yield Match(rule, start, (split, length - split))

    def missing(span: Span) -> bool:
        return not network.grammar.is_terminal(span[0]) and not primed[unit_at(network, span)]

    gaps = []
    root = (network.grammar.start, 0, tokens)
    spans = [root] if root in active and missing(root) else []
    for span in spans:  # grows on the way down
        below = list(filter(missing, active[span].parts)) if span in active else []
        spans += below
        if not below and span[0] in roles.parents:
            gaps.append(span)
    return {gap: list(responses(*gap)) for gap in sorted(gaps, key=lambda span: span[1])}
