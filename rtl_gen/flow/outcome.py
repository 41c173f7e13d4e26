"""What a build found, and what to tell the user when that is not good enough."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pysim.errors import ParsegateError
from rtl_gen.arch.options import FLAGS, TUNING, Options
from rtl_gen.arch.registry import smaller_than, stored_as, ways_to_shrink
from rtl_gen.bundle.manifest import Manifest
from rtl_gen.flow.devices import DEVICES
from rtl_gen.flow.families import Family

RESOURCES = {"lut": "LUTs", "ff": "flip-flops", "bram": "block RAMs", "dsp": "multipliers"}


@dataclass(frozen=True)
class Build:
    lut: int
    ff: int
    bram: int
    dsp: int
    fmax_mhz: float
    """The fastest clock that nextpnr allows; 0 if the design was not routed."""
    seed: int = 1
    target_mhz: float | None = None
    baud: int | None = None
    bitstream: Path | None = None
    reused: bool = False
    """Whether nothing had changed, so that no tool had to run."""


class BuildError(ParsegateError):
    """The design does not fit, or misses its clock. The command exits with 1."""

    def __init__(self, message: str, build: Build) -> None:
        super().__init__(message)
        self.args = (message, build)
        self.build = build


class Use(NamedTuple):
    used: int
    available: int


def utilisation(log: str) -> dict[str, Use]:
    """The use of each kind of cell, which nextpnr logs even if it then fails to place them."""
    rows = re.findall(r"^Info:\s+(\w+):\s+(\d+)/\s*(\d+)\s+\d+%$", log, re.MULTILINE)
    return {cell: Use(int(used), int(available)) for cell, used, available in rows}


def misfit_message(
    manifest: Manifest, family: Family, cells: Mapping[str, Use], build: Build, target: str
) -> str:
    names = {cell: RESOURCES[key] for key, kinds in family.cells.items() for cell in kinds}
    excesses = [
        f"{use.used:,} {names.get(cell, f'{cell} cells')} and there are {use.available:,}"
        + (f" ({use.used / use.available - 1:.0%} over)" if use.available else "")
        for cell, use in cells.items()
        if use.used > use.available
    ]
    if excesses:
        cause = f"it needs {'; '.join(excesses)}"
    else:
        cell = max(names.keys() & cells.keys(), key=lambda cell: _fraction(cells[cell]))
        cause = (
            f"nextpnr found no way to place and route it, with {_fraction(cells[cell]):.0%} of "
            f"the {names[cell]} in use"
        )
    larger = [
        name
        for name, device in DEVICES.items()
        if all(getattr(build, key) < 0.9 * getattr(device, key) + 1 for key in RESOURCES)
        and device.lut > cells[family.cells["lut"][0]].available
    ]
    advice = f"Generate the bundle with {_smaller(manifest)}"
    if larger:
        advice += f", or build for a larger FPGA, such as {larger[0]}"
    return f"the design does not fit {target}: {cause}. {advice}."


def timing_message(manifest: Manifest, build: Build, target: str, seeds: int) -> str:
    assert build.target_mhz is not None
    late_ns = 1000 / build.fmax_mhz - 1000 / build.target_mhz
    return (
        f"the design misses timing on {target}: it reaches {build.fmax_mhz:g} MHz of "
        f"{build.target_mhz:g}, so its slowest path is {late_ns:.2f} ns late. Build with --mhz "
        f"{max(1, math.floor(0.95 * build.fmax_mhz))}, try --seeds {max(8, 4 * seeds)}, or "
        f"generate the bundle with {_smaller(manifest)}."
    )


def _fraction(use: Use) -> float:
    return use.used / max(use.available, 1)


def _smaller(manifest: Manifest) -> str:
    settings = manifest.settings
    if manifest.kind == "mdn":
        return "fewer --nodes"
    if manifest.kind == "marcus":
        return "fewer --lanes or a smaller model"
    architecture = stored_as(manifest.kind, settings)
    if architecture is None:
        return "a smaller design"
    shaping = settings.keys() & FLAGS.keys() - TUNING
    options = Options(**{name: settings[name] for name in shaping})
    ways = ways_to_shrink(architecture, options) + smaller_than(architecture, options)[:1]
    return " or ".join(ways)
