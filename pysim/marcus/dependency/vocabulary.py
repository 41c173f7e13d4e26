"""How words, tags and labels become numbers, and which features the networks see."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from pysim.fixed import Range
from pysim.marcus.dependency import spelling
from pysim.marcus.dependency.inference import Array
from pysim.marcus.dependency.transitions import FAR, LEFT, RIGHT, SHIFT, UNKNOWN
from pysim.modelfile import ModelFile
from pysim.text.treebank import Sentence, Word

RESERVED = UNKNOWN + 1
COLUMNS = ("word", "tag", "suffix", "prefix", "shape")
"""The numbers that stand for a word. Only the tagger reads the last three."""
UNTAGGED = 0
"""In place of a tag's number: the tagger is to choose."""

_FORM, _TAG = itemgetter(1), itemgetter(3, 4, 5)

Tag = tuple[str, str, str]
"""UPOS, XPOS and FEATS."""


class Feature(NamedTuple):
    """One field of one place, such as `s0.left_label`. Values from `size` up count as unknown."""

    place: str
    field: str
    size: int

    @property
    def table(self) -> str:
        return self.field.rpartition("_")[2]


def tag_variants(tag: Tag) -> tuple[Tag, ...]:
    """The tag, then what is left of it in files with fewer columns filled in."""
    upos, xpos, feats = tag
    return tag, (upos, "_", feats), (upos, xpos, "_"), (upos, "_", "_")


