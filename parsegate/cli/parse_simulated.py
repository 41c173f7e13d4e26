"""`parse --engine` and `--arch`: results from simulated hardware, or from its golden model."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator

from parsegate.cli import hardware_options
from pysim.grammar.model import Grammar
from pysim.grammar.sentences import Encoded
from pysim.results.result import Result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    hardware_options.add_engine_argument(parser)
    hardware_options.add_architecture_argument(parser)
    hardware_options.add_core_arguments(parser)


def selected(args: argparse.Namespace) -> bool:
    return bool(args.engine != "model" or args.arch)


def results(
    args: argparse.Namespace, grammar: Grammar, sentences: Iterable[Encoded]
) -> Iterator[Result]:
    from parsegate.simulation import simulate

    return simulate(
        grammar,
        sentences,
        engine=args.engine,
        arch=args.arch,
        max_len=args.max_len,
        report=args.report,
        lanes=args.lanes,
        optimise=args.optimise,
    )
