"""A UART: eight data bits, no parity, one stop bit."""

from __future__ import annotations

import math

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.wiring import In, Out

_FRACTION_BITS = 8  # keeps the rate within 0.2% of the one asked for
_FRAME_BITS = 10


def _bit_clock(m: Module, clocks_per_bit: float, running: Value, first: float) -> Value:
    """A pulse `first` clocks after `running` rises, and then one every `clocks_per_bit`."""
    width = math.ceil(math.log2(clocks_per_bit)) + _FRACTION_BITS
    step = round((1 << width) / clocks_per_bit)
    phase, tick = Signal(width), Signal()
    # Choosing before the adder, not after, keeps an iCE40's carry chain in one piece.
    start = (1 << width) - round(max(first, 1.5) * step)
    m.d.sync += Cat(phase, tick).eq(Mux(running, phase, start) + step)
    return tick


class Receiver(wiring.Component):
    """Each byte heard on `rx` is on `o` for one clock, in the middle of its stop bit.

    If that bit is low, `bad_stop_bit` pulses instead.
    """

    def __init__(self, clocks_per_bit: float) -> None:
        self.clocks_per_bit = clocks_per_bit
        heard = stream.Signature(8, always_ready=True)
        super().__init__({"rx": In(1, init=1), "o": Out(heard), "bad_stop_bit": Out(1)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        line, earlier = Signal(init=1), Signal(init=1)
        m.submodules.synchroniser = FFSynchronizer(self.rx, line, init=1)
        busy, bit = Signal(), Signal(range(_FRAME_BITS))
        # The edge is seen, on average, half a clock late, and `busy` rises a clock after that.
        middle = _bit_clock(m, self.clocks_per_bit, busy, self.clocks_per_bit / 2 - 1)

        m.d.sync += [earlier.eq(line), self.o.valid.eq(0), self.bad_stop_bit.eq(0)]
        with m.If(~busy):
            m.d.sync += [busy.eq(earlier & ~line), bit.eq(0)]
        with m.Elif(middle):
            m.d.sync += bit.eq(bit + 1)
            with m.If(bit == 0):
                m.d.sync += busy.eq(~line)  # A glitch is no start bit.
            with m.Elif(bit == _FRAME_BITS - 1):
                m.d.sync += [busy.eq(0), self.o.valid.eq(line), self.bad_stop_bit.eq(~line)]
            with m.Else():
                m.d.sync += self.o.payload.eq(Cat(self.o.payload[1:], line))
        return m


class Transmitter(wiring.Component):
    """Sends each byte of `i` on `tx`, in ten bit times, with no gap if the next is waiting."""

    def __init__(self, clocks_per_bit: float) -> None:
        self.clocks_per_bit = clocks_per_bit
        super().__init__({"i": In(stream.Signature(8)), "tx": Out(1, init=1)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        bits, left = Signal(8), Signal(range(_FRAME_BITS))
        tick = _bit_clock(m, self.clocks_per_bit, Value.cast(1), self.clocks_per_bit)
        m.d.comb += self.i.ready.eq(tick & (left == 0))
        with m.If(tick & (left != 0)):
            m.d.sync += [Cat(self.tx, bits).eq(Cat(bits, 1)), left.eq(left - 1)]
        with m.Elif(tick & self.i.valid):
            m.d.sync += [self.tx.eq(0), bits.eq(self.i.payload), left.eq(_FRAME_BITS - 1)]
        return m
