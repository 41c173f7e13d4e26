"""The flags for the fields of `Options`."""

from __future__ import annotations

import argparse
from collections.abc import Collection
from typing import Any

from parsegate.cli.options import bounded_int
from pysim.errors import ParsegateError
from rtl_gen.arch.options import DYNAMICS, FLAGS, TUNING, Options, flag
from rtl_gen.arch.registry import ARCHITECTURES, arch_names, offering
from rtl_gen.host.carrier import ENGINES


def add_option(
    parser: argparse._ActionsContainer, name: str, default_help: str = "", *, help: str = ""
) -> None:
    option, default = FLAGS[name], getattr(Options, name)
    about = help or option.help.replace("{}", default_help)
    more = {"dest": name, "default": default, "help": about}
    if isinstance(default, bool):
        more["action"] = "store_false" if default else "store_true"
    elif default == ():
        more |= {"action": "append", "default": []}
    elif option.bounds:
        more["type"] = bounded_int(option.bounds[1], minimum=option.bounds[0])
    elif name == "arch":
        more["choices"] = (*arch_names(), "auto")
    parser.add_argument(*option.names, **more | option.argparse)


def add_core_arguments(parser: argparse.ArgumentParser, but: Collection[str] = ()) -> None:
    defaults = {
        "arch": ", or ".join(filter(None, (each.default_help for each in ARCHITECTURES.values()))),
        "max_len": "no limit, where one stack can serve the grammar",
    }
    group = parser.add_argument_group("the core")
    for name in FLAGS:
        if name not in (*but, *DYNAMICS):
            add_option(group, name, defaults.get(name, ""))


def add_dynamics_arguments(parser: argparse.ArgumentParser, but: Collection[str] = ()) -> None:
    group = parser.add_argument_group("one parse, near misses and learning")
    for name in DYNAMICS:
        if name not in but:
            add_option(group, name)


def given(args: argparse.Namespace) -> dict[str, Any]:
    """The options on the command line, as keyword arguments."""
    return Options(**{name: value for name, value in vars(args).items() if name in FLAGS}).given()


def given_dynamics(args: argparse.Namespace, *, implied: bool = False) -> dict[str, Any]:
    """The options that make match units compete. Tuning needs one that asks, unless `implied`."""
    options = given(args)
    dynamics = {name: options[name] for name in DYNAMICS if name in options}
    if dynamics.keys() - TUNING or implied:
        options["near_miss"] = True
        offering(Options(**options))  # refuses what such a core cannot take
    elif dynamics:
        raise ParsegateError(f"{flag(next(iter(dynamics)))} needs --disambiguate or --near-miss")
    return dynamics


def add_engine_argument(parser: argparse.ArgumentParser, simulated: str = "the hardware") -> None:
    about = f"model is software (the default); the others simulate {simulated}"
    parser.add_argument("--engine", choices=ENGINES, default="model", help=about)
