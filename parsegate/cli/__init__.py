"""The `parsegate` command.

Each command is a module here with `configure(parser)` and `run(args) -> exit status`. Only the
one that was asked for is imported, which keeps start-up short.
"""

from __future__ import annotations

import argparse
import atexit
import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from parsegate.cli.failures import guarded
from pysim.errors import Location, ParsegateError
from pysim.text.files import check_not_input, protecting_inputs, same_file

COMMANDS = {
    "parse": "parse sentences, in software or in simulated hardware",
    "scan": "find every match in a stream",
    "sample": "write test sentences of a grammar, valid or nearly so",
    "trace": "show one sentence step by step: rules, units, or states and stack",
    "info": "estimate the size and speed of each way to build a grammar's core",
    "generate": "write a core (a hardware parser) as a bundle: a folder of Verilog and tests",
    "verify": "test a bundle in a simulator, or prove it correct",
    "build": "place and route a bundle for an FPGA or a board",
    "board": "simulate a whole board, with a serial port to talk to",
    "learn": "add rules to a grammar, from sentences that it nearly accepts",
    "marcus": "parse English with the neural deterministic parser",
    "mdn": "parse Japanese with the Modification Deciding Network",
}
_INPUTS = ("grammar", "input", "treebank", "dev", "rules", "lexicon", "model")
_OUTPUTS = ("output", "html", "vcd")


class _StoreOnce(argparse.Action):
    """A second sentence or file must not silently take the place of the first."""

    def __call__(self, parser: Any, namespace: Any, value: Any, flag: str | None = None) -> None:
        is_setting = self.type or self.choices  # which scripts often override
        earlier = getattr(namespace, self.dest, self.default)
        if flag and not is_setting and earlier not in (self.default, value):
            raise argparse.ArgumentError(self, "may be given only once")
        setattr(namespace, self.dest, value)


class _Formatter(argparse.HelpFormatter):
    """argparse makes one for each argument, and would import shutil to ask the terminal's width."""

    def __init__(self, prog: str) -> None:
        columns = os.environ.get("COLUMNS", "")
        width = int(columns) if columns.isdecimal() else 0
        if not width and os.isatty(1):
            width = os.get_terminal_size(1).columns
        super().__init__(prog, width=(width or 80) - 2)


class _Arguments(argparse.ArgumentParser):
    """Takes options anywhere among a command's other arguments."""

    _mixing = False

    def __init__(self, **options: Any) -> None:
        super().__init__(formatter_class=_Formatter, **options)
        self.register("action", None, _StoreOnce)

    def print_help(self, file: Any = None) -> None:
        print(self.format_help(), end="", file=file)  # argparse would hide a failed write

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
    atexit.register(gc.freeze)  # nor need they be searched for cycles at the very end
    words = list(sys.argv[1:] if argv is None else argv)
    with protecting_inputs():
        return guarded(lambda: _run(words))


def _run(words: list[str]) -> int:
    parser = _Arguments(
        prog="parsegate",
        description="Give it a grammar, get a verified hardware parser.",
        epilog="`parsegate COMMAND --help` lists a command's options. The exit status is 0 for "
        "success, 1 for a rejected sentence or a failed check, and 2 for an error.",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name in words[:1] if words and words[0] in COMMANDS else COMMANDS:
        command = commands.add_parser(name, help=COMMANDS[name], description=COMMANDS[name])
        if words[:1] == [name]:
            module = importlib.import_module(f"{__name__}.{name}")
            module.configure(command)
    args = parser.parse_args(words)
    if getattr(args, "text", None) is not None and getattr(args, "input", None) is not None:
        raise ParsegateError("--text takes the place of INPUT; give only one of them")
    _check_outputs(args)
    return int(module.run(args))


def _check_outputs(args: argparse.Namespace) -> None:
    """Refuse, before any work, to write over an input or over another output."""
    outputs = [path for name in _OUTPUTS if (path := getattr(args, name, None)) not in (None, "-")]
    # The `--rules` of `trace` is a switch, and no file.
    inputs = [path for name in _INPUTS if isinstance(path := getattr(args, name, None), str)]
    for index, output in enumerate(outputs):
        check_not_input(output, (path for path in inputs if Path(path).exists()))
        if any(same_file(output, path) for path in outputs[:index]):
            raise ParsegateError("two outputs cannot share a file", Location(output))
