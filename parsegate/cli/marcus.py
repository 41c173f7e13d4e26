"""`parsegate marcus`: the neural deterministic parser."""

from __future__ import annotations

import argparse
import gc
import json
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from parsegate import marcus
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
from pysim.marcus.host import Result
from pysim.marcus.models import Model
from pysim.marcus.network import MAX_WIDTH
from pysim.marcus.reading import SPLITS
from pysim.marcus.tensors import ACTIVATIONS
from pysim.marcus.wire import MAX_LEN
from pysim.text.files import open_whole, write_whole

_RULE_OPTIONS = ("lexicon", "method", "optimiser", "hidden", "packets")
_TREEBANK_OPTIONS = ("dev", "recipe", "epochs", "max_bytes", "tagger", "floats", "credit")


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    def action(
        name: str, run: Callable[[argparse.Namespace], int], summary: str
    ) -> argparse.ArgumentParser:
        command = actions.add_parser(name, help=summary, description=summary)
        command.set_defaults(action=run)
        return command

    command = action("parse", _parse, "parse raw text, or CoNLL-U")
    add_source_arguments(command, "text, or CoNLL-U", "some text")
    add_encoding_argument(command)
    _add_model_argument(command, None)
    about = (
        "lines: each is one sentence (a rule model's default); sentences: a line may hold several "
        "(a treebank model's); paragraphs: sentences also run on from line to line"
    )
    command.add_argument("--split", choices=SPLITS, help=about)
    command.add_argument("--lexicon", metavar="FILE", help="a lexicon in place of the model's")
    command.add_argument("--html", metavar="FILE", help="also write a page that shows each step")
    add_port_arguments(command)
    _add_engine_arguments(command)

    _configure_train(action("train", _train, "train a model from rules or from a treebank"))

    command = action("eval", _evaluate, "score a treebank model")
    command.add_argument("treebank", metavar="FILE", help="CoNLL-U with tags, heads and labels")
    _add_model_argument(command, "ewt")
    about = "what the model sees: the words with their tags (the default), or alone, or raw text"
    command.add_argument("--given", choices=marcus.GIVEN, default="tags", help=about)
    _add_engine_arguments(command)

    command = action("generate", _generate, "write a Verilog bundle")
    _add_model_argument(command, "paper")
    add_bundle_arguments(command)
    _add_core_arguments(command)

    command = action("export", _export, "write a model's weights, rules or lexicon")
    about = "a parser in C, a $readmemh image, a file to edit, or safetensors to train elsewhere"
    command.add_argument("part", choices=(*marcus.EXPORTS, *marcus.TENSOR_EXPORTS), help=about)
    _add_model_argument(command, "paper")
    command.add_argument("--name", metavar="N", default="marcus", help="the prefix of names in C")
    command.add_argument("-o", "--output", metavar="FILE", help="default: standard output")
    command.add_argument("--treebank", metavar="FILE", help="CoNLL-U to make examples of")

    _configure_import(action("import", _import, "quantise and check a network trained elsewhere"))


def run(args: argparse.Namespace) -> int:
    # A treebank is millions of tuples without a cycle; looking for one took a quarter of the time.
    gc.set_threshold(200_000)
    return int(args.action(args))


