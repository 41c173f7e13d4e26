"""Checks a Parsegate bundle against its golden model's answers, which are in vectors.json.

Run `python bench.py icarus` or `python bench.py verilator` in the bundle's folder. It needs cocotb
and cocotbext-axi, but not Parsegate. Cases go through at full rate, with the core full, after
resets that cut requests short, and with random gaps and back-pressure. It exits with 1 if any
response differs.
"""

from __future__ import annotations

import json
import logging
import os
import random
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner
from cocotbext.axi import AxiStreamBus, AxiStreamFrame, AxiStreamSink, AxiStreamSource

COMMAND = 3  # the TUSER of a beat that changes the core, which a reset may not undo
RESETS = 4
SPELL = 64  # clocks for which one level of congestion lasts
Case = dict[str, Any]


def congestion(rng: random.Random) -> Iterator[bool]:
    """Whether to pause at each clock, in spells from free-flowing to wholly blocked."""
    while True:
        chance = rng.choice([0, 0, 0.1, 0.5, 0.9, 1])
        yield from (rng.random() < chance for _ in range(SPELL))


class Bench:
    def __init__(self, dut: Any, manifest: dict[str, Any]) -> None:
        self.dut = dut
        self.patience: int = manifest["patience"]
        self.active = manifest["reset"] == "high"
        self.rst = dut.rst if self.active else dut.rst_n
        self.rst.value = self.active
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.ERROR)
        common = {"reset": self.rst, "reset_active_level": self.active, "byte_lanes": 1}
        self.source = AxiStreamSource(AxiStreamBus.from_prefix(dut, "s_axis"), dut.clk, **common)
        self.sink = AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis"), dut.clk, **common)
        self.mismatches: list[Case] = []
        self.stalls = 0  # clocks at which the core kept a beat waiting
        Clock(dut.clk, 10, "ns").start(start_high=False)

    async def reset(self) -> None:
        self.source.clear()
        self.rst.value = self.active
        await RisingEdge(self.dut.clk)
        self.rst.value = not self.active
        self.sink.clear()

    def send(self, cases: list[Case]) -> None:
        for case in cases:
            self.source.send_nowait(AxiStreamFrame(case["tdata"], tuser=case["tuser"]))

    def refusing(self) -> bool:
        return bool(self.dut.s_axis_tvalid.value and not self.dut.s_axis_tready.value)

    def clogging(self, rng: random.Random) -> Iterator[bool]:
        """Pauses that let a few words out only when the core is full."""
        while True:
            while not (self.refusing() or self.source.idle()):
                yield True
            yield from [True] * rng.randrange(8) + [False] * rng.randrange(2, 6)

    async def receive(self, expected_words: int) -> list[int] | None:
        """The next response, or None if the core hangs or never ends it."""
        dut, quiet, words = self.dut, 0, 0
        while self.sink.empty():
            await RisingEdge(dut.clk)
            self.stalls += self.refusing()
            words += bool(dut.m_axis_tvalid.value and dut.m_axis_tready.value)
            if dut.m_axis_tvalid.value or (dut.s_axis_tvalid.value and dut.s_axis_tready.value):
                quiet = 0
            elif not self.source.pause:
                quiet += 1
            if quiet > self.patience or words > expected_words + self.patience:
                return None
        return list(self.sink.recv_nowait().tdata)

    async def check(self, cases: list[Case], traffic: str) -> None:
        self.send(cases)
        for case in cases:
            got = await self.receive(len(case["response"]))
            if got != case["response"]:
                self.mismatches.append({**case, "got": got, "traffic": traffic})
            if got is None:
                return
        self.sink.clear_pause_generator()
        self.sink.pause = False
        await ClockCycles(self.dut.clk, min(self.patience, 4 * SPELL))
        if not self.sink.empty() or self.dut.m_axis_tvalid.value:
            extra = [] if self.sink.empty() else list(self.sink.recv_nowait().tdata)
            self.mismatches.append(
                {"about": "no request", "response": [], "got": extra, "traffic": traffic}
            )


@cocotb.test()
async def equals_golden_model(dut: Any) -> None:
    cases = json.loads(Path("vectors.json").read_text(encoding="utf-8"))
    bench = Bench(dut, json.loads(Path("manifest.json").read_text(encoding="utf-8")))
    rng = random.Random(len(cases))
    # This verdict stands if the test is cut short, as it is when a port is X or Z.
    report = Path("mismatches.json")
    unknown: Case = {"about": "any", "response": [], "got": None, "traffic": "X or Z on a port"}
    report.write_text(json.dumps([unknown]), encoding="utf-8")
    await bench.reset()

    # Commands may leave state behind, so only the cases before the first are used twice.
    plain = next((n for n, case in enumerate(cases) if COMMAND in case["tuser"]), len(cases))
    await bench.check(cases[: min(plain, len(cases) // 3 + 1)], "at full rate")
    if plain and bench.stalls <= 1:  # a core so quick that chance alone would never fill it
        shortest = sorted(cases[:plain], key=lambda case: len(case["tdata"]))[: plain // 4 + 1]
        bench.sink.set_pause_generator(bench.clogging(rng))
        await bench.check(
            rng.choices(shortest, k=min(bench.patience, 16 * SPELL) + SPELL), "with the core full"
        )
    for _ in range(RESETS if plain else 0):
        bench.send(rng.choices(cases[:plain], k=SPELL))
        await ClockCycles(dut.clk, rng.randrange(3, 2 * SPELL))
        await bench.reset()
        await bench.check(cases[: min(plain, 2)], "after a reset")
    await bench.reset()
    bench.source.set_pause_generator(congestion(rng))
    bench.sink.set_pause_generator(congestion(rng))
    await bench.check(cases, "with gaps and back-pressure")

    report.write_text(json.dumps(bench.mismatches), encoding="utf-8")
    assert not bench.mismatches, f"{len(bench.mismatches)} differ, first {bench.mismatches[0]}"


def simulate(bundle: Path, simulator: str) -> bool:
    """Whether the bench passes. If it starts, it leaves mismatches.json in the bundle."""
    name = json.loads((bundle / "manifest.json").read_text(encoding="utf-8"))["name"]
    sources = [f"{name}.v", f"{name}_core.v"]
    # Python drives the clock, so optimising the C++ would cost more time than it saves.
    # Verilator's scripts may use another Python, which must ignore the path that cocotb sets.
    os.environ["MAKEFLAGS"] = r"OPT_FAST=-O0 OPT_GLOBAL=-O0 PYTHON3=python3\ -E"
    verilator_options = ["-Wno-fatal", "--no-public-flat-rw", "--public-depth", "1"]
    verilator_options += ["--output-split", "0"]  # one C++ file compiles fastest
    # Verilator's makefiles cannot work in a folder with a space in its name.
    with tempfile.TemporaryDirectory(prefix="parsegate-") as scratch:
        for file in [*sources, "manifest.json", "vectors.json"]:
            shutil.copy(bundle / file, scratch)
        runner = get_runner(simulator)
        runner.build(
            sources=[Path(scratch, source) for source in sources],
            hdl_toplevel=name,
            build_dir=scratch,
            build_args=verilator_options if simulator == "verilator" else [],
            timescale=("1ns", "1ps"),
        )
        tests, failures = get_results(runner.test(Path(__file__).stem, name, seed=0))
        if Path(scratch, "mismatches.json").exists():
            shutil.copy(Path(scratch, "mismatches.json"), bundle)
    return bool(tests and not failures)


if __name__ == "__main__":
    passed = simulate(Path(__file__).parent, sys.argv[1] if sys.argv[1:] else "icarus")
    sys.exit(0 if passed else 1)
