"""`parse --disambiguate`, `--near-miss` and `--spare-rules`, with any engine or on a board."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator

from parsegate.cli import dynamics_options
from parsegate.cli.port_options import port_from
from pysim.grammar.model import Grammar
from pysim.grammar.sentences import Encoded
from pysim.results.result import Result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    dynamics_options.add_arguments(parser)


def selected(args: argparse.Namespace) -> bool:
    if dynamics_options.selected(args):
        return True
    if not args.bundle:
        return False
    from rtl_gen.bundle.manifest import Bundle

    return Bundle.open(args.bundle).manifest.kind == "dynamic"


def results(
    args: argparse.Namespace, grammar: Grammar, sentences: Iterable[Encoded]
) -> Iterator[Result]:
    from parsegate.dynamics import settle

    return settle(
        grammar,
        sentences,
        engine=args.engine,
        max_len=args.max_len,
        spare_rules=args.spare_rules,
        port=port_from(args),
        **dynamics_options.options(args),
    )
