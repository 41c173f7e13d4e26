"""The `parsegate` command.

Each command is a module here with `configure(parser)` and `run(args) -> exit status`. Only the
one that was asked for is imported, which keeps start-up short.
"""

from __future__ import annotations

import argparse
import gc
import importlib
import io
import sys
from collections.abc import Sequence
from typing import Any

from parsegate.cli.failures import guarded
from pysim.errors import ParsegateError

COMMANDS = {
    "parse": "parse sentences, in software or in simulated hardware",
    "scan": "find every match in a stream",
    "sample": "write sentences of a grammar, or near misses",
    "trace": "show the network's units step by step",
    "info": "count the network's units and estimate each architecture's size",
    "generate": "write a Verilog bundle",
    "verify": "check a bundle against the golden model",
    "build": "place and route a bundle",
    "board": "simulate a whole board behind a pseudo-terminal",
    "learn": "grow a grammar from near misses",
    "marcus": "the neural deterministic parser",
    "mdn": "the Modification Deciding Network, for Japanese",
}


class _Arguments(argparse.ArgumentParser):
    """Takes options anywhere among a command's other arguments."""

    _mixing = False

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if self._mixing or self._subparsers:
            return super().parse_known_args(args, namespace)
        self._mixing = True  # some versions of Python come back here for each of two passes
        try:
            return self.parse_known_intermixed_args(args, namespace)
        finally:
            self._mixing = False


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # whatever the locale
    gc.set_threshold(100_000)  # commands make millions of objects, and hardly any cycles
    words = list(sys.argv[1:] if argv is None else argv)
    return guarded(lambda: _run(words))


def _run(words: list[str]) -> int:
    parser = _Arguments(
        prog="parsegate", description="Give it a grammar, get a verified hardware parser."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:
            module = importlib.import_module(f"{__name__}.{name}")
            module.configure(command)
    args = parser.parse_args(words)
    if getattr(args, "text", None) is not None and getattr(args, "input", None) is not None:
        raise ParsegateError("--text takes the place of INPUT; give only one of them")
    return int(module.run(args))
