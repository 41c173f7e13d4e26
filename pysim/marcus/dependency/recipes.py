"""The two shapes of treebank model, and how each is trained."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pysim.errors import ParsegateError, check_choice
from pysim.marcus.dependency.classifier import table_heights
from pysim.marcus.dependency.vocabulary import RESERVED, Feature, Vocabulary

MAX_BYTES = 2_000_000
MAX_WORDS = (1 << 16) - RESERVED
"""As many as a core's token can name."""
_FEW = 64


@dataclass(frozen=True)
class Recipe:
    """One network, which may be a parser or a tagger."""

    features: str
    """Those of one table stand together. `/N` keeps only the commonest Nth of many values."""
    dimensions: Mapping[str, int]
    hidden: Sequence[int]
    folded: bool
    """Whether embeddings are multiplied into the first layer, so that a feature costs one clock."""
    max_bytes: int
    epochs: int
    batch: int
    learning_rate: float
    weight_decay: float
    input_dropout: float
    hidden_dropout: float
    word_dropout: float
    sparsity: float
    """The cost of hidden activity: a silent unit takes no clock."""

    def fit(self, vocabulary: Vocabulary, outputs: int) -> list[Feature]:
        """The features, which know as many words and affixes as `max_bytes` leaves room for."""

        def needed(words: int) -> int:
            return self._bytes(self._sized(vocabulary, words), outputs)

        words = bisect_right(range(1, MAX_WORDS + 1), self.max_bytes, key=needed)
        if needed(words) > self.max_bytes:
            cause = f"this treebank's tags and labels alone need {needed(words):,} bytes"
            raise ParsegateError(f"{cause} in a network that may have {self.max_bytes:,}")
        return self._sized(vocabulary, words)

    def _sized(self, vocabulary: Vocabulary, words: int) -> list[Feature]:
        limits = {"word": words, "suffix": words // 3, "prefix": words // 12}
        features = []
        for text in self.features.split():
            name, _, share = text.partition("/")
            place, field = name.split(".")
            table = Feature(place, field, 0).table
            size = vocabulary.size(table)
            size = min(size, limits.get(table, size) + RESERVED)
            if table == "label" and field.startswith("left"):
                size = 1 + vocabulary.left_moves
            features.append(Feature(place, field, max(size // int(share or 1), min(size, _FEW))))
        return features

    def _bytes(self, features: Sequence[Feature], outputs: int) -> int:
        if self.folded:
            inputs, total = sum(feature.size for feature in features), 0
        else:
            inputs = sum(self.dimensions[feature.table] for feature in features)
            total = sum(n * self.dimensions[table] for table, n in table_heights(features).items())
        for width in (*self.hidden, outputs):
            total += (inputs + 1) * width
            inputs = width
        return total


@dataclass(frozen=True)
class Plan:
    """How a whole model is trained."""

    parser: Recipe
    tagger: Recipe | None
    max_tags: int
    folds: int = 0
    """If not 0, the parser also learns from guessed tags: each of this many parts of the treebank
    is tagged by a tagger that has seen only the rest."""


_FAST_PARSER = Recipe(
    features="""
        s0.word s1.word/2 b0.word b1.word/4 b2.word/8 s0.left_word/8 b0.left_word/8 s1.left_word/8
        s0.tag s1.tag s2.tag b0.tag b1.tag b2.tag b3.tag
        s0.left_label s0.right_label s1.left_label s1.right_label b0.left_label s0.left2_label
        s0.distance s1.distance
    """,
    dimensions={"word": 32, "tag": 24, "label": 16, "distance": 8},
    hidden=(96,),
    folded=True,
    max_bytes=193_000,
    epochs=90,
    batch=256,
    learning_rate=0.006,
    weight_decay=0.1,
    input_dropout=0.35,
    hidden_dropout=0.05,
    word_dropout=0.05,
    sparsity=0.0015,
)
_ACCURATE_PARSER = Recipe(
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
    max_bytes=410_000,
    epochs=36,
    batch=512,
    learning_rate=0.003,
    weight_decay=0.05,
    input_dropout=0.25,
    hidden_dropout=0.15,
    word_dropout=0.1,
    sparsity=0.001,
)
_FAST_TAGGER = replace(
    _FAST_PARSER,
    features="""
        w0.word w-1.word/3 w+1.word/2 w+2.word/6 w0.suffix w+1.suffix/3 w0.shape
        w-1.guess w-2.guess
    """,
    dimensions={"word": 32, "suffix": 16, "shape": 8, "guess": 16},
    hidden=(32,),
    max_bytes=65_000,
    epochs=45,
    learning_rate=0.008,
    input_dropout=0.3,
    hidden_dropout=0.0,
    word_dropout=0.02,
    sparsity=0.003,
)
_ACCURATE_TAGGER = replace(
    _ACCURATE_PARSER,
    features="""
        w-2.word w-1.word w0.word w+1.word w+2.word w-1.suffix w0.suffix w+1.suffix w+2.suffix
        w0.prefix w-1.shape w0.shape w+1.shape w+2.shape w-1.guess w-2.guess
    """,
    dimensions={"word": 20, "suffix": 16, "prefix": 12, "shape": 6, "guess": 16},
    hidden=(192,),
    max_bytes=350_000,
    epochs=14,
    learning_rate=0.006,
    input_dropout=0.15,
    hidden_dropout=0.1,
    word_dropout=0.04,
)

PLANS = {
    "fast": Plan(_FAST_PARSER, _FAST_TAGGER, 100),
    "accurate": Plan(_ACCURATE_PARSER, _ACCURATE_TAGGER, 500, folds=4),
}


def plan_named(
    name: str, epochs: int | None = None, max_bytes: int | None = None, *, tagger: bool = True
) -> Plan:
    """The parser has the `epochs`, and the tagger as many as the plan's proportion gives it. They
    share `max_bytes` in the plan's proportion too."""
    check_choice("recipe", name, PLANS)
    plan = PLANS[name] if tagger else replace(PLANS[name], tagger=None, folds=0)
    usual_bytes = plan.parser.max_bytes + (plan.tagger.max_bytes if plan.tagger else 0)
    epochs = plan.parser.epochs if epochs is None else epochs
    max_bytes = usual_bytes if max_bytes is None else max_bytes
    if epochs < 1 or not 0 < max_bytes <= MAX_BYTES:
        raise ParsegateError(f"training needs an epoch or more, and from 1 to {MAX_BYTES:,} bytes")

    def scaled(recipe: Recipe) -> Recipe:
        share = recipe.max_bytes * max_bytes // usual_bytes
        return replace(
            recipe, epochs=-(-recipe.epochs * epochs // plan.parser.epochs), max_bytes=share
        )

    return replace(plan, parser=scaled(plan.parser), tagger=plan.tagger and scaled(plan.tagger))
