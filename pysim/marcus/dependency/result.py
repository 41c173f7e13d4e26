"""One sentence's dependencies."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import Any

import numpy as np

from pysim.batches import batched
from pysim.marcus.dependency.model import DependencyModel
from pysim.marcus.dependency.spelling import is_punctuation
from pysim.marcus.dependency.transitions import BELOW, WORD, new_nodes
from pysim.marcus.dependency.vocabulary import RESERVED, Tag
from pysim.marcus.page import BUFFER_SHOWN, FRAMES_SHOWN, RIVALS_SHOWN, Stepwise
from pysim.marcus.workload import SENTENCES
from pysim.text.treebank import Sentence, Word
from pysim.wire.protocol import Status

_NO_TAG, _PUNCTUATION = ("_", "_", "_"), ("PUNCT", "_", "_")


@dataclass(slots=True)
class Dependencies(Stepwise):
    """Each word's head, counted from 1 with 0 for the root, its label, and the tag with which it
    was parsed. All are empty unless the status is ACCEPT, which only a length limit can prevent."""

    model: DependencyModel = field(repr=False, compare=False)
    source: Sentence = field(repr=False)
    heads: Sequence[int]
    labels: Sequence[str]
    parsed_tags: Sequence[Tag] = field(repr=False)
    status: Status = Status.ACCEPT
    cycles: int | None = None
    use_float: bool = field(default=False, repr=False)

    @property
    def accepted(self) -> bool:
        return self.status == Status.ACCEPT

    @property
    def tags(self) -> list[Tag]:
        """Each word's UPOS, XPOS and FEATS: as given, or where it had no UPOS, as guessed."""
        guesses = self.parsed_tags or repeat(_NO_TAG)
        return [
            guess
            if (tag := word[3:6]) == _NO_TAG
            else (guess[0], *tag[1:])
            if tag[0] == "_"
            else tag
            for word, guess in zip(self.source.words, guesses, strict=False)
        ]

    def to_conllu(self) -> str:
        """The input with its guessed tags, and new HEAD and DEPREL in place of its old graphs."""
        if not self.accepted:
            return self.source.to_conllu([(None, "_")] * len(self.source.words))
        return self.source.to_conllu(zip(self.heads, self.labels, strict=True), self.tags)

    def to_json(self) -> dict[str, Any]:
        fields = {
            "status": self.status.label,
            "words": self.words,
            "upos": [upos for upos, _, _ in self.tags],
            "heads": list(self.heads),
            "labels": list(self.labels),
        }
        return fields if self.cycles is None else fields | {"cycles": self.cycles}

    @property
    def words(self) -> list[str]:
        return [word.form for word in self.source.words]

    def page_data(self) -> dict[str, Any]:
        model, words = self.model, words_to_parse(self.model, self.source)
        vocabulary, tags = model.vocabulary, self.tags
        rows = vocabulary.encode(words)
        numbers = model.arcs(rows, [len(rows)], use_float=self.use_float).tags
        nodes = new_nodes(rows[:, WORD], numbers)
        kinds = vocabulary.kinds.tolist()
        names = [
            f"{('', 'left', 'right')[k]} {x}" for k, x in zip(kinds, vocabulary.labels, strict=True)
        ]
        names[0] = "shift"

        def cell(node: int) -> dict[str, Any]:
            number = words[node - 1].id
            return {"node": 2 * number - 1, "notes": tags[number - 1][0]}

        def arc(word: Word) -> tuple[int, int, str]:
            return word.id, self.heads[word.id - 1], self.labels[word.id - 1]

        steps: list[dict[str, Any]] = []
        arcs: list[tuple[int, int, str]] = []
        trace = model.steps(nodes, 1, len(words) + 1, use_float=self.use_float)
        for top, front, scores, move in trace if self.accepted else ():
            stack = [top]
            while stack[-1] and len(stack) <= FRAMES_SHOWN:
                stack.append(int(nodes[stack[-1], BELOW]))
            legal = scores[np.isfinite(scores)]
            low, high = float(legal.min()), float(legal.max())
            steps.append(
                {
                    "made": len(arcs),
                    "stack": [cell(node) for node in stack[:-1]],
                    "depth": front - 1 - len(arcs),
                    "buffer": [
                        cell(node) for node in range(front, min(front + BUFFER_SHOWN, len(nodes)))
                    ],
                    "rivals": [
                        {
                            "name": names[rival],
                            "share": round((scores[rival] - low) / (high - low), 3)
                            if high > low
                            else 1,
                            "value": f"{scores[rival]:,.{2 if self.use_float else 0}f}",
                        }
                        for rival in np.argsort(-scores, kind="stable")[
                            : min(RIVALS_SHOWN, len(legal))
                        ]
                    ],
                    "chosen": names[move],
                }
            )
            if move:
                arcs.append(arc(words[top - 1]))
        if self.accepted:
            rest = set(map(arc, self.source.words)) - set(arcs)
            arcs += sorted(rest, key=lambda arc: (not arc[1], abs(arc[0] - arc[1]), arc[0]))
        steps.append({"made": len(arcs), "stack": [], "buffer": [], "rivals": []})
        return {
            "outcome": self.status.label,
            "failed": not self.accepted,
            "arcs": arcs,
            "steps": steps,
        }


def words_to_parse(model: DependencyModel, sentence: Sentence) -> Sequence[Word]:
    if not model.skips_punctuation:
        return sentence.words
    words = [
        word
        for word in sentence.words
        if not (is_punctuation(word.form) if word.upos == "_" else word.upos == "PUNCT")
    ]
    return words or sentence.words


def with_punctuation(result: Dependencies, parsed: Sequence[Word]) -> Dependencies:
    """Given the result for the words that were `parsed`, attach the others to the root."""
    length = len(result.source.words)
    if len(parsed) == length or not result.accepted:
        return result
    numbers = [0, *(word.id for word in parsed)]
    root = numbers[result.heads.index(0) + 1]
    heads, labels, tags = [root] * length, ["punct"] * length, [_PUNCTUATION] * length
    for index, word in enumerate(parsed):
        heads[word.id - 1] = numbers[result.heads[index]]
        labels[word.id - 1], tags[word.id - 1] = result.labels[index], result.parsed_tags[index]
    return replace(result, heads=heads, labels=labels, parsed_tags=tags)


def tag_names(model: DependencyModel) -> list[Tag]:
    """By number."""
    return [_NO_TAG] * RESERVED + list(model.vocabulary.tags)


def parse_all(
    model: DependencyModel,
    sentences: Iterable[Sentence],
    *,
    use_float: bool = False,
    batch: int = SENTENCES,
) -> Iterator[Dependencies]:
    label_of, tag_of = model.vocabulary.labels.__getitem__, tag_names(model).__getitem__
    for some in batched(sentences, batch):
        parsed = [words_to_parse(model, sentence) for sentence in some]
        rows = model.vocabulary.encode([word for words in parsed for word in words])
        arcs = model.arcs(rows, list(map(len, parsed)), use_float=use_float)
        heads, labels = arcs.heads.tolist(), list(map(label_of, arcs.moves.tolist()))
        tags, end = list(map(tag_of, arcs.tags.tolist())), 0
        for sentence, words in zip(some, parsed, strict=True):
            own = slice(end, end := end + len(words))
            found = heads[own], labels[own], tags[own]
            yield with_punctuation(
                Dependencies(model, sentence, *found, use_float=use_float), words
            )
