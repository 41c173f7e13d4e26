"""The options that make match units compete: for `parse`, `trace`, `learn` and `generate`."""

from __future__ import annotations

import argparse
import dataclasses
from typing import TYPE_CHECKING

from parsegate.cli.hardware_options import add_option, given
from pysim.errors import ParsegateError
from rtl_gen.arch.options import DYNAMICS, TUNING, Options, flag
from rtl_gen.arch.registry import offering

if TYPE_CHECKING:
    from parsegate.dynamics import DynamicsOptions, Tuning


def add_arguments(parser: argparse.ArgumentParser, *, spare_rules: bool = True) -> None:
    group = parser.add_argument_group("one parse, near misses and learning")
    for name in DYNAMICS:
        if spare_rules or name != "spare_rules":
            add_option(group, name)


def selected(args: argparse.Namespace) -> bool:
    flags = ("disambiguate", "near_miss", "spare_rules", "learn")
    if any(getattr(args, name, False) for name in flags):
        return True
    for name in filter(given(args).__contains__, TUNING):
        raise ParsegateError(f"{flag(name)} needs --disambiguate or --near-miss")
    return False


def tuning(args: argparse.Namespace) -> Tuning:
    return {
        "inhibition": args.inhibition,
        "cutoff": args.cutoff,
        "seed": args.seed or 0,
        "fixed_point": args.fixed_point,
    }


def options(args: argparse.Namespace) -> DynamicsOptions:
    # This refuses whatever a core with dynamics does not take.
    offering(dataclasses.replace(Options(**given(args)), near_miss=True))
    return {"disambiguate": args.disambiguate, "near_miss": args.near_miss, **tuning(args)}
