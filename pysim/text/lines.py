"""Streaming a file or standard input in constant memory: as chunks, blocks of lines, or lines."""

from __future__ import annotations

import codecs
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from pysim.errors import Location, ParsegateError
from pysim.text.files import PathLike, decode, input_name, open_input

BLOCK_BYTES = 1 << 20
MAX_LINE_BYTES = 16_000_000


class Block(NamedTuple):
    """Whole lines, each ended by LF alone. Blank lines are kept, so that numbers stay right."""

    data: bytes
    location: Location  # of the first line

    def locate(self, index: int) -> Location:
        """The place of the block's line `index`, counted from 0."""
        return Location(self.location.file, self.location.line + index, 1)

    def lines(self) -> list[bytes]:
        return self.data.split(b"\n")[:-1]


def read_lines(
    path: PathLike | None, encoding: str | None = None
) -> Iterator[tuple[Location, str]]:
    """Every line of a text file, blank ones too, without its line end.

    Given an `encoding`, the file must be in it, unless a byte order mark says otherwise.
    """
    for block in blocks_of(read_chunks(path), input_name(path), encoding=encoding):
        for index, line in enumerate(block.data.decode().split("\n")[:-1]):
            yield block.locate(index), line


def read_blocks(
    path: PathLike | None, *, raw: bool = False, block_bytes: int = BLOCK_BYTES
) -> Iterator[Block]:
    """A text file as UTF-8, in blocks of about `block_bytes`, or of what a pipe has so far.

    Lines end at LF or CRLF, or at CR where the file has no LF in its first megabyte. With `raw`,
    nothing is decoded: only CRLF is changed, to LF.
    """
    return blocks_of(read_chunks(path, raw=raw, block_bytes=block_bytes), input_name(path), raw=raw)


def blocks_of(
    chunks: Iterator[bytes], name: str, *, raw: bool = False, encoding: str | None = None
) -> Iterator[Block]:
    """What `read_blocks` gives for a file of this name that is made of these chunks."""
    if not raw:
        chunks = _with_line_feeds(without_byte_order_mark(chunks, name, encoding))
    line = 1
    unfinished = bytearray()
    for chunk in chunks:
        first_end = chunk.find(b"\n")
        if len(unfinished) + (len(chunk) if first_end < 0 else first_end) > MAX_LINE_BYTES:
            raise ParsegateError(
                f"the line is longer than the limit of {MAX_LINE_BYTES:,} bytes",
                Location(name, line, 1),
            )
        if first_end < 0:
            unfinished += chunk
            continue
        end = chunk.rfind(b"\n") + 1
        data = b"".join([unfinished, memoryview(chunk)[:end]])
        unfinished = bytearray(chunk[end:])
        yield Block(_clean(data, raw), Location(name, line, 1))
        line += data.count(b"\n")
    if unfinished:
        yield Block(_clean(bytes(unfinished) + b"\n", raw), Location(name, line, 1))


def read_chunks(
    path: PathLike | None, *, raw: bool = False, block_bytes: int = BLOCK_BYTES
) -> Iterator[bytes]:
    """A file's bytes as they are, but for gzip, with no regard for lines."""
    with open_input(path, raw=raw) as file:
        # `read1` does not wait for a full block, so a typed line is answered at once.
        read = file.read if file.seekable() else file.read1
        while chunk := read(block_bytes):
            yield chunk


def _head(chunks: Iterator[bytes]) -> bytes:
    """Take chunks until they hold a line feed, or a block's worth of bytes."""
    head = bytearray()
    for chunk in chunks:
        head += chunk
        if b"\n" in chunk or len(head) >= BLOCK_BYTES:
            break
    return bytes(head)


def without_byte_order_mark(
    chunks: Iterator[bytes], name: str, encoding: str | None = None
) -> Iterator[bytes]:
    """Drop the mark, and turn text into UTF-8 from what the mark, or else `encoding`, announces."""
    head = next(chunks, b"")
    if not head[:4].isascii() or head.startswith(b"\0"):
        from bs4.dammit import EncodingDetector

        while len(head) < 4 and (more := next(chunks, b"")):
            head += more
        # The detector wants to see a character after the mark, which an empty file lacks.
        padded, marked = EncodingDetector.strip_byte_order_mark(head + b"  ")
        head = padded[:-2]
        if marked and (encoding or marked != "utf-8"):
            encoding = marked
    chunks = chain([head], chunks)
    yield from _transcoded(chunks, encoding, name) if encoding else chunks


def _transcoded(chunks: Iterator[bytes], encoding: str, name: str) -> Iterator[bytes]:
    line = 1
    try:
        "".encode(encoding)  # unlike `iterdecode`, this refuses codecs that are not for text
        for text in codecs.iterdecode(chunks, encoding):
            yield text.encode()
            line += text.count("\n")
    except LookupError:
        raise ParsegateError(f"unknown encoding {encoding!r}") from None
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object[: error.start].decode(encoding, "replace").count("\n")
        raise ParsegateError(f"not valid {encoding}", Location(name, line, 1)) from None


def _with_line_feeds(chunks: Iterator[bytes]) -> Iterator[bytes]:
    head = _head(chunks)
    uses_returns = b"\n" not in head and b"\r" in head[:-1]
    for chunk in chain([head], chunks):
        yield chunk.replace(b"\r", b"\n") if uses_returns else chunk


def _clean(data: bytes, raw: bool) -> bytes:
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n")
    if raw or is_utf8(data):
        return data
    # Line by line, so that what a line means never depends on which lines share its block.
    return "\n".join(map(decode, data.split(b"\n"))).encode()


def is_utf8(data: bytes) -> bool:
    try:
        return data.isascii() or bool(data.decode())
    except UnicodeDecodeError:
        return False
