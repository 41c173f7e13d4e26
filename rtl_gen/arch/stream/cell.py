"""The column alone, as one lane of a wide bus needs it."""

from __future__ import annotations

from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from rtl_gen.arch.stream.pipeline import ColumnPipeline
from rtl_gen.lib.intake import Intake
from rtl_gen.lib.words import delayed


class ColumnCell(wiring.Component):
    """Takes a `token` a clock while `valid`, with gaps anywhere or none, and never stalls.

    `latency` clocks after a token with `last`, it is `done`, with `accepted`. It has no stack, so
    `overflow` stays low.
    """

    def __init__(self, column: ColumnPipeline) -> None:
        self._column = column
        self.latency = Intake.LATENCY + len(column.occupied) + 1
        ports = {"valid": In(1), "token": In(8), "last": In(1)}
        super().__init__(ports | {"done": Out(1), "accepted": Out(1), "overflow": Out(1)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.column = column = self._column
        ending = self.valid & self.last
        m.d.comb += [
            column.intake.take.eq(self.valid),
            column.intake.beat.data.eq(self.token),
            column.intake.beat.last.eq(self.last),
            self.done.eq(delayed(m, ending, "ending", self.latency, reset=True)),
            self.accepted.eq(delayed(m, column.outputs[0], "verdict")),
        ]
        return m
