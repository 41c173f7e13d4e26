"""Streaming a file or standard input in constant memory: as chunks, blocks of lines, or lines."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pysim.errors import Location, ParsegateError
from pysim.text.decoding import UndecodableError, as_utf8, as_utf8_unlocated
from pysim.text.files import PathLike, input_name, open_input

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
    for block in read_blocks(path, encoding):
        for index, line in enumerate(block.data.decode().split("\n")[:-1]):
            yield block.locate(index), line


def read_blocks(
    path: PathLike | None,
    encoding: str | None = None,
    *,
    binary: bool = False,
    raw: bool = False,
    block_bytes: int = BLOCK_BYTES,
) -> Iterator[Block]:
    """What `read_decoded` gives, in blocks of about `block_bytes`, or of what a pipe has so far.

    Lines end at LF or CRLF. Unless `raw`, they end at CR where the first megabyte has no LF.
    """
    chunks = read_chunks(path, raw=raw, block_bytes=block_bytes)
    if encoding or not raw:
        chunks, _ = as_utf8_unlocated(chunks, encoding, binary=binary)
    name, line = input_name(path), 1
    unfinished = bytearray()
    try:
        for chunk in chunks if raw else _with_line_feeds(chunks):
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
            yield Block(_without_returns(data), Location(name, line, 1))
            line += data.count(b"\n")
    except UndecodableError as error:
        place = Location(name, line, len(unfinished.decode()) + 1)
        raise ParsegateError(str(error), place) from None
    if unfinished:
        yield Block(_without_returns(bytes(unfinished) + b"\n"), Location(name, line, 1))


def read_decoded(
    path: PathLike | None,
    encoding: str | None = None,
    *,
    binary: bool = False,
    raw: bool = False,
    block_bytes: int = BLOCK_BYTES,
) -> Iterator[bytes]:
    """A file's chunks, as `as_utf8` gives them. In `raw` data a byte order mark is data too."""
    chunks = read_chunks(path, raw=raw, block_bytes=block_bytes)
    if raw and not encoding:
        return chunks
    return as_utf8(chunks, input_name(path), encoding, binary=binary)


def read_chunks(
    path: PathLike | None, *, raw: bool = False, block_bytes: int = BLOCK_BYTES
) -> Iterator[bytes]:
    """A file's bytes as they are, but for gzip, with no regard for lines."""
    with open_input(path, raw=raw) as file:
        # `read1` does not wait for a full block, so a typed line is answered at once.
        read = file.read if file.seekable() else file.read1
        while chunk := read(block_bytes):
            yield chunk


def _with_line_feeds(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """The chunks up to the first line feed, or a block's worth of them, tell how lines end."""
    head = bytearray()
    try:
        for chunk in chunks:
            head += chunk
            if b"\n" in chunk or len(head) >= BLOCK_BYTES:
                break
    except UndecodableError:
        yield bytes(head)  # which places the fault
        raise
    uses_returns = b"\n" not in head and b"\r" in head[:-1]
    yield bytes(head.replace(b"\r", b"\n") if uses_returns else head)
    for chunk in chunks:
        yield chunk.replace(b"\r", b"\n") if uses_returns else chunk


def _without_returns(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n") if b"\r" in data else data
