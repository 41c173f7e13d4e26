"""Cutting rules to two symbols."""

from __future__ import annotations

from collections.abc import Sequence


class Prefixes:
    """Numbers from `first` on, one for each distinct beginning of two or more symbols."""

    def __init__(self, first: int) -> None:
        self._first = first
        self.pairs: dict[tuple[int, int], int] = {}
        """Each beginning's number, by that of the one before it and by its last symbol."""

    def chain(self, symbols: Sequence[int]) -> list[int]:
        """The number of each beginning of `symbols`, shortest first. One symbol is its own."""
        chain, pairs = list(symbols[:1]), self.pairs
        for symbol in symbols[1:]:
            chain.append(pairs.setdefault((chain[-1], symbol), self._first + len(pairs)))
        return chain
