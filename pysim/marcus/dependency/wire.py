"""Requests and responses of a dependency parser: words and tags in, heads and labels out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from pysim.errors import ParsegateError
from pysim.marcus.dependency.model import DependencyModel
from pysim.marcus.dependency.result import Dependencies
from pysim.marcus.network import Perceptron
from pysim.marcus.wire import MarcusWire, sentence_request
from pysim.text.treebank import Sentence
from pysim.wire.protocol import Request, Response, Status, status_of


class DependencyWire(MarcusWire):
    """A token is a word's number, then its tag's. The results are each word's head and move."""

    WORD_BITS = 16
    lanes: int

    def __init__(self, model: DependencyModel, lanes: int, max_len: int) -> None:
        super().__init__(model.network, lanes, max_len)
        if model.vocabulary.size("word") > 1 << self.WORD_BITS:
            raise ParsegateError(f"a core knows at most {1 << self.WORD_BITS:,} words")
        self.model = model
        self.token_bits = self.WORD_BITS + model.vocabulary.size("tag").bit_length()
        self.max_results = max_len
        moves = len(model.vocabulary.labels)
        self.result_fields = {"head": max_len.bit_length(), "move": (moves - 1).bit_length()}

    def knows(self, token: int) -> bool:
        tag, word = divmod(token, 1 << self.WORD_BITS)
        return word < self.model.vocabulary.size("word") and tag < self.model.vocabulary.size("tag")

    def parser(self, network: Perceptron) -> Callable[[Sequence[int]], Response]:
        model = replace(self.model, network=network)

        def parse(tokens: Sequence[int]) -> Response:
            tags, words = np.divmod(np.array(tokens, np.int64), 1 << self.WORD_BITS)
            heads, moves = model.arcs(words, tags, [len(tokens)])
            return [
                Status.ACCEPT,
                *map(self.pack, zip(heads.tolist(), moves.tolist(), strict=True)),
            ]

        return parse

    def request(self, sentence: Sentence) -> Request:
        words, tags = self.model.vocabulary.encode(sentence.words)
        return sentence_request((words | tags.astype(np.int64) << self.WORD_BITS).tolist())

    def decode(
        self, sentence: Sentence, response: Response, cycles: int | None = None
    ) -> Dependencies:
        status, labels = status_of(response), self.model.vocabulary.labels
        arcs = [self.unpack(word) for word in response[1:]]
        length = len(sentence.words) if status == Status.ACCEPT else 0
        if len(arcs) != length or any(head > length or move >= len(labels) for head, move in arcs):
            raise ParsegateError("the core's response does not fit this model and sentence")
        heads, names = [head for head, _ in arcs], [labels[move] for _, move in arcs]
        return Dependencies(self.model, sentence, heads, names, status, cycles)
