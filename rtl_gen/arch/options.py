"""The options that shape a grammar's hardware, for the API, the command line and the bundle.

A new option is one field of `Options`, with its flag and help, and its name in `takes` of each
architecture that has it. It is then a keyword of the API and a flag of `generate`, `info` and
`parse`. A bundle stores it only when it differs from its default, so older bundles keep their build
IDs; a default must never change. Tests will ask for its type in `parsegate/keywords.py`, and for a
sample value in `tb/test_conformance.py`.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from pysim.errors import ParsegateError
from pysim.grammar.source import suggest
from pysim.wire.bus import BUFFER_BEATS, MAX_OFFSET, MAX_USER_BITS, MAX_WIDTH, Bus
from pysim.wire.limits import MAX_EDITS, checked_limit, whole_number

TUNING = ("inhibition", "cutoff", "seed", "fixed_point")
DYNAMICS = ("disambiguate", "near_miss", "spare_rules", *TUNING)
TAGGING = ("capture", "sideband", "locate")
_ALWAYS_STORED = ("arch", "max_len", "scan", "report", "lanes", "optimise")


class Flag(NamedTuple):
    """An option on the command line. `argparse` holds any more arguments for `add_argument`."""

    names: list[str]
    help: str
    bounds: tuple[int, int] | None
    argparse: dict[str, Any]


def _option(
    default: Any, names: str, help: str, bounds: tuple[int, int] | None = None, **argparse: Any
) -> Any:
    return field(default=default, metadata={"flag": Flag(names.split(), help, bounds, argparse)})


def byte(text: str) -> int:
    """Decimal, or hexadecimal after `0x`. argparse puts this function's name in its message."""
    return int(text, 16 if text.lower().startswith("0x") else 10)


