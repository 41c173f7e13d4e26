"""The serial protocol between a host and a board, as bytes.

Requests and responses are each written out as one endless stream of bytes. Frames carry pieces of
the two streams together with their positions, so a frame that is sent twice counts once.

The line is 8N1 with no flow control. The host sends a frame, and the board answers it with one
frame; it never answers a damaged one. Numbers are little-endian. A frame ends with its CRC-32 (as
in zlib) and then 7e; the host also sends 7e first. Inside a frame, 7e and 7d are sent as 7d 5e and
7d 5d.

    Host's frame  Bytes
    operation     1         01 OPEN resets the core and both streams; 02 DATA
    tag           1         Comes back in the reply
    session       2         Chosen at random by OPEN; never 0
    sent          2         The payload's position in the request stream
    received      2         How much of the response stream the host has
    limit         1         The most payload that the reply may carry, in units of 4 bytes
    payload       to 1,020  A piece of the request stream

    Board's frame
    operation     1         81 OPENED; 82 ANSWER; 83 LOST, if the session is not the board's
    tag           1
    payload       to 1,020  ANSWER: the response stream from `received` on
                            OPENED: the version (1 byte), whether the core has had a command since
                            it was configured (1), and the build ID (8)
    accepted      2         How much of the request stream the board has
    taken         2         How much of that has left its buffer for the core

Positions count modulo 2,048. The board takes a payload only if `sent` equals `accepted`, so nothing
is executed twice, and keeps response bytes until `received` passes them. Each of its buffers holds
1,024 bytes. The host sends at most 1,020 - (accepted - taken), and the board refuses a frame that
would not fit. Packets may be of any length, since they need not fit in a frame.

The request stream is a series of runs: a byte with the count of beats less one in bits 4:0, their
TUSER in bits 6:5 and TLAST for the final one in bit 7, and then each beat's TDATA. The response
stream is each word's TDATA, with c0 after each response; c0 and db in the data are sent as db e0
and db fb.

This frame, with tag 7 in session 1234, carries a sentence of the tokens 04 and 7e:

    7e 02 07 34 12 00 00 00 00 ff 81 04 7d 5e bf eb d8 b0 7e
"""

from __future__ import annotations

import enum
import itertools
import operator
import struct
import zlib
from typing import NamedTuple

from pysim.errors import ParsegateError
from pysim.wire.protocol import Kind, Request

VERSION = 1
BUFFER_BYTES = 1024
"""The size of each of the board's two buffers."""
POSITIONS = 2 * BUFFER_BYTES
"""Positions in the streams are sent modulo this, which tells a full buffer from an empty one."""
CHECK_BYTES = 4

RUN_BITS = 5
"""A run of beats begins with one byte: their count less one, their TUSER, and TLAST at the top."""
FLIP = 0x20

HEADER = struct.Struct("<BBHHHB")
"""Of a host's frame: operation, tag, session, its payload's position, response bytes received, and
the most that the reply may carry, in units of `LIMIT_UNIT` bytes."""
LIMIT_UNIT = 4
TRAILER = struct.Struct("<HH")
"""Of a board's frame: request bytes accepted into the buffer, and taken from it by the core."""
GREETING = struct.Struct("<B?8s")
"""Protocol version, whether the core was ever sent a command, and build ID."""


class Operation(enum.IntEnum):
    OPEN = 0x01  # reset the core and both streams, and begin a session
    DATA = 0x02
    OPENED = 0x81
    ANSWER = 0x82
    LOST = 0x83  # the session is not the board's: it was reset


class Delimiting(NamedTuple):
    """Byte stuffing: `end` closes a packet, and inside it `escape` marks a byte XORed with FLIP."""

    end: int
    escape: int

    def wrap(self, packet: bytes) -> bytes:
        for special in (self.escape, self.end):
            packet = packet.replace(bytes([special]), bytes([self.escape, special ^ FLIP]))
        return packet + bytes([self.end])

    def take(self, stream: bytearray) -> list[bytes]:
        """Remove the whole packets from the front of `stream`."""
        length = stream.rfind(self.end) + 1
        packets = bytes(stream[:length])
        del stream[:length]
        return [self._unwrap(packet) for packet in packets.split(bytes([self.end]))[:-1]]

    def _unwrap(self, packet: bytes) -> bytes:
        if self.escape in packet:
            for special in (self.end, self.escape):
                packet = packet.replace(bytes([self.escape, special ^ FLIP]), bytes([special]))
        return packet


FRAMES = Delimiting(0x7E, 0x7D)
RESPONSES = Delimiting(0xC0, 0xDB)


class Reply(NamedTuple):
    operation: int
    tag: int
    payload: bytes
    accepted: int
    taken: int


def host_frame(
    operation: int,
    tag: int,
    session: int,
    sent: int = 0,
    received: int = 0,
    payload: bytes = b"",
    limit: int = BUFFER_BYTES,
) -> bytes:
    """A frame for the line. Its first byte ends whatever noise the board has heard."""
    units = min(limit // LIMIT_UNIT, 0xFF)
    body = HEADER.pack(operation, tag, session, sent % POSITIONS, received % POSITIONS, units)
    body += payload
    return bytes([FRAMES.end]) + FRAMES.wrap(body + _check(body))


def read_reply(frame: bytes) -> Reply | None:
    """None if the frame is damaged, or is not a board's."""
    body, check = frame[:-CHECK_BYTES], frame[-CHECK_BYTES:]
    if len(body) < 2 + TRAILER.size or check != _check(body) or body[0] < Operation.OPENED:
        return None
    trailer = TRAILER.unpack(body[-TRAILER.size :])
    return Reply(body[0], body[1], body[2 : -TRAILER.size], *trailer)


def request_bytes(request: Request, width: int) -> bytes:
    """A request as runs of beats of one kind, for a TDATA of `width` bits."""
    if not request:
        raise ParsegateError("a request needs at least one beat")
    size, longest = width // 8, 1 << RUN_BITS
    stream = bytearray()
    for kind, beats in itertools.groupby(request, operator.itemgetter(1)):
        if not 0 <= kind <= Kind.COMMAND:
            raise ParsegateError(f"TUSER is from 0 to {Kind.COMMAND:d}, not {kind}")
        try:
            data = b"".join([int(data).to_bytes(size, "little") for data, _ in beats])
        except OverflowError:
            raise ParsegateError(f"a beat does not fit the core's {width} bits") from None
        for start in range(0, len(data), longest * size):
            run, head = data[start : start + longest * size], len(stream)
            stream.append(kind << RUN_BITS | len(run) // size - 1)
            stream += run
    stream[head] |= 0x80
    return bytes(stream)


def response_words(packet: bytes, width: int) -> list[int]:
    size = width // 8
    if size == 1:
        return list(packet)
    return [int.from_bytes(packet[at : at + size], "little") for at in range(0, len(packet), size)]


def _check(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(CHECK_BYTES, "little")
