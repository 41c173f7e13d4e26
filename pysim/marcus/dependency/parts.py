"""The parts of tags, affixes and shapes. A value's embedding is trained as the sum of its parts',
so that rare values learn from common ones."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from pysim.marcus.dependency import spelling
from pysim.marcus.dependency.inference import Array
from pysim.marcus.dependency.vocabulary import COLUMNS, RESERVED, Vocabulary


def part_matrices(vocabulary: Vocabulary, rows: Array) -> dict[str, Any]:
    """For each table with parts, a row per value and a column per part. `rows` are the words."""
    tags = [
        [f"upos {upos}", f"xpos {xpos}", f"{upos} {xpos} {feats}", *feats.split("|")]
        for upos, xpos, feats in vocabulary.tags
    ]
    given = vocabulary.first_guess - RESERVED
    guesses = tags[given:]
    if given:
        tags[given:] = [[*parts, *(f"guessed {part}" for part in parts[:3])] for parts in guesses]
    # A trait that the treebank never shows, as capitals in Atis, must count for nothing.
    seen = np.bitwise_or.reduce(np.maximum(rows[:, COLUMNS.index("shape")] - RESERVED, 0))
    shapes = [
        [
            "word",
            *(f"trait {bit}" for bit in range(spelling.SHAPE_BITS) if (shape & seen) >> bit & 1),
        ]
        for shape in range(1 << spelling.SHAPE_BITS)
    ]
    return {
        "tag": _matrix(tags),
        "guess": _matrix(guesses),
        "suffix": _matrix([*map(spelling.suffixes, vocabulary.suffixes)]),
        "prefix": _matrix([*map(spelling.prefixes, vocabulary.prefixes)]),
        "shape": _matrix(shapes),
    }


def _matrix(values: Sequence[Sequence[str]]) -> Any:
    columns: dict[object, int] = {}
    places = [
        (row, columns.setdefault(part, len(columns)))
        for row, parts in enumerate([*([number] for number in range(RESERVED)), *values])
        for part in parts
    ]
    return csr_array((np.full(len(places), 0.6, np.float32), tuple(zip(*places, strict=True))))
