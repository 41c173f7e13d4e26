"""Drawing sentences, and near misses that the recogniser is seen to reject."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator

from pysim.engine.recogniser import Recogniser
from pysim.errors import ParsegateError
from pysim.grammar.analysis import shortest_lengths
from pysim.grammar.model import Grammar, Symbol
from pysim.grammar.sampling import MAX_SAMPLE_LEN, Sampler
from pysim.grammar.sentences import fits_a_line, to_value

DEFAULT_WORDS = 20
DEFAULT_BYTES = 64
_ATTEMPTS = 1000  # for each sample


def samples(
    grammar: Grammar, count: int, max_len: int | None, seed: int, near_miss: bool, one_line: bool
) -> Iterator[str | bytes | list[str]]:
    max_len = _checked_length(grammar, max_len)
    sampler = Sampler(_printable_part(grammar) if one_line else grammar, max_len, seed)
    recogniser = Recogniser(grammar) if near_miss else None

    def draw() -> str | bytes | list[str]:
        problem = "the samples are blank or hold line ends or control bytes; use --jsonl"
        for _ in range(_ATTEMPTS if sampler.lengths else 0):
            tokens = sampler.sentence() or []
            if recogniser:
                tokens = sampler.mutate(tokens)
            value = to_value(grammar.alphabet, tokens)
            if one_line and not fits_a_line(value):
                continue
            if not (recogniser and recogniser.accepts([(token,) for token in tokens])):
                return value
            problem = f"found no near miss in {_ATTEMPTS:,} tries: the grammar accepts the edits"
        raise ParsegateError(problem, grammar.symbols[grammar.start].location)

    return (draw() for _ in range(count))


def _checked_length(grammar: Grammar, max_len: int | None) -> int:
    """The length limit, which by default leaves room for the shortest sentence twice over."""
    shortest = shortest_lengths(grammar).get(grammar.start)
    location = grammar.symbols[grammar.start].location
    if shortest is None:
        raise ParsegateError("the grammar has no sentence at all", location)
    if max_len is None:
        usual = DEFAULT_BYTES if grammar.alphabet.words is None else DEFAULT_WORDS
        max_len = min(max(usual, 2 * shortest), MAX_SAMPLE_LEN)
    if shortest > max_len:
        size = f"{shortest:,}" if shortest < 10**18 else "over 10^18"
        raise ParsegateError(
            f"the shortest sentence has {size} tokens, more than the maximum of {max_len:,}",
            location,
        )
    return max_len


def _printable_part(grammar: Grammar) -> Grammar:
    """The grammar without the tokens that a plain line cannot hold."""
    alphabet = grammar.alphabet
    unfit = {t for t in range(alphabet.size) if not fits_a_line(to_value(alphabet, [t]))}
    if alphabet.words is None:
        unfit -= set(b" \t")

    def printable(symbol: Symbol) -> Symbol:
        if not symbol.tokens:
            return symbol
        if alphabet.words is None and min(symbol.tokens) >= 0x80:
            return symbol  # unfit alone, but not as a part of a UTF-8 character
        return symbol._replace(tokens=symbol.tokens - unfit)

    return dataclasses.replace(grammar, symbols=tuple(map(printable, grammar.symbols)))
