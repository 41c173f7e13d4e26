"""The golden model of the paper's units, which are off, primed or on (section 2.1)."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from pysim.arch.network.units import Network, UnitKind
from pysim.grammar.model import Sentence

OFF, PRIMED, ON = 0, 5, 10
END_MARKER_WEIGHT = 2
Potentials = NDArray[np.int8]


def run_three_level(network: Network, sentence: Sentence) -> Iterator[Potentials]:
    """Every unit's potential at step 1, 2, ..., up to the last step that changes any."""
    lower, upper = network.links
    roots, end_markers = network.end_links
    inputs = np.bincount(upper, minlength=network.size)
    # The paper weighs each of a match unit's k inputs 2 / k against a threshold of 10. Scaling
    # the threshold instead keeps the arithmetic exact.
    thresholds = PRIMED * np.where(network.kinds == UnitKind.MATCH, inputs, 1)

    potentials = (PRIMED * network.stimulus(sentence)).astype(np.int8)
    while True:
        yield potentials
        filtered = np.minimum(potentials[lower], PRIMED)
        bottom = np.bincount(upper, weights=filtered, minlength=network.size)
        top = np.zeros_like(potentials)
        top[roots] = END_MARKER_WEIGHT * potentials[end_markers]
        np.maximum.at(top, lower, potentials[upper])

        following = potentials.copy()
        following[(potentials == OFF) & (bottom >= thresholds)] = PRIMED
        following[(potentials == PRIMED) & (top >= ON)] = ON
        if np.array_equal(following, potentials):
            return
        potentials = following
