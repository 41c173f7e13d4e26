"""The words in which a scanning core reports its matches."""

from collections.abc import Iterator

from pysim.wire.protocol import STATUS_BITS, Response, Status

LENGTH_BITS = 16
END_BITS = 40


def match_word(end: int, length: int) -> int:
    status = Status.ACCEPT if length else Status.REJECT
    return ((end % (1 << END_BITS)) << LENGTH_BITS | length) << STATUS_BITS | status


def matches_in(response: Response) -> Iterator[tuple[int, int]]:
    """The end and length of each match."""
    fields = (divmod(word >> STATUS_BITS, 1 << LENGTH_BITS) for word in response)
    return ((end, length) for end, length in fields if length)
