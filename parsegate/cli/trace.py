"""`parsegate trace`: the network's units, step by step."""

from __future__ import annotations

import argparse
import json
from collections import defaultdict

from parsegate.cli import hardware_options
from parsegate.cli.options import add_grammar_arguments, bounded_int, load_grammar
from parsegate.tracing import trace
from pysim.arch.dynamic.recruiting import EXCITED
from pysim.arch.network.three_level import ON, PRIMED
from pysim.grammar.sentences import read_sentences
from pysim.pages.trace import PHASES
from pysim.results.result import lesson_of
from pysim.results.trace import Trace

_STATES: dict[float, str] = {PRIMED: "primed", ON: "on", EXCITED: "excited"}


def configure(parser: argparse.ArgumentParser) -> None:
    add_grammar_arguments(parser)
    parser.add_argument("--text", required=True, metavar="S", help="the sentence")
    parser.add_argument(
        "--jsonl", action="store_true", help='S is JSON, such as {"tokens": ["a", ["b", "c"]]}'
    )
    hardware_options.add_option(parser, "max_len", "as many as this one has")
    hardware_options.add_engine_argument(parser)
    parser.add_argument(
        "--step", type=bounded_int(10**9, 0), metavar="N", help="stop here (default: when stable)"
    )
    parser.add_argument("--vcd", metavar="F", help="write a waveform of the active units")
    parser.add_argument("--html", metavar="F", help="write a page with a slider over the steps")
    hardware_options.add_dynamics_arguments(parser, but=["spare_rules"])
    parser.add_argument(
        "--learn", action="store_true", help="learn from a near miss, and then parse it again"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> int:
    grammar = load_grammar(args)
    (sentence,) = read_sentences(grammar.alphabet, text=args.text, jsonl=args.jsonl, raw=args.bytes)
    options = hardware_options.given_dynamics(args, implied=args.learn)
    found = trace(
        grammar, sentence, max_len=args.max_len, engine=args.engine, learn=args.learn, **options
    )
    if args.html:
        found.write_html(args.html, args.step)
    if args.vcd:
        found.write_vcd(args.vcd)
    if args.json:
        print(json.dumps(found.to_json(args.step)))
    else:
        _print_steps(found, found.stable_after if args.step is None else args.step)
    return 0


def _print_steps(found: Trace, last: int) -> None:
    latest: dict[int, float] = defaultdict(float)
    for step, (units, potentials) in enumerate(found.history.changes[:last], 1):
        if step in found.phases:
            print(f"{PHASES[found.phases[step]]}:")
        news: dict[str, list[str]] = defaultdict(list)
        for unit, potential in zip(units.tolist(), potentials.tolist(), strict=True):
            if told := _news(found, unit, potential, latest):
                news[told[0]].append(told[1])
        latest.update(zip(units.tolist(), potentials.tolist(), strict=True))
        for state, names in sorted(news.items(), reverse=True):
            print(
                f"step {step:3}  {state:7} {(', ' if ' ' in ''.join(names) else ' ').join(names)}"
            )
    print(
        f"{len(found.primed(last))} nonterminal units primed by step {last}, "
        f"{len(found.on(last))} of them on; stable after step {found.stable_after}"
    )
    if found.dynamics and last >= found.stable_after:
        result = found.result
        details = [result.reason, result.tree, *lesson_of(result)]
        print(result.status.label, *filter(None, details), sep="\n  ")


def _news(
    found: Trace, unit: int, potential: float, before: dict[int, float]
) -> tuple[str, str] | None:
    """A state and a name. Terminals, and match units that are in no contest, are left out."""
    kind, name, _, children = found.units[unit]
    plain = unit < found.network.size
    if not potential or kind == "terminal" or (kind == "end_marker" and potential < ON):
        return None
    if kind == "match" and plain:
        if potential < PRIMED <= min(before[child] for child in children):
            return "contest", f"{name} = {potential:.3g}"
        return None
    if potential in _STATES:
        return _STATES[potential], name
    return "partial" if plain and potential < PRIMED else "at", f"{name}={potential:.3g}"
