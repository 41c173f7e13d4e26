"""`parse --whole`: all of a file as one sentence."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from pathlib import Path

from parsegate.cli.options import input_encoding
from pysim.errors import Location, ParsegateError
from pysim.grammar.model import Grammar
from pysim.grammar.sentences import Encoded, encode
from pysim.results.rejection import CONTINUATIONS
from pysim.results.result import Result
from pysim.text.files import input_name
from pysim.text.lines import MAX_LINE_BYTES, read_decoded


def add_argument(parser: argparse.ArgumentParser) -> None:
    about = "all of INPUT is one sentence, line ends included"
    parser.add_argument("--whole", action="store_true", help=about)


def title(args: argparse.Namespace) -> str:
    """What readable output shows in place of the sentence, if anything."""
    if args.whole and (args.jsonl or args.text is not None):
        raise ParsegateError("--whole takes INPUT as it is, so not --text or --jsonl")
    return input_name(args.input) if args.whole else ""


def streamed(args: argparse.Namespace, grammar: Grammar) -> Result:
    """The status and its reason, in constant memory."""
    from pysim.results.streamed import Feed

    feed = Feed(grammar, args.max_len, _start(args))
    for chunk in _chunks(args, grammar):
        feed.feed(chunk)
        if feed.settled:
            break
    return feed.finish()


def place_of(args: argparse.Namespace, result: Result) -> Location | None:
    """The line and column of a rejection among bytes, if the file can be read again."""
    if not (args.whole and args.input and Path(args.input).is_file()) or args.json or args.brief:
        return None
    if not result.rejection or result.grammar.alphabet.words is not None:
        return None
    left, line, column = result.rejection.position, 1, 1
    for chunk in _chunks(args, result.grammar):
        before = chunk[:left]
        last_line = before[before.rfind(b"\n") + 1 :]
        line += before.count(b"\n")
        characters = len(last_line.translate(None, CONTINUATIONS))
        column = characters + (column if len(last_line) == len(before) else 1)
        if not (left := left - len(before)):
            break
    return Location(input_name(args.input), line, column)


def kept(args: argparse.Namespace, grammar: Grammar) -> Iterator[Encoded]:
    """The sentence itself, for whatever needs more than its status."""
    data = bytearray()
    for chunk in _chunks(args, grammar):
        data += chunk
        if len(data) > MAX_LINE_BYTES:
            cause = f"the sentence is longer than the limit of {MAX_LINE_BYTES:,} bytes"
            raise ParsegateError(f"{cause}; the status alone, in software, has none", _start(args))
    value = bytes(data) if grammar.alphabet.words is None else data.decode()
    yield encode(grammar.alphabet, value, _start(args))


def _start(args: argparse.Namespace) -> Location:
    return Location(input_name(args.input), 1, 1)


def _chunks(args: argparse.Namespace, grammar: Grammar) -> Iterator[bytes]:
    binary = grammar.alphabet.words is None
    return read_decoded(args.input, input_encoding(args), binary=binary, raw=bool(args.bytes))
