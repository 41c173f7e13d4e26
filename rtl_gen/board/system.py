"""All of a board's design but its clock: the bundle's Verilog, the bridge and the LEDs."""

from __future__ import annotations

import dataclasses

from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from pysim.errors import Location, ParsegateError
from pysim.wire.fields import FIELD_WORD
from rtl_gen.board.adapter import BundleAdapter
from rtl_gen.board.bridge import Bridge
from rtl_gen.board.leds import LEDS, StatusLeds
from rtl_gen.board.raw import RawBridge
from rtl_gen.bundle.identity import current_build_id
from rtl_gen.bundle.manifest import Bundle, Manifest
from rtl_gen.export import to_verilog

MODULE = "parsegate__system"  # No bundle's name has two underscores in a row.


def system_sources(
    bundle: Bundle, hertz: float, baud: float, raw_baud: float | None = None
) -> dict[str, str]:
    """Verilog files, with `MODULE` at the top. Real and virtual boards are both built from this.

    With `raw_baud`, the board hears raw bytes at that rate, in place of a host's frames.
    """
    if raw_baud is not None and bundle.manifest.bus.delimiter is None:
        cause = "raw bytes have no TLAST, so --raw needs a bundle generated with --delimiter"
        raise ParsegateError(cause, Location(str(bundle.folder)))
    manifest = dataclasses.replace(bundle.manifest, build_id=current_build_id(bundle))
    system = System(manifest, hertz, baud, raw_baud)
    return bundle.verilog() | {f"{MODULE}.v": to_verilog(system, MODULE)}


class System(wiring.Component):
    """Everything between the UART's pins, `rx` and `tx`. `leds` has a bit for each of `LEDS`."""

    def __init__(
        self, manifest: Manifest, hertz: float, baud: float, raw_baud: float | None = None
    ) -> None:
        self.manifest = manifest
        self.hertz = hertz
        self.baud = baud
        self.raw_baud = raw_baud
        super().__init__({"rx": In(1, init=1), "tx": Out(1, init=1), "leds": Out(len(LEDS))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.hosted = core = BundleAdapter(self.manifest)
        m.submodules.bridge = bridge = self._bridge(core)
        wiring.connect(m, bridge.requests, core.i)
        wiring.connect(m, core.o, responses := bridge.responses)
        m.submodules.status = status = StatusLeds(self.hertz)
        # Fields, and tokens with their flags, come before the status.
        is_field = bool(self.manifest.flag_bits) | (responses.payload.data & FIELD_WORD).any()
        m.d.comb += [
            core.restart.eq(bridge.restart),
            bridge.rx.eq(self.rx),
            self.tx.eq(bridge.tx),
            status.heard.eq(bridge.heard),
            status.damaged.eq(bridge.damaged),
            status.restart.eq(bridge.restart),
            status.word.eq(
                responses.valid & responses.ready & (responses.payload.last | ~is_field)
            ),
            status.last.eq(responses.payload.last),
            status.status.eq(responses.payload.data),
            self.leds.eq(status.lit),
        ]
        return m

    def _bridge(self, core: BundleAdapter) -> Bridge | RawBridge:
        manifest, clocks_per_bit = self.manifest, self.hertz / self.baud
        if self.raw_baud is None:
            return Bridge(core.input_width, core.output_width, manifest.build_id, clocks_per_bit)
        return RawBridge(
            manifest.bus, core.output_width, self.hertz / self.raw_baud, clocks_per_bit
        )
