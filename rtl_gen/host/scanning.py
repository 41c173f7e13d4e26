"""Scanning an endless stream through a carrier that takes only whole requests."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from pysim.wire.matches import matches_in
from pysim.wire.protocol import Beat, Carrier, carried

_WINDOW_TOKENS = 4096


def scan_in_windows(
    pieces: Iterable[Sequence[int]], max_len: int, carry: Carrier, *, distances: bool = False
) -> Iterator[tuple[int, ...]]:
    """The end and length of each match, and if asked its distance."""
    overlap, size = max_len - 1, max(_WINDOW_TOKENS, 8 * max_len)

    def windows() -> Iterator[tuple[list[int], int, int]]:
        # No match spans two requests, so each begins with the end of the one before.
        window: list[int] = []
        position = 0
        for piece in pieces:
            for first in range(0, len(piece), size):
                known, fresh = window[max(len(window) - overlap, 0) :], piece[first : first + size]
                window = [*known, *fresh]
                yield window, position - len(known), position
                position += len(fresh)

    answers = carried(carry, windows(), lambda window: list(map(Beat, window[0])))
    for (_, start, reported), response, _ in answers:
        found = matches_in(response, distances=distances)
        yield from ((start + end, *rest) for end, *rest in found if start + end > reported)