@dataclass(frozen=True)
class Options:
    """A bundle leaves out most options that have their default, so never change a default."""

    arch: str | None = _option(
        None, "--arch", "how to build the core (default: {}); auto takes the fastest that fits"
    )
    max_len: int | None = _option(
        None,
        "--max-len",
        "the most tokens in a sentence (default: {})",
        (1, 2**31 - 1),
        metavar="L",
    )
    max_depth: int = _option(
        64,
        "--max-depth",
        "levels of nesting that the stack must hold (default: %(default)s)",
        (1, 65_535),
        metavar="D",
    )
    scan: bool = _option(False, "--scan", "report each match in an endless stream")
    report: tuple[str, ...] = _option(
        (),
        "--report",
        "also send this rule's spans in complete parses; may be repeated",
        metavar="RULE",
    )
    repair: int = _option(
        0,
        "--repair",
        "find a valid sentence within K insertions, deletions or substitutions",
        (0, MAX_EDITS),
        metavar="K",
    )
    capture: tuple[str, ...] = _option(
        (),
        "--capture",
        "give the fields that RULE, or PARENT/RULE, matches; may be repeated",
        metavar="RULE",
    )
    sideband: bool = _option(
        False, "--sideband", "send the tokens themselves, with the fields marked on TUSER"
    )
    locate: bool = _option(False, "--locate", "send the position at which a sentence is rejected")
    lanes: int = _option(1, "--lanes", "share the sentences among N cores", (1, 64), metavar="N")
    width: int = _option(
        Bus.width, "--width", "take N bytes a clock, with TKEEP", (1, MAX_WIDTH), metavar="N"
    )
    filter: bool = _option(False, "--filter", "send the accepted packets, in place of responses")
    user_bits: int = _option(
        Bus.user_bits,
        "--user-bits",
        "the width of the TUSER that a filter carries through (default: %(default)s)",
        (1, MAX_USER_BITS),
        metavar="N",
    )
    buffer: int = _option(
        Bus.buffer,
        "--buffer",
        "how many beats a filter or a wide bus stores, a power of two (default: %(default)s)",
        BUFFER_BEATS,
        metavar="BEATS",
    )
    offset: int = _option(
        0, "--offset", "skip the first N bytes of each packet", (0, MAX_OFFSET), metavar="N"
    )
    delimiter: int | None = _option(
        None,
        "--delimiter",
        "the byte that ends a sentence, such as 0x0a, in place of TLAST",
        (0, 0xFF),
        type=byte,
        metavar="B",
    )
    optimise: bool = _option(
        True,
        "--no-optimise --no-optimize",
        "only cut the rules to two symbols; skip the passes that make the core smaller",
    )
    device: str = _option(
        "ecp5-85k-6",
        "--device --board",
        "the device or board for estimates and --arch auto (default: %(default)s)",
        metavar="D",
    )
    disambiguate: bool = _option(False, "--disambiguate", "choose exactly one tree")
    near_miss: bool = _option(
        False,
        "--near-miss",
        "choose one tree, with gaps if need be, and name the tokens that do not fit",
    )
    spare_rules: int = _option(
        0,
        "--spare-rules",
        "give the core N free rules, which it fills after near misses, or the host writes",
        (0, 64),
        metavar="N",
    )
    inhibition: str | None = _option(
        None,
        "--inhibition",
        "ranked: the likeliest rule wins, or else the first written; mutual: the shallowest "
        "tree wins (default: mutual for --disambiguate without probabilities, or else ranked)",
        choices=("ranked", "mutual"),
    )
    cutoff: float | None = _option(
        None,
        "--cutoff",
        "the least input, out of 10, that partially primes a match unit (default: 3)",
        type=float,
        metavar="C",
    )
    seed: int | None = _option(
        None, "--seed", "for the weights of mutual inhibition (default: 0)", (0, 2**63)
    )
    fixed_point: bool = _option(
        True, "--float", "use the paper's floating point, not the hardware's fixed point"
    )

    def __post_init__(self) -> None:
        for name in FLAGS:
            object.__setattr__(self, name, _checked(name, getattr(self, name)))

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Options:
        """From the keywords that a user gave to a function of the API."""
        for name in keywords:
            if name not in FLAGS:
                raise TypeError(f"unexpected keyword argument {name!r}{suggest(name, FLAGS)}")
        return cls(**keywords)

    @property
    def tagging(self) -> bool:
        return any(getattr(self, name) for name in TAGGING)

    def given(self) -> dict[str, Any]:
        """Those that differ from their defaults."""
        values = vars(self)
        return {f.name: values[f.name] for f in fields(self) if values[f.name] != f.default}

    def stored(self) -> dict[str, Any]:
        """A manifest's settings. They go into the build ID, which a new option must not change."""
        settings = {name: getattr(self, name) for name in _ALWAYS_STORED} | self.given()
        settings.pop("device", None)
        return settings

    @classmethod
    def restored(cls, settings: dict[str, Any]) -> Options:
        return cls(**{name: settings[name] for name in _ALWAYS_STORED} | settings)

    def arguments(self) -> list[str]:
        """The same options as words of a command."""
        words = []
        for name, value in self.given().items():
            for each in value if isinstance(value, tuple) else [value]:
                words += [flag(name)] if isinstance(each, bool) else [flag(name), str(each)]
        return words


FLAGS: dict[str, Flag] = {each.name: each.metadata["flag"] for each in fields(Options)}


def flag(name: str) -> str:
    return FLAGS[name].names[0]


def _checked(name: str, value: Any) -> Any:
    """An option's value as a bundle stores it. The command line gives no others; a program may."""
    default, bounds = getattr(Options, name), FLAGS[name].bounds
    if value is default:
        return value
    if name == "max_len":  # each architecture has its own highest
        return checked_limit(value)
    if bounds:
        value, (low, high) = whole_number(name, value), bounds
        if not low <= value <= high:
            raise ParsegateError(f"{flag(name)} takes {low:,} to {high:,}, not {value}")
    elif isinstance(default, bool):
        if value not in (False, True):
            raise ParsegateError(f"{name} takes True or False, not {value!r}")
        value = value if isinstance(value, int) else bool(value)
    elif default == ():
        several = isinstance(value, Iterable) and not isinstance(value, str)
        names = tuple(value) if several else (value,)
        if not all(isinstance(each, str) for each in names):
            raise ParsegateError(f"{name} takes the names of rules, not {value!r}")
        value = names
    return value
