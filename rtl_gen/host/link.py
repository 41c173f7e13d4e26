"""The host driver: requests in, responses out, each exactly once, over a line that may fail."""

from __future__ import annotations

import functools
import secrets
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import NamedTuple

from pysim.errors import ParsegateError
from pysim.wire import framing
from pysim.wire.bus import PLAIN, Bus
from pysim.wire.framing import BUFFER_BYTES, CHECK_BYTES, GREETING, POSITIONS, Operation, Reply
from pysim.wire.protocol import Kind, Request
from rtl_gen.flow.boards import FAST_BAUD, SAFE_BAUD
from rtl_gen.host.line import Line

DEFAULT_TIMEOUT = 5.0
_SMALLEST_PAYLOAD = 32
_MAX_RESETS = 10  # in a row, with no response between them
_FEWEST_CLOCKS_PER_EXCHANGE = 900  # the 23 bytes of two empty frames, at four clocks a bit


class Expected(NamedTuple):
    """What the host must know of the design on the board."""

    build_id: str
    """The whole ID, or its first half, which stands for the design under any module name."""
    input_width: int
    output_width: int
    patience: int
    bus: Bus = PLAIN


@dataclass(slots=True)
class _Ticket:
    data: bytes
    response: list[int] | None = None


class BoardLink(AbstractContextManager["BoardLink"]):
    """A session with a board. Opening it checks the build ID and resets the core."""

    commanded: bool
    """Whether the core was sent a command, such as a weight, before this session began."""
    build_id: str
    baud: int

    def __init__(
        self,
        port: str,
        expected: Expected,
        baud: int | None = None,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> None:
        self.resets = 0
        self._expected = expected
        self.timeout = timeout
        self._unanswered: deque[_Ticket] = deque()
        self._has_commands = False
        self._fruitless_resets = self._idle_exchanges = 0
        self._payload_limit = _SMALLEST_PAYLOAD
        self._failure: str | None = "the link is not open"
        self._line = Line(port, timeout)
        try:
            self._open([baud] if baud else [FAST_BAUD, SAFE_BAUD])
        except BaseException:
            self.close()
            raise

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._failure = "the link is closed"
        self._line.close()

    @property
    def retries(self) -> int:
        """How many frames had to be sent again."""
        return self._line.retries

    def exchange(
        self, requests: Iterable[Request], at_hand: Callable[[], bool] = lambda: True
    ) -> Iterator[list[int]]:
        """The response to each request, in order.

        Requests are read ahead to fill the frames. If getting the next one may block, `at_hand`
        says whether it would not; the responses that are owed then come first.
        """
        tickets: deque[_Ticket] = deque()
        source: Iterator[Request] | None = iter(requests)
        bad_input: ParsegateError | None = None
        while source or tickets:
            while source and (not tickets or (len(self._outbox) < BUFFER_BYTES and at_hand())):
                try:
                    tickets.append(self._submit(next(source)))
                except StopIteration:
                    source = None
                except ParsegateError as error:
                    source, bad_input = None, error
            if tickets and tickets[0].response is None:
                self._trade_frames()
            while tickets and (response := tickets[0].response) is not None:
                tickets.popleft()
                yield response
        if bad_input:
            raise bad_input

    def _submit(self, request: Request) -> _Ticket:
        self._expected.bus.checked(request)
        ticket = _Ticket(framing.request_bytes(request, self._expected.input_width))
        self._has_commands = self._has_commands or Kind.COMMAND in [kind for _, kind in request]
        self._unanswered.append(ticket)
        self._outbox += ticket.data
        return ticket

    def _open(self, bauds: list[int]) -> None:
        self._session = 1 + secrets.randbelow(0xFFFF)
        greeting = self._greeting(bauds)
        if greeting[:1] != bytes([framing.VERSION]) or len(greeting) != GREETING.size:
            raise self._failed("the board speaks another version of the protocol; build it again")
        _, self.commanded, build_id = GREETING.unpack(greeting)
        self.build_id, wanted = build_id.hex(), self._expected.build_id
        if not self.build_id.startswith(wanted):
            raise self._failed(
                f"the board holds build {self.build_id}, not {wanted:.<16}; program it with this "
                "design, or name the bundle that it was built from with --bundle"
            )
        self._outbox = bytearray().join(ticket.data for ticket in self._unanswered)
        self._inbox = bytearray()
        self._accepted = self._received = self._buffered = 0
        self._failure = None

    def _greeting(self, bauds: list[int]) -> bytes:
        def frame(tag: int, attempt: int) -> bytes:
            return framing.host_frame(Operation.OPEN, tag, self._session)

        rates = [baud for baud in bauds if self._line.set_baud(baud)]
        if not rates:
            raise self._failed(f"this port cannot run at {bauds[0]:,} baud")
        deadline = time.monotonic() + self.timeout
        turn = 0
        while (left := deadline - time.monotonic()) > 0:
            self.baud = rates[turn % len(rates)]
            self._line.set_baud(self.baud)
            reply = self._line.ask(frame, min(left, 0.1 * 2 ** (turn // len(rates))))
            if reply and reply.operation == Operation.OPENED:
                return reply.payload
            turn += 1
        tried = " or ".join(f"{rate:,}" for rate in rates)
        raise self._failed(
            f"no Parsegate board answers at {tried} baud; check that it is programmed, that this "
            "is its UART and not its JTAG port, and --baud"
        )

    def _trade_frames(self) -> None:
        if self._failure:
            raise self._failed(self._failure)
        # The checksum passes through the board's buffer too.
        room = max(0, BUFFER_BYTES - CHECK_BYTES - self._buffered)
        started = time.monotonic()
        reply = self._line.ask(functools.partial(self._data_frame, room), self.timeout)
        if reply is None:
            raise self._failed(
                f"no sound reply for {self.timeout:g} s; check the cable, or raise --timeout for "
                "a slow virtual board"
            )
        if reply.operation == Operation.LOST:
            self._recover()
            return
        self._absorb(reply)
        if time.monotonic() - started < self.timeout / 10:
            self._payload_limit = min(2 * self._payload_limit, BUFFER_BYTES)

    def _data_frame(self, room: int, tag: int, attempt: int) -> bytes:
        if attempt:  # Shorter frames, both ways, have a better chance.
            self._payload_limit = max(self._payload_limit // 2, _SMALLEST_PAYLOAD)
        payload = bytes(self._outbox[: min(room, self._payload_limit)])
        return framing.host_frame(
            Operation.DATA,
            tag,
            self._session,
            self._accepted,
            self._received,
            payload,
            self._payload_limit,
        )

    def _absorb(self, reply: Reply) -> None:
        accepted = (reply.accepted - self._accepted) % POSITIONS
        buffered = (reply.accepted - reply.taken) % POSITIONS
        if reply.operation != Operation.ANSWER or accepted > len(self._outbox):
            raise self._failed("the board's reply makes no sense; program it again")
        moved = accepted or reply.payload or buffered != self._buffered
        self._idle_exchanges = 0 if moved else self._idle_exchanges + 1
        if self._idle_exchanges > 8 + 2 * self._expected.patience // _FEWEST_CLOCKS_PER_EXCHANGE:
            raise self._failed(
                "the core has stopped answering; check the bundle with `parsegate verify`"
            )
        del self._outbox[:accepted]
        self._accepted += accepted
        self._buffered = buffered
        self._received += len(reply.payload)
        self._inbox += reply.payload
        if framing.RESPONSES.end in reply.payload:
            for packet in framing.RESPONSES.take(self._inbox):
                if not self._unanswered:
                    raise self._failed(
                        "the core answered no request; check it with `parsegate verify`"
                    )
                words = framing.response_words(packet, self._expected.output_width)
                self._unanswered.popleft().response = words
            self._fruitless_resets = 0

    def _recover(self) -> None:
        """Begin again after a reset of the board, if it cannot have lost anything that matters."""
        self.resets += 1
        self._fruitless_resets += 1
        if self._fruitless_resets > _MAX_RESETS:
            raise self._failed("the board keeps being reset, or another program is using it")
        known = self.commanded
        if not self._has_commands:
            self._open([self.baud])
        if self._has_commands or self.commanded != known:
            raise self._failed(
                "the board was reset, and may have lost what was loaded into it; run again"
            )

    def _failed(self, cause: str) -> ParsegateError:
        """An error to raise, now and on any later use of the link."""
        self._failure = cause
        return ParsegateError(cause, self._line.location)
