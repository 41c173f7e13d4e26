"""Scanning a file: in software, in a simulator or on a board."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from parsegate.parser import GrammarLike, as_grammar
from pysim.engine.scan import CHUNK_TOKENS, Match, Scanner
from pysim.errors import ParsegateError
from pysim.grammar.model import Grammar
from pysim.grammar.streams import Stream, read_streams
from pysim.text.files import PathLike

if TYPE_CHECKING:
    from rtl_gen.host.port import Port


class FileMatch(NamedTuple):
    """`end` counts the tokens of the file, or in FASTA the bases of `record`."""

    end: int
    length: int
    record: str | None


def scan_file(
    grammar: GrammarLike,
    path: PathLike,
    *,
    max_len: int,
    encoding: str | None = None,
    join_lines: bool = False,
) -> Iterator[FileMatch]:
    """The matches that `parsegate scan` prints."""
    if max_len < 1:
        raise ParsegateError("scanning needs a max_len of at least 1")
    grammar = as_grammar(grammar)
    streams = read_streams(grammar, path, encoding=encoding, join_lines=join_lines)
    found = scan_streams(grammar, streams, max_len)
    return (FileMatch(*match, record) for record, matches in found for match in matches)


def scan_streams(
    grammar: Grammar,
    streams: Iterable[Stream],
    max_len: int,
    engine: str = "model",
    port: Port | None = None,
) -> Iterator[tuple[str | None, Sequence[Match]]]:
    """Matches as soon as they are found, a few at a time, each lot with its record."""
    if port:
        from parsegate.board import scan_on_board

        for record, pieces in streams:
            for match in scan_on_board(grammar, pieces, port, max_len=max_len):
                yield record, [match]
    elif engine == "model":
        for record, pieces in streams:
            scanner = Scanner(grammar, max_len)
            for piece in pieces:
                for first in range(0, len(piece), CHUNK_TOKENS):
                    yield record, scanner.feed(piece[first : first + CHUNK_TOKENS])
    else:
        from parsegate.simulation import simulate_scans

        whole = [(record, list(chain.from_iterable(pieces))) for record, pieces in streams]
        whole = [(record, tokens) for record, tokens in whole if tokens]
        found = simulate_scans(grammar, [tokens for _, tokens in whole], max_len, engine)
        yield from zip([record for record, _ in whole], found, strict=True)
