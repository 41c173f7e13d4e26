"""`parsegate sample`: sentences or near misses, in a form that `parse` reads."""

from __future__ import annotations

import argparse
import json
import sys
from contextlib import nullcontext

from parsegate.cli.options import add_grammar_arguments, bounded_int, load_grammar
from parsegate.sampling import sample
from pysim.engine.samples import DEFAULT_BYTES, DEFAULT_WORDS
from pysim.grammar.sampling import MAX_SAMPLE_LEN
from pysim.grammar.sentences import record_of
from pysim.text.files import open_whole
from pysim.wire.protocol import Status


def configure(parser: argparse.ArgumentParser) -> None:
    add_grammar_arguments(parser)
    parser.add_argument(
        "-n",
        "--count",
        type=bounded_int(10**12),
        default=10,
        metavar="N",
        help="how many to write (default: 10)",
    )
    parser.add_argument(
        "--max-len",
        type=bounded_int(MAX_SAMPLE_LEN),
        metavar="L",
        help=f"the most tokens in one (default: {DEFAULT_WORDS} words or {DEFAULT_BYTES} bytes)",
    )
    parser.add_argument(
        "--seed",
        type=bounded_int(2**64 - 1, minimum=0),
        default=0,
        help="the same seed gives the same output (default: 0)",
    )
    parser.add_argument(
        "--near-miss", action="store_true", help="write rejected sentences, one edit from good ones"
    )
    parser.add_argument(
        "--jsonl",
        "--json",
        action="store_true",
        help="write JSON lines, which can also hold line ends, raw bytes and the empty sentence",
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="default: standard output")


def run(args: argparse.Namespace) -> int:
    samples = sample(
        load_grammar(args),
        args.count,
        max_len=args.max_len,
        seed=args.seed,
        near_miss=args.near_miss,
        one_line=not args.jsonl,
    )
    expected = {"status": (Status.REJECT if args.near_miss else Status.ACCEPT).label}
    to_stdout = args.output in (None, "-")
    with nullcontext(sys.stdout.buffer) if to_stdout else open_whole(args.output) as file:
        for value in samples:
            line = json.dumps(record_of(value) | expected) if args.jsonl else value
            file.write(f"{line!s}\n".encode())
    return 0
