"""Reading the host's frames and writing the board's."""

from __future__ import annotations

from typing import Any

from amaranth import Array, Cat, Const, Module, Mux, ResetInserter, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.crc.catalog import CRC32_ISO_HDLC
from amaranth.lib.wiring import In, Out

from pysim.wire.framing import (
    CHECK_BYTES,
    FLIP,
    FRAMES,
    GREETING,
    HEADER,
    LIMIT_UNIT,
    VERSION,
    Operation,
)
from rtl_gen.board.buffers import POSITION
from rtl_gen.board.packets import BYTES
from rtl_gen.lib.streams import word_layout

HEADER_FIELDS = data.StructLayout(
    {"operation": 8, "tag": 8, "session": 16, "sent": 16, "received": 16, "limit": 8}
)
_SHORTEST = HEADER.size + CHECK_BYTES


def _checksum(m: Module, restart: Value) -> Any:
    check = CRC32_ISO_HDLC(data_width=8).create()
    # A reset does what `check.start` would, without a multiplexer before every XOR.
    m.submodules.check = ResetInserter(restart)(check)
    m.d.comb += check.start.eq(0)
    return check


class FrameReader(wiring.Component):
    """Passes on all that follows a frame's header, and at its end pulses `sound` or `damaged`.

    Bytes must come at least three clocks apart. While `deaf`, `header` keeps its value, and any
    frame that arrives counts as damaged.
    """

    def __init__(self) -> None:
        heard = stream.Signature(8, always_ready=True)
        super().__init__(
            {
                "i": In(heard),
                "deaf": In(1),
                "header": Out(HEADER_FIELDS),
                "in_header": Out(1),
                "o": Out(heard),
                "sound": Out(1),
                "damaged": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        count, escaped, missed = Signal(range(_SHORTEST + 1)), Signal(), Signal()
        byte, arrived, ended, matches = Signal(8), Signal(), Signal(), Signal()
        check = _checksum(m, restart=ended)

        m.d.sync += [arrived.eq(0), ended.eq(0), matches.eq(check.match_detected)]
        with m.If(self.i.valid):
            m.d.sync += [byte.eq(self.i.payload ^ Mux(escaped, FLIP, 0)), escaped.eq(0)]
            with m.If(self.i.payload == FRAMES.end):
                m.d.sync += ended.eq(1)
            with m.Elif(self.deaf):
                m.d.sync += missed.eq(1)
            with m.Elif(self.i.payload == FRAMES.escape):
                m.d.sync += escaped.eq(1)
            with m.Else():
                m.d.sync += arrived.eq(1)

        m.d.comb += [
            check.data.eq(byte),
            check.valid.eq(arrived),
            self.o.payload.eq(byte),
            self.o.valid.eq(arrived & ~self.in_header),
        ]
        m.d.sync += self.in_header.eq(count < HEADER.size)
        for index in range(HEADER.size):
            with m.If(arrived & (count == index)):
                m.d.sync += self.header.as_value().word_select(index, 8).eq(byte)
        with m.If(arrived & (count != _SHORTEST)):
            m.d.sync += count.eq(count + 1)

        sound = matches & (count == _SHORTEST) & ~missed
        m.d.sync += [
            self.sound.eq(ended & sound),
            self.damaged.eq(ended & ~sound & (missed | (count != 0))),
        ]
        with m.If(ended):
            m.d.sync += [count.eq(0), missed.eq(0)]
        return m


class FrameWriter(wiring.Component):
    """Writes one frame after `start`. An ANSWER carries `i`, until that is `empty` or `limit`.

    `operation`, `tag` and `accepted` must not change while it is `busy`.
    """

    def __init__(self, build_id: str) -> None:
        self.build_id = build_id
        super().__init__(
            {
                "start": In(1),
                "operation": In(8),
                "tag": In(8),
                "limit": In(8),
                "commanded": In(1),
                "accepted": In(POSITION),
                "taken": In(POSITION),
                "i": In(BYTES),
                "empty": In(1),
                "busy": Out(1),
                "o": Out(stream.Signature(word_layout(8))),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        check = _checksum(m, restart=self.start)
        accepted, taken = Signal(16), Signal(16)
        build_id = Const(int.from_bytes(bytes.fromhex(self.build_id), "little"), 64)
        greeting = Cat(Const(VERSION, 8), self.commanded, Const(0, 7), build_id)
        fields = Cat(self.operation, self.tag, greeting, accepted, taken, check.crc)
        fixed = Array(fields[at : at + 8] for at in range(0, len(fields), 8))
        payload, trailer = 2, 2 + GREETING.size
        index, checked = Signal(range(len(fixed))), Signal()

        m.d.comb += [
            accepted.eq(self.accepted),
            check.data.eq(self.o.payload.data),
        ]
        greets, answers, at_payload = Signal(), Signal(), Signal()
        m.d.sync += [
            check.valid.eq(self.o.valid & self.o.ready & checked),
            greets.eq(self.operation == Operation.OPENED),
            answers.eq(self.operation == Operation.ANSWER),
        ]
        allowed, spent = Signal(range(LIMIT_UNIT << len(self.limit))), Signal()
        m.d.sync += spent.eq(allowed == 0)
        with m.If(self.start):
            m.d.sync += allowed.eq(self.limit * LIMIT_UNIT)
        with m.Elif(self.i.valid & self.i.ready):
            m.d.sync += allowed.eq(allowed - 1)
        with m.If(index < trailer):
            # Sampled as late as possible, so that the host learns of the most room.
            m.d.sync += taken.eq(self.taken)

        with m.If(self.o.valid):
            m.d.sync += self.o.valid.eq(~self.o.ready)
        with m.Elif(~self.busy):
            m.d.sync += [self.busy.eq(self.start), index.eq(0)]
        with m.Elif(check.valid):
            pass  # The checksum is still taking in the byte before.
        with m.Elif(at_payload):
            with m.If(self.empty | ~answers | spent):
                m.d.sync += [index.eq(trailer), at_payload.eq(0)]
            with m.Else():
                m.d.comb += self.i.ready.eq(1)
                m.d.sync += [self.o.payload.data.eq(self.i.payload), self.o.valid.eq(self.i.valid)]
        with m.Else():
            m.d.sync += [
                self.o.payload.data.eq(fixed[index]),
                self.o.payload.last.eq(index == len(fixed) - 1),
                self.o.valid.eq(1),
                checked.eq(index < len(fixed) - CHECK_BYTES),
                index.eq(index + 1),
                at_payload.eq((index == payload - 1) & ~greets),
                self.busy.eq(index != len(fixed) - 1),
            ]
        return m
