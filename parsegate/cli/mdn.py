"""`parsegate mdn`: the Modification Deciding Network."""

from __future__ import annotations

import argparse
import json
import os
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import TextIO

from parsegate import mdn
from parsegate.cli.bundle_options import add_bundle_arguments, report_bundle
from parsegate.cli.options import (
    add_encoding_argument,
    add_source_arguments,
    bounded_int,
    input_encoding,
)
from parsegate.cli.port_options import add_port_arguments, port_from
from parsegate.cli.progress import progress_line
from pysim.errors import ParsegateError
from pysim.mdn.host import BATCH
from pysim.mdn.problem import Arc
from pysim.mdn.wire import DEFAULT_NODES, MAX_CORE_NODES, MIN_CORE_NODES
from pysim.text.files import write_whole
from pysim.wire.protocol import Status

_PROMPT = "forbid I:J, force I:J, undo, or Enter to accept> "
_FORMATS: dict[str, Callable[[mdn.Analysis], str]] = {
    "text": lambda analysis: f"{analysis}\n",
    "json": lambda analysis: json.dumps(analysis.to_json(), ensure_ascii=False) + "\n",
    "cabocha": mdn.Analysis.to_cabocha,
    "conllu": mdn.Analysis.to_conllu,
}


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    def action(
        name: str, run: Callable[[argparse.Namespace], int], summary: str, model: str = "gsd"
    ) -> argparse.ArgumentParser:
        command = actions.add_parser(name, help=summary, description=summary)
        command.set_defaults(action=run)
        about = f"gsd (trained), paper (untrained) or a model file (default: {model})"
        command.add_argument("--model", metavar="M", default=model, help=about)
        command.add_argument("--rules", metavar="FILE", help="control rules to add or replace")
        command.add_argument(
            "--lexicon", metavar="FILE", help="classes and frames to add or replace"
        )
        return command

    command = action("parse", _parse, "find the head of each bunsetsu in Japanese sentences")
    add_source_arguments(command, "CoNLL-U, or one sentence a line")
    add_encoding_argument(command)
    about = "cabocha is CaboCha's lattice format (default: text)"
    command.add_argument("--output-format", choices=_FORMATS, help=about)
    for flag in ("forbid", "force"):
        about = f"{flag} that bunsetsu I, counted from 0, modifies J; may be repeated"
        command.add_argument(
            f"--{flag}", metavar="I:J", type=_arc, action="append", default=[], help=about
        )
    command.add_argument(
        "-i", "--interactive", action="store_true", help="correct each result at a prompt"
    )
    command.add_argument("--html", metavar="FILE", help="also draw the arcs and activation curves")
    _add_engine_arguments(command)
    add_port_arguments(command)

    command = action("train", _train, "induce frames and fit weights from a treebank", "paper")
    command.add_argument("--treebank", metavar="FILE", required=True, help="CoNLL-U to learn from")
    command.add_argument("--dev", metavar="FILE", help="CoNLL-U to score the new model on")
    command.add_argument(
        "-o", "--output", metavar="MODEL", required=True, help="the model to write"
    )
    command.add_argument("--json", action="store_true", help="print the score as JSON")

    command = action("eval", _evaluate, "score a model on a treebank")
    command.add_argument("treebank", metavar="FILE", help="CoNLL-U with bunsetsu labels")
    _add_engine_arguments(command)

    command = action("generate", _generate, "write a Verilog bundle")
    add_bundle_arguments(command)
    _add_nodes_argument(command)

    command = action("export", _export, "write a model's rules or lexicon as a file to edit")
    command.add_argument("part", choices=("rules", "lexicon"))
    command.add_argument("-o", "--output", metavar="FILE", help="default: standard output")


def run(args: argparse.Namespace) -> int:
    return int(args.action(args))


def _add_engine_arguments(parser: argparse.ArgumentParser) -> None:
    about = "model is the fixed-point golden model (default); the last three simulate the core"
    parser.add_argument("--engine", choices=mdn.ENGINES, default="model", help=about)
    _add_nodes_argument(parser)
    parser.add_argument("--json", action="store_true", help="print JSON, one object a line")


def _add_nodes_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--nodes",
        metavar="N",
        type=bounded_int(MAX_CORE_NODES, MIN_CORE_NODES),
        default=DEFAULT_NODES,
        help=f"how many nodes the core holds (default: {DEFAULT_NODES})",
    )


def _arc(text: str) -> Arc:
    # A Japanese input method types full-width digits and colons.
    match = re.fullmatch(r" *(\d{1,9}) *: *(\d{1,9}) *", unicodedata.normalize("NFKC", text))
    if not match:
        raise argparse.ArgumentTypeError(f"expected two bunsetsu numbers, as in 1:3, not {text!r}")
    return int(match[1]), int(match[2])


