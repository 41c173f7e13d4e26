"""The word in which a repairing core sends its status and the distance."""

from pysim.wire.protocol import STATUS_BITS, Status

DISTANCE_BITS = 8


def distance_word(distance: int) -> int:
    return distance << STATUS_BITS | (Status.NEAR_MISS if distance else Status.ACCEPT)


def distance_in(word: int) -> int | None:
    distance, status = divmod(word, 1 << STATUS_BITS)
    return distance if status in (Status.ACCEPT, Status.NEAR_MISS) else None
