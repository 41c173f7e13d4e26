"""Give it a grammar, get a verified hardware parser.

Names are imported on first use, so that parsing in software never waits for Amaranth to load.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from parsegate.board import Port as Port
    from parsegate.board import connect as connect
    from parsegate.board import parse_on_board as parse_on_board
    from parsegate.board import scan_on_board as scan_on_board
    from parsegate.board import virtual_board as virtual_board
    from parsegate.building import Build as Build
    from parsegate.building import BuildError as BuildError
    from parsegate.building import build as build
    from parsegate.building import program as program
    from parsegate.dynamics import disambiguate as disambiguate
    from parsegate.dynamics import near_miss as near_miss
    from parsegate.dynamics import settle as settle
    from parsegate.hardware import component as component
    from parsegate.hardware import generate as generate
    from parsegate.keywords import CoreOptions as CoreOptions
    from parsegate.learning import learn as learn
    from parsegate.learning import learn_preferences as learn_preferences
    from parsegate.parser import Parser as Parser
    from parsegate.parser import load as load
    from parsegate.parser import loads as loads
    from parsegate.sampling import sample as sample
    from parsegate.scanning import scan_file as scan_file
    from parsegate.simulation import simulate as simulate
    from parsegate.sizing import info as info
    from parsegate.tracing import trace as trace
    from parsegate.tracing import trace_pushdown as trace_pushdown
    from parsegate.tracing import trace_rules as trace_rules
    from parsegate.verification import verify as verify
    from pysim.errors import ParsegateError as ParsegateError
    from pysim.forest import Forest as Forest
    from pysim.forest import Tree as Tree
    from pysim.results.captured import Captures as Captures
    from pysim.results.learned import Learned as Learned
    from pysim.results.rejection import Rejection as Rejection
    from pysim.results.repaired import Edit as Edit
    from pysim.results.repaired import Repaired as Repaired
    from pysim.results.result import Result as Result
    from pysim.results.result import Slot as Slot
    from pysim.results.settled import Misfit as Misfit
    from pysim.results.settled import Settled as Settled
    from pysim.results.streamed import Feed as Feed
    from pysim.results.trace import Trace as Trace
    from pysim.wire.protocol import Status as Status
    from rtl_gen.arch.dynamic.host import SpareRules as SpareRules

_MODULES = {
    "parsegate.board": ["Port", "connect", "parse_on_board", "scan_on_board", "virtual_board"],
    "parsegate.building": ["Build", "BuildError", "build", "program"],
    "parsegate.dynamics": ["disambiguate", "near_miss", "settle"],
    "parsegate.hardware": ["component", "generate"],
    "parsegate.keywords": ["CoreOptions"],
    "parsegate.learning": ["learn", "learn_preferences"],
    "parsegate.parser": ["Parser", "load", "loads"],
    "parsegate.sampling": ["sample"],
    "parsegate.scanning": ["scan_file"],
    "parsegate.simulation": ["simulate"],
    "parsegate.sizing": ["info"],
    "parsegate.tracing": ["trace", "trace_pushdown", "trace_rules"],
    "parsegate.verification": ["verify"],
    "pysim.errors": ["ParsegateError"],
    "pysim.forest": ["Forest", "Tree"],
    "pysim.results.captured": ["Captures"],
    "pysim.results.learned": ["Learned"],
    "pysim.results.rejection": ["Rejection"],
    "pysim.results.repaired": ["Edit", "Repaired"],
    "pysim.results.result": ["Result", "Slot"],
    "pysim.results.settled": ["Misfit", "Settled"],
    "pysim.results.streamed": ["Feed"],
    "pysim.results.trace": ["Trace"],
    "pysim.wire.protocol": ["Status"],
    "rtl_gen.arch.dynamic.host": ["SpareRules"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
_SUBMODULES = ("dynamics", "marcus", "mdn")

__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name in _SUBMODULES:
        return importlib.import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value = getattr(importlib.import_module(_HOMES[name]), name)
    return value


def __dir__() -> list[str]:
    return sorted([*_HOMES, *_SUBMODULES])
