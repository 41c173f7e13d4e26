"""Removing empty rules, which a network cannot represent: no unit spans nothing."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterator

from pysim.grammar.analysis import nullable
from pysim.grammar.model import Grammar, Rule, Symbol

# A rule with k optional symbols becomes 2**k rules, so one with more than this is cut up first.
_MAX_OPTIONAL = 3


def remove_empty_rules(grammar: Grammar) -> Grammar:
    """A grammar in which each symbol keeps its number and derives the same non-empty sentences.

    A grammar without empty rules is returned as it is. New rules keep their source's location.
    """
    optional = nullable(grammar)
    if not optional:
        return grammar
    symbols = list(grammar.symbols)
    rules: dict[tuple[int, tuple[int, ...]], Rule] = {}
    for source in grammar.rules:
        for rule in _cut_up(source, symbols, optional):
            choices = [((s,), ()) if s in optional else ((s,),) for s in rule.rhs]
            for choice in itertools.product(*choices):
                rhs = tuple(itertools.chain.from_iterable(choice))
                if rhs and rhs != (rule.lhs,):
                    rules.setdefault((rule.lhs, rhs), rule._replace(rhs=rhs))
    return dataclasses.replace(grammar, symbols=tuple(symbols), rules=tuple(rules.values()))


def _cut_up(rule: Rule, symbols: list[Symbol], optional: set[int]) -> Iterator[Rule]:
    """Move leading parts of the rule to hidden symbols, which are added to `symbols`."""
    part: list[int] = []
    count = 0
    for symbol in rule.rhs:
        if symbol in optional and count == _MAX_OPTIONAL:
            helper = len(symbols)
            name, origins = f"{symbols[rule.lhs].name}~{helper}", symbols[rule.lhs].origins
            symbols.append(Symbol(name, rule.location, hidden=True, origins=origins))
            yield Rule(helper, tuple(part), rule.location)
            if count == len(part):
                optional.add(helper)
            part, count = [helper], int(helper in optional)
        part.append(symbol)
        count += symbol in optional
    yield rule._replace(rhs=tuple(part))
