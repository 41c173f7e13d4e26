"""Choices that add nothing, because another choice of their rule matches all that they do."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

from pysim.engine.recogniser import Recogniser
from pysim.grammar.analysis import shortest_lengths
from pysim.grammar.exclusion import is_within
from pysim.grammar.model import Grammar, Rule
from pysim.grammar.regular import dfa_of, grammar_of
from pysim.graphs import gather

# This is advice, so the search gives up rather than keep the user waiting.
_MAX_RULES = 50_000
_EFFORT = 150_000  # about one for each rule that is visited
_COST_OF_AUTOMATON = 20  # for each of its rules
_STEPS = 20_000  # in one comparison
_LONGEST_EXAMPLE = 200
_SYMBOLS_SHOWN = 6


def swallowed_choices(grammar: Grammar) -> list[dict[str, Any]]:
    """Each regular choice that is found to swallow others, those nearest to the start first."""
    if len(grammar.rules) > _MAX_RULES:
        return []
    found: dict[str, dict[str, Any]] = {}
    for wide, narrow in _Comparer(grammar).run():
        entry = {
            "rule": grammar.symbols[wide.lhs].name.partition("<")[0],
            "location": str(wide.location),
            "by": _shown(grammar, wide),
            "choices": [_shown(grammar, rule) for rule in narrow],
        }
        found.setdefault(str(wide.location), entry)
    return list(found.values())


def _shown(grammar: Grammar, rule: Rule) -> str:
    symbols = (grammar.symbols[symbol] for symbol in rule.rhs[:_SYMBOLS_SHOWN])
    names = ["(...)" if s.hidden else repr(s.name) if s.tokens else s.name for s in symbols]
    return " ".join(names + ["..."] * (len(rule.rhs) > _SYMBOLS_SHOWN))


class _Comparer:
    """Two choices are compared in full only if their tokens and a shortest sentence allow it."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar, self._effort = grammar, _EFFORT
        self._examples: dict[int, tuple[int, ...]] = {}
        for symbol, length in shortest_lengths(grammar).items():  # each after those that it needs
            if tokens := grammar.symbols[symbol].tokens:
                self._examples[symbol] = (min(tokens),)
            elif length <= _LONGEST_EXAMPLE:
                rows = map(self._example, grammar.rules_of[symbol])
                self._examples[symbol] = min((row for row in rows if row is not None), key=len)
        graph = list(map(grammar.children, range(len(grammar.symbols))))
        self._tokens = gather(graph, [sum(1 << t for t in s.tokens or ()) for s in grammar.symbols])

    def _example(self, rule: Rule) -> tuple[int, ...] | None:
        if not all(symbol in self._examples for symbol in rule.rhs):
            return None
        return tuple(itertools.chain.from_iterable(map(self._examples.__getitem__, rule.rhs)))

    def run(self) -> Iterator[tuple[Rule, list[Rule]]]:
        grammar = self._grammar
        order, seen = [grammar.start], {grammar.start}
        for symbol in order:
            fresh = [
                child for child in dict.fromkeys(grammar.children(symbol)) if child not in seen
            ]
            order += fresh
            seen.update(fresh)
            if symbol == grammar.start and grammar.starts:
                continue  # `matched` tells these apart
            examples = ((rule, self._example(rule)) for rule in grammar.rules_of[symbol])
            left = {rule: example for rule, example in examples if example is not None and rule.rhs}
            for wide in reversed(list(left)):  # a catch-all is usually last
                if self._effort < 0:
                    return
                if wide in left and (narrow := self._within(wide, left)):
                    yield wide, narrow
                    left = {rule: left[rule] for rule in left if rule not in narrow}

    def _within(self, wide: Rule, examples: dict[Rule, tuple[int, ...]]) -> list[Rule]:
        grammar, tokens = self._grammar, 0
        for symbol in wide.rhs:
            tokens |= self._tokens[symbol]
        self._effort -= len(examples) // 10
        rules = [
            rule
            for rule, example in examples.items()
            if rule is not wide and len(example) >= len(examples[wide])
            if not any(self._tokens[symbol] & ~tokens for symbol in rule.rhs)
        ]
        if not rules:
            return []
        part = grammar_of(grammar, [wide.rhs])
        accepts = Recogniser(part).accepts
        self._effort -= len(part.rules) + len(grammar.symbols) // 10 + 10 * len(rules)
        rules = [rule for rule in rules if accepts([(token,) for token in examples[rule]])]
        if not rules or _COST_OF_AUTOMATON * len(part.rules) > self._effort:
            return []
        self._effort -= _COST_OF_AUTOMATON * len(part.rules) + 200 * len(rules)
        dfa = dfa_of(grammar, [wide.rhs])
        return [rule for rule in rules if dfa and is_within(grammar, [rule.rhs], dfa, _STEPS)]
