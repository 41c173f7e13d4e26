"""A treebank as choices: for each bunsetsu, its candidates and the right one among them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pysim.fixed import Integers
from pysim.mdn.candidates import Candidates
from pysim.mdn.network import Flags, Numbers
from pysim.mdn.selection import best_of_runs, over_runs, run_starts
from pysim.mdn.sentences import Example


class Choices(NamedTuple):
    """`rows` are candidates, ordered by modifier. The other fields have a value for each."""

    rows: Integers
    modifier: Integers
    sentence: Integers
    right: Flags

    @classmethod
    def of(cls, candidates: Candidates, examples: Sequence[Example]) -> Choices:
        sentence = candidates.bounds.searchsorted(candidates.modifier, "right") - 1
        gold = np.full(candidates.context.size, -1)
        heads = [head for example in examples for head in example.heads]
        gold[candidates.context.places] = [-1 if head is None else head for head in heads]
        right = gold[candidates.modifier] == candidates.number[candidates.head]
        return cls(np.arange(len(candidates)), candidates.modifier, sentence, right)

    def where(self, kept: Numbers) -> Choices:
        return Choices._make(field[kept] for field in self)

    def decidable(self, candidates: Candidates) -> Choices:
        """Those with a right and a wrong head, in one frame: a treebank does not say which."""
        strong = candidates.fact("fit").among("strong")[self.rows]
        arcs = run_starts(self.modifier, candidates.head[self.rows])
        once = self.where(best_of_runs(strong, arcs))
        runs = run_starts(once.modifier)
        some_right = over_runs(np.logical_or, once.right, runs)
        return once.where(some_right & over_runs(np.logical_or, ~once.right, runs))

    def loss(self, scores: Numbers) -> tuple[float, Numbers]:
        """The cross-entropy of a softmax over each modifier's scores, and its gradient."""
        runs = run_starts(self.modifier)
        odds = np.exp(scores - over_runs(np.maximum, scores, runs))
        shares = odds / over_runs(np.add, odds, runs)
        return -float(np.log(shares[self.right] + 1e-30).sum()), shares - self.right
