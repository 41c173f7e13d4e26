"""Status LEDs."""

from __future__ import annotations

import math

from amaranth import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from pysim.wire.protocol import STATUS_BITS, Status

LEDS = ("line fault", "ready", "accepted", "not accepted")


class StatusLeds(wiring.Component):
    """`ready` blinks about once a second, and stays lit while a host is talking.

    `word` is high when a word of a response passes, whose low byte is on `status`.
    """

    def __init__(self, hertz: float) -> None:
        self.hertz = hertz
        events = dict.fromkeys(("heard", "damaged", "restart", "word", "last"), In(1))
        super().__init__({**events, "status": In(STATUS_BITS), "lit": Out(len(LEDS))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        timer, second = Signal(round(math.log2(self.hertz))), Signal()
        m.d.sync += Cat(timer, second).eq(timer + 1)
        fault, traffic = Signal(2), Signal(2)
        for afterglow, event in [(fault, self.damaged), (traffic, self.heard)]:
            with m.If(event):
                m.d.sync += afterglow.eq(0b11)
            with m.Elif(second):
                m.d.sync += afterglow.eq(afterglow >> 1)

        first, verdict = Signal(init=1), Signal(2)
        with m.If(self.restart):
            m.d.sync += [first.eq(1), verdict.eq(0)]
        with m.Elif(self.word):
            m.d.sync += first.eq(self.last)
            with m.If(first):
                accepted = self.status == Status.ACCEPT
                m.d.sync += verdict.eq(Cat(accepted, ~accepted))
        m.d.comb += self.lit.eq(Cat(fault[0], traffic[0] | timer[-1], verdict))
        return m
