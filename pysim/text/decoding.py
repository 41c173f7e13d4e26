"""Bytes to text. A file has one encoding, chosen once, and all of the file must be in it."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from pysim.errors import Location, ParsegateError

NOT_TEXT = "this is not text; save it as UTF-8, or as UTF-16 with a byte order mark"

_MIXED = "the file mixes UTF-8 with another encoding; save all of it as UTF-8"
_WESTERN = "windows-1252"  # Latin-1, as editors write it
_LONGEST_MARK = 4
_NOT_UTF8_FIRST = "[\0-\x7f]*+[\udc80-\udcff]"


class UndecodableError(Exception):
    """Raised once all the text before the fault has been given."""


def decode(data: bytes, name: str = "<text>", encoding: str | None = None) -> str:
    """The text of a whole file, by the rules of `as_utf8`."""
    return b"".join(as_utf8([data], name, encoding)).decode()


def as_utf8(
    chunks: Iterable[bytes], name: str, encoding: str | None = None, *, binary: bool = False
) -> Iterator[bytes]:
    """A file's chunks as UTF-8, without a byte order mark. An error follows the text before it.

    The mark names the encoding, or else `encoding` does. With neither, `binary` data stays as it
    is, and text is UTF-8 or Latin-1 throughout.
    """
    chunks, can_fail = as_utf8_unlocated(chunks, encoding, binary=binary)
    if not can_fail:
        yield from chunks
        return
    line, column = 1, 1
    try:
        for text in chunks:
            yield text
            last = text[text.rfind(b"\n") + 1 :]
            line += text.count(b"\n")
            column = (column if len(last) == len(text) else 1) + len(last.decode())
    except UndecodableError as error:
        raise ParsegateError(str(error), Location(name, line, column)) from None


def as_utf8_unlocated(
    chunks: Iterable[bytes], encoding: str | None, *, binary: bool
) -> tuple[Iterator[bytes], bool]:
    """For a caller that counts lines itself: the chunks, and if they may raise UndecodableError."""
    marked, chunks = _split_mark(iter(chunks))
    if binary and not encoding and marked in (None, "utf-8"):
        return chunks, False
    named = marked or encoding
    chunks = _transcoded(chunks, named) if named else _utf8_or_western(chunks)
    return chunks if binary else _without_nul(chunks), True


def _without_nul(chunks: Iterator[bytes]) -> Iterator[bytes]:
    for chunk in chunks:
        text, stray, _ = chunk.partition(b"\0")
        yield text
        if stray:
            raise UndecodableError(NOT_TEXT)


def is_utf8(data: bytes) -> bool:
    try:
        return data.isascii() or bool(data.decode())
    except UnicodeDecodeError:
        return False


def _split_mark(chunks: Iterator[bytes]) -> tuple[str | None, Iterator[bytes]]:
    head, marked = next(chunks, b""), None
    if head.startswith((b"\0", b"\xef", b"\xfe", b"\xff")):  # spares others a 0.1 s import
        from bs4.dammit import EncodingDetector

        while len(head) < _LONGEST_MARK and b"\n" not in head and (more := next(chunks, b"")):
            head += more
        # The detector wants to see a character after the mark, which an empty file lacks.
        padded, marked = EncodingDetector.strip_byte_order_mark(head + b"  ")
        head = padded[:-2]
    return marked, chain([head], chunks)


def _utf8_or_western(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """The first character beyond ASCII decides, and one of the other kind is an error.

    Any bytes pass for Latin-1, so UTF-8 among them would otherwise be misread in silence.
    """
    for chunk in chunks:
        if not chunk.isascii():
            chunks = chain([chunk], chunks)
            break
        yield chunk
    texts = codecs.iterdecode(chunks, "utf-8", "surrogateescape")
    for text in texts:
        if text.isascii():
            yield text.encode()
        elif re.match(_NOT_UTF8_FIRST, text):
            data = _unmixed(chain([text], texts), "ascii", "surrogateescape")
            yield from _transcoded(data, _WESTERN, "not UTF-8; save it as UTF-8")
        else:
            yield from _unmixed(chain([text], texts), "utf-8", "strict")


def _unmixed(texts: Iterator[str], encoding: str, errors: str) -> Iterator[bytes]:
    """The file's bytes again. Those of the kind that this codec cannot write are the mix."""
    try:
        yield from (text.encode(encoding, errors) for text in texts)
    except UnicodeEncodeError as error:
        yield error.object[: error.start].encode(encoding, errors)
        raise UndecodableError(_MIXED) from None


def _transcoded(chunks: Iterator[bytes], encoding: str, cause: str = "") -> Iterator[bytes]:
    try:
        "".encode(encoding)  # unlike `iterdecode`, this refuses codecs that are not for text
        yield from map(str.encode, codecs.iterdecode(chunks, encoding))
    except LookupError:
        raise ParsegateError(f"unknown encoding {encoding!r}") from None
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            yield error.object[: error.start].decode(encoding, "replace").encode()
        raise UndecodableError(cause or f"not valid {encoding}") from None
