"""Endless streams of tokens, for scanning: no line or sentence has to fit in memory."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pysim.errors import Location, ParsegateError
from pysim.grammar.model import Grammar
from pysim.grammar.sentences import split_words, text_bytes
from pysim.text.decoding import decode
from pysim.text.fasta import is_fasta, records_in
from pysim.text.files import PathLike, input_name
from pysim.text.lines import MAX_LINE_BYTES, read_decoded

_SPACES = b" \t\n\r\f\v"


class Stream(NamedTuple):
    record: str | None  # the name, in a FASTA file
    pieces: Iterable[Sequence[int]]


def stream_tokens(
    grammar: Grammar, piece: str | bytes, *, join_lines: bool = False
) -> Sequence[int]:
    """Bytes as they are, or words. An unknown word takes a position, and matches nothing."""
    alphabet = grammar.alphabet
    if alphabet.words is None:
        data = text_bytes(piece) if isinstance(piece, str) else piece
        return data.translate(None, b"\r\n") if join_lines else data
    numbers, size = alphabet.numbers, alphabet.size
    text = piece if isinstance(piece, str) else decode(piece)
    return [numbers.get(word, size) for word in split_words(text)]


def read_streams(
    grammar: Grammar,
    path: PathLike | None,
    *,
    raw: bool = False,
    encoding: str | None = None,
    join_lines: bool = False,
) -> Iterator[Stream]:
    """A file or standard input as one stream, or a FASTA file as one for each record.

    Between words a line end is white space. Among bytes it is a byte like any other, unless
    `join_lines` drops it. In FASTA each base is a token.
    """
    name, alphabet = input_name(path), grammar.alphabet
    if is_fasta(path):
        for record, bases in records_in(read_decoded(path, encoding), name):
            yield Stream(record, bases if alphabet.words is None else _as_words(grammar, bases))
    elif alphabet.words is None:
        chunks = read_decoded(path, encoding, binary=True, raw=raw)
        yield Stream(None, (stream_tokens(grammar, c, join_lines=join_lines) for c in chunks))
    else:
        texts = _whole_words(read_decoded(path, encoding), Location(name))
        yield Stream(None, (stream_tokens(grammar, text.decode()) for text in texts))


def _as_words(grammar: Grammar, pieces: Iterable[bytes]) -> Iterator[Sequence[int]]:
    """A base's case only marks repeats, so either case serves where the grammar lacks one."""
    numbers, size = grammar.alphabet.numbers, grammar.alphabet.size
    tokens = [numbers.get(c, numbers.get(c.swapcase(), size)) for c in map(chr, range(128))]
    return ([tokens[base] for base in piece] for piece in pieces)


def _whole_words(chunks: Iterable[bytes], location: Location) -> Iterator[bytes]:
    cutter = WordCutter(location)
    yield from filter(None, map(cutter.cut, chunks))
    yield cutter.rest()


class WordCutter:
    """Holds back the end of each chunk of text, which may be only part of a word."""

    def __init__(self, location: Location | None) -> None:
        self._location = location
        self._unfinished = bytearray()

    def cut(self, chunk: bytes) -> bytes:
        end = max(map(chunk.rfind, _SPACES)) + 1
        words = self.rest() + chunk[:end] if end else b""
        self._unfinished += chunk[end:]
        if len(self._unfinished) > MAX_LINE_BYTES:
            raise ParsegateError(
                f"a word is longer than the limit of {MAX_LINE_BYTES:,} bytes", self._location
            )
        return words

    def rest(self) -> bytes:
        rest, self._unfinished = bytes(self._unfinished), bytearray()
        return rest
