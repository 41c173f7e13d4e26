"""Giving what is nested a rule of its own, so that all readings call it at the same token.

Readings often disagree about where a rule begins: `return(x)` may be a statement or a call. They
seldom disagree about where a bracket opens. No choice made here changes the language.
"""

from __future__ import annotations

from collections.abc import Container, Sequence
from itertools import chain

from pysim.grammar.analysis import brackets_opened
from pysim.grammar.lowering.draft import Draft, Production
from pysim.grammar.model import Grammar
from pysim.graphs import components


def cut_out_nested(grammar: Grammar, whole: Container[int] = ()) -> tuple[Grammar, set[int]]:
    """The grammar, and its new rules: for the insides of brackets, and of any other recursion.

    A rule such as `ws "[" ws` is written out, unless it must stay `whole`: the cut then lies at the
    bracket itself, and not somewhere in the white space.
    """
    nested: dict[tuple[int, ...], int] = {}
    productions: list[Production] = []

    def cut_out(owner: int, inside: tuple[int, ...]) -> int:
        if inside not in nested:
            nested[inside] = draft.helper(owner)
            productions.append((nested[inside], inside))
        return nested[inside]

    def written_out(symbol: int) -> Sequence[int]:
        rules = grammar.rules_of[symbol]
        if not opened[symbol] or len(rules) != 1 or grammar.principals[symbol] in whole:
            return [symbol]
        return rules[0].rhs

    draft, opened = Draft(grammar), brackets_opened(grammar)
    for lhs, rhs, *_ in grammar.rules:
        levels: list[list[int]] = [[]]
        for symbol in chain.from_iterable(map(written_out, rhs)):
            if opened[symbol] < 0 and len(levels) > 1:
                inside = tuple(levels.pop())
                levels[-1] += [cut_out(lhs, inside)] if inside else []
            levels[-1].append(symbol)
            if opened[symbol] > 0:
                levels.append([])
        productions.append((lhs, tuple(symbol for level in levels for symbol in level)))

    grammar, bracketed = draft.finish(productions), set(nested.values())
    cycles = components(grammar.nonterminals, lambda s: set(grammar.children(s)) - bracketed)
    cycle_of = {symbol: number for number, cycle in enumerate(cycles) for symbol in cycle}
    draft, productions = Draft(grammar), []
    for lhs, rhs, *_ in grammar.rules:
        middle = [cut_out(lhs, (s,)) if cycle_of[s] == cycle_of[lhs] else s for s in rhs[1:-1]]
        productions.append((lhs, (rhs[0], *middle, rhs[-1]) if middle else rhs))
    return draft.finish(productions), set(nested.values())
