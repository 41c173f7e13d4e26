"""Fitting the context rule by back-propagation."""

from __future__ import annotations

from itertools import compress

import numpy as np
import scipy.sparse

from pysim.fixed import Integers
from pysim.mdn.candidates import Candidates
from pysim.mdn.context_rule import ContextRule, FactVocabulary
from pysim.mdn.facts import OF_ONE_END, OF_PAIR
from pysim.mdn.network import Numbers
from pysim.mdn.selection import run_starts
from pysim.mdn.training.adam import Adam
from pysim.mdn.training.choices import Choices

UNITS = (128, 64)
EPOCHS = 7
BATCH = 32  # sentences
RATE = 0.004  # it falls to zero
MIN_COUNT = 6  # a rarer value of a fact gets no embedding
FACT_DROPOUT = 0.3
UNIT_DROPOUT = 0.25


class ContextFit:
    def __init__(self, candidates: Candidates) -> None:
        self._candidates = candidates
        columns = {fact: candidates.fact(fact) for fact in OF_PAIR}
        columns |= {fact: candidates.context.of_places(fact) for fact in OF_ONE_END}
        common = {
            fact: sorted(compress(values, np.bincount(which) >= MIN_COUNT))
            for fact, (values, which) in columns.items()
        }
        self._vocabulary = FactVocabulary(common)
        self._rows = [rows.T.copy() for rows in self._vocabulary.rows(candidates)]

    def fit(self, choices: Choices) -> ContextRule:
        rng = np.random.default_rng(0)
        wide, narrow = UNITS
        shapes = ((self._vocabulary.size, wide), 0.03), ((wide + 1, narrow), 0.1), (narrow, 0.1)
        layers = [Adam(size * rng.standard_normal(shape, np.float32)) for shape, size in shapes]
        sentences = np.split(np.arange(len(choices.rows)), run_starts(choices.sentence)[1:])
        orders = [rng.permutation(len(sentences)) for _ in range(EPOCHS)]
        batches = [order[at : at + BATCH] for order in orders for at in range(0, len(order), BATCH)]
        for step, batch in enumerate(batches):
            some = choices.where(np.concatenate([sentences[each] for each in batch]))
            self._learn(some, layers, RATE * (1 - step / len(batches)), rng)
        return ContextRule.of(self._vocabulary, *(layer.weights for layer in layers))

    def _learn(
        self, choices: Choices, layers: list[Adam], rate: float, rng: np.random.Generator
    ) -> None:
        embeddings, hidden, output = (layer.weights for layer in layers)
        # A bunsetsu's embeddings are summed once, and then handed to each of its candidates.
        modifiers, of_modifier = np.unique(choices.modifier, return_inverse=True)
        heads, of_head = np.unique(self._candidates.head[choices.rows], return_inverse=True)
        groups = self._rows[0][modifiers], self._rows[1][heads], self._rows[2][choices.rows]
        seen = np.zeros(len(embeddings), bool)
        for rows in groups:
            seen[rows] = True
        used, place = np.flatnonzero(seen), seen.cumsum() - 1
        ends = scipy.sparse.vstack(
            [_picking(place[rows], len(used), FACT_DROPOUT, rng) for rows in groups[:2]], "csr"
        )
        pairs = _picking(place[groups[2]], len(used), 0, rng)
        handing = _picking(np.c_[of_modifier, len(modifiers) + of_head], ends.shape[0], 0, rng)

        units = handing @ (ends @ embeddings[used]) + pairs @ embeddings[used]
        noise = np.frombuffer(rng.bytes(units.size), np.uint8).reshape(units.shape)
        gate = ((units > 0) & (noise >= 256 * UNIT_DROPOUT)) * np.float32(1 / (1 - UNIT_DROPOUT))
        units *= gate
        second = np.maximum(units @ hidden[:-1] + hidden[-1], 0)
        errors = choices.loss(second @ output)[1].astype(np.float32)

        to_second = np.outer(errors, output) * (second > 0)
        to_units = to_second @ hidden[:-1].T * gate
        layers[0].step(ends.T @ (handing.T @ to_units) + pairs.T @ to_units, rate, used)
        layers[1].step(np.vstack([units.T @ to_second, to_second.sum(axis=0)]), rate)
        layers[2].step(errors @ second, rate)


def _picking(
    rows: Integers, width: int, dropout: float, rng: np.random.Generator
) -> scipy.sparse.csr_array:
    """The matrix that sums these rows of another, but leaves some out at random."""
    kept: Numbers = (rng.random(rows.size, np.float32) >= dropout) / np.float32(1 - dropout)
    starts = np.arange(0, rows.size + 1, rows.shape[1])
    return scipy.sparse.csr_array((kept, rows.ravel(), starts), shape=(len(rows), width))
