"""Test sentences that fill the stack, which random ones hardly ever do."""

from __future__ import annotations

import bisect
import random
from collections.abc import Iterator, Sequence
from functools import cache

from pysim.automata.pushdown import PushdownAutomaton
from pysim.grammar.analysis import shortest_lengths
from pysim.grammar.model import Grammar
from pysim.graphs import closure, components

MAX_TOKENS = 20_000
_MAX_STEPS = 1 << 15
_SIDE_STEPS = 12

_Step = tuple[list[int], int, list[int]]
"""One rule on the way down: the tokens before, the symbol to go on with, and the tokens after."""


def deep_sentences(
    grammar: Grammar, automaton: PushdownAutomaton, capacity: int, seed: int
) -> Iterator[list[int]]:
    """For each recursion: a sentence that just fits the stack, and one that just does not."""
    for cycle in components([grammar.start], grammar.children):
        if set(cycle) & set(automaton.recursive):
            yield from _Nester(grammar, set(cycle), seed).around(automaton, capacity)


class _Nester:
    """Walks at random among rules that lead to each other, and keeps everything else short."""

    def __init__(self, grammar: Grammar, cycle: set[int], seed: int) -> None:
        self._grammar = grammar
        self._cycle = cycle
        self._random = random.Random(seed)
        self._shortest = shortest_lengths(grammar)
        self._found_at = {symbol: index for index, symbol in enumerate(self._shortest)}
        self._rules = [
            [rule.rhs for rule in rules if all(part in self._shortest for part in rule.rhs)]
            for rules in grammar.rules_of
        ]
        parents: list[list[int]] = [[] for _ in grammar.symbols]
        for lhs, rules in enumerate(self._rules):
            for part in {part for rhs in rules for part in rhs}:
                parents[part].append(lhs)
        self._leading_there = closure(cycle, parents.__getitem__)
        self._shortest_rule = cache(lambda symbol: min(self._rules[symbol], key=self._size))

    def around(self, automaton: PushdownAutomaton, capacity: int) -> Iterator[list[int]]:
        steps: list[_Step] = [([], self._grammar.start, [])]
        tokens = 0
        while len(steps) < _MAX_STEPS and tokens < MAX_TOKENS:
            if (step := self._step(steps[-1][1], nested_sides=True)) is None:
                return
            steps.append(step)
            tokens += len(step[0]) + len(step[2])
            if len(steps).bit_count() == 1 and _depth(automaton, self._text(steps)) > capacity:
                break
        fitting = bisect.bisect(
            range(1, len(steps)), capacity, key=lambda n: _depth(automaton, self._text(steps[:n]))
        )
        yield from (self._text(steps[:count]) for count in (fitting, fitting + 1) if count)

    def _step(self, symbol: int, *, nested_sides: bool) -> _Step | None:
        goal = self._cycle if symbol in self._cycle else self._leading_there
        ways = [
            (rhs, at)
            for rhs in self._rules[symbol]
            for at, part in enumerate(rhs)
            if part in goal and sum(map(self._shortest.__getitem__, rhs)) < MAX_TOKENS
        ]
        if not ways:
            return None
        rhs, at = min(self._random.choices(ways, k=2), key=lambda way: len(way[0]))
        side = self._side if nested_sides else self._short
        before, after = ([t for s in parts for t in side(s)] for parts in (rhs[:at], rhs[at + 1 :]))
        return before, rhs[at], after

    def _side(self, symbol: int) -> list[int]:
        """Sometimes nested a little, so that the stack also goes up and down on its way."""
        steps: list[_Step] = [([], symbol, [])]
        wanted = self._random.randrange(-_SIDE_STEPS, _SIDE_STEPS) * (symbol in self._cycle)
        while len(steps) < wanted and (step := self._step(steps[-1][1], nested_sides=False)):
            steps.append(step)
        return self._text(steps)

    def _text(self, steps: Sequence[_Step]) -> list[int]:
        before = [token for step in steps for token in step[0]]
        after = [token for step in reversed(steps) for token in step[2]]
        return [*before, *self._short(steps[-1][1]), *after]

    def _short(self, symbol: int) -> list[int]:
        tokens, pending = [], [symbol]
        while pending:
            symbol = pending.pop()
            if choices := self._grammar.symbols[symbol].tokens:
                tokens.append(min(choices))
            elif self._shortest[symbol]:
                pending += reversed(self._shortest_rule(symbol))
        return tokens

    def _size(self, rhs: Sequence[int]) -> tuple[int, int]:
        """Of rules equally short, the one that was found first cannot lead back to its symbol."""
        found_at = max(map(self._found_at.__getitem__, rhs))
        return sum(map(self._shortest.__getitem__, rhs)), found_at


def _depth(automaton: PushdownAutomaton, tokens: Sequence[int]) -> int:
    return max(len(stack) for _, stack in automaton.run(tokens))
