"""The tagger: from left to right, a network picks each word's tag from a window of words.

A feature's place is a word's offset, such as `w-1` or `w0`. Its field is one of that word's
numbers, or for an earlier word the tagger's own `guess`. The tagger never reads a given tag.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pysim.marcus.dependency.classifier import Classifier
from pysim.marcus.dependency.inference import Array, Numbers, choose
from pysim.marcus.dependency.transitions import ABSENT, UNKNOWN
from pysim.marcus.dependency.vocabulary import RESERVED, Feature

OFFSETS = {f"w{offset:+}" if offset else "w0": offset for offset in range(-3, 4)}
FIELDS = ("word", "guess", "suffix", "prefix", "shape")
"""`vocabulary.COLUMNS`, with the guess in the tag's place."""
GUESS = FIELDS.index("guess")


def exists(feature: Feature) -> bool:
    known = feature.place in OFFSETS and feature.field in FIELDS
    return known and (feature.field != "guess" or OFFSETS[feature.place] < 0)


def feature_array(features: Sequence[Feature]) -> Array:
    """For the kernels: each feature's offset, field and size."""
    return np.array([(OFFSETS[p], FIELDS.index(field), n) for p, field, n in features], np.int32)


def guess(
    tagger: Classifier, rows: Array, lengths: Sequence[int], *, use_float: bool = False
) -> Array:
    """The winning output for each word of numbered sentences that are laid end to end."""
    rows, bounds, features = rows.copy(), np.cumsum([0, *lengths]), feature_array(tagger.features)
    start, end = bounds[:-1], bounds[1:]
    for offset in range(max(lengths, default=0)):
        unfinished = start + offset < end
        start, end = start[unfinished], end[unfinished]
        values = np.empty((len(features), len(start)), np.intp)
        observe_window(rows, start + offset, start, end, features, values)
        scores = tagger.scores(values.T, use_float=use_float)
        rows[start + offset, GUESS] = RESERVED + scores.argmax(axis=1)
    return np.asarray(rows[:, GUESS] - RESERVED)


def observe_window(
    rows: Array, word: Numbers, start: Numbers, end: Numbers, features: Array, values: Array
) -> None:
    for index in range(len(features)):
        other = word + features[index, 0]
        inside = (start <= other) & (other < end)
        value = choose(inside, rows[:, features[index, 1]][other * inside], ABSENT)
        values[index] = choose(value < features[index, 2], value, UNKNOWN)


def observe_all(rows: Array, bounds: Array, features: Array) -> Array:
    """Every word's features, when the guesses are all in `rows` already."""
    values = np.empty((len(rows), len(features)), np.int32)
    start, end = (np.repeat(each, np.diff(bounds)) for each in (bounds[:-1], bounds[1:]))
    observe_window(rows, np.arange(len(rows)), start, end, features, values.T)
    return values
