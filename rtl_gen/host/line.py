"""A serial port, and the asking of one question on it until a sound reply comes."""

from __future__ import annotations

import contextlib
import errno
import os
import secrets
import sys
import time
from collections.abc import Callable, Iterator

import serial

from pysim.errors import Location, ParsegateError
from pysim.wire.framing import BUFFER_BYTES, FRAMES, Reply, read_reply

# pyserial's own exceptions are OSErrors, but it lets those of termios through.
_PORT_ERRORS: tuple[type[Exception], ...]
_PORT_ERRORS = (OSError, ValueError, OverflowError, NotImplementedError)
if sys.platform != "win32":
    import termios

    _PORT_ERRORS += (termios.error,)

_POLL_SECONDS = 0.004
_FIRST_DELAY = 0.02  # a USB adapter may hold bytes back for 16 ms
_LAST_CHANCE = 0.05
_LONGEST_FRAME = 2 * (BUFFER_BYTES + 16)  # with every byte escaped
_ADVICE = {
    errno.ENOENT: "no such port; `python -m serial.tools.list_ports` lists them",
    errno.EACCES: "permission denied; on Linux, join the group that owns it, such as dialout",
    errno.EAGAIN: "another program is using this port",
    errno.EBUSY: "another program is using this port",
}


class Line:
    def __init__(self, name: str, timeout: float) -> None:
        self.location = Location(name)
        self.retries = 0
        self._tag = secrets.randbelow(256)
        self._delay = _FIRST_DELAY
        """The longest silence before a recent reply."""
        with self._port_errors("cannot open as a serial port"):
            self._port = serial.Serial(
                name, timeout=_POLL_SECONDS, write_timeout=timeout, exclusive=True
            )
        # Only some of Linux's drivers know this, and it only saves time.
        with contextlib.suppress(AttributeError, *_PORT_ERRORS):
            self._port.set_low_latency_mode(True)

    def close(self) -> None:
        self._port.close()

    def set_baud(self, baud: int) -> bool:
        """Whether the port has this rate."""
        try:
            self._port.baudrate = baud
        except _PORT_ERRORS:
            return False
        return True

    def ask(self, frame_for: Callable[[int, int], bytes], seconds: float) -> Reply | None:
        """Send `frame_for(tag, attempt)` until a reply has that tag, or None after `seconds`."""
        self._tag = (self._tag + 1) % 256
        deadline = time.monotonic() + seconds
        patience = 3 * self._delay + _POLL_SECONDS
        attempt = 0
        with self._port_errors("the port failed"):
            while True:
                frame = frame_for(self._tag, attempt)
                self._port.write(frame)
                sending = 10 * len(frame) / self._port.baudrate
                # The deadline may have passed only because this process was suspended.
                latest = max(deadline, time.monotonic() + sending + _LAST_CHANCE)
                reply, silent = self._listen(sending, min(patience, seconds / 3), latest)
                if reply:
                    return reply
                if time.monotonic() > deadline:
                    return None
                attempt += 1
                self.retries += 1
                # A slow board needs longer waits; a noisy line needs many attempts.
                patience *= 1.5 if silent else 1.1

    def _listen(
        self, sending: float, patience: float, deadline: float
    ) -> tuple[Reply | None, bool]:
        """The reply, unless the line falls quiet or only babbles; and whether nothing was heard."""
        heard, total, longest = bytearray(), 0, 0.0
        since = time.monotonic() + sending
        while total < 4 * _LONGEST_FRAME:
            before = time.monotonic()
            chunk = self._port.read(self._port.in_waiting or 1)
            if chunk:
                longest, since = max(longest, before - since), max(since, time.monotonic())
                heard += chunk
                total += len(chunk)
                for reply in map(read_reply, FRAMES.take(heard)):
                    if reply and reply.tag == self._tag:
                        self._delay = max(longest, 0.9 * self._delay)
                        return reply, False
            elif before - since > patience:
                break
            if before > deadline:
                break
        return None, total == 0

    @contextlib.contextmanager
    def _port_errors(self, what: str) -> Iterator[None]:
        try:
            yield
        except _PORT_ERRORS as error:
            number = getattr(error, "errno", None) or 0
            cause = _ADVICE.get(number, f"{what}: {os.strerror(number) if number else error}")
            raise ParsegateError(cause, self.location) from None
