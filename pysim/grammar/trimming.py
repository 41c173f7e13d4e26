"""Dropping the symbols and words that a grammar does not need."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable

from pysim.grammar.model import Alphabet, Grammar, Rule
from pysim.graphs import closure


def trimmed(grammar: Grammar, roots: Iterable[int] = (), *, keep_words: bool = False) -> Grammar:
    """Only what the start symbol and `roots` lead to, numbered anew in the same order."""
    kept = sorted(closure([grammar.start, *roots], grammar.children))
    if len(kept) == len(grammar.symbols):
        return grammar
    numbers = {old: new for new, old in enumerate(kept)}
    symbols, alphabet = [grammar.symbols[old] for old in kept], grammar.alphabet
    if alphabet.words is not None and not keep_words:
        words: list[str] = []
        for number, symbol in enumerate(symbols):
            if symbol.tokens is not None:
                symbols[number] = symbol._replace(tokens=frozenset([len(words)]))
                words.append(symbol.name)
        alphabet = Alphabet(tuple(words))
    rules = tuple(
        Rule(numbers[lhs], tuple(map(numbers.__getitem__, rhs)), location, probability)
        for lhs, rhs, location, probability in grammar.rules
        if lhs in numbers
    )
    return dataclasses.replace(
        grammar,
        symbols=tuple(symbols),
        rules=rules,
        start=numbers[grammar.start],
        alphabet=alphabet,
        starts=tuple(map(numbers.__getitem__, grammar.starts)),
    )
