"""`parsegate scan`: every position in a stream where a match ends."""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections.abc import Iterable

from parsegate.cli.hardware_options import add_engine_argument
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
    for record, found in scan_streams(grammar, streams, args.max_len, args.engine, port_from(args)):
        if args.json:
            head = "" if record is None else f'"record": {json.dumps(record)}, '
            lines = [f'{{{head}"end": {end}, "length": {length}}}\n' for end, length in found]
        else:
            head = "" if record is None else f"{shown(record)} "
            lines = [f"{head}[{end - length}:{end}] length {length}\n" for end, length in found]
        sys.stdout.write("".join(lines))
        sys.stdout.flush()
    return 0
