"""Giving each captured path a rule of its own, whose spans the core can report."""

from __future__ import annotations

from collections.abc import Sequence

from pysim.grammar.captures import RulePath
from pysim.grammar.model import Grammar, Rule, Symbol


def rule_for(index: int) -> str:
    return f"capture{index}"


def with_path_rules(grammar: Grammar, paths: Sequence[RulePath]) -> Grammar:
    """The same language. Each rule is copied for how much of each path lies above it."""
    symbols = [
        Symbol(rule_for(n), grammar.symbols[path[-1]].location) for n, path in enumerate(paths)
    ]
    rules: list[Rule] = []
    numbers: dict[tuple[int, tuple[int, ...]], int] = {}
    copied: list[tuple[int, int, tuple[int, ...]]] = []

    def copy(symbol: int, met: tuple[int, ...]) -> int:
        source = grammar.symbols[symbol]
        key = symbol, () if source.tokens is not None else met
        if key not in numbers:
            hits = [
                path[n] == grammar.principals[symbol] for path, n in zip(paths, met, strict=True)
            ]
            below = tuple(
                min(n + hit, len(p) - 1) for p, n, hit in zip(paths, met, hits, strict=True)
            )
            copied.append((len(symbols), symbol, below))
            symbols.append(Symbol(source.name, source.location, source.tokens, hidden=True))
            for index, hit in enumerate(hits):
                if hit and met[index] == below[index]:
                    rules.append(Rule(len(symbols), (len(symbols) - 1,), source.location))
                    symbols.append(symbols[index])
            numbers[key] = len(symbols) - 1
        return numbers[key]

    start = copy(grammar.start, (0,) * len(paths))
    for number, symbol, below in copied:
        for rule in grammar.rules_of[symbol]:
            rhs = tuple(copy(child, below) for child in rule.rhs)
            rules.append(Rule(number, rhs, rule.location))
    return Grammar(tuple(symbols), tuple(rules), start, grammar.alphabet)