def _configure_train(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--rules", metavar="FILE", help="a rule file, or paper for the shipped one")
    source.add_argument("--treebank", metavar="FILE", help="CoNLL-U to learn from")
    parser.add_argument("-o", "--output", metavar="MODEL", required=True, help="the file to write")
    parser.add_argument("--seed", type=bounded_int(2**32, 0), default=0, metavar="N")
    parser.add_argument("--json", action="store_true", help="print the summary as JSON")

    add = parser.add_argument_group("with --rules").add_argument
    add(
        "--lexicon",
        metavar="FILE",
        help="default: the .lexicon beside the rules, or the shipped one",
    )
    about = "learn from the templates, from traces of sentences, or from both (the default)"
    add("--method", choices=("both", "deductive", "inductive"), help=about)
    about = "back-propagation with momentum (the default), or conjugate gradient"
    add("--optimiser", "--optimizer", choices=("momentum", "cg"), help=about)
    add("--hidden", type=bounded_int(MAX_WIDTH), metavar="N", help="default: 2 more than the rules")
    about = "show the network the top node's packets, not its label and children"
    add("--packets", action="store_const", const=True, help=about)

    add = parser.add_argument_group("with --treebank").add_argument
    add("--dev", metavar="FILE", help="CoNLL-U on which to score, and keep the best late epoch")
    about = "default: fast, or accurate from 100,000 words"
    add("--recipe", choices=("fast", "accurate"), help=about)
    add("--epochs", type=bounded_int(10_000), metavar="N", help="default: the recipe's")
    add("--max-bytes", type=int, metavar="N", help="the most bytes of integer weights")
    about = "train only the parser, which then needs tagged words"
    add("--no-tagger", dest="tagger", action="store_const", const=False, help=about)
    about = "keep only the integer weights, in a third of the room (with the accurate recipe)"
    add("--no-floats", dest="floats", action="store_const", const=False, help=about)
    add("--credit", metavar="TEXT", help="the treebank's credit and licence, kept in the model")


def _configure_import(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", metavar="FILE", help="safetensors or .npz, as `export tensors` lays them out")
    add("--model", metavar="M", required=True, help="the model whose inputs and outputs it has")
    add("--activation", choices=ACTIVATIONS, required=True, help="of the hidden units")
    add("--treebank", metavar="FILE", help="for a treebank model: CoNLL-U on which to check it")
    about = "write nothing unless this percentage of its choices survive rounding (default: 97)"
    add("--min-same", type=bounded_int(100, 0), default=97, metavar="P", help=about)
    add("-o", "--output", metavar="MODEL", required=True, help="the file to write")
    add("--json", action="store_true", help="print the summary as JSON")


def _add_model_argument(parser: argparse.ArgumentParser, default: str | None) -> None:
    about = f"paper, atis, ewt or a file (default: {default or 'paper, or ewt for CoNLL-U'})"
    parser.add_argument("--model", metavar="M", default=default, help=about)


def _add_engine_arguments(parser: argparse.ArgumentParser) -> None:
    about = "model is fixed point (the default), rules uses no network, the last three simulate"
    parser.add_argument("--engine", choices=marcus.ENGINES, default="model", help=about)
    parser.add_argument("--json", action="store_true", help="print JSON, one object a line")
    _add_core_arguments(parser)


def _add_core_arguments(parser: argparse.ArgumentParser) -> None:
    def lanes(text: str) -> int | str:
        return text if text == "all" else bounded_int(MAX_WIDTH)(text)

    add = parser.add_argument_group("the core's sizes").add_argument
    about = "units computed at once (default: 7, or 96 for a treebank); all builds the weights in"
    add("--lanes", type=lanes, metavar="N", help=about)
    about = "the most words in a sentence (default: 64, or 255 for a treebank)"
    add("--max-len", type=bounded_int(MAX_LEN), metavar="L", help=about)
    add("--stack-depth", type=bounded_int(MAX_LEN), metavar="N", help="for rules (default: 32)")


def _given(args: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(args, name)) is not None}


def _core(args: argparse.Namespace) -> dict[str, Any]:
    return _given(args, ("lanes", "max_len", "stack_depth"))


def _parse(args: argparse.Namespace) -> int:
    model = None
    if args.model or args.lexicon:
        model = marcus.load_model(args.model or "paper", lexicon=args.lexicon)
    options = {"engine": args.engine, "port": port_from(args), "split": args.split, **_core(args)}
    encoding = input_encoding(args)
    if args.text is None:
        sentences = marcus.read_sentences(args.input, encoding)
        if args.input in (None, "-") and sys.stdin and sys.stdin.isatty():
            options["batch"] = 1  # whoever types is waiting for each answer
        results = marcus.parse_all(sentences, model, **options)
    else:
        # Arguments that are not UTF-8 arrive with surrogates, which could not be printed.
        text = args.text.encode(errors="replace").decode()
        inputs = list(marcus.sentences_in_text(text))
        by_rules = model is None or isinstance(model, marcus.PaperModel)
        if by_rules and not (args.split or any(isinstance(x, marcus.Sentence) for x in inputs)):
            inputs = [text]
        results = marcus.parse_all(inputs, model, **options)
    failures = 0

    def printed() -> Iterator[Result]:
        nonlocal failures
        for result in results:
            failures += not result.accepted
            _print_result(result, args.json)
            yield result

    if args.html:
        marcus.write_html(printed(), args.html)
    else:
        for _ in printed():
            pass
    return int(failures > 0)


def _print_result(result: Result, as_json: bool) -> None:
    if as_json:
        print(json.dumps(result.to_json(), ensure_ascii=False), flush=True)
    elif isinstance(result, marcus.Parse):
        print(result, flush=True)
    else:
        if not result.accepted:
            print(f"{result.source.location}: {result.status.label}", file=sys.stderr)
        sys.stdout.write(result.to_conllu())


def _train(args: argparse.Namespace) -> int:
    by_rules = args.rules is not None
    for name in _given(args, _TREEBANK_OPTIONS if by_rules else _RULE_OPTIONS):
        other = "--treebank" if by_rules else "--rules"
        flag = f"no-{name}" if name in ("tagger", "floats") else name.replace("_", "-")
        raise ParsegateError(f"--{flag} goes only with {other}")
    summary: dict[str, Any] = {}
    model: Model
    # The output is opened first, so that a bad path does not cost a training run.
    with progress_line() as progress, open_whole(args.output) as file:
        progress("training")
        if by_rules:
            model = marcus.train_rules(args.rules, seed=args.seed, **_given(args, _RULE_OPTIONS))
            summary["agreement"] = marcus.agreement(model, seed=args.seed + 1)
            summary["packets"] = model.traits is None
        else:
            options = _given(args, (*_TREEBANK_OPTIONS, "seed"))
            model = marcus.train_treebank(args.treebank, progress=progress, **options)
        file.write(model.to_file().to_bytes())
    if args.dev:
        summary |= marcus.evaluate(args.dev, model)._asdict()
    summary |= {"layers": model.network.sizes, "weight_bytes": model.weight_bytes}
    _print_summary(summary, args.json)
    return 0


def _evaluate(args: argparse.Namespace) -> int:
    model = marcus.load_model(args.model)
    scores = marcus.evaluate(
        args.treebank, model, given=args.given, engine=args.engine, **_core(args)
    )
    _print_summary(scores._asdict() | {"weight_bytes": model.weight_bytes}, args.json)
    return 0


def _import(args: argparse.Namespace) -> int:
    options = {"activation": args.activation, "treebank": args.treebank}
    model, same = marcus.import_weights(args.input, args.model, **options)
    summary: dict[str, Any] = {f"same_{role}_choices": share for role, share in same.items()}
    if isinstance(model, marcus.PaperModel):
        summary["agreement"] = marcus.agreement(model)
    else:
        summary |= marcus.evaluate(args.treebank, model)._asdict()
    summary |= {"layers": model.network.sizes, "weight_bytes": model.weight_bytes}
    _print_summary(summary, args.json)
    if min(same.values()) < args.min_same:
        cause = f"under {args.min_same}% of the choices survive rounding, so nothing was written"
        print(f"{args.input}: {cause}", file=sys.stderr)
        return 1
    model.save(args.output)
    return 0


def _print_summary(summary: dict[str, Any], as_json: bool) -> None:
    rounded = {name: round(v, 2) if isinstance(v, float) else v for name, v in summary.items()}
    if as_json:
        print(json.dumps(rounded))
    else:
        for name, value in rounded.items():
            print(f"{name.replace('_', ' '):<22}{value}")


def _generate(args: argparse.Namespace) -> int:
    names = {"name": args.name or "marcus", "reset": args.reset, "force": args.force}
    report_bundle(args, marcus.generate(args.output, args.model, **names, **_core(args)))
    return 0


def _export(args: argparse.Namespace) -> int:
    if args.part in marcus.TENSOR_EXPORTS:
        if not args.output:
            raise ParsegateError(f"the {args.part} are binary; name a file with -o")
        write_whole(
            args.output, marcus.export_tensors(args.part, args.model, treebank=args.treebank)
        )
        return 0
    if args.treebank:
        raise ParsegateError("--treebank goes only with examples")
    text = marcus.export(args.part, args.model, name=args.name)
    if args.output:
        write_whole(args.output, text)
    else:
        sys.stdout.write(text)
    return 0
