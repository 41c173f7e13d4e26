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
_LONGEST_CHARACTER = 4
_NOT_ASCII = re.compile(rb"[\x80-\xff][\x80-\xbf]{0,3}")
_UTF8_CHARACTER = re.compile(
    rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}"
)


class _UndecodableError(Exception):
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
    marked, chunks = _split_mark(iter(chunks))
    if binary and not encoding and marked in (None, "utf-8"):
        yield from chunks
        return
    named = marked or encoding
    line, column = 1, 1
    try:
        for chunk in _transcoded(chunks, named) if named else _unnamed(chunks):
            text, stray = (chunk, b"") if binary else chunk.partition(b"\0")[:2]
            yield text
            last = text[text.rfind(b"\n") + 1 :]
            line += text.count(b"\n")
            column = (column if len(last) == len(text) else 1) + len(last.decode())
            if stray:
                raise _UndecodableError(NOT_TEXT)
    except _UndecodableError as error:
        raise ParsegateError(str(error), Location(name, line, column)) from None


def is_utf8(data: bytes) -> bool:
    try:
        return data.isascii() or bool(data.decode())
    except UnicodeDecodeError:
        return False


def _split_mark(chunks: Iterator[bytes]) -> tuple[str | None, Iterator[bytes]]:
    head, marked = next(chunks, b""), None
    if head.startswith((b"\0", b"\xef", b"\xfe", b"\xff")):  # spares others a 0.1 s import
        from bs4.dammit import EncodingDetector

        # The detector wants to see a character after the mark, which an empty file lacks.
        padded, marked = EncodingDetector.strip_byte_order_mark(_fill(head, chunks, 0) + b"  ")
        head = padded[:-2]
    return marked, chain([head], chunks)


def _fill(head: bytes, chunks: Iterator[bytes], start: int) -> bytes:
    """Add chunks to `head` until it holds all of the character at `start`."""
    while len(head) < start + _LONGEST_CHARACTER and not head.endswith(b"\n"):
        if (more := next(chunks, None)) is None:
            break
        head += more
    return head


def _unnamed(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """The first character beyond ASCII decides, however the file is cut into chunks."""
    for chunk in chunks:
        if chunk.isascii() or not (first := _NOT_ASCII.search(chunk)):
            yield chunk
            continue
        head = _fill(chunk, chunks, first.start())
        sample = _NOT_ASCII.findall(head[first.start() :][:_LONGEST_CHARACTER])[0]
        rest = chain([head], chunks)
        if is_utf8(sample):
            yield from _transcoded(rest, "utf-8", _MIXED)
        else:
            yield from _transcoded(_free_of_utf8(rest), _WESTERN, "not UTF-8; save it as UTF-8")


def _free_of_utf8(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Any bytes pass for Latin-1, so UTF-8 among them would be misread in silence."""
    before = b""
    for chunk in chunks:
        if found := _UTF8_CHARACTER.search(before + chunk):
            yield chunk[: max(0, found.start() - len(before))]
            raise _UndecodableError(_MIXED)
        yield chunk
        before = (before + chunk[-_LONGEST_CHARACTER:])[-_LONGEST_CHARACTER:]


def _transcoded(chunks: Iterator[bytes], encoding: str, cause: str = "") -> Iterator[bytes]:
    try:
        "".encode(encoding)  # unlike `iterdecode`, this refuses codecs that are not for text
        yield from map(str.encode, codecs.iterdecode(chunks, encoding))
    except LookupError:
        raise ParsegateError(f"unknown encoding {encoding!r}") from None
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            yield error.object[: error.start].decode(encoding, "replace").encode()
        raise _UndecodableError(cause or f"not valid {encoding}") from None
