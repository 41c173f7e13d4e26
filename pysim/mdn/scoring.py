"""Accuracy on a treebank: over phrases whose gold head is one of two or more later predicates."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

from pysim.errors import Location, ParsegateError
from pysim.mdn.sentences import Example, Sentence, read_examples
from pysim.text.files import PathLike


class Score(NamedTuple):
    correct: int
    total: int

    @property
    def percent(self) -> float:
        return 100 * self.correct / self.total if self.total else 0.0

    @classmethod
    def of(cls, marks: Iterable[bool]) -> Score:
        marks = list(marks)
        return cls(sum(marks), len(marks))


def scored_phrases(example: Example) -> dict[int, int]:
    """The phrases that count, each with its gold head."""
    bunsetsu = example.sentence.bunsetsu
    predicates = [at for at, each in enumerate(bunsetsu) if each.is_predicate]
    return {
        at: head
        for at, head in enumerate(example.heads)
        if bunsetsu[at].is_phrase
        and head is not None
        and head > at
        and bunsetsu[head].is_predicate
        and predicates[-2:-1] > [at]
    }


def marks(example: Example, heads: Mapping[int, int | None]) -> list[bool]:
    """For each phrase that counts, whether `heads` has it right."""
    return [heads.get(phrase) == head for phrase, head in scored_phrases(example).items()]


def nearest_predicates(sentence: Sentence) -> dict[int, int]:
    """The baseline: each bunsetsu modifies the next predicate."""
    predicates = [at for at, each in enumerate(sentence.bunsetsu) if each.is_predicate]
    return {at: end for start, end in pairwise([0, *predicates]) for at in range(start, end)}


def read_scorable(treebank: PathLike) -> list[Example]:
    examples = read_examples(treebank)
    if not any(map(scored_phrases, examples)):
        cause = "has no phrase with two or more later predicates to choose from"
        raise ParsegateError(cause, Location(str(treebank)))
    return examples
