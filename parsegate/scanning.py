"""Scanning a file: in software, in a simulator or on a board."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from parsegate.parser import GrammarLike, as_grammar
from pysim.engine.near_scan import NearScanner
from pysim.engine.scan import CHUNK_TOKENS, Scanner
from pysim.errors import ParsegateError
from pysim.grammar.model import Grammar
from pysim.grammar.streams import Stream, read_streams
from pysim.text.files import PathLike
from pysim.wire.limits import check_edits, whole_number

if TYPE_CHECKING:
    from parsegate.keywords import CoreOptions
    from rtl_gen.host.port import Port


class FileMatch(NamedTuple):
    """`end` counts the tokens of the file, or in FASTA the bases of `record`."""

    end: int
    length: int
    record: str | None
    distance: int = 0


def scan_file(
    grammar: GrammarLike,
    path: PathLike,
    *,
    max_len: int,
    encoding: str | None = None,
    join_lines: bool = False,
    repair: int = 0,
) -> Iterator[FileMatch]:
    """The matches that `parsegate scan` prints."""
    if (max_len := whole_number("max_len", max_len)) < 1:
        raise ParsegateError("scanning needs a max_len of at least 1")
    check_edits(repair)
    grammar = as_grammar(grammar)
    streams = read_streams(grammar, path, encoding=encoding, join_lines=join_lines)
    found = scan_streams(grammar, streams, max_len, repair=repair)
    return (FileMatch(end, n, record, *rest) for record, some in found for end, n, *rest in some)


def scan_streams(
    grammar: Grammar,
    streams: Iterable[Stream],
    max_len: int,
    engine: str = "model",
    port: Port | None = None,
    repair: int = 0,
) -> Iterator[tuple[str | None, Sequence[tuple[int, ...]]]]:
    """Matches as soon as they are found, a few at a time, each lot with its record."""
    if port:
        from parsegate.board import scan_on_board

        asked: CoreOptions = {"max_len": max_len}
        if repair:  # otherwise a bundle decides
            asked["repair"] = repair
        for record, pieces in streams:
            for match in scan_on_board(grammar, pieces, port, **asked):
                yield record, [match]
    elif engine == "model":
        for record, pieces in streams:
            scanner = NearScanner(grammar, max_len, repair) if repair else Scanner(grammar, max_len)
            for piece in pieces:
                for first in range(0, len(piece), CHUNK_TOKENS):
                    yield record, scanner.feed(piece[first : first + CHUNK_TOKENS])
    else:
        from parsegate.simulation import simulate_scans

        whole = [(record, list(chain.from_iterable(pieces))) for record, pieces in streams]
        whole = [(record, tokens) for record, tokens in whole if tokens]
        found = simulate_scans(grammar, [tokens for _, tokens in whole], max_len, engine, repair)
        yield from zip([record for record, _ in whole], found, strict=True)
