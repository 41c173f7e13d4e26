"""Several cores behind one stream."""

from __future__ import annotations

from collections.abc import Sequence

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring

from rtl_gen.lib.streams import Core, SkidBuffer
from rtl_gen.lib.words import any_of


class Lanes(Core):
    """Deals requests to the cores in turn and collects responses in the same turn, so in order.

    It adds a clock each way, and moves a beat and a word a clock. A request waits for its own core,
    even if another is idle.
    """

    def __init__(self, cores: Sequence[Core]) -> None:
        self._cores = cores
        super().__init__(cores[0].input_width, cores[0].output_width)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        dealing = Signal(len(self._cores), init=1)
        collecting = Signal(len(self._cores), init=1)
        inputs, outputs = [], []
        for lane, core in enumerate(self._cores):
            # Lanes lie far apart on the chip, so the way to each and back gets a clock of its own.
            requests = SkidBuffer(core.i.payload.shape())
            responses = SkidBuffer(core.o.payload.shape())
            m.submodules[f"lane{lane}"] = core
            m.submodules[f"to_lane{lane}"] = requests
            m.submodules[f"from_lane{lane}"] = responses
            wiring.connect(m, requests.o, core.i)
            wiring.connect(m, core.o, responses.i)
            m.d.comb += [
                requests.i.payload.eq(self.i.payload),
                requests.i.valid.eq(self.i.valid & dealing[lane]),
                responses.o.ready.eq(self.o.ready & collecting[lane]),
            ]
            inputs.append(requests.i)
            outputs.append(responses.o)

        words = [Mux(turn, o.payload, 0) for turn, o in zip(collecting, outputs, strict=True)]
        m.d.comb += [
            self.i.ready.eq((dealing & Cat(i.ready for i in inputs)).any()),
            self.o.valid.eq((collecting & Cat(o.valid for o in outputs)).any()),
            self.o.payload.eq(any_of(words)),
        ]
        for port, turn in ((self.i, dealing), (self.o, collecting)):
            with m.If(port.valid & port.ready & port.payload.last):
                m.d.sync += turn.eq(turn.rotate_left(1))
        return m
