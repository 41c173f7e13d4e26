"""Why a sentence was rejected, in the user's words or bytes."""

from __future__ import annotations

import itertools
import json
from functools import lru_cache
from typing import NamedTuple

from pysim.engine import Recogniser
from pysim.grammar.model import Grammar
from pysim.grammar.sentences import Encoded, token_name

_SHOWN = 12


class Rejection(NamedTuple):
    """The first `position` tokens begin some sentence of the grammar, and no more of them do."""

    position: int
    found: str | None  # the token there, or None at the end of the input
    expected: tuple[str, ...]  # words, or bytes and ranges of bytes such as `0-9`
    could_end: bool  # whether those first tokens are a sentence themselves

    def __str__(self) -> str:
        options = [json.dumps(name, ensure_ascii=False) for name in self.expected[:_SHOWN]]
        if len(self.expected) > _SHOWN:
            options.append(f"{len(self.expected) - _SHOWN:,} others")
        if self.could_end:
            options.append("the end")
        if not options:
            return "the grammar has no sentences"
        expected = " or ".join(filter(None, [", ".join(options[:-1]), options[-1]]))
        if self.found is None:
            return f"the input ends too soon; expected {expected}"
        found = json.dumps(self.found, ensure_ascii=False)
        return f"token {self.position + 1:,} is {found}; expected {expected}"


def explain(grammar: Grammar, encoded: Encoded) -> Rejection:
    position, expected, could_end = Recogniser(grammar).stop(encoded.sentence)
    found = None
    if position < len(encoded.sentence):
        found = "|".join(token_name(grammar.alphabet, t) for t in encoded.sentence[position])
    return Rejection(position, found, _names(grammar, expected), could_end)


@lru_cache(maxsize=64)
def _names(grammar: Grammar, tokens: frozenset[int]) -> tuple[str, ...]:
    alphabet = grammar.alphabet
    if alphabet.words is not None:
        return tuple(sorted(alphabet.words[token] for token in tokens))
    names: list[str] = []
    for _, group in itertools.groupby(enumerate(sorted(tokens)), lambda pair: pair[1] - pair[0]):
        run = [token_name(alphabet, token) for _, token in group]
        names += [f"{run[0]}-{run[-1]}"] if len(run) > 3 else run
    return tuple(names)
