"""One endless stream of tokens, for scanning: no line or sentence has to fit in memory."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from pysim.errors import Location, ParsegateError
from pysim.grammar.model import Grammar
from pysim.grammar.sentences import NOT_TEXT, split_words, text_bytes
from pysim.text.files import PathLike, decode, input_name
from pysim.text.lines import MAX_LINE_BYTES, read_chunks, without_byte_order_mark

_SPACES = b" \t\n\r\f\v"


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


def read_stream(
    grammar: Grammar, path: PathLike | None, *, raw: bool = False, join_lines: bool = False
) -> Iterator[Sequence[int]]:
    """The tokens of a file or of standard input, in pieces, as they arrive.

    Between words a line end is white space. Among bytes it is a byte like any other, unless
    `join_lines` drops it. Unless the data is `raw`, a byte order mark is honoured.
    """
    chunks = read_chunks(path, raw=raw)
    if not raw:
        chunks = without_byte_order_mark(chunks, input_name(path))
    if grammar.alphabet.words is not None:
        chunks = _whole_words(chunks, Location(input_name(path)))
    return (stream_tokens(grammar, chunk, join_lines=join_lines) for chunk in chunks)


def _whole_words(chunks: Iterable[bytes], location: Location) -> Iterator[bytes]:
    unfinished = bytearray()
    for chunk in chunks:
        if b"\0" in chunk:
            raise ParsegateError(NOT_TEXT, location)
        if end := max(map(chunk.rfind, _SPACES)) + 1:
            yield bytes(unfinished) + chunk[:end]
            unfinished.clear()
        unfinished += chunk[end:]
        if len(unfinished) > MAX_LINE_BYTES:
            raise ParsegateError(
                f"a word is longer than the limit of {MAX_LINE_BYTES:,} bytes", location
            )
    yield bytes(unfinished)
