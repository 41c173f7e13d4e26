"""The words in which a scanning core reports its matches."""

from collections.abc import Iterator

from pysim.wire.protocol import STATUS_BITS, Response, Status

LENGTH_BITS = 16
END_BITS = 40


def match_word(end: int, length: int, distance: int = 0) -> int:
    status = Status.NEAR_MISS if distance else Status.ACCEPT if length else Status.REJECT
    upper = distance << END_BITS | end % (1 << END_BITS)
    return (upper << LENGTH_BITS | length) << STATUS_BITS | status


def matches_in(response: Response, *, distances: bool = False) -> Iterator[tuple[int, ...]]:
    """The end and length of each match, and if asked its distance."""
    for word in response:
        upper, length = divmod(word >> STATUS_BITS, 1 << LENGTH_BITS)
        distance, end = divmod(upper, 1 << END_BITS)
        if length:
            yield (end, length, distance) if distances else (end, length)
