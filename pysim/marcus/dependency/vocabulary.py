"""How words, tags and labels become numbers, and which features the network sees."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from pysim.marcus.dependency.transitions import (
    FAR,
    FIELDS,
    LEFT,
    PLACES,
    RIGHT,
    SHIFT,
    UNKNOWN,
    Array,
)
from pysim.text.treebank import Sentence, Word

RESERVED = UNKNOWN + 1
TABLES = ("word", "tag", "label", "distance")
_DIGITS = str.maketrans("123456789", "0" * 9)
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


def feature_array(features: Sequence[Feature]) -> Array:
    """For the kernels: each feature's place, field and size, and the sum of the sizes before it."""
    starts = np.cumsum([0] + [feature.size for feature in features])
    return np.array(
        [
            (PLACES.index(place), FIELDS.index(field), size, start)
            for (place, field, size), start in zip(features, starts, strict=False)
        ],
        np.int32,
    )


def normal_form(form: str) -> str:
    return form.lower().translate(_DIGITS)


def tag_variants(tag: Tag) -> tuple[Tag, ...]:
    """The tag, then what is left of it in files with fewer columns filled in."""
    upos, xpos, feats = tag
    return tag, (upos, "_", feats), (upos, xpos, "_"), (upos, "_", "_")


@dataclass(frozen=True)
class Vocabulary:
    words: Sequence[str]
    tags: Sequence[Tag]
    """Both are numbered from `RESERVED`, with the commonest first."""
    labels: Sequence[str]
    """The label that each move gives. Move 0 is SHIFT, and holds the root's label."""
    left_moves: int
    """Moves 1 to `left_moves` are LEFT, and the rest are RIGHT."""

    @classmethod
    def of(cls, sentences: Iterable[Sentence], max_tags: int) -> Vocabulary:
        words = [word for sentence in sentences for word in sentence.words]
        forms = Counter(normal_form(word.form) for word in words)
        tags: Counter[Tag] = Counter()
        for tag, count in Counter(word[3:6] for word in words).items():
            # A bare UPOS is the last resort, so it outranks every fuller tag.
            tags[tag_variants(tag)[-1]] += len(words)
            tags.update(dict.fromkeys(tag_variants(tag), count))
        roots = Counter(word.deprel for word in words if not word.head)
        left, right = (
            sorted({w.deprel for w in words if w.head and (w.head > w.id) == leftward} or {"dep"})
            for leftward in (True, False)
        )
        return cls(
            [form for form, count in forms.most_common() if count > 1],
            [tag for tag, count in tags.most_common(max_tags) if count > 2],
            [roots.most_common(1)[0][0], *left, *right],
            len(left),
        )

    @cached_property
    def kinds(self) -> Array:
        right_moves = len(self.labels) - 1 - self.left_moves
        return np.repeat(
            np.array([SHIFT, LEFT, RIGHT], np.int32), [1, self.left_moves, right_moves]
        )

    def size(self, table: str) -> int:
        return {
            "word": len(self.words) + RESERVED,
            "tag": len(self.tags) + RESERVED,
            "label": len(self.labels),
            "distance": FAR + 1,
        }[table]

    def encode(self, words: Sequence[Word]) -> tuple[Array, Array]:
        """The number of each word's form, and of its tag."""
        return (
            np.fromiter(map(self._form_number, map(_FORM, words)), np.int32, len(words)),
            np.fromiter(map(self.tag_number, map(_TAG, words)), np.int32, len(words)),
        )

    @cached_property
    def _form_number(self) -> Callable[[str], int]:
        forms = {form: number for number, form in enumerate(self.words, RESERVED)}
        return lru_cache(1 << 16)(lambda form: forms.get(normal_form(form), UNKNOWN))

    @cached_property
    def tag_number(self) -> Callable[[Tag], int]:
        tags = {tag: number for number, tag in enumerate(self.tags, RESERVED)}

        @lru_cache(1 << 14)
        def number(tag: Tag) -> int:
            return next((tags[known] for known in tag_variants(tag) if known in tags), UNKNOWN)

        return number
