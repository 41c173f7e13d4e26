"""How a command ends when it cannot finish: with a message, an exit status and no litter."""

from __future__ import annotations

import errno
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from pysim.errors import ParsegateError

FAILED = 2
_BY_SIGNAL = 128  # plus the signal's number, as shells report it
_PIPE_CLOSED = _BY_SIGNAL + 13
_STOPPING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")
_OUT_OF_MEMORY = "out of memory; try a smaller input or core, or raise the memory limit"


def guarded(command: Callable[[], int]) -> int:
    """The command's exit status. A crash must not give Python's 1, which means "rejected"."""
    if sys.stderr is None:  # `print` would send messages to standard output instead
        sys.stderr = open(os.devnull, "w")  # noqa: PTH123, SIM115
    if sys.stdout is None:
        return _fail("parsegate: standard output is closed")
    with _signals_as_interrupts() as received:
        try:
            return _flushed(command)
        except (Exception, KeyboardInterrupt) as error:
            # A library, or a tool that got the same signal, may turn it into another error.
            if received or isinstance(error, KeyboardInterrupt):
                return _fail("parsegate: interrupted", _BY_SIGNAL + [*received, signal.SIGINT][0])
            if isinstance(error, BrokenPipeError):  # the reader, such as `head`, has left
                _flush_or_discard(sys.stdout)
                return _PIPE_CLOSED
            message = _message(error)
    return _fail(message)


def _flushed(command: Callable[[], int]) -> int:
    try:
        status = command()
    except SystemExit:  # as after --help
        sys.stdout.flush()
        raise
    sys.stdout.flush()
    return status


def _message(error: BaseException) -> str:
    if isinstance(error, ParsegateError):
        return str(error) if error.location else f"parsegate: {error}"
    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
        return f"parsegate: {_OUT_OF_MEMORY}"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'parsegate: cannot write'}: {error.strerror}"
    import traceback

    return "".join([*traceback.format_exception(error), "parsegate: internal error"])


def _fail(message: str, status: int = FAILED) -> int:
    _flush_or_discard(sys.stdout)
    with suppress(OSError):
        print(message, file=sys.stderr)
    _flush_or_discard(sys.stderr)
    return status


def _flush_or_discard(stream: TextIO | None) -> None:
    """Python would otherwise try again on exit, and change the status."""
    if stream is not None:
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def _signals_as_interrupts() -> Iterator[list[int]]:
    """Unwind on `kill` as on Ctrl-C, so that drafts and scratch folders are removed."""
    received: list[int] = []

    def interrupt(number: int, _: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    numbers = [getattr(signal, name) for name in _STOPPING_SIGNALS if hasattr(signal, name)]
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    heeded = [number for number in numbers if signal.getsignal(number) is not signal.SIG_IGN]
    before = {number: signal.signal(number, interrupt) for number in heeded}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
