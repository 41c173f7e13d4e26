"""The level rules as arrays, which a batch of candidates looks up at once."""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from pysim.fixed import Integers
from pysim.mdn.candidates import Candidates
from pysim.mdn.codebook import Codebook
from pysim.mdn.rules import LevelRule

Votes = NDArray[np.float64]

_MULTIPLIER = 0x5851F42D4C957F2D
_MAX_DENSE = 1 << 17  # combinations of values; a rule with more gets a hash table


class LevelTable:
    """Each rule has a table of its weights, by the codes of the values of its facts."""

    def __init__(self, rules: Sequence[LevelRule]) -> None:
        self._facts = [rule.facts for rule in rules]
        known: dict[str, dict[str, int]] = {
            fact: defaultdict(itertools.count(1).__next__) for rule in rules for fact in rule.facts
        }
        coded = [
            [
                np.fromiter(map(known[fact].__getitem__, values), np.int64, len(values))
                for fact, values in zip(rule.facts, zip(*rule.weights, strict=True), strict=True)
            ]
            for rule in rules
        ]
        self._codebook = Codebook({fact: list(values) for fact, values in known.items()})
        self._tables: list[_DenseTable | _HashTable] = []
        for rule, codes in zip(rules, coded, strict=True):
            sizes = [1 + len(known[fact]) for fact in rule.facts]
            weights = np.fromiter(rule.weights.values(), float, len(rule.weights))
            dense = math.prod(sizes) <= _MAX_DENSE
            self._tables.append(
                _DenseTable(codes, weights, sizes) if dense else _HashTable(codes, weights)
            )

    def votes(self, candidates: Candidates) -> Iterator[Votes]:
        """For each rule, what it adds to each candidate's score."""
        codes = self._codebook.codes(candidates)
        codes = {fact: candidates.spread(fact, each) for fact, each in codes.items()}
        for facts, table in zip(self._facts, self._tables, strict=True):
            yield table.look_up([codes[fact] for fact in facts])


class _DenseTable:
    def __init__(self, codes: Sequence[Integers], weights: Votes, sizes: Sequence[int]) -> None:
        self._sizes = sizes
        self._weights = np.zeros(math.prod(sizes))
        self._weights[_combined(codes, sizes[1:])] = weights

    def look_up(self, codes: Sequence[Integers]) -> Votes:
        return self._weights.take(_combined(codes, self._sizes[1:]))


class _HashTable:
    """The hashes are sorted, and their top bits lead to where to start looking."""

    def __init__(self, codes: Sequence[Integers], weights: Votes) -> None:
        keys = np.append(hashed(codes), np.iinfo(np.int64).max)
        order = keys.argsort()
        self._keys, self._weights = keys[order], np.append(weights, 0)[order]
        bits = len(keys).bit_length() + 3
        self._shift = 64 - bits
        self._starts = np.full(1 << bits, -1, np.int32)
        buckets, firsts = np.unique(self._keys >> self._shift, return_index=True)
        self._starts[buckets] = firsts

    def look_up(self, codes: Sequence[Integers]) -> Votes:
        keys = hashed(codes)
        votes = np.zeros(len(keys))
        places = self._starts.take(keys >> self._shift)
        waiting = np.flatnonzero(places >= 0)
        places, keys = places.take(waiting), keys.take(waiting)
        while len(waiting):
            found = self._keys.take(places)
            votes[waiting] = self._weights.take(places) * (found == keys)
            early = np.flatnonzero(found < keys)
            waiting, places, keys = waiting.take(early), places.take(early) + 1, keys.take(early)
        return votes


def hashed(codes: Sequence[Integers]) -> Integers:
    """64 bits that stand for each combination of codes."""
    return _combined(codes, [_MULTIPLIER] * (len(codes) - 1)) * _MULTIPLIER


def _combined(codes: Sequence[Integers], factors: Sequence[int]) -> Integers:
    key = codes[0]
    for more, factor in zip(codes[1:], factors, strict=True):
        key = key * factor
        key += more
    return key
