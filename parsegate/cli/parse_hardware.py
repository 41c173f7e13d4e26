"""`parse` through a core: in its golden model, in a simulator or on a board."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator
from typing import Any

from parsegate.cli import dynamics_options, hardware_options
from parsegate.cli.port_options import add_port_arguments, port_from
from pysim.grammar.model import Grammar
from pysim.grammar.sentences import Encoded
from pysim.results.result import Result

# Left out when not given, so that a bundle's own values stand.
_UNSET: dict[str, object] = {
    "arch": None,
    "max_len": None,
    "report": [],
    "lanes": 1,
    "optimise": True,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    dynamics_options.add_arguments(parser)
    add_port_arguments(parser)
    hardware_options.add_engine_argument(parser)
    hardware_options.add_architecture_argument(parser)
    hardware_options.add_core_arguments(parser)


def selected(args: argparse.Namespace) -> bool:
    return bool(_dynamic(args) or port_from(args) or args.engine != "model" or args.arch)


def results(
    args: argparse.Namespace, grammar: Grammar, sentences: Iterable[Encoded]
) -> Iterator[Result]:
    port = port_from(args)
    options: dict[str, Any]
    if _dynamic(args):
        from parsegate.dynamics import settle

        options = {"max_len": args.max_len, "spare_rules": args.spare_rules}
        options |= dynamics_options.options(args)
        return settle(grammar, sentences, engine=args.engine, port=port, **options)
    options = {name: vars(args)[name] for name in _UNSET if vars(args)[name] != _UNSET[name]}
    if port:
        from parsegate.board import parse_on_board

        return parse_on_board(grammar, sentences, port, **options)
    from parsegate.simulation import simulate

    return simulate(grammar, sentences, engine=args.engine, **options)


def _dynamic(args: argparse.Namespace) -> bool:
    if dynamics_options.selected(args):
        return True
    if not args.bundle:
        return False
    from rtl_gen.bundle.manifest import Bundle

    return Bundle.open(args.bundle).manifest.kind == "dynamic"
