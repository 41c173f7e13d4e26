"""A trained dependency parser: its weights, its file and how it parses."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple

import numpy as np

from pysim.fixed import Range
from pysim.marcus.dependency import transitions
from pysim.marcus.dependency.transitions import FIELDS, HEAD, MOVE, PLACES, Array
from pysim.marcus.dependency.vocabulary import TABLES, Feature, Vocabulary, feature_array
from pysim.marcus.network import VERSIONS, Perceptron
from pysim.modelfile import ModelFile
from pysim.text.files import PathLike
from pysim.text.treebank import Sentence

CEILING = 6.0
"""Where a float hidden unit saturates. In fixed point, that is its top value."""

INPUTS = Range.signed(8)
_MAX_FEATURES = 128
_MAX_FOLDED_WEIGHTS = 1 << 27


class FloatWeights(NamedTuple):
    tables: Mapping[str, Array]
    layers: Sequence[Array]


class Step(NamedTuple):
    top: int
    front: int
    scores: Array
    """Minus infinity for a move that cannot be made."""
    move: int


class Scores(NamedTuple):
    """The percentage of all words with the right head, and with the right label too."""

    uas: float
    las: float
    las_without_subtypes: float
    """As the CoNLL 2018 scorer counts: `nmod:poss` is then the same label as `nmod`."""
    words: int
    sentences: int


def fold(features: Sequence[Feature], tables: Mapping[str, Array], weights: Array) -> list[Array]:
    """For each feature, what each of its values adds to the first layer's sums."""
    blocks = []
    for feature in features:
        table = tables[feature.table][: feature.size]
        blocks.append(table @ weights[: table.shape[1]])
        weights = weights[table.shape[1] :]
    return blocks


