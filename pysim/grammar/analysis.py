"""Facts about a grammar's symbols, each found in near-linear time."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import lru_cache
from itertools import chain
from operator import attrgetter

from pysim.grammar.model import Grammar, Rule
from pysim.grammar.sentences import token_name
from pysim.graphs import closure_by_levels, components

_LONGEST = 10**18  # lengths stop here: rules that double them would take quadratic memory
_SWEEPS = 12
_BRACKETS = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)


@lru_cache(maxsize=1)
def shortest_lengths(grammar: Grammar) -> Mapping[int, int]:
    """The length of each symbol's shortest sentence. A symbol that derives none is left out."""
    uses: list[list[int]] = [[] for _ in grammar.symbols]
    for index, rule in enumerate(grammar.rules):
        for symbol in rule.rhs:
            uses[symbol].append(index)
    owners = [rule.lhs for rule in grammar.rules]
    waiting = [len(rule.rhs) for rule in grammar.rules]
    totals = [0] * len(grammar.rules)
    # The symbols that have a sentence of each length, and a heap of those lengths.
    found = {
        0: [lhs for lhs, count in zip(owners, waiting, strict=True) if not count],
        1: [number for number, symbol in enumerate(grammar.symbols) if symbol.tokens],
    }
    lengths = [0, 1]
    shortest: dict[int, int] = {}
    while lengths:
        for symbol in found[length := heapq.heappop(lengths)]:  # which may grow meanwhile
            if symbol in shortest:
                continue
            shortest[symbol] = length
            for index in uses[symbol]:
                totals[index] += length
                waiting[index] -= 1
                if not waiting[index] and owners[index] not in shortest:
                    if (total := min(totals[index], _LONGEST)) not in found:
                        found[total] = []
                        heapq.heappush(lengths, total)
                    found[total].append(owners[index])
    return shortest


@lru_cache(maxsize=1)
def productive(grammar: Grammar) -> Set[int]:
    """The symbols that derive some sentence."""
    terminals = {number for number, symbol in enumerate(grammar.symbols) if symbol.tokens}
    found = _swept(grammar, terminals)
    return shortest_lengths(grammar).keys() if found is None else found


def nullable(grammar: Grammar) -> set[int]:
    """The symbols that derive the empty sentence."""
    if all(map(attrgetter("rhs"), grammar.rules)):
        return set()
    return {symbol for symbol, length in shortest_lengths(grammar).items() if length == 0}


def _swept(grammar: Grammar, found: set[int]) -> set[int] | None:
    """All that derive some row of these symbols, if a few sweeps, up and down, are enough."""
    rules: Sequence[Rule] = grammar.rules
    for _ in range(_SWEEPS):
        before, waiting = len(found), []
        for rule in reversed(rules):
            if rule.lhs in found:
                continue
            if found.issuperset(rule.rhs):
                found.add(rule.lhs)
            else:
                waiting.append(rule)
        if len(found) == before:
            return found
        rules = waiting
    return None


@lru_cache(maxsize=1)
def reachable(grammar: Grammar) -> Set[int]:
    """The symbols that the start symbol leads to, itself included."""
    return reached_from(grammar, [grammar.start])


def reached_from(grammar: Grammar, roots: Iterable[int], known: Set[int] = frozenset()) -> set[int]:
    """The roots and all that they lead to, without the `known` symbols and what lies beyond."""

    def children(symbols: set[int]) -> set[int]:
        rules = chain.from_iterable(map(grammar.rules_of.__getitem__, symbols))
        return set(chain.from_iterable(map(attrgetter("rhs"), rules))) - known

    return closure_by_levels(set(roots) - known, children)


def brackets_opened(grammar: Grammar) -> list[int]:
    """How many more brackets each symbol opens than it closes, or 0 if its rules differ."""
    opened = [0] * len(grammar.symbols)
    for symbol, *others in components(range(len(grammar.symbols)), grammar.children):
        tokens = grammar.symbols[symbol].tokens
        if tokens is None:
            counts = {sum(opened[s] for s in rule.rhs) for rule in grammar.rules_of[symbol]}
        else:
            counts = {_BRACKETS.get(token_name(grammar.alphabet, token), 0) for token in tokens}
        if len(counts) == 1 and not others:
            opened[symbol] = counts.pop()
    return opened
