"""The lexicon, and how a raw sentence becomes coded words."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import islice
from operator import and_, or_
from typing import NamedTuple

from pysim.errors import Location, ParsegateError
from pysim.marcus.paper.rules import PacketGrammar
from pysim.marcus.paper.statements import statements

MAX_WORDS = 10_000

_WORD = r"\w+(?:['’-]\w+)*"


class WordReading(NamedTuple):
    """One sense of a word. Its first feature is its category."""

    names: tuple[str, ...]
    features: int


class Code(NamedTuple):
    """The features that an item surely has, and those that it has in only some of its readings."""

    sure: int
    unsure: int = 0

    @classmethod
    def of(cls, readings: Sequence[WordReading]) -> Code:
        features = [reading.features for reading in readings]
        shared = reduce(and_, features)
        return cls(shared, reduce(or_, features) & ~shared)


class Token(NamedTuple):
    text: str
    code: Code
    readings: Sequence[WordReading]
    """Those still open, the likeliest first."""
    known: bool = True


@dataclass(frozen=True, eq=False)
class EnglishLexicon:
    common: Mapping[str, Sequence[WordReading]]
    rare: Mapping[str, Sequence[WordReading]]
    default_code: Code
    text: str

    def readings(self, word: str) -> list[WordReading]:
        return [*self.common.get(word_key(word), ()), *self.rare.get(word_key(word), ())]

    @cached_property
    def counts(self) -> dict[WordReading, int]:
        """How many words have each reading, the commonest first."""
        entries = [*self.common.values(), *self.rare.values()]
        return dict(Counter(reading for entry in entries for reading in entry).most_common())

    @cached_property
    def open_readings(self) -> list[WordReading]:
        """Those that an unknown word may have."""
        return [reading for reading in self.counts if reading.features & self.default_code.unsure]

    @cached_property
    def _token(self) -> re.Pattern[str]:
        """Brackets after a word hold a hint only if it could name a reading: `book(s)` has none."""
        hints = {name for reading in self.counts for name in reading.names}
        hints |= {r.names[0][:end] for r in self.counts for end in range(1, len(r.names[0]))}
        hint = "|".join(map(re.escape, sorted(hints)))
        return re.compile(rf"<(?P<open>{_WORD})>|(?P<word>{_WORD})(?:\((?P<hint>{hint})\))?|\S")

    def tokens(self, sentence: str) -> list[Token]:
        """Split a sentence and look up its words, stopping at one more than `MAX_WORDS`.

        A plain word has all its common readings, and `can(v)` has only the one whose category
        begins so. `<can>` has every reading, or if it has no second one is unknown; and, as in the
        papers' tables, the plain words in its sentence then have only their first.
        """
        matches = list(
            islice(self._token.finditer(unicodedata.normalize("NFC", sentence)), MAX_WORDS + 1)
        )
        only_first = any(match["open"] for match in matches)
        tokens = []
        for match in matches:
            word = match["open"] or match["word"] or match[0]
            readings = self.readings(word)
            if match["open"]:
                readings = readings if len(readings) > 1 else []
            elif match["hint"]:
                readings = [self._hinted(word, match["hint"], readings or self.open_readings)]
            else:
                readings = list(self.common.get(word_key(word), readings))[
                    : 1 if only_first else None
                ]
            if readings:
                tokens.append(Token(word, Code.of(readings), readings))
            else:
                tokens.append(Token(word, self.default_code, self.open_readings, known=False))
        return tokens

    @staticmethod
    def _hinted(word: str, hint: str, readings: Sequence[WordReading]) -> WordReading:
        fitting = [reading for reading in readings if reading.names[0].startswith(hint)]
        fitting += [reading for reading in readings if hint in reading.names]
        if not fitting:
            choices = ", ".join(dict.fromkeys(reading.names[0] for reading in readings))
            raise ParsegateError(f"{word!r} has no reading {hint!r}; it can be: {choices}")
        return fitting[0]


def word_key(word: str) -> str:
    return unicodedata.normalize("NFC", word).casefold().replace("’", "'")


def lexicon_from_text(
    text: str, grammar: PacketGrammar, source: str = "<lexicon>"
) -> EnglishLexicon:
    common: dict[str, list[WordReading]] = {}
    rare: dict[str, list[WordReading]] = {}
    unsure = 0
    for statement in statements(text, source, r"[^\s:]+|:"):
        texts = [token for token, _ in statement.tokens]
        colon = max((index for index, token in enumerate(texts) if token == ":"), default=0)
        if not colon and not statement.accept("unknown"):
            raise statement.error("expected 'WORDS: FEATURES' or 'unknown FEATURES'")
        entries = rare if colon > 1 and statement.accept("rare") else common
        words = []
        while statement.position < colon:
            if not re.fullmatch(rf"{_WORD}|\S", word_key(statement.next)):
                raise statement.error(f"a sentence would split {statement.next[:64]!r} into pieces")
            words.append(word_key(statement.take()))
        statement.accept(":")
        names: list[str] = []
        while statement.next or not names:
            names.append(statement.feature(grammar.features[1:]))
        reading = WordReading(tuple(names), grammar.feature_set(names))
        unsure |= 0 if colon else reading.features
        for word in words:
            if reading not in entries.setdefault(word, []):
                entries[word].append(reading)
    if not common:
        raise ParsegateError("the lexicon has no words", Location(source))
    return EnglishLexicon(common, rare, Code(0, unsure), text)
