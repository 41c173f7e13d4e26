"""A trained dependency parser: its networks, its file and how it parses."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, NamedTuple

import numpy as np

from pysim.marcus.dependency import tagging, transitions
from pysim.marcus.dependency.classifier import Classifier
from pysim.marcus.dependency.inference import Array
from pysim.marcus.dependency.transitions import HEAD, MOVE, TAG, WORD, feature_array
from pysim.marcus.dependency.vocabulary import UNTAGGED, Vocabulary
from pysim.marcus.network import Perceptron
from pysim.marcus.workload import WORKLOAD
from pysim.modelfile import ModelFile
from pysim.text.files import PathLike

_TAGGER = "tagger."


class Step(NamedTuple):
    top: int
    front: int
    scores: Array
    """Minus infinity for a move that cannot be made."""
    move: int


class Arcs(NamedTuple):
    """For each word: its head, from 1 with 0 for the root; the move that attached it; its tag."""

    heads: Array
    moves: Array
    tags: Array


@dataclass(frozen=True, eq=False)
class DependencyModel:
    vocabulary: Vocabulary
    parser: Classifier
    tagger: Classifier | None = None
    credit: str = ""

    KIND: ClassVar[str] = "marcus-treebank"

    @property
    def classifiers(self) -> dict[str, Classifier]:
        return {"parser": self.parser} | ({"tagger": self.tagger} if self.tagger else {})

    @property
    def network(self) -> Perceptron:
        return self.parser.network

    @property
    def networks(self) -> list[Perceptron]:
        return [classifier.network for classifier in self.classifiers.values()]

    @property
    def weight_bytes(self) -> int:
        return sum(classifier.weight_bytes for classifier in self.classifiers.values())

    @property
    def skips_punctuation(self) -> bool:
        """Whether the treebank had none, so that the tagger would take it for words."""
        return self.tagger is not None and "PUNCT" not in self.vocabulary.parts_of_speech

    def arcs(self, rows: Array, lengths: Sequence[int], *, use_float: bool = False) -> Arcs:
        """Tag and parse sentences that are laid end to end, as `Vocabulary.encode` gives them."""
        guess: Callable[..., Array] = partial(tagging.guess, use_float=use_float)
        folded = not self.parser.embeddings
        if compiling := not use_float and WORKLOAD.repays_compiling(lengths, folded=folded):
            from pysim.marcus.dependency import compiled

            guess = compiled.guess
        tags = rows[:, TAG]
        if self.tagger and (missing := tags == UNTAGGED).any():
            guesses = self.vocabulary.first_guess + guess(self.tagger, rows, lengths)
            tags = np.where(missing, guesses, tags)
        nodes, bounds = transitions.new_nodes(rows[:, WORD], tags), np.cumsum([1, *lengths])
        features, kinds = feature_array(self.parser.features), self.vocabulary.kinds
        if compiling:
            compiled.parse_all(nodes, bounds, features, kinds, self.parser.kernel)
        else:
            scores = partial(self.parser.scores, use_float=use_float)
            transitions.parse_together(nodes, bounds, features, kinds, scores)
        heads, before = nodes[1:, HEAD], np.repeat(bounds[:-1] - 1, np.diff(bounds))
        return Arcs(np.where(heads, heads - before, 0), nodes[1:, MOVE], tags)

    def steps(self, nodes: Array, front: int, end: int, *, use_float: bool) -> Iterator[Step]:
        """Parse the nodes from `front` to `end` slowly, giving each step before it is made."""
        features, kinds = feature_array(self.parser.features), self.vocabulary.kinds
        values = np.empty(len(features), np.int32)
        top = 0
        while any(can := transitions.allowed(nodes, top, front, end)):
            transitions.observe(nodes, top, front, end, features, values)
            sums = self.parser.scores(values, use_float=use_float).astype(float)
            scores = np.where(np.array(can)[kinds], sums, -np.inf)
            move = int(scores.argmax())
            yield Step(top, front, scores, move)
            top, front = map(int, transitions.advance(nodes, top, front, move, kinds[move]))

    def without_floats(self) -> DependencyModel:
        tagger = self.tagger and self.tagger.without_floats()
        return replace(self, parser=self.parser.without_floats(), tagger=tagger)

    def save(self, path: PathLike) -> None:
        self.to_file().write(path)

    def to_file(self) -> ModelFile:
        """Format 2 adds the tagger, and 3 may leave out the floats. A model has the oldest format
        that holds it, so that it keeps its bytes, and with them its build ID."""
        settings = {"credit": self.credit} | self.vocabulary.settings() | self.parser.settings()
        arrays = self.parser.arrays()
        if self.tagger:
            settings |= self.tagger.settings(_TAGGER)
            arrays |= self.tagger.arrays(_TAGGER)
        has_floats = all(each.score_unit is None for each in self.classifiers.values())
        version = 3 if not has_floats else 2 if self.tagger else 1
        return ModelFile(self.KIND, version, settings, arrays)

    @classmethod
    def from_file(cls, file: ModelFile) -> DependencyModel:
        vocabulary = Vocabulary.from_file(file)
        moves, guesses = len(vocabulary.labels), vocabulary.guesses
        parser = Classifier.from_file(file, "", vocabulary, transitions.exists, moves)
        tagger = None
        if guesses:
            tagger = Classifier.from_file(file, _TAGGER, vocabulary, tagging.exists, guesses)
            if tagger.network.weight_bits != parser.network.weight_bits:
                raise file.damaged("the tagger's weights are not as wide as the parser's")
        return cls(vocabulary, parser, tagger, file.setting("credit", str))
