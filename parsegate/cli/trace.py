"""`parsegate trace`: one sentence, step by step."""

from __future__ import annotations

import argparse
import json
from collections import defaultdict
from collections.abc import Iterable

from parsegate.cli import hardware_options, parse_whole
from parsegate.cli.options import (
    add_encoding_argument,
    add_grammar_arguments,
    add_source_arguments,
    bounded_int,
    input_sentences,
    load_grammar,
)
from parsegate.cli.results import shown
from parsegate.tracing import trace, trace_pushdown, trace_rules
from pysim.arch.dynamic.recruiting import EXCITED
from pysim.arch.network.three_level import ON, PRIMED
from pysim.errors import ParsegateError
from pysim.grammar.model import Grammar
from pysim.grammar.sentences import Encoded
from pysim.pages.trace import PHASES
from pysim.results.result import lesson_of
from pysim.results.trace import Trace
from rtl_gen.arch.options import DYNAMICS, Options, flag

_STATES: dict[float, str] = {PRIMED: "primed", ON: "on", EXCITED: "excited"}
_TAKES = {
    "--arch network": {"max_len", "step", "json", "engine", "vcd", "learn", *DYNAMICS},
    "--arch pushdown": {"max_len", "step", "json", "capture", "max_depth"},
    "--rules": {"capture"},
}


def configure(parser: argparse.ArgumentParser) -> None:
    add_grammar_arguments(parser)
    add_source_arguments(parser, "a file, all of which is the sentence", "the sentence")
    add_encoding_argument(parser)
    parser.add_argument(
        "--jsonl", action="store_true", help='S is JSON, such as {"tokens": ["a", ["b", "c"]]}'
    )
    views = parser.add_mutually_exclusive_group()
    about = "the network's units (default over words), or a pushdown core's states and stack"
    views.add_argument("--arch", choices=("network", "pushdown"), help=about)
    about = "the grammar's own rules over the text (default over bytes)"
    views.add_argument("--rules", action="store_true", help=about)
    about = "show the fields of this rule, or of PARENT/RULE; may be repeated"
    hardware_options.add_option(parser, "capture", help=about)
    hardware_options.add_option(parser, "max_depth")
    hardware_options.add_option(parser, "max_len", "as many as this one has")
    hardware_options.add_engine_argument(parser)
    parser.add_argument(
        "--step", type=bounded_int(10**9, 0), metavar="N", help="stop here (default: at the end)"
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
    view = _view(args, grammar)
    sentence = _sentence(args, grammar)
    if view == "--rules":
        _show_rules(args, grammar, sentence)
    elif view == "--arch pushdown":
        _show_pushdown(args, grammar, sentence)
    else:
        _show_network(args, grammar, sentence)
    return 0


def _view(args: argparse.Namespace, grammar: Grammar) -> str:
    """The one that was asked for, or else the first that takes all the options."""
    asked = set(hardware_options.given(args)) - {"arch"}
    asked |= {name for name in ("json", "vcd", "learn") if getattr(args, name)}
    asked |= {"step"} if args.step is not None else set()
    asked |= {"engine"} if args.engine != "model" else set()
    if args.rules or args.arch:
        views = ["--rules" if args.rules else f"--arch {args.arch}"]
    else:
        views = ["--rules"] * (grammar.alphabet.words is None) + list(_TAKES)
    for view in views:
        if asked <= _TAKES[view]:
            return view
    nearest = min(views, key=lambda view: len(asked - _TAKES[view]))
    name = min(asked - _TAKES[nearest])
    takers = " or ".join(view for view in _TAKES if name in _TAKES[view])
    option = flag(name) if hasattr(Options, name) else f"--{name}"
    raise ParsegateError(f"{option} goes with {takers}, not with {nearest}")


def _sentence(args: argparse.Namespace, grammar: Grammar) -> Encoded:
    if args.text is None and args.jsonl:
        raise ParsegateError("--jsonl goes with --text; INPUT is taken as it is")
    (sentence,) = (parse_whole.kept if args.text is None else input_sentences)(args, grammar)
    return sentence


def _show_rules(args: argparse.Namespace, grammar: Grammar, sentence: Encoded) -> None:
    found = trace_rules(grammar, sentence, capture=args.capture)
    if args.html:
        found.write_html(args.html)
    _print_lines([found.verdict] if args.html else found.lines())


def _show_pushdown(args: argparse.Namespace, grammar: Grammar, sentence: Encoded) -> None:
    found = trace_pushdown(
        grammar, sentence, capture=args.capture, max_depth=args.max_depth, max_len=args.max_len
    )
    if args.html:
        found.write_html(args.html, args.step)
    if args.json:
        print(json.dumps(found.to_json(args.step)))
    else:
        _print_lines([found.verdict] if args.html else found.lines(args.step))


def _print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(shown(line))


def _show_network(args: argparse.Namespace, grammar: Grammar, sentence: Encoded) -> None:
    options = hardware_options.given_dynamics(args, implied=args.learn)
    found = trace(
        grammar, sentence, max_len=args.max_len, engine=args.engine, learn=args.learn, **options
    )
    if args.html:
        found.write_html(args.html, args.step, units=args.arch is not None)
    if args.vcd:
        found.write_vcd(args.vcd)
    if args.json:
        print(json.dumps(found.to_json(args.step)))
    else:
        _print_steps(found, found.stable_after if args.step is None else args.step)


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
