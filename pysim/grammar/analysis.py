"""Facts about a grammar's symbols, each found in near-linear time."""

from __future__ import annotations

import heapq
from collections.abc import Mapping
from functools import lru_cache

from pysim.grammar.model import Grammar
from pysim.grammar.sentences import token_name
from pysim.graphs import closure, components

_LONGEST = 10**18  # lengths stop here: rules that double them would take quadratic memory
_BRACKETS = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)


@lru_cache(maxsize=1)
def shortest_lengths(grammar: Grammar) -> Mapping[int, int]:
    """The length of each symbol's shortest sentence. A symbol that derives none is left out."""
    uses: list[list[int]] = [[] for _ in grammar.symbols]
    for index, rule in enumerate(grammar.rules):
        for symbol in rule.rhs:
            uses[symbol].append(index)
    waiting = [len(rule.rhs) for rule in grammar.rules]
    totals = [0] * len(grammar.rules)
    queue = [(0, rule.lhs) for rule in grammar.rules if not rule.rhs]
    queue += [(1, symbol) for symbol in grammar.terminals if grammar.symbols[symbol].tokens]
    heapq.heapify(queue)
    shortest: dict[int, int] = {}
    while queue:
        length, symbol = heapq.heappop(queue)
        if symbol in shortest:
            continue
        shortest[symbol] = length
        for index in uses[symbol]:
            totals[index] += length
            waiting[index] -= 1
            if not waiting[index]:
                heapq.heappush(queue, (min(totals[index], _LONGEST), grammar.rules[index].lhs))
    return shortest


def nullable(grammar: Grammar) -> set[int]:
    """The symbols that derive the empty sentence."""
    return {symbol for symbol, length in shortest_lengths(grammar).items() if length == 0}


def reachable(grammar: Grammar) -> set[int]:
    """The symbols that the start symbol leads to, itself included."""
    return closure([grammar.start], grammar.children)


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
