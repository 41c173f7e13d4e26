"""Dropping the symbols and words that a grammar does not need."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable

from pysim.grammar.analysis import reachable, reached_from
from pysim.grammar.model import Alphabet, Grammar, Rule


def trimmed(grammar: Grammar, roots: Iterable[int] = (), *, keep_words: bool = False) -> Grammar:
    """Only what the start symbol and `roots` lead to, numbered anew in the same order."""
    in_use = reachable(grammar)
    others = reached_from(grammar, roots, in_use)
    if len(in_use) + len(others) == len(grammar.symbols):
        return grammar
    kept = sorted([*in_use, *others])
    numbers = {old: new for new, old in enumerate(kept)}
    symbols, alphabet = [grammar.symbols[old] for old in kept], grammar.alphabet
    if alphabet.words is not None and not keep_words:
        words: list[str] = []
        for number, symbol in enumerate(symbols):
            if symbol.tokens is not None:
                symbols[number] = symbol._replace(tokens=frozenset([len(words)]))
                words.append(symbol.name)
        alphabet = Alphabet(tuple(words))
    renumber = numbers.__getitem__
    rules = tuple(
        tuple.__new__(Rule, (numbers[lhs], tuple(map(renumber, rhs)), location, probability))
        for lhs, rhs, location, probability in grammar.rules
        if lhs in numbers
    )
    return dataclasses.replace(
        grammar,
        symbols=tuple(symbols),
        rules=rules,
        start=numbers[grammar.start],
        alphabet=alphabet,
        starts=tuple(map(renumber, grammar.starts)),
    )
