"""The serial bridge: a UART on one side, a core's streams on the other."""

from __future__ import annotations

from amaranth import Module, Mux, ResetInserter, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from pysim.wire.framing import FRAMES, Operation
from pysim.wire.protocol import Kind
from rtl_gen.board import uart
from rtl_gen.board.buffers import RequestBuffer, ResponseBuffer
from rtl_gen.board.frames import FrameReader, FrameWriter
from rtl_gen.board.packets import RequestUnpacker, ResponsePacker, Stuffer
from rtl_gen.lib.streams import beat_layout, word_layout


def bridge_ports(input_width: int, output_width: int) -> dict[str, wiring.Member]:
    """The UART's pins, the core's streams and reset, and two pulses for the LEDs."""
    return {
        "rx": In(1, init=1),
        "tx": Out(1, init=1),
        "requests": Out(stream.Signature(beat_layout(input_width))),
        "responses": In(stream.Signature(word_layout(output_width))),
        "restart": Out(1, init=1),
        "heard": Out(1),
        "damaged": Out(1),
    }


class Bridge(wiring.Component):
    """Answers each sound frame with one frame, and sends nothing unasked.

    The core must be reset by `restart`. `heard` and `damaged` pulse once for each frame. Request
    bytes reach the core once their whole frame has been checked, so the line sets both latency and
    throughput.
    """

    def __init__(
        self, input_width: int, output_width: int, build_id: str, clocks_per_bit: float
    ) -> None:
        self.input_width = input_width
        self.output_width = output_width
        self.build_id = build_id
        self.clocks_per_bit = clocks_per_bit
        super().__init__(bridge_ports(input_width, output_width))

    def elaborate(self, platform: object) -> Module:
        m = Module()
        per_session = ResetInserter(self.restart)
        m.submodules.receiver = receiver = uart.Receiver(self.clocks_per_bit)
        m.submodules.reader = reader = FrameReader()
        m.submodules.inbox = inbox = per_session(RequestBuffer())
        m.submodules.unpacker = unpacker = per_session(RequestUnpacker(self.input_width))
        m.submodules.packer = packer = per_session(ResponsePacker(self.output_width))
        m.submodules.outbox = outbox = per_session(ResponseBuffer())
        m.submodules.writer = writer = FrameWriter(self.build_id)
        m.submodules.stuffer = stuffer = Stuffer(FRAMES)
        m.submodules.transmitter = transmitter = uart.Transmitter(self.clocks_per_bit)
        for source, sink in [
            (receiver.o, reader.i),
            (reader.o, inbox.i),
            (inbox.o, unpacker.i),
            (unpacker.o, wiring.flipped(self.requests)),
            (wiring.flipped(self.responses), packer.i),
            (packer.o, outbox.i),
            (outbox.o, writer.i),
            (writer.o, stuffer.i),
            (stuffer.o, transmitter.i),
        ]:
            wiring.connect(m, source, sink)

        header = reader.header
        # Like the memories that commands write to, this outlasts a reset.
        commanded = Signal(reset_less=True)
        m.d.comb += [
            receiver.rx.eq(self.rx),
            self.tx.eq(transmitter.tx),
            self.heard.eq(reader.sound),
            self.damaged.eq(reader.damaged),
            reader.deaf.eq(writer.busy),
            inbox.rewind.eq(reader.in_header),
            outbox.position.eq(header.received),
            writer.tag.eq(header.tag),
            writer.limit.eq(header.limit),
            writer.commanded.eq(commanded),
            writer.accepted.eq(inbox.accepted),
            writer.taken.eq(inbox.taken),
            writer.empty.eq(outbox.empty),
        ]
        with m.If(self.requests.valid & (self.requests.payload.kind == Kind.COMMAND)):
            m.d.sync += commanded.eq(1)

        # A header is whole long before its frame ends, so there is time to register these.
        session = Signal.like(header.session)
        opens, carries, in_session, in_place = Signal(), Signal(), Signal(), Signal()
        m.d.sync += [
            opens.eq(header.operation == Operation.OPEN),
            carries.eq(header.operation == Operation.DATA),
            in_session.eq((header.session == session) & (session != 0)),
            in_place.eq(header.sent[: len(inbox.accepted)] == inbox.accepted),
        ]
        served = reader.sound & carries & in_session
        m.d.comb += [inbox.commit.eq(served & in_place), outbox.seek.eq(served)]
        m.d.sync += [
            self.restart.eq(reader.sound & opens),
            writer.start.eq(reader.sound & (opens | carries)),
        ]
        with m.If(reader.sound):
            answer = Mux(in_session, Operation.ANSWER, Operation.LOST)
            m.d.sync += writer.operation.eq(Mux(opens, Operation.OPENED, answer))
            with m.If(opens):
                m.d.sync += session.eq(header.session)
        return m
