"""The time that a proof may take."""

from __future__ import annotations

import time


class LimitError(Exception):
    """The proof ran out of time or memory, so nothing is known about the claim in hand."""


class InconclusiveError(Exception):
    """The core does something that a sound one does not, but no wrong response has been found."""


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds
        self.missed = LimitError(f"out of time after {seconds:g} s")

    def remaining(self) -> float:
        """The seconds left. If there are none, raises `LimitError`."""
        if (seconds := self._end - time.monotonic()) <= 0:
            raise self.missed
        return seconds
