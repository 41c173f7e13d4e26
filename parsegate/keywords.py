"""The types of the keywords that shape hardware, for editors and type checkers.

Defaults, limits and meanings are in `rtl_gen.arch.options.Options`, and a test holds these to it.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypedDict


class Tuning(TypedDict, total=False):
    """How match units compete."""

    inhibition: str | None
    cutoff: float | None
    seed: int | None
    fixed_point: bool


class DynamicsOptions(Tuning, total=False):
    disambiguate: bool
    near_miss: bool


class CoreOptions(DynamicsOptions, total=False):
    """Each is a flag of `parsegate generate`, whose `--help` explains it."""

    arch: str | None
    max_len: int | None
    max_depth: int
    scan: bool
    report: Sequence[str]
    repair: int
    capture: Sequence[str]
    sideband: bool
    locate: bool
    lanes: int
    width: int
    filter: bool
    user_bits: int
    buffer: int
    offset: int
    delimiter: int | None
    optimise: bool
    device: str
    spare_rules: int
