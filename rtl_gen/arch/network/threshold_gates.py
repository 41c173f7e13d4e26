"""Logic gates from the weights and thresholds of linear threshold units.

With positive weights, an input is *needed* if the others together cannot reach the threshold. In a
parsing network any one of the remaining inputs then makes up what is missing, so each unit is an
AND of its needed inputs with an OR of the rest. Neighbouring units that are wired alike share one
word-wide operation.
"""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from amaranth import Cat, Const, Value

from pysim.arch.network.threshold import ThresholdNetwork
from pysim.arch.network.units import Flags, Indices
from rtl_gen.lib.words import any_of, balanced


def threshold_gates(
    network: ThresholdNetwork, words: Sequence[tuple[int, Value]]
) -> Iterator[tuple[Value, Value]]:
    """Each word of units, with its value at the next step.

    `words` has each word, after the number of its first unit or outside input, in rising order.
    """
    needed, optional, needs_one = _roles(network)
    firsts = np.array([first for first, _ in words])
    inputs: dict[tuple[int, bool], list[Value]] = defaultdict(list)
    for is_needed, chosen in ((True, needed), (False, optional)):
        for target, start, source, offset, count in _runs(network, chosen, firsts):
            rest = len(words[target][1]) - start - count
            part = words[source][1][offset : offset + count]
            # Units outside the run get the value that leaves an AND, or an OR, as it is.
            below, above = (Const(is_needed * ((1 << n) - 1), n) for n in (start, rest))
            padded = Cat(below, part, above)
            inputs[target, is_needed].append(padded if start or rest else part)

    for index, (first, word) in enumerate(words):
        if first < len(network.thresholds):
            factors = inputs[index, True]
            content = ~needs_one[first : first + len(word)]
            if not content.all() or not factors:
                mask = int.from_bytes(np.packbits(content, bitorder="little").tobytes(), "little")
                factors.append(any_of(inputs[index, False] + [Const(mask, len(word))] * bool(mask)))
            yield word, balanced(Value.__and__, factors)


def _roles(network: ThresholdNetwork) -> tuple[Flags, Flags, Flags]:
    """Which connections are needed, of which any one will do, and which units need one of those."""
    targets, weights, thresholds = network.targets, network.weights, network.thresholds
    totals = np.bincount(targets, weights, minlength=len(thresholds))
    needed = totals[targets] - weights < thresholds[targets]
    missing = thresholds - np.bincount(targets, weights * needed, minlength=len(thresholds))
    optional = ~needed & (missing[targets] > 0) & (weights > 0)
    if (weights < 0).any() or (optional & (weights < missing[targets])).any():
        raise ValueError("a unit is not an AND of some inputs with an OR of the others")
    return needed, optional, missing > 0


def _runs(network: ThresholdNetwork, chosen: Flags, firsts: Indices) -> Iterator[tuple[int, ...]]:
    """Connections side by side, as (target word, first bit, source word, first bit, count)."""
    sources, targets = network.sources[chosen], network.targets[chosen]
    source_words = np.searchsorted(firsts, sources, side="right") - 1
    target_words = np.searchsorted(firsts, targets, side="right") - 1
    keys = np.stack([targets, sources - targets, source_words, target_words])
    order = np.lexsort(keys)
    breaks = (np.diff(keys[:, order]) != np.array([[1], [0], [0], [0]])).any(axis=0)
    bounds = [0, *np.flatnonzero(breaks) + 1, len(order)] if len(order) else []
    for begin, end in itertools.pairwise(bounds):
        link = order[begin]
        target, source = target_words[link], source_words[link]
        bits = (targets[link] - firsts[target], sources[link] - firsts[source])
        yield int(target), int(bits[0]), int(source), int(bits[1]), int(end - begin)
