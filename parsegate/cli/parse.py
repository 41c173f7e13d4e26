"""`parsegate parse`: a result for each sentence, from software or from another source."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from parsegate.cli import hardware_options, parse_hardware, results
from parsegate.cli.options import (
    add_grammar_arguments,
    add_input_arguments,
    bounded_int,
    load_grammar,
)
from parsegate.parser import Parser
from pysim.engine.judge import Judge
from pysim.errors import ParsegateError
from pysim.grammar.model import Grammar
from pysim.grammar.sentences import encode, read_sentence_blocks, read_sentences
from pysim.results.result import Result
from pysim.wire.protocol import Status

BLOCK_BYTES = 1 << 18


def configure(parser: argparse.ArgumentParser) -> None:
    add_grammar_arguments(parser)
    add_input_arguments(parser)
    about = "a sentence of more tokens is too-long (software needs no limit)"
    hardware_options.add_option(parser, "max_len", help=about)
    parser.add_argument(
        "--threads",
        type=bounded_int(1024),
        metavar="N",
        help="the most cores that the software parser may use (default: all)",
    )
    results.add_arguments(parser)
    parse_hardware.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    grammar = load_grammar(args)
    printer = results.Printer(args, grammar)
    in_hardware = parse_hardware.selected(args)
    if not in_hardware and args.text is None and not args.jsonl:
        return 0 if _print_lines(args, grammar, printer) else 1

    sentences = read_sentences(
        grammar.alphabet, args.input, text=args.text, jsonl=args.jsonl, raw=args.bytes
    )
    # Someone may be waiting at the other end of a pipe for each answer.
    live = args.input is None or not Path(args.input).is_file()
    if in_hardware:
        found = parse_hardware.results(args, grammar, sentences)
    else:
        parser = Parser(grammar, max_len=args.max_len, threads=args.threads)
        found = map(parser.parse, sentences) if live else parser.parse_many(sentences)
    all_accepted = True
    for result in found:
        all_accepted &= bool(result)
        print(_text(printer, result), end="", flush=live)
    return 0 if all_accepted else 1


def _print_lines(args: argparse.Namespace, grammar: Grammar, printer: results.Printer) -> bool:
    """Plain lines, judged in bulk. Returns whether all were accepted."""
    judge, alphabet = Judge(grammar, args.max_len, args.threads or 0), grammar.alphabet
    all_accepted = True
    for block in read_sentence_blocks(
        alphabet, args.input, raw=args.bytes, block_bytes=BLOCK_BYTES
    ):
        lines = block.lines()
        present = lines if alphabet.words is None else list(map(bytes.strip, lines))
        statuses = judge.statuses(sentences := list(filter(None, present)))
        all_accepted &= statuses.count(Status.ACCEPT) == len(statuses)
        if not statuses.translate(None, bytes(printer.plain.keys())):
            sys.stdout.write(printer.plain_text(statuses, sentences))
        else:
            indices = (index for index, line in enumerate(present) if line)
            for index, line, status in zip(indices, sentences, statuses, strict=True):
                if status in printer.plain:
                    sys.stdout.write(printer.plain_text([status], [line]))
                else:
                    encoded = encode(alphabet, line, block.locate(index))
                    sys.stdout.write(_text(printer, Result(grammar, encoded, Status(status))))
        sys.stdout.flush()
    return all_accepted


def _text(printer: results.Printer, result: Result) -> str:
    try:
        return printer.text(result)
    except ParsegateError as error:
        raise ParsegateError(error.message, error.location or result.location) from None
