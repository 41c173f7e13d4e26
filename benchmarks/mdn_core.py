"""The Modification Deciding Network's core: exactness, clocks, area and clock rate.

The core is that of `gsd`, and the sentences are those of the dev split of UD Japanese-GSD. The host
finds and scores the candidates; the core settles them. Each build is placed with one seed.
"""

from __future__ import annotations

import statistics
import sys
import tempfile
from collections.abc import Iterator, Sequence

from benchmarks.mdn import treebank
from benchmarks.measure import print_tables
from parsegate import mdn
from parsegate.building import build
from rtl_gen.mdn.design import MdnDesign, slowest_network
from rtl_gen.sim.exchange import simulate

Build = tuple[str, int, str, str]  # a model, its nodes, and a device or board
LARGE = (("gsd", 64, "device", "ecp5-85k-6"),)
SMALL = (("gsd", 12, "device", "ice40-up5k"), ("gsd", 16, "board", "tang-nano-9k"))


def simulation_rows() -> Iterator[Sequence[object]]:
    design = MdnDesign(mdn.load_model().rules)
    wire = design.wire

    def clocks(networks):
        exchanges = simulate(design, map(wire.encode, networks), "verilator")
        return [each.finished - each.started for each in exchanges]

    for size in (5, 64):
        yield f"Clocks for {size} nodes, all four rounds", clocks([slowest_network(size)])[0]
    analyses = mdn.parse_all(mdn.read_sentences(treebank("dev")))
    networks = [analysis.problem.network for analysis in analyses]
    for nodes in (64, 16):
        fit = sum(len(each.nodes) <= nodes for each in networks)
        yield f"Dev sentences that fit {nodes} nodes", f"{fit} of {len(networks)}"
    fitting = [each for each in networks if len(each.nodes) <= wire.nodes]
    yield "Mean clocks for one that fits 64", statistics.fmean(clocks(fitting))
    requests = [wire.encode(each, trace=True) for each in fitting]
    answers = zip(requests, simulate(design, requests, "verilator"), strict=True)
    golden = design.golden()
    differing = sum(each.response != golden(request) for request, each in answers)
    yield "Those that differ from the golden model at any step", differing


def build_rows(builds: Sequence[Build]) -> Iterator[Sequence[object]]:
    for model, nodes, kind, target in builds:
        with tempfile.TemporaryDirectory() as folder:
            mdn.generate(folder, model, nodes=nodes)
            built = build(folder, **{kind: target})
        yield nodes, target, built.lut, built.ff, built.bram, built.dsp, built.fmax_mhz


_BUILT = ["Nodes", "Device or board", "LUT", "FF", "Block RAM", "DSP", "MHz"]
TABLES = {
    "simulated": ("Simulated in Verilator", ["Measure", "Value"], simulation_rows),
    "large": ("Placed and routed", _BUILT, lambda: build_rows(LARGE)),
    "small": ("Placed and routed on small devices", _BUILT, lambda: build_rows(SMALL)),
}

if __name__ == "__main__":
    print_tables(TABLES, sys.argv[1:])