@dataclass(frozen=True)
class Vocabulary:
    words: Sequence[str]
    tags: Sequence[Tag]
    """These and the affixes are numbered from `RESERVED`, with the commonest first."""
    labels: Sequence[str]
    """The label that each move gives. Move 0 is SHIFT, and holds the root's label."""
    left_moves: int
    """Moves 1 to `left_moves` are LEFT, and the rest are RIGHT."""
    guesses: int = 0
    """The tagger chooses among this many tags, the last in `tags`. They may repeat earlier ones,
    so that the parser can trust a guess less than a tag that it is given."""
    suffixes: Sequence[str] = ()
    prefixes: Sequence[str] = ()

    @classmethod
    def of(cls, sentences: Iterable[Sentence], max_tags: int, *, tagging: bool) -> Vocabulary:
        words = [word for sentence in sentences for word in sentence.words]
        forms = Counter(spelling.normal_form(word.form, plain=tagging) for word in words)
        tags: Counter[Tag] = Counter()
        for tag, count in Counter(map(_TAG, words)).items():
            # A bare UPOS is the last resort, so it outranks every fuller tag.
            tags[tag_variants(tag)[-1]] += len(words)
            tags.update(dict.fromkeys(tag_variants(tag), count))
        roots = Counter(word.deprel for word in words if not word.head)
        left, right = (
            sorted({w.deprel for w in words if w.head and (w.head > w.id) == leftward} or {"dep"})
            for leftward in (True, False)
        )
        known = [tag for tag, count in tags.most_common(max_tags) if count > 2]
        vocabulary = cls(
            [form for form, count in forms.most_common() if count > 1],
            [tag for tag in known if tag[0] != "_" or not tagging],
            [roots.most_common(1)[0][0], *left, *right],
            len(left),
        )
        if not tagging:
            return vocabulary
        return replace(
            vocabulary,
            guesses=len(vocabulary.tags),
            suffixes=spelling.commonest(spelling.suffixes, forms),
            prefixes=spelling.commonest(spelling.prefixes, forms),
        )

    def with_guesses_apart(self, words: Iterable[Word]) -> Vocabulary:
        """Gives a second number to each tag that is the nearest to a tag of these words."""
        numbers = {self.tag_number(tag) for tag in set(map(_TAG, words))}
        guessed = [self.tags[n - RESERVED] for n in sorted(numbers) if n >= RESERVED]
        return replace(self, tags=[*self.tags, *guessed], guesses=len(guessed))

    @property
    def first_guess(self) -> int:
        """The number of the tag that the tagger's output 0 stands for."""
        return self.size("tag") - self.guesses

    @cached_property
    def kinds(self) -> Array:
        right_moves = len(self.labels) - 1 - self.left_moves
        return np.repeat(
            np.array([SHIFT, LEFT, RIGHT], np.int32), [1, self.left_moves, right_moves]
        )

    @cached_property
    def parts_of_speech(self) -> frozenset[str]:
        return frozenset(upos for upos, _, _ in self.tags)

    @property
    def columns(self) -> Sequence[str]:
        return COLUMNS if self.guesses else COLUMNS[:2]

    def size(self, table: str) -> int:
        return {
            "word": len(self.words) + RESERVED,
            "tag": len(self.tags) + RESERVED,
            "label": len(self.labels),
            "distance": FAR + 1,
            "suffix": len(self.suffixes) + RESERVED,
            "prefix": len(self.prefixes) + RESERVED,
            "shape": (1 << spelling.SHAPE_BITS) + RESERVED,
            "guess": self.guesses + RESERVED,
        }[table]

    def encode(self, words: Sequence[Word]) -> Array:
        """A row for each word, with its numbers in the order of `COLUMNS`."""
        packed = b"".join(map(self._form_numbers, map(_FORM, words)))
        rows = np.frombuffer(packed, np.int32).reshape(-1, len(COLUMNS)).copy()
        rows[:, 1] = np.fromiter(map(self.tag_number, map(_TAG, words)), np.int32, len(words))
        return rows

    def normal_form(self, form: str) -> str:
        return spelling.normal_form(form, plain=self.guesses > 0)

    @cached_property
    def word_numbers(self) -> dict[str, int]:
        return _numbered(self.words)

    @cached_property
    def _form_numbers(self) -> Callable[[str], bytes]:
        suffixes, prefixes = _numbered(self.suffixes), _numbered(self.prefixes)

        @lru_cache(1 << 16)
        def numbers(form: str) -> bytes:
            normal = self.normal_form(form)
            row = [self.word_numbers.get(normal, UNKNOWN), UNTAGGED, 0, 0, 0]
            if self.guesses:
                row[2] = _first_known(suffixes, spelling.suffixes(normal), UNKNOWN)
                row[3] = _first_known(prefixes, spelling.prefixes(normal), UNKNOWN)
                row[4] = spelling.shape(form) + RESERVED
            return np.array(row, np.int32).tobytes()

        return numbers

    @cached_property
    def tag_number(self) -> Callable[[Tag], int]:
        tags, missing = _numbered(self.tags), UNTAGGED if self.guesses else UNKNOWN
        return lru_cache(1 << 14)(lambda tag: _first_known(tags, tag_variants(tag), missing))

    def settings(self) -> dict[str, Any]:
        settings = {
            "words": list(self.words),
            "tags": ["\t".join(tag) for tag in self.tags],
            "labels": list(self.labels),
            "left_moves": self.left_moves,
        }
        affixes = {"suffixes": list(self.suffixes), "prefixes": list(self.prefixes)}
        return settings | {"guesses": self.guesses, **affixes} if self.guesses else settings

    @classmethod
    def from_file(cls, file: ModelFile) -> Vocabulary:
        with file.checking():
            columns = (tag.split("\t") for tag in file.strings("tags"))
            tags = [(upos, xpos, feats) for upos, xpos, feats in columns]
            labels = file.strings("labels")
            left_moves = file.integer("left_moves", Range(1, len(labels) - 2))
            vocabulary = cls(file.strings("words"), tags, labels, left_moves)
            if file.version == 1 or (file.version >= 3 and "guesses" not in file.settings):
                return vocabulary
            return replace(
                vocabulary,
                guesses=file.integer("guesses", Range(1, len(tags))),
                suffixes=file.strings("suffixes"),
                prefixes=file.strings("prefixes"),
            )


def _numbered(names: Sequence[Any]) -> dict[Any, int]:
    """A name that is listed twice has its first number."""
    return {name: number for number, name in reversed(list(enumerate(names, RESERVED)))}


def _first_known(numbers: dict[Any, int], names: Iterable[Any], missing: int) -> int:
    return next((numbers[name] for name in names if name in numbers), missing)
