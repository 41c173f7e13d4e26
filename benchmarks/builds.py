"""Designs to measure. They are kept in build/benchmarks, so an unchanged one is routed once."""

from __future__ import annotations

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import parsegate
from parsegate.building import Build
from parsegate.hardware import design
from pysim.grammar.sentences import SentenceLike, encode
from pysim.wire.protocol import Status, status_of
from pysim.wire.requests import request_for
from rtl_gen.arch.options import Options
from rtl_gen.flow.boards import BOARDS
from rtl_gen.sim.exchange import simulate

DEVICE = "ecp5-85k-6"
BUILDS = Path(os.environ.get("PARSEGATE_BUILDS", Path(__file__).parents[1] / "build/benchmarks"))

# A child starts with its parent's peak memory, so the command gets a small parent.
_METER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss, status)
"""


class Usage(NamedTuple):
    cpu_seconds: float
    megabytes: int
    status: int


def command_usage(*arguments: object) -> Usage:
    """What `parsegate ARGUMENTS` takes, with the programs that it starts."""
    command = [
        sys.executable,
        "-c",
        _METER,
        sys.executable,
        "-m",
        "parsegate",
        *map(str, arguments),
    ]
    seconds, kilobytes, status = subprocess.check_output(command).split()
    return Usage(float(seconds), int(kilobytes) // 1024, int(status))


@dataclass(frozen=True)
class Case:
    path: Path
    arch: str
    max_len: int | None
    start: str | None = None
    options: dict[str, Any] = field(default_factory=dict)
    with_files: Sequence[Path] = ()

    @property
    def flags(self) -> list[str]:
        flags = Options(self.arch, self.max_len, **self.options).arguments()
        return flags + (["--start", self.start] if self.start else [])

    @property
    def label(self) -> str:
        return f"`{self.path.name} {' '.join(self.flags)}`"

    @property
    def folder(self) -> Path:
        return BUILDS / re.sub(r"\W+", "-", self.label).strip("-")

    def parser(self) -> parsegate.Parser:
        return parsegate.load(self.path, start=self.start, with_files=self.with_files)

    def generate(self) -> Usage:
        others = [word for path in self.with_files for word in ("--with", path)]
        usage = command_usage("generate", self.path, *others, *self.flags, "-o", self.folder)
        if usage.status:
            raise SystemExit(f"could not generate {self.label}")
        return usage

    def routed(self, target: str = DEVICE) -> Build:
        """On a device or a board, with seed 1."""
        self.generate()
        return parsegate.build(self.folder, **{"board" if target in BOARDS else "device": target})

    def estimate(self, target: str = DEVICE) -> dict[str, Any]:
        found = parsegate.info(self.parser(), max_len=self.max_len, device=target, **self.options)
        return found["estimates"][self.arch]

    def simulated(
        self, sentences: Sequence[SentenceLike], engine: str = "verilator"
    ) -> tuple[int, list[Status]]:
        """The clocks from the first token to the last result, back to back, and the statuses.

        Every response must be the golden model's.
        """
        hardware = design(self.parser(), arch=self.arch, max_len=self.max_len, **self.options)
        alphabet = hardware.grammar.alphabet
        requests = [request_for(encode(alphabet, sentence).sentence) for sentence in sentences]
        done = list(simulate(hardware, requests, engine, back_to_back=True))
        if [each.response for each in done] != list(map(hardware.golden(), requests)):
            raise SystemExit(f"{self.label}: the hardware and the golden model disagree")
        return done[-1].finished - done[0].started + 1, [status_of(each.response) for each in done]
