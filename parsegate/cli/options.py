"""Arguments that several commands share."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Iterator

from pysim.errors import ParsegateError
from pysim.grammar.checks import warnings
from pysim.grammar.model import Grammar
from pysim.grammar.readers import FORMATS, read_grammar
from pysim.grammar.sentences import Encoded, read_sentences

_WARNINGS_SHOWN = 50


def add_grammar_arguments(parser: argparse.ArgumentParser) -> None:
    about = f"a file whose suffix is one of {', '.join(FORMATS)} or gram"
    parser.add_argument("grammar", metavar="GRAMMAR", help=about)
    group = parser.add_argument_group("the grammar")
    group.add_argument(
        "--format",
        type=str.lower,
        choices=(*FORMATS, "gram"),
        metavar="F",
        help="read it as if it had this suffix",
    )
    group.add_argument(
        "--with",
        dest="with_files",
        action="append",
        default=[],
        metavar="FILE",
        help="another grammar file, whose rules this one uses or which extends it; may be repeated",
    )
    group.add_argument(
        "--start",
        action="append",
        metavar="RULE",
        help="the rule to start from; if repeated, a sentence may match any of them",
    )
    group.add_argument(
        "--exclude",
        action="append",
        default=[],
        metavar="A=B",
        help="rule A no longer matches what the regular rule B matches; may be repeated",
    )
    values = group.add_mutually_exclusive_group()
    about = "an ABNF value is one byte (default, for a file with no value above %%xFF)"
    values.add_argument("--bytes", action="store_true", help=about)
    values.add_argument("--chars", action="store_true", help="an ABNF value is one character")


def load_grammar(args: argparse.Namespace) -> Grammar:
    """Read the grammar that the arguments name, and print its warnings."""
    grammar = read_grammar(
        args.grammar,
        format=args.format,
        start=args.start,
        raw_bytes=args.bytes if args.bytes or args.chars else None,
        with_files=args.with_files,
        exclude=args.exclude,
    )
    found = warnings(grammar, unreachable=args.start is None)
    for warning in found[:_WARNINGS_SHOWN]:
        print(warning, file=sys.stderr)
    if len(found) > _WARNINGS_SHOWN:
        print(f"{args.grammar}: {len(found) - _WARNINGS_SHOWN:,} more warnings", file=sys.stderr)
    return grammar


def add_source_arguments(
    parser: argparse.ArgumentParser, file: str, text: str = "one sentence"
) -> None:
    about = f"{file} (default: standard input)"
    parser.add_argument("input", metavar="INPUT", nargs="?", help=about)
    parser.add_argument("--text", metavar="S", help=f"{text}, in place of INPUT")


def add_encoding_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoding", metavar="E", help="INPUT's encoding, such as latin-1 or cp932"
    )


def input_encoding(args: argparse.Namespace) -> str | None:
    if args.encoding and args.text is not None:
        raise ParsegateError("--encoding applies to INPUT, not to --text")
    return args.encoding or None


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    add_source_arguments(parser, "a file with one sentence a line")
    add_encoding_argument(parser)
    parser.add_argument(
        "--jsonl",
        action="store_true",
        help='each line is {"text": ...}, {"hex": ...} or {"tokens": [...]}',
    )


def input_sentences(args: argparse.Namespace, grammar: Grammar) -> Iterator[Encoded]:
    """The sentences that the arguments of `add_input_arguments` name."""
    options = {"jsonl": args.jsonl, "raw": bool(args.bytes), "encoding": input_encoding(args)}
    return read_sentences(grammar.alphabet, args.input, text=args.text, **options)


def bounded_int(maximum: int, minimum: int = 1) -> Callable[[str], int]:
    """An argparse type for a whole number from `minimum` to `maximum`."""

    def convert(text: str) -> int:
        try:
            if minimum <= (value := int(text)) <= maximum:
                return value
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(
            f"expected a whole number from {minimum:,} to {maximum:,}, not {text!r}"
        )

    return convert
