"""Checks a Parsegate bundle against its golden model's answers, which are in vectors.json.

Run `python bench.py icarus` or `python bench.py verilator` in the bundle's folder. It needs cocotb
and cocotbext-axi, but not Parsegate. Cases go through at full rate, with the core full, after
resets that cut requests short, and with random gaps and back-pressure. On a wide bus, null bytes
are scattered among them. It exits with 1 if any response differs.
"""

from __future__ import annotations

import json
import logging
import os
import random
import shutil
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner
from cocotbext.axi import AxiStreamBus, AxiStreamFrame, AxiStreamSink, AxiStreamSource

COMMAND = 3  # the TUSER of a beat that changes the core, which a reset may not undo
ACCEPT, EMPTY = 1, 2  # a status, and the TUSER of a beat with no token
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
        self.source = self.port(AxiStreamSource, "s_axis")
        self.sink = self.port(AxiStreamSink, "m_axis")
        self.mismatches: list[Case] = []
        self.stalls = 0  # clocks at which the core kept a beat waiting
        Clock(dut.clk, 10, "ns").start(start_high=False)

    def port(self, kind: Any, prefix: str) -> Any:
        bus = AxiStreamBus.from_prefix(self.dut, prefix)
        lanes = {} if hasattr(bus, "tkeep") else {"byte_lanes": 1}
        return kind(bus, self.dut.clk, reset=self.rst, reset_active_level=self.active, **lanes)

    async def reset(self) -> None:
        self.source.clear()
        self.rst.value = self.active
        await RisingEdge(self.dut.clk)
        self.rst.value = not self.active
        self.sink.clear()

    def send(self, cases: list[Case]) -> None:
        for case in cases:
            self.source.send_nowait(AxiStreamFrame(case["tdata"], tuser=case["tuser"]))

    def flood(self, cases: list[Case], rng: random.Random) -> list[Case]:
        """More requests than the core can hold."""
        return rng.choices(cases, k=min(self.patience, 16 * SPELL) + SPELL)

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
        if not await self.until(lambda: not self.sink.empty(), expected_words):
            return None
        frame, bits = self.sink.recv_nowait(compact=False), len(self.dut.m_axis_tdata)
        flags = frame.tuser or [0] * len(frame.tdata)  # in the vectors, these stand above TDATA
        return [data | user << bits for data, user in zip(frame.tdata, flags, strict=True)]

    async def until(self, arrived: Callable[[], object], expected_words: int) -> bool:
        dut, quiet, words = self.dut, 0, 0
        while not arrived():
            await RisingEdge(dut.clk)
            self.stalls += self.refusing()
            words += bool(dut.m_axis_tvalid.value and dut.m_axis_tready.value)
            if dut.m_axis_tvalid.value or (dut.s_axis_tvalid.value and dut.s_axis_tready.value):
                quiet = 0
            elif not self.source.pause:
                quiet += 1
            if quiet > self.patience or words > expected_words + self.patience:
                return False
        return True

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
            self.expect("no request", [], extra or None, traffic)

    def expect(self, about: str, response: list[int], got: list[int] | None, traffic: str) -> None:
        if got != response:
            self.mismatches.append(
                {"about": about, "response": response, "got": got, "traffic": traffic}
            )


