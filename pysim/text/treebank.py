"""Treebanks in CoNLL-U (https://universaldependencies.org/format.html), plain or gzipped."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat
from typing import Any, NamedTuple

from conllu.exceptions import ParseException
from conllu.parser import parse_dict_value, parse_id_value, parse_int_value, parse_line

from pysim.errors import Location, ParsegateError
from pysim.text.files import PathLike, input_name
from pysim.text.lines import read_lines

MAX_WORDS = 10_000_000
MAX_SENTENCE_LINES = 100_000

_WIDTH = 10
_EMPTY_NODE = re.compile(r"\d+\.")


class Word(NamedTuple):
    """A syntactic word. Its columns are as written, with `_` for none, but for `id` and `head`."""

    id: int
    form: str
    lemma: str = "_"
    upos: str = "_"
    xpos: str = "_"
    feats: str = "_"
    head: int | None = None
    deprel: str = "_"
    deps: str = "_"
    misc: str = "_"

    @property
    def notes(self) -> dict[str, str | None]:
        """The MISC column, by key."""
        return parse_dict_value(self.misc) or {}


@dataclass(frozen=True)
class Sentence:
    words: Sequence[Word]
    others: Sequence[tuple[int, str]] = ()
    """Comments, multiword tokens and empty nodes, each with the number of words before it."""
    location: Location | None = None

    def locate(self, word: Word) -> Location | None:
        if self.location is None:
            return None
        above = word.id - 1 + sum(before < word.id for before, _ in self.others)
        return self.location._replace(line=self.location.line + above)

    def to_conllu(
        self,
        arcs: Iterable[tuple[int | None, str]] | None = None,
        tags: Iterable[tuple[str, str, str]] | None = None,
    ) -> str:
        """The sentence as it was read, then a blank line.

        `tags` replace each UPOS, XPOS and FEATS, and `arcs` each HEAD and DEPREL. With new arcs,
        the enhanced graph no longer holds, so DEPS is blank and the empty nodes are left out.
        """
        words, others = self.words, self.others
        graphs: Iterable[str] = repeat("_", len(words))
        if arcs is None:
            arcs, graphs = ((w.head, w.deprel) for w in words), (w.deps for w in words)
        else:
            others = [other for other in others if not _EMPTY_NODE.match(other[1])]
        lines = [
            f"{word[0]}\t{word[1]}\t{word[2]}\t{upos}\t{xpos}\t{feats}\t"
            f"{'_' if head is None else head}\t{label}\t{deps}\t{word[9]}"
            for word, (upos, xpos, feats), (head, label), deps in zip(
                words, tags or (word[3:6] for word in words), arcs, graphs, strict=True
            )
        ]
        for before, line in reversed(others):
            lines.insert(before, line)
        return "\n".join(lines) + "\n\n"

    def check_tree(self) -> None:
        """Refuse a sentence that is not annotated with a tree, as training and scoring need."""
        heads = [0]
        for word in self.words:
            if word.head is None or not 0 <= word.head <= len(self.words):
                cause = f"HEAD must be a number from 0 to {len(self.words)}"
                raise ParsegateError(cause, self.locate(word))
            heads.append(word.head)
        visitor = [-1] + [0] * len(self.words)
        for word in self.words:
            node = word.id
            while not visitor[node]:
                visitor[node], node = word.id, heads[node]
            if visitor[node] == word.id:
                raise ParsegateError("the heads form a cycle", self.locate(self.words[node - 1]))


def read_treebank(path: PathLike, *, annotated: bool = False) -> list[Sentence]:
    """Every sentence of a file. If `annotated`, there must be some, and each must have a tree."""
    place = Location(input_name(path))
    sentences, words = [], 0
    for sentence in parse_conllu((line for _, line in read_lines(path)), place.file):
        sentences.append(sentence)
        words += len(sentence.words)
        if words > MAX_WORDS:
            raise ParsegateError(f"more than the limit of {MAX_WORDS:,} words", place)
    if annotated:
        if not sentences:
            raise ParsegateError("holds no sentences", place)
        for sentence in sentences:
            sentence.check_tree()
    return sentences


def looks_like_conllu(line: str) -> bool:
    """Whether an input's first line that is neither blank nor a comment is a line of CoNLL-U.

    One whose tabs became spaces counts too, so that it is refused and not parsed as text.
    """
    columns = line.split(maxsplit=_WIDTH)
    spaced = len(columns) >= _WIDTH and "_" in columns and columns[0].partition("-")[0] == "1"
    return spaced or (line[:1].isdigit() and line.count("\t") >= 3)


def parse_conllu(lines: Iterable[str], source: str = "<text>") -> Iterator[Sentence]:
    """The sentences in `lines`, which are all the lines of `source`, blank ones included."""
    block: list[str] = []
    number = 0
    for number, line in enumerate(lines, 1):
        if line and not line.isspace():
            # Other kinds of space, such as U+00A0 at the end of MISC, are data.
            block.append(line.strip(" \t\r\n"))
            if len(block) > MAX_SENTENCE_LINES:
                cause = f"a sentence is longer than the limit of {MAX_SENTENCE_LINES:,} lines"
                raise ParsegateError(cause, Location(source, number))
        elif block:
            yield from _sentence(block, Location(source, number - len(block)))
            block = []
    yield from _sentence(block, Location(source, number + 1 - len(block)))


def _sentence(block: list[str], start: Location) -> Iterator[Sentence]:
    """The block's sentence, unless it has only comments."""
    words: list[Word] = []
    others: list[tuple[int, str]] = []
    try:
        for line in block:
            # An ordinary word's line is only split, which is four times as fast as parsing it.
            columns: list[Any] = line.split("\t")
            if len(columns) == _WIDTH and _id(columns[0]) == len(words) + 1:
                columns[0], columns[6] = len(words) + 1, _head(columns[6])
                words.append(tuple.__new__(Word, columns))
            else:
                _check_other(line, len(words) + 1)
                others.append((len(words), line))
    except (ParseException, ValueError) as error:
        place = start._replace(line=start.line + len(words) + len(others))
        raise ParsegateError(str(error), place) from None
    if words:
        yield Sentence(words, others, start)


@lru_cache(1024)
def _id(text: str) -> object:
    return None if text.startswith("#") else parse_id_value(text)


@lru_cache(1024)
def _head(text: str) -> int | None:
    try:
        return parse_int_value(text)
    except ParseException:
        raise ParseException(f"HEAD must be a number or _, not {text[:64]!r}") from None


def _check_other(line: str, expected_id: int) -> None:
    """Refuse a line that is not a comment, a multiword token or an empty node."""
    if line.startswith("#"):
        return
    if (found := line.count("\t") + 1) != _WIDTH:
        raise ParseException(f"a CoNLL-U line has 10 columns separated by tabs; this has {found}")
    if not isinstance(number := parse_line(line, ["id"])["id"], tuple):
        hint = " (is a blank line missing?)" if number == 1 else ""
        raise ParseException(f"expected the ID {expected_id}, not {number}{hint}")
