"""What the simulators report of the shell's ports."""

from __future__ import annotations

from typing import NamedTuple


class Started(NamedTuple):
    """The first beat of a request was taken."""

    clock: int


class WordEvent(NamedTuple):
    """A word of a response came out."""

    clock: int
    data: int
    last: bool
    keep: int = 1


class VerdictEvent(NamedTuple):
    """A filter gave a packet's status. If it passes, its first beat comes out at the same clock."""

    clock: int
    status: int


Event = Started | WordEvent | VerdictEvent


class CoreHangError(RuntimeError):
    """A core owed a response and stayed silent past its design's patience."""