@dataclass(frozen=True, eq=False)
class DependencyModel:
    """The network's inputs are either its features' `embeddings`, one after another, or, in a
    folded model, which has none, one input per value of each feature: 0, but for the feature's
    present value, which is the constant that feeds the bias."""

    vocabulary: Vocabulary
    features: Sequence[Feature]
    network: Perceptron
    embeddings: Mapping[str, Array]
    real: FloatWeights
    credit: str = ""

    KIND: ClassVar[str] = "marcus-treebank"

    @property
    def weight_bytes(self) -> int:
        return sum(array.size for array in (*self.network.layers, *self.embeddings.values()))

    @property
    def terms(self) -> int:
        """The most inputs that are not 0 in one step."""
        return self.network.sizes[0] if self.embeddings else len(self.features)

    def arcs(self, words: Array, tags: Array, lengths: Sequence[int]) -> tuple[Array, Array]:
        """For numbered sentences laid end to end: each word's head (from 1; 0 for the root) and
        the move that attached it, in integer arithmetic."""
        nodes, bounds = transitions.new_nodes(words, tags), np.cumsum([1, *lengths])
        transitions.parse_all(nodes, bounds, *self._kernel_arguments)
        return _read_arcs(nodes, bounds)

    def heads_and_labels(
        self, sentences: Sequence[Sentence], *, use_float: bool = False
    ) -> tuple[list[int], list[str]]:
        """The head and label of every word, all sentences together."""
        numbers = self.vocabulary.encode([word for s in sentences for word in s.words])
        lengths = [len(sentence.words) for sentence in sentences]
        if use_float:
            nodes, bounds = transitions.new_nodes(*numbers), np.cumsum([1, *lengths])
            for front, end in pairwise(bounds.tolist()):
                deque(self.steps(nodes, front, end, use_float=True), 0)
            heads, moves = _read_arcs(nodes, bounds)
        else:
            heads, moves = self.arcs(*numbers, lengths)
        return heads.tolist(), np.array(self.vocabulary.labels, object)[moves].tolist()

    def steps(self, nodes: Array, front: int, end: int, *, use_float: bool) -> Iterator[Step]:
        """Parse the nodes from `front` to `end` slowly, giving each step before it is made."""
        features, kinds = feature_array(self.features), self.vocabulary.kinds
        values = np.empty(len(features), np.int32)
        top = 0
        while any(can := transitions.allowed(nodes, top, front, end)):
            transitions.observe(nodes, top, front, end, features, values)
            if use_float:
                rows, layers = self._float_weights
                sums = rows[features[:, 3] + values].sum(axis=0) + layers[0][-1]
                for layer in layers[1:]:
                    sums = sums.clip(0, CEILING) @ layer[:-1] + layer[-1]
            else:
                sums = self.network.scores(self.inputs(values))
            scores = np.where(np.array(can)[kinds], sums, -np.inf)
            move = int(scores.argmax())
            yield Step(top, front, scores, move)
            top, front = transitions.advance(nodes, top, front, move, kinds[move])

    def inputs(self, values: Array) -> Array:
        """The integer network's inputs, given each feature's value."""
        pairs = zip(self.features, values, strict=True)
        if self.embeddings:
            return np.concatenate([self.embeddings[f.table][value] for f, value in pairs])
        one_hot = np.concatenate([np.arange(feature.size) == value for feature, value in pairs])
        return np.where(one_hot, self.network.bias_input, 0)

    @cached_property
    def _float_weights(self) -> tuple[Array, list[Array]]:
        layers = [layer.astype(np.float32) for layer in self.real.layers]
        return np.vstack(fold(self.features, self.real.tables, layers[0])), layers

    @cached_property
    def _kernel_arguments(self) -> tuple[Any, ...]:
        network = self.network
        first = network.layers[0][:-1]
        if not self.embeddings:
            rows = first * np.int16(network.bias_input)
        else:
            # Sums of up to 256 products of bytes are exact in single precision.
            blocks = fold(self.features, self.embeddings, first.astype(np.float32))
            rows = np.concatenate(blocks, dtype=np.int32, casting="unsafe")
        # Whole vectors are faster than ragged ends, and the units that pad them stay silent.
        widths = np.array([-(-width // 32) * 32 for width in network.sizes[1:]])
        biases = np.zeros((len(widths), widths.max()), np.int32)
        weights = np.zeros((len(widths) - 1, widths.max(), widths.max()), np.int16)
        for index, (layer, shift) in enumerate(
            zip(network.layers, [*network.shifts, 0], strict=True)
        ):
            biases[index, : layer.shape[1]] = network.bias(index) + (1 << shift >> 1)
            if index:
                weights[index - 1, : len(layer) - 1, : layer.shape[1]] = layer[:-1]
        return (
            feature_array(self.features),
            self.vocabulary.kinds,
            rows,
            biases,
            weights,
            widths,
            np.array(network.shifts),
            network.activations.high,
        )

    def save(self, path: PathLike) -> None:
        self.to_file().write(path)

    def to_file(self) -> ModelFile:
        settings = {
            "credit": self.credit,
            "words": list(self.vocabulary.words),
            "tags": ["\t".join(tag) for tag in self.vocabulary.tags],
            "labels": list(self.vocabulary.labels),
            "left_moves": self.vocabulary.left_moves,
            "features": [list(feature) for feature in self.features],
            **self.network.settings(),
        }
        arrays = self.network.arrays()
        arrays |= {f"fixed.{name}": table for name, table in self.embeddings.items()}
        arrays |= {f"float.{name}": table for name, table in self.real.tables.items()}
        arrays |= {f"float.layer{index}": layer for index, layer in enumerate(self.real.layers)}
        return ModelFile(self.KIND, VERSIONS[self.KIND], settings, arrays)

    @classmethod
    def from_file(cls, file: ModelFile) -> DependencyModel:
        vocabulary, features = _read_vocabulary(file)
        tables = {
            name: file.array(f"float.{name}", (vocabulary.size(name), None)) for name in TABLES
        }
        if not all(0 < table.shape[1] <= 256 for table in tables.values()):
            raise file.damaged("an embedding has more than 256 dimensions, or none")
        inputs = sum(tables[feature.table].shape[1] for feature in features)
        values = sum(feature.size for feature in features)
        embeddings = {}
        if "fixed.word" in file.arrays:
            for name, table in tables.items():
                embeddings[name] = file.array(f"fixed.{name}", table.shape, INPUTS).astype(np.int8)
        network = Perceptron.from_file(
            file, inputs if embeddings else values, len(vocabulary.labels)
        )
        if values * network.sizes[1] > _MAX_FOLDED_WEIGHTS:
            raise file.damaged("the first layer is too large")
        sizes = [inputs, *network.sizes[1:]]
        layers = [
            file.array(f"float.layer{index}", (sizes[index] + 1, sizes[index + 1]))
            for index in range(len(network.layers))
        ]
        real, credit = FloatWeights(tables, layers), file.setting("credit", str)
        return cls(vocabulary, features, network, embeddings, real, credit)


def _read_vocabulary(file: ModelFile) -> tuple[Vocabulary, list[Feature]]:
    with file.checking():
        tags = [
            (upos, xpos, feats)
            for upos, xpos, feats in (t.split("\t") for t in file.strings("tags"))
        ]
        labels = file.strings("labels")
        left_moves = file.integer("left_moves", Range(1, len(labels) - 2))
        vocabulary = Vocabulary(file.strings("words"), tags, labels, left_moves)
        features = [Feature(*entry) for entry in file.setting("features", list)]
        if not 0 < len(features) <= _MAX_FEATURES:
            raise ValueError("too many features, or none")
        for feature in features:
            place, field, size = feature
            places = PLACES[:2] if field == "distance" else PLACES
            known = place in places and field in FIELDS and type(size) is int
            if not known or not 2 <= size <= vocabulary.size(feature.table):
                raise ValueError(f"no feature {place}.{field} of size {size}")
    return vocabulary, features


def _read_arcs(nodes: Array, bounds: Array) -> tuple[Array, Array]:
    heads = nodes[1:, HEAD]
    before = np.repeat(bounds[:-1] - 1, np.diff(bounds))
    return np.where(heads, heads - before, 0), nodes[1:, MOVE]


def score(sentences: Sequence[Sentence], heads: Sequence[int], labels: Sequence[str]) -> Scores:
    """Compare the heads and labels of all words, punctuation included, with the treebank's."""
    words = [word for sentence in sentences for word in sentence.words]
    attached = [
        (word.deprel, label)
        for word, head, label in zip(words, heads, labels, strict=True)
        if word.head == head
    ]
    right = sum(true.partition(":")[0] == label.partition(":")[0] for true, label in attached)
    exact = sum(true == label for true, label in attached)
    uas, las, loose = (100 * count / len(words) for count in (len(attached), exact, right))
    return Scores(uas, las, loose, len(words), len(sentences))
