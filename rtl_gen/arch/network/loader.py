"""Collecting a whole sentence, for a network that takes all of it at once."""

from __future__ import annotations

from amaranth import Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from pysim.arch.network.units import Network, UnitKind
from pysim.wire.requests import token_width
from rtl_gen.lib.intake import STATUS_SHAPE, Intake
from rtl_gen.lib.streams import beat_layout
from rtl_gen.lib.words import signal_name


class Loader(wiring.Component):
    """Takes one request, raises `loaded`, and takes no other until `release` is pulsed.

    While `loaded`, `stimulus` holds the input of each terminal row and of the end markers, bit n of
    `length` alone is set for n tokens, and `status` is the intake's. It takes a beat a clock on
    `i`, and `loaded` rises `Intake.LATENCY` + 1 clocks after the last.
    """

    def __init__(self, network: Network, accepts_empty: bool) -> None:
        grammar = network.grammar
        self._rows = [row for row in network.rows if row.kind == UnitKind.TERMINAL]
        terminals = [grammar.symbols[row.symbol] for row in self._rows]
        classes = [terminal.tokens or frozenset() for terminal in terminals]
        self._intake = Intake(grammar.alphabet, classes, network.max_len, accepts_empty)
        super().__init__(
            {
                "i": In(stream.Signature(beat_layout(token_width(grammar.alphabet)))),
                "loaded": Out(1),
                "release": In(1),
                "length": Out(network.max_len + 1, init=1),
                "status": Out(STATUS_SHAPE),
            }
        )
        self.stimulus = {network.end_markers: self.length} | {
            row: Signal(row.width, name=signal_name(f"input_{terminal.name}"))
            for row, terminal in zip(self._rows, terminals, strict=True)
        }

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.intake = intake = self._intake
        full = Signal()
        m.d.comb += [
            self.i.ready.eq(~full),
            intake.beat.eq(self.i.payload),
            intake.take.eq(self.i.valid & ~full),
        ]
        with m.If(intake.take & self.i.payload.last):
            m.d.sync += full.eq(1)

        inputs = [self.stimulus[row] for row in self._rows]
        with m.If(self.release):
            m.d.sync += [full.eq(0), self.loaded.eq(0), self.length.eq(1)]
            m.d.sync += [word.eq(0) for word in inputs]
        with m.Elif(intake.closed):
            m.d.sync += [
                self.length.eq(self.length << 1),
                self.loaded.eq(intake.last),
                self.status.eq(intake.status),
            ]
            for word, present in zip(inputs, intake.classes, strict=True):
                m.d.sync += word.eq(word | Mux(present, self.length, 0))
        return m
