"""The two shapes of treebank model, and how each is trained."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pysim.errors import ParsegateError, check_choice
from pysim.marcus.dependency.vocabulary import TABLES, Feature, Vocabulary

MAX_BYTES = 2_000_000
_FEW = 64


@dataclass(frozen=True)
class Recipe:
    features: str
    """Features in the order of `TABLES`. `/N` keeps only the commonest Nth of many words."""
    dimensions: Mapping[str, int]
    hidden: Sequence[int]
    folded: bool
    """Whether embeddings are multiplied into the first layer, so that a feature costs one clock."""
    max_bytes: int
    max_tags: int
    epochs: int
    batch: int
    learning_rate: float
    weight_decay: float
    input_dropout: float
    hidden_dropout: float
    word_dropout: float
    sparsity: float
    """The cost of hidden activity: a silent unit takes no clock."""
    teachers: int
    """How many larger networks are trained alongside, for this one to imitate."""
    students: int
    """How many networks are trained if there is a dev set to choose among them."""

    def fit(self, vocabulary: Vocabulary) -> tuple[Vocabulary, list[Feature]]:
        """The features, and the vocabulary cut to as many words as `max_bytes` leaves room for."""

        def cut(count: int) -> Vocabulary:
            return replace(vocabulary, words=vocabulary.words[:count])

        counts = range(1, len(vocabulary.words) + 1)
        vocabulary = cut(bisect_right(counts, self.max_bytes, key=lambda n: self._bytes(cut(n))))
        if (needed := self._bytes(vocabulary)) > self.max_bytes:
            raise ParsegateError(f"this treebank's tags and labels alone need {needed:,} bytes")
        return vocabulary, self._features(vocabulary)

    def _features(self, vocabulary: Vocabulary) -> list[Feature]:
        features = []
        for text in self.features.split():
            name, _, share = text.partition("/")
            place, field = name.split(".")
            size = vocabulary.size(Feature(place, field, 0).table)
            features.append(Feature(place, field, max(size // int(share or 1), min(size, _FEW))))
        return features

    def _bytes(self, vocabulary: Vocabulary) -> int:
        features = self._features(vocabulary)
        if self.folded:
            inputs, total = sum(feature.size for feature in features), 0
        else:
            inputs = sum(self.dimensions[feature.table] for feature in features)
            total = sum(vocabulary.size(table) * self.dimensions[table] for table in TABLES)
        for width in (*self.hidden, len(vocabulary.labels)):
            total += (inputs + 1) * width
            inputs = width
        return total


RECIPES = {
    "fast": Recipe(
        features="""
            s0.word s1.word b0.word b1.word/2 s0.left_word/4 b0.left_word/4 s1.left_word/4
            s0.tag s1.tag s2.tag b0.tag b1.tag b2.tag
            s0.left_label s0.right_label s1.left_label s1.right_label b0.left_label
            s0.distance
        """,
        dimensions={"word": 32, "tag": 24, "label": 16, "distance": 8},
        hidden=(96,),
        folded=True,
        max_bytes=193_000,
        max_tags=100,
        epochs=40,
        batch=256,
        learning_rate=0.004,
        weight_decay=0.05,
        input_dropout=0.2,
        hidden_dropout=0.1,
        word_dropout=0.1,
        sparsity=0.003,
        teachers=2,
        students=4,
    ),
    "accurate": Recipe(
        features="""
            s0.word s1.word s2.word b0.word b1.word b2.word
            s0.left_word s0.right_word s1.left_word s1.right_word b0.left_word
            s0.tag s1.tag s2.tag b0.tag b1.tag b2.tag b3.tag
            s0.left_tag s0.right_tag s1.left_tag s1.right_tag b0.left_tag
            s0.left_label s0.left2_label s0.left3_label s0.right_label s0.right2_label
            s1.left_label s1.left2_label s1.left3_label s1.right_label s1.right2_label
            s2.left_label s2.right_label b0.left_label b0.left2_label b0.left3_label
            s0.distance s1.distance
        """,
        dimensions={"word": 32, "tag": 24, "label": 12, "distance": 6},
        hidden=(192, 192),
        folded=False,
        max_bytes=400_000,
        max_tags=500,
        epochs=30,
        batch=512,
        learning_rate=0.003,
        weight_decay=0.05,
        input_dropout=0.15,
        hidden_dropout=0.1,
        word_dropout=0.1,
        sparsity=0.001,
        teachers=0,
        students=1,
    ),
}


def recipe_named(name: str, epochs: int | None = None, max_bytes: int | None = None) -> Recipe:
    check_choice("recipe", name, RECIPES)
    recipe = RECIPES[name]
    epochs = recipe.epochs if epochs is None else epochs
    max_bytes = recipe.max_bytes if max_bytes is None else max_bytes
    if epochs < 1 or not 0 < max_bytes <= MAX_BYTES:
        raise ParsegateError(f"training needs an epoch or more, and from 1 to {MAX_BYTES:,} bytes")
    return replace(recipe, epochs=epochs, max_bytes=max_bytes)
