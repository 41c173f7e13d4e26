"""Watching every unit of the hardware network at every step, in any simulator."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from amaranth import Elaboratable, EnableInserter, Module, Signal
from amaranth.lib import wiring
from numpy.typing import NDArray

from pysim.arch.network.three_level import ON, PRIMED
from pysim.grammar.model import Grammar, Sentence
from pysim.wire.requests import request_for
from rtl_gen.arch.network.design import NetworkDesign
from rtl_gen.arch.network.loader import Loader
from rtl_gen.arch.network.units import UnitPairs
from rtl_gen.arch.options import Options
from rtl_gen.design import Design
from rtl_gen.lib.sender import Sender
from rtl_gen.lib.streams import Core
from rtl_gen.lib.words import delayed, gathered
from rtl_gen.sim.exchange import simulate

PROBE_BITS = 512


def watch_units(
    grammar: Grammar, max_len: int, sentence: Sentence, steps: int, engine: str
) -> Iterator[NDArray[np.int64]]:
    """Every unit's potential at steps 1 to `steps`."""
    design = _ProbeDesign(grammar, Options("network", max_len))
    size = design.network.size
    for snapshot in snapshots(design, sentence, steps, engine):
        data = np.frombuffer(snapshot.to_bytes(size // 4 + 1, "little"), np.uint8)
        bits = np.unpackbits(data, bitorder="little").astype(np.bool_)
        yield np.where(bits[size : 2 * size], ON, PRIMED * bits[:size])


def snapshots(design: Design, sentence: Sentence, steps: int, engine: str) -> Iterator[int]:
    """The bits of a probe's registers after each step, the first register lowest."""
    for exchange in simulate(design, [request_for(sentence)] * steps, engine):
        yield sum(word << n * PROBE_BITS for n, word in enumerate(exchange.response))


def add_probe(
    m: Module, core: Core, loader: Loader, units: Elaboratable, registers: Sequence[Signal]
) -> None:
    """Give a real core's units one clock for each request, and then send out their registers."""
    bits = [(register, bit) for register in registers for bit in range(len(register))]
    words = [gathered(bits[n : n + PROBE_BITS]) for n in range(0, len(bits), PROBE_BITS)]
    m.submodules.loader = loader
    m.submodules.sender = sender = Sender(words, PROBE_BITS)
    m.submodules.units = EnableInserter(sender.start)(units)
    wiring.connect(m, wiring.flipped(core.i), loader.i)
    wiring.connect(m, sender.o, wiring.flipped(core.o))
    m.d.comb += [
        sender.start.eq(loader.loaded & ~delayed(m, loader.loaded, "was_loaded", reset=True)),
        sender.count.eq(len(words)),
        loader.release.eq(sender.done),
    ]


class _ProbeDesign(NetworkDesign):
    output_width = PROBE_BITS

    def lane(self) -> Core:
        return _ProbeCore(self)


class _ProbeCore(Core):
    def __init__(self, design: _ProbeDesign) -> None:
        self._design = design
        super().__init__(design.input_width, design.output_width)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        loader = Loader(self._design.network, self._design.accepts_empty)
        units = UnitPairs(self._design.network, loader.stimulus)
        m.d.comb += units.running.eq(1)
        add_probe(m, self, loader, units, [*units.primed, *units.on])
        return m
