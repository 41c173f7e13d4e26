"""Accuracy on a treebank: over every bunsetsu, and over the phrases that the paper attaches."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from pysim.errors import Location, ParsegateError
from pysim.mdn.sentences import Example, read_examples
from pysim.text.files import PathLike

_Heads = Sequence[Mapping[int, int | None]]


def percent(marks: Sequence[bool]) -> float:
    return 100 * sum(marks) / len(marks) if marks else 0.0


def scored_phrases(example: Example) -> dict[int, int]:
    """The phrases that count, each with its gold head."""
    bunsetsu = example.sentence.bunsetsu
    predicates = [at for at, each in enumerate(bunsetsu) if each.shape.is_predicate]
    return {
        at: head
        for at, head in enumerate(example.heads)
        if bunsetsu[at].shape.is_phrase
        and head is not None
        and head > at
        and bunsetsu[head].shape.is_predicate
        and predicates[-2:-1] > [at]
    }


def marks(example: Example, heads: Mapping[int, int | None]) -> list[bool]:
    """For each phrase that counts, whether `heads` has it right."""
    return [heads.get(phrase) == head for phrase, head in scored_phrases(example).items()]


def every_mark(examples: Sequence[Example], found: _Heads) -> list[bool]:
    """For every bunsetsu that has a head, whether it was found."""
    return [
        predicted.get(at) == gold
        for example, predicted in zip(examples, found, strict=True)
        for at, gold in enumerate(example.heads)
        if gold is not None
    ]


def nearest_predicates(example: Example) -> dict[int, int]:
    """The baseline: each bunsetsu modifies the next predicate."""
    predicates = [
        at for at, each in enumerate(example.sentence.bunsetsu) if each.shape.is_predicate
    ]
    return {at: end for start, end in pairwise([0, *predicates]) for at in range(start, end)}


class Evaluation(NamedTuple):
    """Percentages of the `phrases` whose gold head is one of two or more later predicates."""

    uas: float
    without_links: float  # the level rules alone
    nearest_predicate: float
    phrases: int
    all_bunsetsu: float  # of every bunsetsu that has a head, whether or not it is a phrase
    all_without_links: float

    @classmethod
    def of(cls, examples: Sequence[Example], found: _Heads, unlinked: _Heads) -> Evaluation:
        """From each sentence's heads, as found with the links and without them."""

        def score(predictions: Iterable[Mapping[int, int | None]]) -> list[bool]:
            return list(chain.from_iterable(map(marks, examples, predictions)))

        return cls(
            uas=percent(score(found)),
            without_links=percent(score(unlinked)),
            nearest_predicate=percent(score(map(nearest_predicates, examples))),
            phrases=len(score(found)),
            all_bunsetsu=percent(every_mark(examples, found)),
            all_without_links=percent(every_mark(examples, unlinked)),
        )


def read_scorable(treebank: PathLike) -> list[Example]:
    examples = read_examples(treebank)
    if not any(map(scored_phrases, examples)):
        cause = "has no phrase with two or more later predicates to choose from"
        raise ParsegateError(cause, Location(str(treebank)))
    return examples
