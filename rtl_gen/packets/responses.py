"""N whole cores behind a wide bus, for responses of any length, such as fields."""

from __future__ import annotations

from collections.abc import Callable

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from pysim.wire.bus import Bus
from rtl_gen.lib.copies import copies
from rtl_gen.lib.fifo import Fifo
from rtl_gen.lib.streams import Core, SkidBuffer, word_layout
from rtl_gen.lib.words import any_of, delayed
from rtl_gen.packets.beats import packet_layout
from rtl_gen.packets.dealer import Dealer
from rtl_gen.packets.framer import Framer
from rtl_gen.packets.scheduler import Frontier, lane_counter

QUEUE_DEPTH = 512  # of a block RAM at its widest


class CoreLane(wiring.Component):
    """A core between two queues. While there is `room`, `reserve` more bytes may come.

    `byte` comes at every clock, with no handshake, and is null if there is none. Words leave on
    `o`, one a clock. Each queue adds a `Fifo`'s latency.
    """

    def __init__(self, core: Core, bus: Bus, reserve: int) -> None:
        self._core, self._bus, self._reserve = core, bus, reserve
        words = stream.Signature(word_layout(core.output_width))
        super().__init__({"byte": In(packet_layout(1)), "room": Out(1), "o": Out(words)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.framer = framer = Framer(self._bus.offset, self._bus.delimiter)
        m.submodules.core = core = self._core
        m.submodules.requests = requests = Fifo(core.i.payload.shape(), QUEUE_DEPTH, self._reserve)
        m.submodules.responses = responses = Fifo(core.o.payload.shape(), QUEUE_DEPTH)
        wiring.connect(m, requests.o, core.i)
        wiring.connect(m, core.o, responses.i)
        wiring.connect(m, responses.o, wiring.flipped(self.o))
        m.d.comb += [
            framer.i.valid.eq(1),
            framer.i.payload.eq(self.byte),
            framer.o.ready.eq(1),
            requests.i.valid.eq(framer.o.valid),
            requests.i.payload.eq(framer.o.payload),
            self.room.eq(requests.roomy),
        ]
        return m


class WideResponses(wiring.Component):
    """A response for each packet, in order, at a word a clock. `i.ready` is a register.

    It takes a beat a clock while the words can leave as fast as the lanes make them. A lane whose
    queues are full misses its turns.
    """

    def __init__(self, core: Callable[[], Core], output_width: int, bus: Bus) -> None:
        self._core, self._bus = core, bus
        super().__init__(
            {
                "i": In(stream.Signature(packet_layout(bus.width))),
                "o": Out(stream.Signature(word_layout(output_width))),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        bus, width = self._bus, self._bus.width
        m.submodules.dealer = dealer = Dealer(width, bus.buffer)
        m.submodules.frontier = frontier = Frontier(width, bus.buffer)
        m.submodules.order = order = Fifo(range(width), bus.buffer, reserve=4)
        wiring.connect(m, wiring.flipped(self.i), dealer.i)
        # Bytes may be on their way for the whole trip from `room` to the lane, and one more beat.
        reserve = dealer.latency + width + 8
        _, lanes = copies(m, platform, "lane", lambda: CoreLane(self._core(), bus, reserve), width)
        m.d.comb += [lane.byte.eq(byte) for lane, byte in zip(lanes, dealer.lanes, strict=True)]

        next_but_one = lane_counter(m, width, 2)
        rooms = delayed(m, Cat(lane.room for lane in lanes), "rooms")
        m.d.comb += [
            dealer.lane_room.eq(delayed(m, rooms.bit_select(next_but_one, 1), "lane_room")),
            dealer.admit.eq(order.roomy),
            frontier.at.eq(dealer.turn.at),
            dealer.tail.eq(frontier.beat),
            order.i.valid.eq(dealer.starts),
            order.i.payload.eq(lane_counter(m, width)),
        ]

        m.submodules.out = out = SkidBuffer(self.o.payload.shape())
        wiring.connect(m, out.o, wiring.flipped(self.o))
        chosen = Signal(width)
        sending = chosen & Cat(lane.o.valid for lane in lanes)
        finishing = (sending & Cat(lane.o.payload.last for lane in lanes)).any() & out.i.ready
        choices = list(zip(chosen, lanes, strict=True))
        m.d.comb += [
            *(lane.o.ready.eq(bit & out.i.ready) for bit, lane in choices),
            out.i.valid.eq(sending.any()),
            out.i.payload.eq(any_of([Mux(bit, lane.o.payload, 0) for bit, lane in choices])),
            order.o.ready.eq(finishing | ~chosen.any()),
        ]
        with m.If(order.o.ready):
            m.d.sync += chosen.eq(Mux(order.o.valid, 1 << order.o.payload, 0))
        return m
