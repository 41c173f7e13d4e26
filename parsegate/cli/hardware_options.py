"""The flags for the fields of `Options`."""

from __future__ import annotations

import argparse
from collections.abc import Collection
from typing import Any

from parsegate.cli.options import bounded_int
from rtl_gen.arch.options import DYNAMICS, FLAGS, Options
from rtl_gen.arch.registry import ARCHITECTURES, arch_names

ENGINES = ("model", "amaranth", "icarus", "verilator")


def add_option(parser: argparse._ActionsContainer, name: str, default_help: str = "") -> None:
    flag, default = FLAGS[name], getattr(Options, name)
    more = {"dest": name, "default": default, "help": flag.help.replace("{}", default_help)}
    if isinstance(default, bool):
        more["action"] = "store_false" if default else "store_true"
    elif default == ():
        more |= {"action": "append", "default": []}
    elif flag.bounds:
        more["type"] = bounded_int(flag.bounds[1], minimum=flag.bounds[0])
    elif name == "arch":
        more["choices"] = (*arch_names(), "auto")
    parser.add_argument(*flag.names, **more | flag.argparse)


def add_core_arguments(parser: argparse.ArgumentParser, but: Collection[str] = ()) -> None:
    defaults = {
        "arch": ", or ".join(filter(None, (each.default_help for each in ARCHITECTURES.values()))),
        "max_len": "no limit, which only a regular grammar allows",
    }
    for name in FLAGS:
        if name not in (*but, *DYNAMICS):
            add_option(parser, name, defaults.get(name, ""))


def given(args: argparse.Namespace) -> dict[str, Any]:
    """The options on the command line, as keyword arguments."""
    return Options(**{name: value for name, value in vars(args).items() if name in FLAGS}).given()


def add_engine_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--engine",
        choices=ENGINES,
        default="model",
        help="software (model, the default), or a simulator of the hardware",
    )
