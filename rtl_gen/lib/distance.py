"""From a bit for each distance to the word of `pysim.wire.distance`."""

from __future__ import annotations

from collections.abc import Sequence

from amaranth import Cat, Const, Mux, Value

from pysim.wire.protocol import STATUS_BITS, STATUS_CODE_BITS, Status
from rtl_gen.lib.intake import Intake


def least(within: Sequence[Value], choices: Sequence[Value], otherwise: Value) -> Value:
    """The choice of the lowest distance whose bit is set."""
    for found, choice in reversed(list(zip(within, choices, strict=True))):
        otherwise = Mux(found, choice, otherwise)
    return otherwise


def early_status(intake: Intake, empty_distance: int | None) -> Value:
    """The intake's status, but NEAR_MISS for the empty sentence if that is one."""
    if not empty_distance:
        return intake.status
    return Mux(intake.known & (intake.status == Status.REJECT), Status.NEAR_MISS, intake.status)


def is_open(status: Value) -> Value:
    """Whether a repair may yet overrule this early status."""
    return status.matches(Status.REJECT, Status.UNKNOWN_TOKEN)


def outcome(status: Value, within: Sequence[Value], empty_distance: int | None) -> Value:
    """The status, with the distance right above it, in as few bits as hold them."""
    width = (len(within) - 1).bit_length()
    found = [
        Cat(
            Const(Status.NEAR_MISS if count else Status.ACCEPT, STATUS_CODE_BITS),
            Const(count, width),
        )
        for count in range(len(within))
    ]
    early = Cat(status, Mux(status == Status.NEAR_MISS, Const(empty_distance or 0, width), 0))
    return Mux(is_open(status), least(within, found, early), early)


def as_word(packed: Value) -> Value:
    return Cat(
        packed[:STATUS_CODE_BITS],
        Const(0, STATUS_BITS - STATUS_CODE_BITS),
        packed[STATUS_CODE_BITS:],
    )
