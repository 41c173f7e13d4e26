"""The top level of a board: pins, clock and power-on reset around the system."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Mapping, Sequence
from typing import Any

from amaranth import ClockDomain, ClockSignal, Elaboratable, Instance, Module, Signal
from amaranth.build import Pins, Resource, ResourceError
from amaranth.lib import io
from amaranth.lib.cdc import FFSynchronizer

from rtl_gen.board import clock, system
from rtl_gen.board.leds import LEDS

# An iCE40's block RAM reads as zero for some microseconds after configuration.
_SETTLING_BITS = 12


class Top(Elaboratable):
    """Without a PLL, the system runs from the board's oscillator.

    `other_rx`, from `request_rx`, takes the place of the UART's own.
    """

    def __init__(
        self,
        pll: clock.Pll | None,
        held_high: Mapping[str, Sequence[str]],
        other_rx: Any = None,
    ) -> None:
        self.other_rx = other_rx
        self.pll = pll
        self.held_high = held_high

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.domains.sync = ClockDomain(reset_less=True)
        locked, steady = Signal(), Signal()
        self._drive_clock(m, platform, locked)
        m.submodules.lock = FFSynchronizer(locked, steady)
        settling, reset = Signal(_SETTLING_BITS + 1), Signal(init=1)
        m.d.sync += reset.eq(~settling[-1])
        with m.If(~steady):
            m.d.sync += settling.eq(0)
        with m.Elif(~settling[-1]):
            m.d.sync += settling.eq(settling + 1)

        uart = platform.request("uart", 0, dir="-")
        m.submodules.rx = rx = io.Buffer("i", uart.rx if self.other_rx is None else self.other_rx)
        m.submodules.tx = tx = io.Buffer("o", uart.tx)
        leds = Signal(len(LEDS))
        m.submodules.system = Instance(
            system.MODULE, i_clk=ClockSignal(), i_rst=reset, i_rx=rx.i, o_tx=tx.o, o_leds=leds
        )
        for number, lit in enumerate(leds):
            # A board may lack the LED, or share its pin with the UART.
            with contextlib.suppress(ResourceError):
                led = io.Buffer("o", platform.request("led", number, dir="-"))
                m.submodules[f"led{number}"] = led
                m.d.comb += led.o.eq(lit)
        for resource, pins in self.held_high.items():
            ports = platform.request(resource, 0, dir="-")
            for pin in pins:
                m.submodules[f"{resource}_{pin}"] = held = io.Buffer("o", getattr(ports, pin))
                m.d.comb += held.o.eq(1)
        return m

    def _drive_clock(self, m: Module, platform: Any, locked: Signal) -> None:
        pin = platform.request(platform.default_clk, dir="-")
        if self.pll and self.pll.takes_pad:
            oscillator = pin.io
        else:
            m.submodules.oscillator = buffer = io.Buffer("i", pin)
            oscillator = buffer.i
        if self.pll:
            m.submodules.pll = Instance(
                clock.MODULE, i_clock_in=oscillator, o_clock_out=ClockSignal(), o_locked=locked
            )
        else:
            m.d.comb += [ClockSignal().eq(oscillator), locked.eq(1)]


def request_rx(platform: Any, pin: str) -> Any:
    """A package's pin, or a connector's, with the I/O standard and pull-up of the UART's RX."""
    if not re.fullmatch(r"\w+(:\w+)?", pin, re.ASCII):
        raise ResourceError(f"{pin!r} is not a pin, such as 4, B11 or pmod_0:1")
    uart = platform.lookup("uart", 0)
    own = next(signal for signal in uart.ios if signal.name == "rx")
    platform.add_resources([Resource("raw_rx", 0, Pins(pin, dir="i"), uart.attrs, own.attrs)])
    return platform.request("raw_rx", 0, dir="-")
