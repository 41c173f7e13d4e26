"""RFC 8259 JSON on a wide bus. Name tables as arguments to run only those.

Area and clock rate are nextpnr's, for ecp5-85k-8 with seed 1, the shell and the default depth and
buffer. The buses of the widest have no pins, since no package has so many. Gbit/s is the bus's
width times the clock rate. Both rates rest on `build` moving flip-flops into the block RAMs' output
registers. `netlists` puts the result through the bench of `verify`, with Yosys's models of the
logic cells and our own of the RAM, since Lattice's is not free.

Clocks come from Verilator. Packets are sent back to back with the output always ready, for 25
times as many beats as the buffer holds; a third of them are not JSON. A stall is a clock at which a
beat is offered and not taken. Latency runs from a packet's first beat in to its verdict out. Each
verdict must be that of Python's `json`, and each packet that a filter passes must be unchanged.
"""

from __future__ import annotations

import json
import random
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

import parsegate
from benchmarks.builds import Case
from benchmarks.measure import corpus, print_tables
from parsegate.hardware import design
from pysim.wire.bus import Bus
from pysim.wire.protocol import Beat, Status
from rtl_gen.bundle.manifest import Bundle
from rtl_gen.sim.exchange import Exchange, simulate
from tests.packets.netlists import block_rams, synthesised, with_netlist

DEVICE = "ecp5-85k-8"
FILTER_8 = {"width": 8, "filter": True}
WIDEST = {"width": 64}
BEATS = 25 * Bus.buffer
MIXES: dict[str, Callable[[random.Random], Sequence[int]]] = {
    "64 bytes": lambda rng: [64],
    "1,518 bytes": lambda rng: [1518],
    "any length up to 1,518": lambda rng: [rng.randint(2, 1518)],
    "IMIX": lambda rng: rng.choices([64, 594, 1518], [7, 4, 1]),
    "one long among 200 of 2 bytes": lambda rng: [1518] + [2] * 200,
    "bursts of each": lambda rng: [1518] * rng.randrange(128) + [2] * rng.randrange(3000),
}


def case(options: dict[str, object]) -> Case:
    return Case(corpus() / "abnf/rfc8259_json.abnf", "pushdown", None, options=options)


def routed(*designs: dict[str, object]) -> Iterator[list[object]]:
    for each in map(case, designs):
        estimate = each.estimate(DEVICE)
        built = each.routed(DEVICE)
        gigabits = 8 * each.options["width"] * built.fmax_mhz / 1000
        area = [built.lut, built.ff, built.bram]
        estimated = " / ".join(f"{estimate[part]:,}" for part in ("lut", "ff", "bram"))
        yield [each.label, *area, f"{built.fmax_mhz:.1f}", gigabits, estimated]


def netlists() -> Iterator[list[object]]:
    for each in map(case, (FILTER_8, WIDEST)):
        each.generate()
        bundle = Bundle.open(each.folder)
        module = synthesised(bundle, DEVICE)
        modes = [ram["parameters"]["REGMODE_B"] for ram in block_rams(module)]
        with tempfile.TemporaryDirectory() as scratch:
            gates = with_netlist(bundle, module, Path(scratch, "gates"))
            found = parsegate.verify(gates.folder, sim="verilator", cases=60)
        yield [each.label, len(modes), modes.count("OUTREG"), found.cases, len(found.mismatches)]


@cache
def packet(length: int, variant: int) -> bytes:
    """An array of records, filled up with spaces. A third of the variants have a byte changed."""
    rng = random.Random(variant)
    record = b'{"id":%d,"tags":["a",null]}' % rng.randrange(100, 1000)
    text = bytearray(b"[" + b",".join([record] * ((length - 2) // (len(record) + 1))) + b"]")
    if variant % 3 == 0:
        text[rng.randrange(len(text))] = 1
    return bytes(text.ljust(length))


@cache
def request(text: bytes) -> list[Beat]:
    return list(map(_beat, text))


_beat = cache(Beat)


@cache
def is_json(text: bytes) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def exchanges(options: dict[str, object], packets: list[bytes], overlap: bool) -> list[Exchange]:
    hardware = design(case(options).parser(), **options)
    done = list(simulate(hardware, map(request, packets), "verilator", back_to_back=overlap))
    for text, exchange in zip(packets, done, strict=True):
        passed = text if hardware.bus.filter else b""
        if exchange.response != ([Status.ACCEPT, *passed] if is_json(text) else [Status.REJECT]):
            raise SystemExit(f"{options}: a wrong response to {text[:80]!r}")
    return done


def stalls() -> Iterator[list[object]]:
    for options in (FILTER_8, WIDEST):
        width = Bus.of(options).width
        for name, lengths in MIXES.items():
            rng, packets, beats = random.Random(1), [], 0
            while beats < BEATS:
                for length in lengths(rng):
                    packets.append(packet(length, rng.randrange(6)))
                    beats += -(-length // width)
            done = exchanges(options, [*packets, b"0"], overlap=True)
            stalled = done[-1].started - done[0].started - beats
            longest = max(each.answered - each.started for each in done)
            yield [case(options).label, name, beats, stalled, longest]


def latency() -> Iterator[list[object]]:
    for options in (FILTER_8, WIDEST):
        packets = [packet(length, 1) for length in (64, 1518, 32_000)]
        done = exchanges(options, packets, overlap=False)
        yield [case(options).label, *(each.answered - each.started for each in done)]


_ROUTED = ["Core", "LUTs", "Flip-flops", "Block RAMs", "MHz", "Gbit/s", "Estimated area"]
TABLES = {
    "routed": ("A 10G filter", _ROUTED, lambda: routed(FILTER_8)),
    "widest": ("The widest bus", _ROUTED, lambda: routed(WIDEST)),
    "netlists": (
        "The synthesised netlists, simulated",
        ["Core", "Block RAMs", "With output registers", "Cases", "Mismatches"],
        netlists,
    ),
    "stalls": (
        "Stalls under back-to-back packets",
        ["Core", "Packets", "Beats", "Stalls", "Longest latency, clocks"],
        stalls,
    ),
    "latency": (
        "Clocks to the verdict of a lone packet",
        ["Core", "64 bytes", "1,518 bytes", "32,000 bytes"],
        latency,
    ),
}

if __name__ == "__main__":
    print_tables(TABLES, sys.argv[1:])
