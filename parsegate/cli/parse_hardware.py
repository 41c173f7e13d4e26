"""`parse` through a core: in its golden model, in a simulator or on a board."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator

from parsegate.cli import hardware_options
from parsegate.cli.port_options import add_port_arguments, port_from
from pysim.errors import ParsegateError
from pysim.grammar.model import Grammar
from pysim.grammar.sentences import Encoded
from pysim.results.result import Result
from rtl_gen.arch.options import flag
from rtl_gen.arch.registry import stored_as

_IN_SOFTWARE = ("max_len", "report", "capture", "repair")  # these mean something without a core


def add_arguments(parser: argparse.ArgumentParser) -> None:
    hardware_options.add_dynamics_arguments(parser)
    add_port_arguments(parser)
    hardware_options.add_engine_argument(parser)
    hardware_options.add_core_arguments(parser, but=[*_IN_SOFTWARE, "scan", "device"])


def selected(args: argparse.Namespace) -> bool:
    """Whether a core is to parse. An option that the choice would leave unused is an error."""
    if _dynamic(args) or port_from(args) or args.engine != "model" or args.arch:
        if args.threads:
            raise ParsegateError("--threads applies only to the software parser")
        return True
    if unused := [name for name in hardware_options.given(args) if name not in _IN_SOFTWARE]:
        raise ParsegateError(f"{flag(unused[0])} shapes a core; give --engine, --arch or --port")
    return False


def results(
    args: argparse.Namespace, grammar: Grammar, sentences: Iterable[Encoded]
) -> Iterator[Result]:
    """A simulator reads all its sentences first, so an error waits for the results before it."""
    errors: list[ParsegateError] = []

    def readable() -> Iterator[Encoded]:
        try:
            yield from sentences
        except ParsegateError as error:
            errors.append(error)

    yield from _results(args, grammar, readable())
    if errors:
        raise errors[0]


def _results(
    args: argparse.Namespace, grammar: Grammar, sentences: Iterable[Encoded]
) -> Iterator[Result]:
    port = port_from(args)
    if _dynamic(args):
        from parsegate.dynamics import settle

        options = {"max_len": args.max_len, **hardware_options.given_dynamics(args, implied=True)}
        return settle(grammar, sentences, engine=args.engine, port=port, **options)
    options = hardware_options.given(args)
    if port:
        from parsegate.board import parse_on_board

        return parse_on_board(grammar, sentences, port, **options)
    from parsegate.simulation import simulate

    return simulate(grammar, sentences, engine=args.engine, **options)


def _dynamic(args: argparse.Namespace) -> bool:
    if hardware_options.given_dynamics(args):
        return True
    if not args.bundle:
        return False
    from rtl_gen.bundle.manifest import Bundle

    manifest = Bundle.open(args.bundle).manifest
    held = stored_as(manifest.kind, manifest.settings)
    return held is not None and "near_miss" in held.takes
