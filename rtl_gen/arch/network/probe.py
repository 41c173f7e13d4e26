"""Watching every unit of the hardware network at every step, in any simulator."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from amaranth import Elaboratable, EnableInserter, Module, Signal
from amaranth.lib import wiring
from numpy.typing import NDArray

from pysim.arch.network.three_level import ON, PRIMED
from pysim.arch.network.units import Network
from pysim.grammar.model import Grammar, Sentence
from pysim.wire.requests import request_for
from rtl_gen.arch.base import GrammarDesign
from rtl_gen.arch.network.design import NetworkDesign
from rtl_gen.arch.network.loader import Loader
from rtl_gen.arch.network.units import UnitPairs
from rtl_gen.arch.options import Options
from rtl_gen.lib.sender import Sender
from rtl_gen.lib.streams import Core
from rtl_gen.lib.words import delayed, gathered
from rtl_gen.sim.exchange import simulate

PROBE_BITS = 512
Watched = Callable[[Module, Loader], tuple[Elaboratable, Sequence[Signal]]]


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


def snapshots(design: GrammarDesign, sentence: Sentence, steps: int, engine: str) -> Iterator[int]:
    """The bits of a probe's registers after each step, the first register lowest."""
    for exchange in simulate(design, [request_for(sentence)] * steps, engine):
        yield sum(word << n * PROBE_BITS for n, word in enumerate(exchange.response))


class ProbeCore(Core):
    """Gives a real core's units one clock for each request, and then sends out their registers."""

    def __init__(self, design: GrammarDesign, network: Network, watched: Watched) -> None:
        self._loader, self._watched = Loader(network, design.accepts_empty), watched
        super().__init__(design.input_width, PROBE_BITS)

    def elaborate(self, platform: object) -> Module:
        m, loader = Module(), self._loader
        units, registers = self._watched(m, loader)
        bits = [(register, bit) for register in registers for bit in range(len(register))]
        words = [gathered(bits[n : n + PROBE_BITS]) for n in range(0, len(bits), PROBE_BITS)]
        m.submodules.loader = loader
        m.submodules.sender = sender = Sender(words, PROBE_BITS)
        m.submodules.units = EnableInserter(sender.start)(units)
        wiring.connect(m, wiring.flipped(self.i), loader.i)
        wiring.connect(m, sender.o, wiring.flipped(self.o))
        m.d.comb += [
            sender.start.eq(loader.loaded & ~delayed(m, loader.loaded, "was_loaded", reset=True)),
            sender.count.eq(len(words)),
            loader.release.eq(sender.done),
        ]
        return m


class _ProbeDesign(NetworkDesign):
    output_width = PROBE_BITS

    def lane(self) -> Core:
        return ProbeCore(self, self.network, self._watched)

    def _watched(self, m: Module, loader: Loader) -> tuple[Elaboratable, Sequence[Signal]]:
        units = UnitPairs(self.network, loader.stimulus)
        m.d.comb += units.running.eq(1)
        return units, [*units.primed, *units.on]
