"""Sending out more bits than one word holds."""

from __future__ import annotations

from collections.abc import Sequence

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from rtl_gen.lib.streams import word_layout
from rtl_gen.lib.words import any_of


class Sender(wiring.Component):
    """After a pulse on `start`, sends `count` of `words`, one a clock, as one packet.

    `done` pulses once the last has been read. Until then the words must stay as they are. The first
    is on `o` two clocks after `start`.
    """

    def __init__(self, words: Sequence[Value], width: int) -> None:
        self._words = words
        super().__init__(
            {
                "start": In(1),
                "count": In(range(len(words) + 1)),
                "done": Out(1),
                "o": Out(stream.Signature(word_layout(width))),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        chosen = Signal(len(self._words))
        left = Signal.like(self.count)
        sending, final = Signal(), Signal()
        m.d.sync += self.done.eq(0)
        with m.If(self.o.ready | ~self.o.valid):
            choices = [Mux(bit, word, 0) for bit, word in zip(chosen, self._words, strict=True)]
            m.d.sync += [
                self.o.payload.data.eq(any_of(choices)),
                self.o.payload.last.eq(final),
                self.o.valid.eq(sending),
                self.done.eq(sending & final),
                sending.eq(sending & ~final),
                chosen.eq(chosen << 1),
                left.eq(left - 1),
                final.eq(left == 2),
            ]
        with m.If(self.start):
            m.d.sync += [
                chosen.eq(1),
                left.eq(self.count),
                final.eq(self.count == 1),
                sending.eq(1),
            ]
        return m