def _model(args: argparse.Namespace) -> mdn.Model:
    return mdn.load_model(args.model).extended(rules=args.rules, lexicon=args.lexicon)


def _parse(args: argparse.Namespace) -> int:
    if args.interactive and args.text is None and args.input in (None, "-"):
        raise ParsegateError(
            "--interactive reads its answers from standard input; give --text or INPUT"
        )
    if args.json and args.output_format not in (None, "json"):
        raise ParsegateError(f"--json and --output-format {args.output_format} exclude each other")
    form = args.output_format or ("json" if args.json else "text")
    encoding = input_encoding(args) or "utf-8"
    model = _model(args)
    # Whoever feeds a pipe or a terminal may be waiting for each answer.
    source = 0 if args.input in (None, "-") else args.input
    live = args.interactive or not os.path.isfile(source)  # noqa: PTH113
    engine = {"engine": args.engine, "nodes": args.nodes, "batch": 1 if live else BATCH}
    engine["port"] = port_from(args)
    sentences = mdn.read_sentences(args.input, encoding) if args.text is None else [args.text]
    analyses = mdn.parse_all(sentences, model, forbid=args.forbid, force=args.force, **engine)
    if args.interactive:
        analyses = (_converse(each, sys.stderr) for each in analyses)
    statuses = set()

    def printed(analyses: Iterable[mdn.Analysis]) -> Iterator[mdn.Analysis]:
        for each in analyses:
            print(_FORMATS[form](each), end="", flush=live)
            if each.problem.too_long and form in ("cabocha", "conllu"):
                print(ParsegateError(str(each), each.problem.sentence.location), file=sys.stderr)
            statuses.add(each.status)
            yield each

    if args.html:
        mdn.write_html(printed(analyses), args.html)
    else:
        for _ in printed(analyses):
            pass
    return int(bool(statuses - {Status.ACCEPT}))


def _converse(analysis: mdn.Analysis, screen: TextIO) -> mdn.Analysis:
    """Show the result, and settle again after each correction, until it is accepted."""
    history = [analysis]
    print(analysis, file=screen)
    while True:
        print(_PROMPT, end="", file=screen, flush=True)
        line = unicodedata.normalize("NFKC", sys.stdin.buffer.readline().decode(errors="replace"))
        word, _, arc = line.strip().lower().partition(" ")
        try:
            if not word:
                return history[-1]
            if word == "undo":
                history = history[:-1] or history
            elif word in ("forbid", "force"):
                history.append(history[-1].correct(**{word: [_arc(arc)]}))
            else:
                raise ParsegateError(f"expected forbid, force or undo, not {word!r}")
            print(history[-1], file=screen)
        except (ParsegateError, argparse.ArgumentTypeError) as error:
            print(error, file=screen)


def _train(args: argparse.Namespace) -> int:
    with progress_line() as progress:
        model = mdn.train(args.treebank, _model(args), progress=progress)
    model.save(args.output)
    if args.dev:
        _print_evaluation(mdn.evaluate(args.dev, model), args.json)
    return 0


def _evaluate(args: argparse.Namespace) -> int:
    evaluation = mdn.evaluate(args.treebank, _model(args), engine=args.engine, nodes=args.nodes)
    _print_evaluation(evaluation, args.json)
    return 0


def _print_evaluation(evaluation: mdn.Evaluation, as_json: bool) -> None:
    if as_json:
        print(json.dumps({name: round(value, 2) for name, value in evaluation._asdict().items()}))
        return
    print(
        f"{evaluation.phrases:,} phrases with two or more candidates\n"
        f"  attached correctly  {evaluation.uas:.2f}%\n"
        f"  with the links off  {evaluation.without_links:.2f}%\n"
        f"  nearest predicate   {evaluation.nearest_predicate:.2f}%\n"
        f"all bunsetsu          {evaluation.all_bunsetsu:.2f}%\n"
        f"  with the links off  {evaluation.all_without_links:.2f}%"
    )


def _generate(args: argparse.Namespace) -> int:
    options = {"nodes": args.nodes, "name": args.name or "mdn", "reset": args.reset}
    report_bundle(args, mdn.generate(args.output, _model(args), force=args.force, **options))
    return 0


def _export(args: argparse.Namespace) -> int:
    text = getattr(_model(args), args.part).to_toml()
    if args.output:
        write_whole(args.output, text)
    else:
        print(text, end="")
    return 0
