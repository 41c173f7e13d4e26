"""FASTA files: records of a `>` header and a sequence, streamed however long their lines are."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from pysim.errors import Location, ParsegateError
from pysim.text.files import PathLike

_SUFFIXES = (".fa", ".fasta", ".fna")
_MAX_HEADER_BYTES = 1 << 20
_SPACES = b" \t\n\r\f\v"
_HEADER_OR_COMMENT = re.compile(rb"([>;][^\r\n]*)")
_NOT_SEQUENCE = re.compile(rb"[^A-Za-z*.\-\s]")


def is_fasta(path: PathLike | None) -> bool:
    return str(path).lower().removesuffix(".gz").endswith(_SUFFIXES)


def records_in(chunks: Iterable[bytes], file: str) -> Iterator[tuple[str, Iterator[bytes]]]:
    """Each record's name, which is its header's first word, and its bases in pieces.

    A record's pieces must be read before the next record is asked for.
    """
    for (_, name), pieces in groupby(_pieces(chunks, file), itemgetter(0)):
        yield name, map(itemgetter(1), pieces)


def _pieces(chunks: Iterable[bytes], file: str) -> Iterator[tuple[tuple[int, str], bytes]]:
    """Bases, after their record's number and name. Two records may have one name."""
    count, name, line = 0, "", 1
    for part in _parts(chunks, file):
        if part.startswith(b">"):
            count, name = count + 1, "".join(part[1:].decode().split()[:1])
        elif not part.startswith(b";"):
            if stray := (_NOT_SEQUENCE if count else re.compile(rb"\S")).search(part):
                found = part[stray.start() :].decode()[0]
                cause = f"{found!r} is not a base" if count else "expected a FASTA header, >name"
                place = Location(file, line + part.count(b"\n", 0, stray.start()))
                raise ParsegateError(cause, place)
            if bases := part.translate(None, _SPACES):
                yield (count, name), bases
            line += part.count(b"\n")


def _parts(chunks: Iterable[bytes], file: str) -> Iterator[bytes]:
    """Whole headers and comments, and the text between them."""
    unfinished = b""
    for chunk in chunks:
        parts = _HEADER_OR_COMMENT.split(unfinished + chunk)
        unfinished = parts.pop(-2) if len(parts) > 1 and not parts[-1] else b""
        yield from parts
        if len(unfinished) > _MAX_HEADER_BYTES:
            cause = f"a header is longer than the limit of {_MAX_HEADER_BYTES:,} bytes"
            raise ParsegateError(cause, Location(file))
