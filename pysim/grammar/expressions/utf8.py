"""Sets of characters as strict UTF-8: no overlong form, no surrogate, nothing past U+10FFFF."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

MAX_CODE_POINT = 0x10FFFF

Range = tuple[int, int]  # both ends included

# Within each, all characters take the same number of bytes. The gap holds the surrogates.
_ENCODABLE = ((0, 0x7F), (0x80, 0x7FF), (0x800, 0xD7FF), (0xE000, 0xFFFF), (0x10000, 0x10FFFF))


def byte_mask(low: int, high: int) -> int:
    """A set of bytes as a mask, with bit n for the byte n."""
    return (2 << high) - (1 << low)


def merge(ranges: Iterable[Range]) -> list[Range]:
    """The same characters as sorted ranges that neither overlap nor touch."""
    merged: list[Range] = []
    for low, high in sorted(ranges):
        if merged and low <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(high, merged[-1][1])
        else:
            merged.append((low, high))
    return merged


def complement(ranges: Iterable[Range]) -> list[Range]:
    gaps = []
    low = 0
    for start, end in [*merge(ranges), (MAX_CODE_POINT + 1, MAX_CODE_POINT + 1)]:
        if low < start:
            gaps.append((low, start - 1))
        low = end + 1
    return gaps


def byte_patterns(ranges: Iterable[Range]) -> list[tuple[int, ...]]:
    """Sequences of byte masks. Each character in `ranges` matches exactly one of them."""
    patterns = [
        pattern
        for low, high in merge(ranges)
        for first, last in _ENCODABLE
        if low <= last and first <= high
        for pattern in _split(max(low, first), min(high, last))
    ]
    for position in (3, 2, 1, 0):
        patterns = _join(patterns, position)
    return patterns


def _split(low: int, high: int) -> Iterator[tuple[int, ...]]:
    """Cut a range until each byte of a piece can vary freely between its ends."""
    for bits in (6, 12, 18) if high > 0x7F else ():
        tail = (1 << bits) - 1
        if low >> bits != high >> bits and (low & tail or ~high & tail):
            cut = low | tail if low & tail else (high & ~tail) - 1
            yield from _split(low, cut)
            yield from _split(cut + 1, high)
            return
    yield tuple(map(byte_mask, chr(low).encode(), chr(high).encode()))


def _join(patterns: list[tuple[int, ...]], position: int) -> list[tuple[int, ...]]:
    """Join the patterns that differ only at one position."""
    groups: dict[tuple[tuple[int, ...], tuple[int, ...]], int] = {}
    for pattern in patterns:
        if position < len(pattern):
            others = pattern[:position], pattern[position + 1 :]
            groups[others] = groups.get(others, 0) | pattern[position]
    shorter = [pattern for pattern in patterns if position >= len(pattern)]
    return shorter + [(*before, mask, *after) for (before, after), mask in groups.items()]
