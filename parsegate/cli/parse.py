"""`parsegate parse`: a result for each sentence, from software or from another source."""

from __future__ import annotations

import argparse
import sys
from itertools import chain, compress, count
from pathlib import Path

from parsegate.cli import hardware_options, parse_hardware, parse_whole, results
from parsegate.cli.options import (
    add_grammar_arguments,
    add_input_arguments,
    bounded_int,
    input_encoding,
    input_sentences,
    load_grammar,
)
from parsegate.parser import Parser, judged
from pysim.engine.dispatch import Dispatcher
from pysim.engine.tables import tables_for
from pysim.errors import Location, ParsegateError
from pysim.grammar.captures import rule_paths
from pysim.grammar.model import Grammar
from pysim.grammar.sentences import encode, read_sentence_blocks
from pysim.results.result import Result
from pysim.wire.protocol import Status

BLOCK_BYTES = 1 << 18


def configure(parser: argparse.ArgumentParser) -> None:
    add_grammar_arguments(parser)
    add_input_arguments(parser)
    parse_whole.add_argument(parser)
    about = "a sentence of more tokens is too-long (software needs no limit)"
    hardware_options.add_option(parser, "max_len", help=about)
    hardware_options.add_option(parser, "repair")
    parser.add_argument(
        "--threads",
        type=bounded_int(1024),
        metavar="N",
        help="the most processor cores that software may use (default: all)",
    )
    results.add_arguments(parser)
    parse_hardware.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    grammar = load_grammar(args)
    printer = results.Printer(args, grammar)
    in_hardware = parse_hardware.selected(args)
    title = parse_whole.title(args)
    if args.whole and not in_hardware and Status.ACCEPT in printer.plain:
        result = parse_whole.streamed(args, grammar)
        sys.stdout.write(printer.text(result, title, parse_whole.place_of(args, result)))
        return 0 if result else 1
    if not (in_hardware or args.whole or args.jsonl or args.repair) and args.text is None:
        return 0 if _print_lines(args, grammar, printer) else 1

    sentences = parse_whole.kept(args, grammar) if args.whole else input_sentences(args, grammar)
    # Someone may be waiting at the other end of a pipe for each answer.
    live = args.input is None or not Path(args.input).is_file()
    if in_hardware:
        found = parse_hardware.results(args, grammar, sentences)
    else:
        parser = Parser(
            grammar, max_len=args.max_len, threads=args.threads, repair=args.repair, one_off=True
        )
        batches = ([each] for each in sentences) if live else [sentences]
        found = chain.from_iterable(map(parser.parse_many, batches))
    all_accepted = True
    for result in found:
        all_accepted &= bool(result)
        print(_text(printer, result, title, parse_whole.place_of(args, result)), end="", flush=live)
    return 0 if all_accepted else 1


def _print_lines(args: argparse.Namespace, grammar: Grammar, printer: results.Printer) -> bool:
    """Plain lines, judged in bulk. Returns whether all were accepted."""
    dispatcher, alphabet = Dispatcher(grammar, args.max_len, args.threads or 0), grammar.alphabet
    if args.input and Path(args.input).is_file():
        tables_for(grammar).expect(
            Path(args.input).stat().st_size, rule_paths(grammar, args.capture)
        )
    all_accepted = True
    raw, encoding = bool(args.bytes), input_encoding(args)
    for block in read_sentence_blocks(
        alphabet, args.input, raw=raw, encoding=encoding, block_bytes=BLOCK_BYTES
    ):
        lines = block.lines() if alphabet.words is None else list(map(bytes.strip, block.lines()))
        sentences = list(filter(None, lines))
        numbers = list(compress(count(block.location.line), lines))
        captured = None
        if args.capture:
            from parsegate.cli.parse_fields import brief_texts

            captured = brief_texts(args, grammar, dispatcher, sentences, numbers)
        statuses, error = (captured[0], None) if captured else judged(dispatcher, sentences)
        if error:
            place = block.location._replace(line=numbers[len(statuses)])
            error = ParsegateError(error.message, place)
            del sentences[len(statuses) :], numbers[len(statuses) :]
        all_accepted &= statuses.count(Status.ACCEPT) == len(statuses)
        if not statuses.translate(None, bytes(printer.plain.keys())):
            sys.stdout.write(printer.plain_text(statuses, sentences, numbers))
        elif captured and args.brief:
            sys.stdout.write("".join(captured[1]))
        else:
            _print_mixed(printer, grammar, block.location, statuses, sentences, numbers, captured)
        if error:
            raise error
        sys.stdout.flush()
    return all_accepted


def _print_mixed(
    printer: results.Printer,
    grammar: Grammar,
    place: Location,
    statuses: bytes,
    lines: list[bytes],
    numbers: list[int],
    captured: tuple[bytes, list[str]] | None,
) -> None:
    """A `Result` for each line that needs one, and the lines between those at once."""
    alphabet, is_ready = grammar.alphabet, {Status.ACCEPT} if captured else printer.plain
    first = 0
    for index in [*(i for i, status in enumerate(statuses) if status not in is_ready), len(lines)]:
        if first < index and captured:
            sys.stdout.write("".join(captured[1][first:index]))
        elif first < index:
            run = slice(first, index)
            sys.stdout.write(printer.plain_text(statuses[run], lines[run], numbers[run]))
        if index < len(lines):
            value = lines[index] if alphabet.words is None else lines[index].decode()
            encoded = encode(alphabet, value, place._replace(line=numbers[index]))
            sys.stdout.write(_text(printer, Result(grammar, encoded, Status(statuses[index]))))
        first = index + 1


def _text(
    printer: results.Printer, result: Result, title: str = "", place: Location | None = None
) -> str:
    try:
        return printer.text(result, title, place)
    except ParsegateError as error:
        raise ParsegateError(error.message, error.location or result.location) from None
