"""Grammars that come out of learning: with new rules, or with preferences as probabilities."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Iterable, Sequence

from pysim.arch.dynamic.ranking import Production
from pysim.arch.dynamic.reading import TreeReader
from pysim.grammar.model import Grammar, Rule


def with_rules(grammar: Grammar, learned: Sequence[Rule]) -> Grammar:
    """In a PCFG, a new rule gets an equal share among its left side's, and the others make room."""
    rules = [*grammar.rules, *learned]
    if grammar.weighted:
        before, after = Counter(r.lhs for r in grammar.rules), Counter(r.lhs for r in rules)
        rules = [
            rule._replace(
                probability=1 / after[rule.lhs]
                if rule.probability is None
                else rule.probability * (before[rule.lhs] / after[rule.lhs])
            )
            for rule in rules
        ]
    return dataclasses.replace(grammar, rules=tuple(rules))


class Preferences:
    """How often each rule's match units have won (section 3).

    Each left side starts with one win for each of its rules; a PCFG shares them by probability.
    """

    def __init__(self, reader: TreeReader) -> None:
        self._reader = reader
        self.wins: Counter[Production] = Counter()
        self._totals: Counter[int] = Counter()

    def note(self, winners: Iterable[Rule]) -> None:
        for rule in winners:
            self.wins[rule[:2]] += 1
            self._totals[rule.lhs] += 1

    def of_match(self, rule: Rule) -> float | None:
        """The share of the user's rule behind one of the network's."""
        source = self._reader.source(rule[:2])
        return self._share(source[0]) if source else None

    def grammar(self) -> Grammar:
        grammar = self._reader.grammar
        rules = tuple(rule._replace(probability=self._share(rule)) for rule in grammar.rules)
        return dataclasses.replace(grammar, rules=rules)

    def _share(self, rule: Rule) -> float:
        rivals = len(self._reader.grammar.rules_of[rule.lhs])
        prior = 1 if rule.probability is None else rule.probability * rivals
        return (self.wins[rule[:2]] + prior) / (self._totals[rule.lhs] + rivals)
