"""Numbers for the values of facts, found for a batch with one look-up for each different word."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence

import numpy as np

from pysim.fixed import Integers
from pysim.mdn.candidates import Candidates
from pysim.mdn.facts import OF_ONE_END, numbered


class Codebook:
    """A fact's known values have the codes from 1, in order, and 0 stands for any other."""

    def __init__(self, known: Mapping[str, Sequence[str]]) -> None:
        # Facts that read one trait, of whichever bunsetsu, share a dictionary.
        self._facts: dict[str, list[str]] = {}
        for fact in known:
            self._facts.setdefault(OF_ONE_END.get(fact, (fact,))[0], []).append(fact)
        self._numbers: dict[str, dict[str, int]] = {}
        self._codes: dict[str, Integers] = {}
        for source, facts in self._facts.items():
            values, numbers = numbered(itertools.chain(*map(known.__getitem__, facts)))
            self._numbers[source] = dict(zip(values, itertools.count(1)))
            for fact in facts:
                own, numbers = np.split(numbers, [len(known[fact])])
                self._codes[fact] = np.zeros(1 + len(values), np.int64)
                self._codes[fact][1 + own] = np.arange(1, 1 + len(own))

    def codes(self, candidates: Candidates) -> dict[str, Integers]:
        """For a fact of one end, a code for each place; for one of both, for each candidate."""
        found = {}
        for source, facts in self._facts.items():
            if facts[0] in OF_ONE_END:
                numbers = candidates.context.traits[source].looked_up(self._numbers[source])
                for fact in facts:
                    shift = OF_ONE_END[fact][1]
                    codes = self._codes[fact].take(numbers)
                    found[fact] = np.roll(codes, -shift) if shift else codes
            else:
                numbers = candidates.fact(source).looked_up(self._numbers[source])
                found[source] = self._codes[source].take(numbers)
        return found
