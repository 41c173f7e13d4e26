"""The golden model of the network as pairs of two-state linear threshold units (section 2.4)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pysim.arch.network.units import Flags, Indices, Network, UnitKind
from pysim.grammar.model import Sentence


@dataclass(frozen=True, eq=False)
class ThresholdNetwork:
    """Units that all update at once, each firing if its weighted inputs reach its threshold.

    Sources from `len(thresholds)` on are inputs from outside.
    """

    sources: Indices
    targets: Indices
    weights: Indices
    thresholds: Indices

    def step(self, firing: Flags, outside: Flags) -> Flags:
        inputs = self.weights * np.concatenate([firing, outside])[self.sources]
        totals = np.bincount(self.targets, weights=inputs, minlength=len(self.thresholds))
        return totals >= self.thresholds


def threshold_pairs(network: Network) -> ThresholdNetwork:
    """Unit u becomes a bottom-up unit u (primed) and a top-down unit `network.size + u` (on).

    Its input from outside, if it is a terminal or an end marker, is `2 * network.size + u`.
    """
    size = network.size
    units = np.arange(size)
    lower, upper = network.links
    roots, end_markers = network.end_links
    stimulated = units[np.isin(network.kinds, (UnitKind.TERMINAL, UnitKind.END_MARKER))]
    from_below = np.bincount(upper, minlength=size)
    from_above = np.bincount(np.concatenate([lower, roots]), minlength=size)

    connections: list[tuple[Indices, Indices, Indices | int]] = [
        (2 * size + stimulated, stimulated, 1),
        (lower, upper, 1),
        (size + upper, size + lower, 1),
        (end_markers, size + roots, 1),
        # As heavy as all inputs from above together, so that it and one of those are needed.
        (units, size + units, from_above),
    ]
    sources, targets, weights = (
        np.concatenate(column)
        for column in zip(*(np.broadcast_arrays(*group) for group in connections), strict=True)
    )
    bottom_up = np.where(network.kinds == UnitKind.MATCH, from_below, 1)
    return ThresholdNetwork(sources, targets, weights, np.concatenate([bottom_up, from_above + 1]))


def run_pairs(
    network: Network, pairs: ThresholdNetwork, sentence: Sentence
) -> Iterator[tuple[Flags, Flags]]:
    """Which units are primed, and which on, at step 1, 2, ..., up to the last that changes any."""
    outside = network.stimulus(sentence)
    firing = np.zeros(2 * network.size, dtype=np.bool_)
    while not np.array_equal(firing, following := pairs.step(firing, outside)):
        firing = following
        yield firing[: network.size], firing[network.size :]
