"""The weights of all the level rules in one hash table, which a batch looks up at once.

A 64-bit hash stands for a rule and the values of its facts.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from pysim.fixed import Integers
from pysim.mdn.facts import FactColumn
from pysim.mdn.rules import LevelRule

_MULTIPLIER = 0x5851F42D4C957F2D
_KEYS_AT_ONCE = 1 << 15  # so many stay in the processor's cache


class Fingerprints:
    """Hashes of the facts of every candidate, each worked out when first needed."""

    def __init__(self, facts: Mapping[str, FactColumn]) -> None:
        self._facts = facts
        self._hashes: dict[str, Integers] = {}
        self.size = len(facts["distance"].which)

    def of(self, names: Sequence[str], salt: int = 0) -> Integers:
        return _combined(map(self._of_one, names), salt)

    def _of_one(self, name: str) -> Integers:
        if name not in self._hashes:
            values, index = self._facts[name]
            self._hashes[name] = _hashes(values)[index]
        return self._hashes[name]


class LevelTable:
    """The keys are sorted, and their top bits lead to where to start looking."""

    def __init__(self, rules: Sequence[LevelRule]) -> None:
        self._rules = rules
        keys = [
            _combined(map(_hashes, zip(*rule.weights, strict=True)), number)
            for number, rule in enumerate(rules)
        ]
        known = np.concatenate([*keys, [np.iinfo(np.int64).max]])
        weights = np.array([*(weight for rule in rules for weight in rule.weights.values()), 0.0])
        order = known.argsort()
        self._keys, self._weights = known[order], weights[order]
        bits = len(known).bit_length() + 2
        self._shift = 64 - bits
        buckets = np.arange(-1 << bits - 1, 1 << bits - 1)
        self._starts = np.zeros(len(buckets), np.int32)
        self._starts[buckets] = self._keys.searchsorted(buckets << self._shift)

    def votes(self, fingerprints: Fingerprints) -> NDArray[np.float64]:
        """What each rule (a row) adds to each candidate's score (a column)."""
        votes = np.empty((len(self._rules), fingerprints.size))
        step = 1 + _KEYS_AT_ONCE // (1 + fingerprints.size)
        for first in range(0, len(votes), step):
            some = enumerate(self._rules[first : first + step], first)
            keys = np.concatenate([fingerprints.of(rule.facts, number) for number, rule in some])
            votes[first : first + step].ravel()[:] = self._look_up(keys)
        return votes

    def _look_up(self, keys: Integers) -> NDArray[np.float64]:
        places = self._starts.take(keys >> self._shift)
        found = self._keys.take(places)
        early = np.flatnonzero(found < keys)
        while len(early):
            places[early] += 1
            found[early] = later = self._keys.take(places[early])
            early = early[later < keys[early]]
        return np.asarray(self._weights.take(places) * (found == keys))


def _hashes(values: Sequence[str]) -> Integers:
    # Python hashes a string's bytes in memory, which 景 and "of" share; their lengths differ.
    hashes, lengths = (
        np.fromiter(map(each, values), np.int64, len(values)) for each in (hash, len)
    )
    return hashes + (lengths << 32)


def _combined(hashes: Iterable[Integers], salt: int) -> Integers:
    first, *others = hashes
    key = (first + salt) * _MULTIPLIER
    for more in others:
        key += more
        key *= _MULTIPLIER
    return key
