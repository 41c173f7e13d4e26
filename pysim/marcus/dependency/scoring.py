"""Scores on a treebank, as the CoNLL 2018 shared task defines them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, repeat
from typing import NamedTuple

from pysim.marcus.dependency.result import Dependencies
from pysim.marcus.reading import chunks_of
from pysim.text.treebank import Sentence, Word

_Span = tuple[int, int]
_Columns = tuple[str, int | None, str]
"""UPOS, HEAD and DEPREL."""


class Scores(NamedTuple):
    """Percentages of all words. Where the words were split from text, each is an F1 score."""

    uas: float
    las: float
    las_without_subtypes: float
    """As the CoNLL 2018 scorer counts: `nmod:poss` is then the same label as `nmod`."""
    words: int
    sentences: int
    upos: float
    word_splits: float


def score(truth: Sequence[Sentence], results: Iterable[Dependencies]) -> Scores:
    """A word is matched by its place in the text. One that has no head counts as wrong."""
    true = dict(_placed((s.words, [(w.upos, w.head, w.deprel) for w in s.words]) for s in truth))
    found = dict(_placed((result.source.words, _analyses(result)) for result in results))
    matched = [(true[span], word) for span, word in found.items() if span in true]
    labels = [(a.label, b.label) for a, b in matched if a.head == b.head]
    counts = (
        len(labels),
        sum(a == b for a, b in labels),
        sum(a.partition(":")[0] == b.partition(":")[0] for a, b in labels),
        sum(a.upos == b.upos for a, b in matched),
        len(matched),
    )
    uas, las, loose, upos, splits = (200 * count / (len(true) + len(found)) for count in counts)
    return Scores(uas, las, loose, len(true), len(truth), upos, splits)


def without_tags(sentence: Sentence) -> Sentence:
    words = [word._replace(upos="_", xpos="_", feats="_") for word in sentence.words]
    return Sentence(words, sentence.others, sentence.location)


def raw_text(sentences: Sequence[Sentence]) -> list[str]:
    """A line for each paragraph, or where the treebank marks none, for each sentence."""
    starts = [any(line.startswith("# newpar") for _, line in s.others) for s in sentences]
    firsts = [index for index, start in enumerate(starts) if start or not index]
    bounds = [*firsts, len(sentences)] if any(starts) else range(len(sentences) + 1)
    return [" ".join(map(_text, sentences[a:b])) for a, b in pairwise(bounds)]


def _text(sentence: Sentence) -> str:
    joined = {word.id for word in sentence.words if "SpaceAfter=No" in word.misc}
    for _, line in sentence.others:
        first, _, last = line.partition("\t")[0].partition("-")
        if first.isdecimal() and last.isdecimal():
            end = min(int(last), len(sentence.words)) + ("SpaceAfter=No" in line)
            joined.update(range(int(first), end))
    return "".join(word.form + " " * (word.id not in joined) for word in sentence.words).strip()


class _Analysis(NamedTuple):
    upos: str
    head: _Span | None
    label: str


def _analyses(result: Dependencies) -> Iterable[_Columns]:
    heads, labels = result.heads or repeat(None), result.labels or repeat("_")
    return zip((upos for upos, _, _ in result.tags), heads, labels, strict=False)


def _placed(
    sentences: Iterable[tuple[Sequence[Word], Iterable[_Columns]]],
) -> Iterator[tuple[_Span, _Analysis]]:
    """Spans count the characters other than spaces. A word with none is told apart by its ID."""
    end = 0
    for words, analyses in sentences:
        lengths = (sum(map(len, chunks_of(word.form))) for word in words)
        spans = [(0, 0)]
        for word, length in zip(words, lengths, strict=True):
            spans.append((end, end + length if length else -word.id))
            end += length
        for span, (upos, head, label) in zip(spans[1:], analyses, strict=True):
            yield span, _Analysis(upos, None if head is None else spans[head], label)
