"""Naming an automaton's states after the user's rules."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from pysim.grammar.model import Grammar

_MAX_WORD = 32


class StateName(NamedTuple):
    signal: str
    """Unique, and safe in Verilog."""
    rules: list[str]
    """Every rule that the state is a place in, the most specific first."""


def state_names(
    grammar: Grammar, origins: Sequence[Collection[int]], roles: Mapping[int, str] | None = None
) -> list[StateName]:
    """`origins` has each state's rules. Of those, the one with the fewest states says the most.

    A name begins with the state's role, which is `in` unless given.
    """
    states_in = Counter(rule for rules in origins for rule in rules)
    numbers: Counter[str] = Counter()

    def is_token_class(symbol: int) -> bool:
        """Such as DIGIT, which says nothing about the place."""
        rules = grammar.rules_of[symbol]
        return all(len(rule.rhs) == 1 and grammar.is_terminal(rule.rhs[0]) for rule in rules)

    rank = {rule: (is_token_class(rule), count, rule) for rule, count in states_in.items()}
    names = []
    for state, rules in enumerate(origins):
        role = (roles or {}).get(state, "in")
        shown = sorted((r for r in rules if not grammar.symbols[r].hidden), key=rank.__getitem__)
        texts = [grammar.symbols[rule].name for rule in shown]
        stem = "_".join([role, *re.findall("[A-Za-z0-9]+", "".join(texts[:1])[:_MAX_WORD])])
        numbers[stem] += 1
        names.append(StateName(f"{stem}__{numbers[stem]}", texts))
    return names
