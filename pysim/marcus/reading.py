"""The input of `marcus parse`: raw sentences, one a line, or CoNLL-U."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from pysim.errors import Location
from pysim.text.files import PathLike, input_name
from pysim.text.lines import read_blocks
from pysim.text.treebank import MAX_SENTENCE_LINES, Sentence, looks_like_conllu, parse_conllu


class TextLine(NamedTuple):
    """A raw sentence, and where it stands."""

    text: str
    location: Location | None = None


def read_sentences(
    path: PathLike | None, encoding: str | None = None
) -> Iterator[TextLine | Sentence]:
    """The sentences of a file, or with None of standard input."""
    blocks = (block.data.decode().split("\n")[:-1] for block in read_blocks(path, encoding))
    return sentences_in(chain.from_iterable(blocks), input_name(path))


def sentences_in(lines: Iterator[str], source: str) -> Iterator[TextLine | Sentence]:
    head = [""]
    for line in islice(lines, MAX_SENTENCE_LINES):
        head.append(line)
        if line.strip()[:1] not in ("", "#"):
            break
    lines = chain(head[1:], lines)
    if looks_like_conllu(head[-1].strip()):
        yield from parse_conllu(lines, source)
    else:
        numbered = enumerate(lines, 1)
        yield from (TextLine(line, Location(source, n)) for n, line in numbered if line.strip())
