"""The input of `marcus parse`: raw text, or CoNLL-U."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from pysim.errors import Location, ParsegateError
from pysim.marcus.workload import WORKLOAD
from pysim.text.files import PathLike, input_name
from pysim.text.lines import read_blocks
from pysim.text.treebank import MAX_SENTENCE_LINES, Sentence, looks_like_conllu, parse_conllu

SPLITS = ("lines", "sentences", "paragraphs")
_MAX_PARAGRAPH = 1 << 24
_BYTES_A_WORD, _BYTES_A_CONLLU_WORD = 6, 60


class TextLine(NamedTuple):
    """A raw sentence, and where it stands."""

    text: str
    location: Location | None = None


def read_sentences(
    path: PathLike | None, encoding: str | None = None
) -> Iterator[TextLine | Sentence]:
    """The sentences of a file, or with None of standard input."""
    blocks = (block.data.decode().split("\n")[:-1] for block in read_blocks(path, encoding))
    size = os.path.getsize(path) if path and os.path.isfile(path) else 0  # noqa: PTH113, PTH202
    return sentences_in(chain.from_iterable(blocks), input_name(path), size)


def sentences_in(lines: Iterator[str], source: str, size: int = 0) -> Iterator[TextLine | Sentence]:
    """`size` is that of all the lines, in bytes, if it is known."""
    head = [""]
    for line in islice(lines, MAX_SENTENCE_LINES):
        head.append(line)
        if line.strip()[:1] not in ("", "#"):
            break
    lines = chain(head[1:], lines)
    is_conllu = looks_like_conllu(head[-1].strip())
    WORKLOAD.expected = size // (_BYTES_A_CONLLU_WORD if is_conllu else _BYTES_A_WORD)
    if is_conllu:
        yield from parse_conllu(lines, source)
    else:
        numbered = enumerate(lines, 1)
        yield from (TextLine(line, Location(source, n)) for n, line in numbered if chunks_of(line))


def chunks_of(text: str) -> list[str]:
    """What stands between spaces, of which U+200B is one."""
    return text.replace("\u200b", " ").split()


def split_text(
    inputs: Iterable[str | TextLine | Sentence], split: str
) -> Iterator[TextLine | Sentence]:
    """Each of the `lines` is one sentence; or each holds whole `sentences`; or sentences run on
    from line to line, in `paragraphs`. Those of CoNLL-U are left as they are."""
    lines = (TextLine(each) if isinstance(each, str) else each for each in inputs)
    if split == "lines":
        yield from lines
        return
    from sentencex import segment

    for line in _paragraphs(lines) if split == "paragraphs" else lines:
        if isinstance(line, Sentence):
            yield line
        else:
            texts = segment("en", " ".join(chunks_of(line.text)))
            yield from (TextLine(text, line.location) for text in texts if text.strip())


def _paragraphs(lines: Iterable[TextLine | Sentence]) -> Iterator[TextLine | Sentence]:
    """Joins the lines that follow one another in their file."""
    texts: list[str] = []
    start, size = None, 0
    for line in lines:
        if texts and not (start and line.location == start._replace(line=start.line + len(texts))):
            yield TextLine(" ".join(texts), start)
            texts, size = [], 0
        if isinstance(line, Sentence):
            yield line
            continue
        start = start if texts else line.location
        texts.append(line.text)
        if (size := size + len(line.text)) > _MAX_PARAGRAPH:
            cause = f"a paragraph is longer than the limit of {_MAX_PARAGRAPH:,} characters"
            raise ParsegateError(cause, start)
    if texts:
        yield TextLine(" ".join(texts), start)
