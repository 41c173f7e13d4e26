"""Requests and responses of a dependency parser: words and tags in, heads and labels out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from pysim.errors import ParsegateError
from pysim.marcus.dependency.model import DependencyModel
from pysim.marcus.dependency.result import Dependencies, tag_names, with_punctuation, words_to_parse
from pysim.marcus.dependency.vocabulary import COLUMNS
from pysim.marcus.network import Perceptron
from pysim.marcus.wire import MarcusWire, join_fields, sentence_request, split_fields
from pysim.text.treebank import Sentence
from pysim.wire.protocol import Request, Response, Status, status_of


class DependencyWire(MarcusWire):
    """A token has a word's numbers, in `token_fields`. The results are each word's head and move,
    and from a model with a tagger its tag."""

    WORD_BITS = 16
    lanes: int

    def __init__(self, model: DependencyModel, lanes: int, max_len: int) -> None:
        super().__init__(model.networks, lanes, max_len)
        self.model, vocabulary = model, model.vocabulary
        if vocabulary.size("word") > 1 << self.WORD_BITS:
            raise ParsegateError(f"a core knows at most {1 << self.WORD_BITS:,} words")
        self.token_fields = {
            name: vocabulary.size(name).bit_length() for name in vocabulary.columns
        }
        self.token_fields["word"] = self.WORD_BITS
        self.token_bits = sum(self.token_fields.values())
        self.max_results = max_len
        moves = len(vocabulary.labels)
        self.result_fields = {"head": max_len.bit_length(), "move": (moves - 1).bit_length()}
        self.result_fields |= {"tag": self.token_fields["tag"]} if model.tagger else {}

    def token(self, numbers: Sequence[int]) -> int:
        return join_fields(numbers, self.token_fields.values())

    def numbers(self, token: int) -> list[int]:
        return split_fields(token, self.token_fields.values())

    def knows(self, token: int) -> bool:
        sizes = map(self.model.vocabulary.size, self.token_fields)
        return not token >> self.token_bits and all(map(int.__lt__, self.numbers(token), sizes))

    def parser(self, networks: Sequence[Perceptron]) -> Callable[[Sequence[int]], Response]:
        pairs = zip(self.model.classifiers.values(), networks, strict=True)
        parser, *taggers = (replace(classifier, network=network) for classifier, network in pairs)
        model = replace(self.model, parser=parser, tagger=taggers[0] if taggers else None)

        def parse(tokens: Sequence[int]) -> Response:
            rows = np.zeros((len(tokens), len(COLUMNS)), np.int32)
            for row, token in zip(rows, tokens, strict=True):
                row[: len(self.token_fields)] = self.numbers(token)
            results = np.column_stack(model.arcs(rows, [len(tokens)])).tolist()
            return [Status.ACCEPT, *map(self.pack, results)]

        return parse

    def request(self, sentence: Sentence) -> Request:
        rows = self.model.vocabulary.encode(words_to_parse(self.model, sentence))
        return sentence_request(map(self.token, rows.tolist()))

    def decode(
        self, sentence: Sentence, response: Response, cycles: int | None = None
    ) -> Dependencies:
        status, words = status_of(response), words_to_parse(self.model, sentence)
        labels, tags = self.model.vocabulary.labels, tag_names(self.model)
        arcs = [[*self.unpack(word), 0][:3] for word in response[1:]]
        length = len(words) if status == Status.ACCEPT else 0
        fit = all(
            head <= length and move < len(labels) and tag < len(tags) for head, move, tag in arcs
        )
        if len(arcs) != length or not fit or (arcs and all(head for head, _, _ in arcs)):
            raise ParsegateError("the core's response does not fit this model and sentence")
        heads = [head for head, _, _ in arcs]
        names = [labels[move] for _, move, _ in arcs], [tags[tag] for _, _, tag in arcs]
        return with_punctuation(
            Dependencies(self.model, sentence, heads, *names, status, cycles), words
        )
