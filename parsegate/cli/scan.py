"""`parsegate scan`: every position in a stream where a match ends."""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections.abc import Iterable

from parsegate.cli.hardware_options import add_engine_argument, add_option
from parsegate.cli.options import (
    add_encoding_argument,
    add_grammar_arguments,
    add_source_arguments,
    bounded_int,
    input_encoding,
    load_grammar,
)
from parsegate.cli.port_options import add_port_arguments, port_from
from parsegate.cli.results import shown
from parsegate.scanning import scan_streams
from pysim.errors import ParsegateError
from pysim.grammar.streams import Stream, read_streams, stream_tokens
from pysim.wire.limits import MAX_EDITS

# What follows the length, by what follows it in a match: nothing, or the distance.
_TEXT: dict[tuple[int, ...], str] = {(): ""}
_TEXT |= {(n,): f", distance {n}" for n in range(MAX_EDITS + 1)}
_JSON: dict[tuple[int, ...], str] = {(): ""}
_JSON |= {
    (n,): f', "status": "{"near-miss" if n else "accept"}", "distance": {n}'
    for n in range(MAX_EDITS + 1)
}


def configure(parser: argparse.ArgumentParser) -> None:
    add_grammar_arguments(parser)
    add_source_arguments(parser, "the stream, or FASTA records", "the stream itself")
    add_encoding_argument(parser)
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
        help="drop line ends from a stream of bytes",
    )
    about = "also match within K insertions, deletions or substitutions, and give the distance"
    add_option(parser, "repair", help=about)
    add_engine_argument(parser, "the stream core")
    parser.add_argument("--json", action="store_true", help="one JSON object for each match")
    add_port_arguments(parser)


def run(args: argparse.Namespace) -> int:
    grammar, encoding, join = load_grammar(args), input_encoding(args), args.join_lines
    if join and grammar.alphabet.words is not None:
        raise ParsegateError("--join-lines needs a grammar over bytes; words span lines anyway")
    streams: Iterable[Stream]
    if args.text is None:
        raw = bool(args.bytes)
        streams = read_streams(grammar, args.input, raw=raw, encoding=encoding, join_lines=join)
    else:
        streams = [Stream(None, [stream_tokens(grammar, os.fsencode(args.text), join_lines=join)])]
    scans = scan_streams(grammar, streams, args.max_len, args.engine, port_from(args), args.repair)
    for record, found in scans:
        if args.json:
            head = "" if record is None else f'"record": {json.dumps(record)}, '
            lines = [f'{{{head}"end": {m[0]}, "length": {m[1]}{_JSON[m[2:]]}}}\n' for m in found]
        else:
            head = "" if record is None else f"{shown(record)} "
            lines = [f"{head}[{m[0] - m[1]}:{m[0]}] length {m[1]}{_TEXT[m[2:]]}\n" for m in found]
        sys.stdout.write("".join(lines))
        sys.stdout.flush()
    return 0
