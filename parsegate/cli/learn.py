"""`parsegate learn`: grow a grammar from near misses, or learn which of its rules to prefer."""

from __future__ import annotations

import argparse
import json
import sys
from collections import Counter

from parsegate.cli import hardware_options
from parsegate.cli.options import (
    add_grammar_arguments,
    add_input_arguments,
    input_sentences,
    load_grammar,
)
from parsegate.cli.port_options import add_port_arguments, port_from
from parsegate.learning import learn, learn_preferences
from pysim.errors import ParsegateError
from pysim.results.learned import Learned, check_output
from pysim.results.result import lesson_of
from pysim.wire.protocol import Status
from rtl_gen.arch.options import TUNING


def configure(parser: argparse.ArgumentParser) -> None:
    add_grammar_arguments(parser)
    add_input_arguments(parser)
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="NEW_GRAMMAR",
        help="a .cfg, .pcfg or .gram to write",
    )
    parser.add_argument(
        "--preferences",
        action="store_true",
        help="add no rules, but write a .pcfg of how often each rule's match units win",
    )
    hardware_options.add_option(parser, "max_len", "as many as the longest has")
    hardware_options.add_engine_argument(parser)
    for name in ("spare_rules", *TUNING):
        hardware_options.add_option(parser, name)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_port_arguments(parser)


def run(args: argparse.Namespace) -> int:
    grammar, port, options = load_grammar(args), port_from(args), hardware_options.given(args)
    check_output(grammar, args.output, args.preferences or grammar.weighted)
    sentences = input_sentences(args, grammar)
    if not args.preferences:
        learned = learn(grammar, sentences, engine=args.engine, port=port, **options)
    elif args.engine == "model" and not (port or args.spare_rules):
        learned = learn_preferences(grammar, sentences, **options)
    else:
        raise ParsegateError("preferences are learned in the model; generate a core from the .pcfg")
    for warning in learned.write(args.output):
        print(warning, file=sys.stderr)
    if args.json:
        sentence_fields = [result.to_json(brief=True) for result in learned.results]
        print(json.dumps({"rules": learned.rules, "sentences": sentence_fields}))
    else:
        _report(learned, args.output)
    return int(not args.preferences and bool(learned.unparsed))


def _report(learned: Learned, path: str) -> None:
    for result in learned.results:
        place = result.location._replace(column=0) if result.location else "<text>"
        rules = result.extra.get("learned")
        if rules:
            print(f"{place}: learned {', '.join(rules)}")
        if not result and (not rules or result.status is Status.OVERFLOW):
            kept = "" if rules else "nothing learned: "
            print(f"{place}: {kept}{result.status.label}: {result.reason}")
        for line in lesson_of(result) if result.discarded else ():
            print(f"{place}: {line}")
    statuses = Counter(result.status.label for result in learned.results)
    counts = ", ".join(f"{count:,} {label}" for label, count in statuses.items()) or "no sentences"
    count = len(learned.rules)
    print(f"wrote {path} with {count:,} new rule{'s' * (count != 1)} ({counts})")
