"""Why a sentence was rejected, in the user's words or bytes."""

from __future__ import annotations

import itertools
import json
import re
from functools import lru_cache
from typing import Any, NamedTuple

from pysim.engine.recogniser import Recogniser, Stop
from pysim.grammar.model import Grammar, Sentence
from pysim.grammar.sentences import Encoded, token_name

CONTEXT = 4  # tokens; enough to see a whole UTF-8 character

CONTINUATIONS = bytes(range(0x80, 0xC0))  # the bytes of a UTF-8 character after its first
_SHOWN = 12
_BYTE_NAMES = {"\t": "tab", "\n": "line feed", "\r": "carriage return", " ": "space", '"': "'\"'"}
_RANGE = re.compile(r"(\\x..|.)-(.+)", re.DOTALL)


class Rejection(NamedTuple):
    """The first `position` tokens begin some sentence of the grammar, and no more of them do."""

    position: int
    found: str | None  # the token there, or None at the end of the input
    expected: tuple[str, ...]  # words, or bytes and ranges of bytes such as `0-9`
    could_end: bool  # whether those first tokens are a sentence themselves

    def to_json(self) -> dict[str, Any]:
        return self._asdict()

    def __str__(self) -> str:
        options = list(map(self._shown, self.expected[:_SHOWN]))
        if len(self.expected) > _SHOWN:
            options.append(f"{len(self.expected) - _SHOWN:,} others")
        if self.could_end:
            options.append("the end")
        if not options:
            return "the grammar has no sentences"
        expected = " or ".join(filter(None, [", ".join(options[:-1]), options[-1]]))
        return f"{self._cause()}; expected {expected}"

    def _cause(self) -> str:
        if self.found is None:
            return "the input ends too soon"
        return f"token {self.position + 1:,} is {self._shown(self.found)}"

    def _shown(self, name: str) -> str:
        return json.dumps(name, ensure_ascii=False)


class _ByteRejection(Rejection):
    """An ASCII byte is named by its character, and any other by an escape such as `\\xff`."""

    not_utf8: str | None = None

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | ({"reason": self.not_utf8} if self.not_utf8 else {})

    def _cause(self) -> str:
        return self.not_utf8 or super()._cause()

    def _shown(self, name: str) -> str:
        if ends := _RANGE.fullmatch(name):
            return " to ".join(map(self._shown, ends.groups()))
        if len(name) == 1 and name not in _BYTE_NAMES and not name.isprintable():
            return f"0x{ord(name):02x}"
        if len(name) == 4 and name.startswith("\\x"):
            return f"0{name[1:]}"
        return _BYTE_NAMES.get(name, f'"{name}"')


def explain(grammar: Grammar, encoded: Encoded) -> Rejection:
    stop = Recogniser(grammar).stop(encoded.sentence)
    before = min(stop.length, CONTEXT)
    around = encoded.sentence[stop.length - before : stop.length + CONTEXT]
    return rejection_at(grammar, stop, around, before)


def rejection_at(grammar: Grammar, stop: Stop, around: Sentence, before: int) -> Rejection:
    """`around` is up to `CONTEXT` tokens from each side of the stop, `before` of them before it."""
    position, expected, could_end = stop
    found = None
    if before < len(around):
        found = "|".join(_name(grammar, token) for token in around[before])
    if grammar.alphabet.words is not None:
        return Rejection(position, found, _names(grammar, expected), could_end)
    rejection = _ByteRejection(position, found, _names(grammar, expected), could_end)
    data = bytes(tokens[0] for tokens in around)
    first = before - len(data[:before].lstrip(CONTINUATIONS))  # of a character
    try:
        data[first:].decode()
    except UnicodeDecodeError as error:
        if error.start <= before - first <= error.end:
            number, value = position - before + first + error.start + 1, error.object[error.start]
            rejection.not_utf8 = f"token {number:,} is 0x{value:02x}, which is not UTF-8"
    return rejection


def _name(grammar: Grammar, token: int) -> str:
    is_ascii = grammar.alphabet.words is None and token < 0x80
    return chr(token) if is_ascii else token_name(grammar.alphabet, token)


@lru_cache(maxsize=64)
def _names(grammar: Grammar, tokens: frozenset[int]) -> tuple[str, ...]:
    alphabet = grammar.alphabet
    if alphabet.words is not None:
        return tuple(sorted(alphabet.words[token] for token in tokens))
    names: list[str] = []
    for _, group in itertools.groupby(enumerate(sorted(tokens)), lambda pair: pair[1] - pair[0]):
        run = [_name(grammar, token) for _, token in group]
        names += [f"{run[0]}-{run[-1]}"] if len(run) > 3 else run
    return tuple(names)
