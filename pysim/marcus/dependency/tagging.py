"""The tagger: from left to right, a network picks each word's tag from a window of words.

A feature's place is a word's offset, such as `w-1` or `w0`. Its field is one of that word's
numbers, or for an earlier word the tagger's own `guess`. The tagger never reads a given tag.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numba import njit

from pysim.marcus.dependency.classifier import Classifier
from pysim.marcus.dependency.inference import Array, Kernel, infer, workspace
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
    if use_float:
        values = np.empty(len(features), np.int32)
        for start, end in pairwise(bounds.tolist()):
            for word in range(start, end):
                observe(rows, word, start, end, features, values)
                rows[word, GUESS] = RESERVED + tagger.scores(values, use_float=True).argmax()
    else:
        _guess_all(rows, bounds, features, tagger.network.sizes[-1], tagger.kernel)
    return np.asarray(rows[:, GUESS] - RESERVED)


@njit(cache=True, inline="always")
def observe(rows: Array, word: int, start: int, end: int, features: Array, values: Array) -> None:
    for index in range(len(features)):
        other = word + features[index, 0]
        value = rows[other, features[index, 1]] if start <= other < end else ABSENT
        values[index] = value if value < features[index, 2] else UNKNOWN


@njit(cache=True)
def observe_all(rows: Array, bounds: Array, features: Array) -> Array:
    """Every word's features, when the guesses are all in `rows` already."""
    values = np.empty((len(rows), len(features)), np.int32)
    for sentence in range(len(bounds) - 1):
        start, end = bounds[sentence], bounds[sentence + 1]
        for word in range(start, end):
            observe(rows, word, start, end, features, values[word])
    return values


@njit(cache=True)
def _guess_all(rows: Array, bounds: Array, features: Array, outputs: int, kernel: Kernel) -> None:
    values = np.empty(len(features), np.int32)
    sums, active, levels = workspace(kernel)
    for sentence in range(len(bounds) - 1):
        start, end = bounds[sentence], bounds[sentence + 1]
        for word in range(start, end):
            observe(rows, word, start, end, features, values)
            infer(kernel, values, sums, active, levels)
            best = 0
            for unit in range(outputs):
                best = unit if sums[unit] > sums[best] else best
            rows[word, GUESS] = RESERVED + best
