"""How sentences of bytes travel on a packet bus: wide beats, headers, delimiters and filtering.

A request is still a list of tokens, one for each byte of a packet, and gets one response. That of
a filter is its verdict, and then the bytes that it passes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from pysim.errors import ParsegateError
from pysim.wire.protocol import Beat, Kind, Request, Response, Status, status_of

MAX_WIDTH = 64
MAX_USER_BITS = 256
MAX_OFFSET = 65_535
BUFFER_BEATS = (64, 65_536)


class Transfer(NamedTuple):
    """TDATA, TKEEP, TUSER and TLAST at one clock."""

    data: int
    keep: int
    user: int
    last: bool


@dataclass(frozen=True)
class Bus:
    """Each field but the last is the option of the same name."""

    width: int = 1
    filter: bool = False
    user_bits: int = 2
    buffer: int = 4096
    offset: int = 0
    delimiter: int | None = None
    flag_bits: int = field(default=0, compare=False)
    """If any, a response word is a token and then these bits, which leave on `m_axis_tuser`."""

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Bus:
        bus = cls(**{name: settings[name] for name in BUS_OPTIONS if name in settings})
        bus._check()
        return bus

    def _check(self) -> None:
        limits = {
            "width": (1, MAX_WIDTH),
            "user_bits": (1, MAX_USER_BITS),
            "buffer": BUFFER_BEATS,
            "offset": (0, MAX_OFFSET),
            **({} if self.delimiter is None else {"delimiter": (0, 0xFF)}),
        }
        for name, (low, high) in limits.items():
            value = getattr(self, name)
            if type(value) is not int or not low <= value <= high:
                flag = name.replace("_", "-")
                raise ParsegateError(f"--{flag} takes {low:,} to {high:,}, not {value!r}")
        if self.buffer.bit_count() > 1:
            raise ParsegateError(f"--buffer takes a power of two, not {self.buffer}")
        if self.user_bits != Bus.user_bits and not self.filter:
            raise ParsegateError("--user-bits needs --filter")
        if self.buffer != Bus.buffer and not (self.filter or self.wide):
            raise ParsegateError("--buffer needs --filter or --width")
        if self.filter and self.offset >= self.capacity:
            raise ParsegateError(
                f"--offset {self.offset} skips all that the filter can hold; raise --buffer"
            )

    @property
    def plain(self) -> bool:
        """Whether a beat is one token, whose kind is on TUSER, and a packet is one sentence."""
        return self == PLAIN

    @property
    def wide(self) -> bool:
        return self.width > 1

    @property
    def reads_user(self) -> bool:
        """Whether TUSER can say that a beat is EMPTY."""
        return not self.filter and self.delimiter is None

    @property
    def capacity(self) -> int:
        """The bytes of the longest packet that a filter can pass."""
        return self.buffer * self.width

    @property
    def patience(self) -> int:
        """More clocks than its lanes and buffers can add to a core's silence."""
        stored = self.capacity if self.wide or self.filter else 0
        return 0 if self.plain else 2 * stored + 8 * self.width + 64

    def packet_bytes(self, length: int) -> int:
        """Of the packet for a sentence of this length, with its header and delimiter."""
        return self.offset + length + (self.delimiter is not None)

    def data_widths(self, token_bits: int, word_bits: int) -> tuple[int, int]:
        """Of TDATA in and out."""
        beat_bits = token_bits * self.width
        if self.flag_bits:
            return beat_bits, token_bits
        return beat_bits, beat_bits if self.filter else word_bits

    def packet(self, request: Request) -> bytes:
        """The bytes that carry a request, with the delimiter."""
        if fault := self.fault(request):
            raise ParsegateError(fault)
        ending = [] if self.delimiter is None else [self.delimiter]
        return bytes([*bytes_in(request), *ending])

    def checked(self, request: Request) -> Request:
        if not self.plain:
            self.packet(request)
        return request

    def fault(self, request: Request) -> str | None:
        """Why a packet cannot carry this request, if so."""
        if [kind for _, kind in request] == [Kind.EMPTY]:
            if self.filter and not self.wide and self.delimiter is None:
                return "a filter has no empty packet without --width or --delimiter"
        elif any(kind != Kind.TOKEN for _, kind in request):
            return "with --width, --filter, --offset or --delimiter, a position has only one byte"
        elif self.delimiter in bytes_in(request):
            return f"a sentence cannot hold the delimiter, {self.delimiter:#04x}"
        return None

    def transfers(self, request: Request) -> list[Transfer]:
        """The fewest beats that carry a request."""
        if self.plain:
            final = len(request) - 1
            return [Transfer(data, 1, kind, n == final) for n, (data, kind) in enumerate(request)]
        packet, width = self.packet(request), self.width
        pieces = [packet[at : at + width] for at in range(0, len(packet), width)] or [b""]
        user = Kind.EMPTY if self.reads_user and not packet else Kind.TOKEN
        return [
            Transfer(int.from_bytes(piece, "little"), (1 << len(piece)) - 1, user, n == len(pieces))
            for n, piece in enumerate(pieces, 1)
        ]

    def kept(self, data: int, keep: int) -> list[int]:
        """The bytes of one beat."""
        return [byte for n, byte in enumerate(data.to_bytes(self.width, "little")) if keep >> n & 1]

    def golden(self, parse: Callable[[Request], Response]) -> Callable[[Request], Response]:
        """The responses on this bus, from those of a core on the plain one."""

        def respond(request: Request) -> Response:
            packet = self.packet(request)
            if self.filter and len(packet) > self.capacity:
                return [Status.TOO_LONG]
            response = parse(request_of(bytes_in(request)[self.offset :]))
            if not self.filter:
                return response
            status = status_of(response)
            return [status, *packet] if status == Status.ACCEPT else [status]

        return parse if self.plain else respond


PLAIN = Bus()
BUS_OPTIONS = tuple(each.name for each in fields(Bus) if each.compare)


def bytes_in(request: Request) -> list[int]:
    return [data for data, kind in request if kind == Kind.TOKEN]


def request_of(packet: Iterable[int]) -> Request:
    return [Beat(byte) for byte in packet] or [Beat(0, Kind.EMPTY)]
