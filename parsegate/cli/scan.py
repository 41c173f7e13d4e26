"""`parsegate scan`: every position in a stream where a match ends."""

from __future__ import annotations

import argparse
import itertools
import os
import sys
from collections.abc import Iterable, Iterator, Sequence

from parsegate.cli.hardware_options import add_engine_argument
from parsegate.cli.options import (
    add_grammar_arguments,
    add_source_arguments,
    bounded_int,
    load_grammar,
)
from parsegate.cli.port_options import add_port_arguments, port_from
from pysim.engine.scan import CHUNK_TOKENS, Match, Scanner
from pysim.grammar.model import Grammar
from pysim.grammar.streams import read_stream, stream_tokens


def configure(parser: argparse.ArgumentParser) -> None:
    add_grammar_arguments(parser)
    add_source_arguments(parser, "the stream", "the stream itself")
    parser.add_argument(
        "--max-len",
        type=bounded_int(10**6),
        required=True,
        metavar="L",
        help="the most tokens in a match",
    )
    parser.add_argument(
        "--join-lines",
        action="store_true",
        help="drop line ends from a stream of bytes, such as a wrapped RNA sequence",
    )
    add_engine_argument(parser, "the stream core")
    parser.add_argument("--json", action="store_true", help="one JSON object for each match")
    add_port_arguments(parser)


def run(args: argparse.Namespace) -> int:
    grammar = load_grammar(args)
    pieces: Iterable[Sequence[int]]
    if args.text is None:
        pieces = read_stream(grammar, args.input, raw=args.bytes, join_lines=args.join_lines)
    else:
        pieces = [stream_tokens(grammar, os.fsencode(args.text), join_lines=args.join_lines)]
    for matches in _matches(args, grammar, pieces):
        if args.json:
            lines = [f'{{"end": {end}, "length": {length}}}\n' for end, length in matches]
        else:
            lines = [f"[{end - length}:{end}] length {length}\n" for end, length in matches]
        sys.stdout.write("".join(lines))
        sys.stdout.flush()
    return 0


def _matches(
    args: argparse.Namespace, grammar: Grammar, pieces: Iterable[Sequence[int]]
) -> Iterator[Sequence[Match]]:
    if port := port_from(args):
        from parsegate.board import scan_on_board

        yield from ([m] for m in scan_on_board(grammar, pieces, port, max_len=args.max_len))
    elif args.engine == "model":
        scanner = Scanner(grammar, args.max_len)
        for piece in pieces:
            for first in range(0, len(piece), CHUNK_TOKENS):
                yield scanner.feed(piece[first : first + CHUNK_TOKENS])
    else:
        from parsegate.simulation import simulate_scan

        tokens = itertools.chain.from_iterable(pieces)
        yield from ([match] for match in simulate_scan(grammar, tokens, args.max_len, args.engine))
