"""`parse --port`: results from a board."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator
from typing import Any

from parsegate.cli.port_options import add_port_arguments, port_from
from pysim.grammar.model import Grammar
from pysim.grammar.sentences import Encoded
from pysim.results.result import Result

# Left out when not given, so that a bundle's own values stand.
_CORE_DEFAULTS: dict[str, object] = {
    "arch": None,
    "max_len": None,
    "report": [],
    "lanes": 1,
    "optimise": True,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_port_arguments(parser)


def selected(args: argparse.Namespace) -> bool:
    return port_from(args) is not None


def results(
    args: argparse.Namespace, grammar: Grammar, sentences: Iterable[Encoded]
) -> Iterator[Result]:
    from parsegate.board import parse_on_board

    port = port_from(args)
    assert port is not None
    options: dict[str, Any] = {
        name: getattr(args, name)
        for name, default in _CORE_DEFAULTS.items()
        if getattr(args, name) != default
    }
    return parse_on_board(grammar, sentences, port, **options)
