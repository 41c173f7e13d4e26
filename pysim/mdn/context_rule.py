"""A level rule with hidden units, which weighs all the facts about a candidate together."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pysim.fixed import Integers, Range, quantise
from pysim.mdn.candidates import Candidates
from pysim.mdn.codebook import Codebook
from pysim.mdn.facts import FACTS, OF_HEAD, OF_MODIFIER, OF_PAIR
from pysim.mdn.network import Numbers
from pysim.modelfile import ModelFile

NAME = "context"
_BYTES = Range(-127, 127)
_BLOCK = 512  # candidates at a time, whose units then stay in the processor's cache


class FactVocabulary:
    """A row for each known value of each fact, after one for all that fact's other values."""

    def __init__(self, values: Mapping[str, Sequence[str]]) -> None:
        self.values = {fact: list(values[fact]) for fact in FACTS}
        self._codebook = Codebook(self.values)
        sizes = [1 + len(known) for known in self.values.values()]
        self._first_rows = dict(zip(FACTS, itertools.accumulate(sizes, initial=0), strict=False))
        self.size = sum(sizes)

    def rows(self, candidates: Candidates) -> list[Integers]:
        """The rows of each place as a modifier, of each place as a head, and of each candidate."""
        codes = self._codebook.codes(candidates)
        return [
            np.array([codes[fact] + self._first_rows[fact] for fact in facts])
            for facts in (OF_MODIFIER, OF_HEAD, OF_PAIR)
        ]


@dataclass(frozen=True, eq=False)
class ContextRule:
    """The facts' embeddings are added up, and pass through two layers of rectified units."""

    vocabulary: FactVocabulary
    embeddings: NDArray[np.int8]
    hidden: NDArray[np.float32]  # its last row is the bias
    output: NDArray[np.float32]

    @classmethod
    def of(
        cls, vocabulary: FactVocabulary, embeddings: Numbers, hidden: Numbers, output: Numbers
    ) -> ContextRule:
        """From real weights. Each unit's embeddings become bytes, and `hidden` takes the scale."""
        step = np.maximum(abs(embeddings).max(axis=0), 1e-6) / _BYTES.high
        scaled = hidden * np.append(step, 1)[:, None]
        rounded = quantise(embeddings, 1 / step, _BYTES).astype(np.int8)
        return cls(vocabulary, rounded, scaled.astype(np.float32), output.astype(np.float32))

    @classmethod
    def from_file(cls, file: ModelFile) -> ContextRule:
        with file.checking():
            vocabulary = FactVocabulary(file.setting(NAME, dict))
        embeddings = file.array("embeddings", (vocabulary.size, None), _BYTES).astype(np.int8)
        hidden = file.array("hidden", (embeddings.shape[1] + 1, None))
        return cls(vocabulary, embeddings, hidden, file.array("output", hidden.shape[1:]))

    @property
    def arrays(self) -> dict[str, Numbers]:
        return {"embeddings": self.embeddings, "hidden": self.hidden, "output": self.output}

    def votes(self, candidates: Candidates) -> NDArray[np.float64]:
        *ends, pairs = self.vocabulary.rows(candidates)
        modifiers, heads = map(self._sum, ends)
        # Sums in single precision would vary with the batch, by enough to change a drive.
        weights, output = self.hidden.astype(float), self.output.astype(float)
        votes = np.empty(len(candidates))
        for start in range(0, len(votes), _BLOCK):
            block = slice(start, start + _BLOCK)
            units = self._sum(pairs[:, block])
            units += modifiers.take(candidates.modifier[block], axis=0)
            units += heads.take(candidates.head[block], axis=0)
            hidden = np.maximum(units, 0, out=units).astype(float) @ weights[:-1]
            hidden += weights[-1]
            votes[block] = np.maximum(hidden, 0, out=hidden) @ output
        return votes.round(3)  # so that the last digits cannot settle a tie

    def _sum(self, rows: Integers) -> NDArray[np.int16]:
        total: NDArray[np.int16] = self._wide.take(rows[0], axis=0)
        for each in rows[1:]:
            total += self._wide.take(each, axis=0)
        return total

    @cached_property
    def _wide(self) -> NDArray[np.int16]:
        return self.embeddings.astype(np.int16)