class PacketBench(Bench):
    """For --width, --offset and --delimiter. A case's `tdata` is the bytes of its packet."""

    def __init__(self, dut: Any, manifest: dict[str, Any]) -> None:
        super().__init__(dut, manifest)
        settings = manifest["settings"]
        self.width: int = settings.get("width", 1)
        self.delimited = "delimiter" in settings
        self.buffer = settings.get("buffer", 4096) if self.width > 1 or "filter" in settings else 0
        self.rng = random.Random(0)

    def flood(self, cases: list[Case], rng: random.Random) -> list[Case]:
        beats = sum(len(case["tdata"]) // self.width + 1 for case in cases) / len(cases)
        return rng.choices(cases, k=int((self.buffer + 8 * SPELL) / beats) + SPELL)

    def send(self, cases: list[Case]) -> None:
        stream: list[int | None] = []
        for case in cases:
            self.lay_out(stream, case["tdata"])
            if not self.delimited:
                self.send_frame(stream, ends=True)
            elif self.rng.random() < 0.5:  # TLAST falls anywhere
                self.send_frame(stream, ends=False)
        if stream:
            self.send_frame(stream, ends=True)

    def lay_out(self, stream: list[int | None], packet: list[int]) -> None:
        """Add a packet's bytes. A third of the time, null bytes, as None, come among them."""
        rng, width = self.rng, self.width
        if 2 * len(packet) + 3 * width > self.buffer * width:  # every beat counts
            stream += [*[None] * (-len(stream) % width), *packet]
            return
        ragged = width > 1 and rng.random() < 1 / 3
        for byte in packet:
            stream += [None, byte] if ragged and rng.random() < 0.3 else [byte]
        if ragged and not self.delimited:
            stream += [None] * rng.randrange(2 * width)

    def send_frame(self, stream: list[int | None], *, ends: bool) -> None:
        """Take the whole beats from `stream`, or if it `ends`, all of it."""
        if ends:
            stream += [None] * (-len(stream) % self.width if stream else self.width)
        lanes = stream[: len(stream) - len(stream) % self.width]
        del stream[: len(lanes)]
        if lanes:
            data = [self.rng.randrange(256) if byte is None else byte for byte in lanes]
            keep = [int(byte is not None) for byte in lanes]
            self.source.send_nowait(AxiStreamFrame(data, keep, tuser=self.users(lanes)))

    def users(self, lanes: list[int | None]) -> list[int]:
        return [EMPTY if lanes == [None] else 0] * len(lanes)


class FilterBench(PacketBench):
    """For --filter. A response is the verdict, and then the bytes that pass."""

    def __init__(self, dut: Any, manifest: dict[str, Any]) -> None:
        super().__init__(dut, manifest)
        self.verdicts: deque[int] = deque()
        self.lengths: deque[int] = deque()
        self.sideband: deque[int] = deque()  # the TUSER that went in with each byte
        self.oversize = 0
        cocotb.start_soon(self.watch_verdicts())

    async def watch_verdicts(self) -> None:
        while True:
            await RisingEdge(self.dut.clk)
            if self.rst.value == self.active:
                self.verdicts.clear()
            elif self.dut.verdict_valid.value:
                self.verdicts.append(int(self.dut.verdict_status.value))

    async def reset(self) -> None:
        await super().reset()
        for queue in (self.verdicts, self.lengths, self.sideband):
            queue.clear()
        self.oversize = 0

    def lay_out(self, stream: list[int | None], packet: list[int]) -> None:
        super().lay_out(stream, packet)
        self.lengths.append(len(packet))
        self.oversize += len(packet) > self.buffer * self.width

    def users(self, lanes: list[int | None]) -> list[int]:
        beats = range(len(lanes) // self.width)
        of_beats = [self.rng.getrandbits(len(self.dut.s_axis_tuser)) for _ in beats]
        users = [user for user in of_beats for _ in range(self.width)]
        self.sideband += (user for user, byte in zip(users, lanes, strict=True) if byte is not None)
        return users

    async def receive(self, expected_words: int) -> list[int] | None:
        sent = [self.sideband.popleft() for _ in range(self.lengths.popleft())]
        if not await self.until(lambda: self.verdicts, expected_words):
            return None
        if (status := self.verdicts.popleft()) != ACCEPT:
            return [status]
        if not await self.until(lambda: not self.sink.empty(), expected_words):
            return None
        frame = self.sink.recv_nowait(compact=False)
        kept = [n for n in range(len(frame.tdata)) if not frame.tkeep or frame.tkeep[n]]
        self.expect("the TUSER of each byte", sent, [frame.tuser[n] for n in kept], "any traffic")
        return [status, *(frame.tdata[n] for n in kept)]

    async def check(self, cases: list[Case], traffic: str) -> None:
        await super().check(cases, traffic)
        self.expect("verdicts of no packet", [], list(self.verdicts), traffic)
        counted = int(self.dut.oversize_count.value)
        self.expect("oversize_count", [self.oversize], [counted], traffic)


def bench_for(dut: Any, manifest: dict[str, Any]) -> Bench:
    options = manifest["settings"].keys() if manifest["kind"] == "fanty" else set()
    if "filter" in options:
        return FilterBench(dut, manifest)
    return (PacketBench if options & {"width", "offset", "delimiter"} else Bench)(dut, manifest)


@cocotb.test()
async def equals_golden_model(dut: Any) -> None:
    cases = json.loads(Path("vectors.json").read_text(encoding="utf-8"))
    bench = bench_for(dut, json.loads(Path("manifest.json").read_text(encoding="utf-8")))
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
        await bench.check(bench.flood(shortest, rng), "with the core full")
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
