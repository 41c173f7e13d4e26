"""Decoding a token into the classes that hold it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from amaranth import Cat, Module, Signal, Value

from rtl_gen.lib.words import joined

_NIBBLE = 4  # what one LUT can decode


def memberships(m: Module, token: Value, classes: Sequence[Iterable[int]]) -> list[Value]:
    """For each class, whether it holds the token of one clock ago."""
    shapes = [rectangles(tokens) for tokens in classes]
    count = max((high.bit_length() for shape in shapes for high, _ in shape), default=1)
    low, high = token[:_NIBBLE], token[_NIBBLE:]
    lows, highs = Signal(1 << _NIBBLE), Signal(count)
    m.d.comb += [lows.eq(1 << low), highs.eq(joined([high == n for n in range(count)]))]
    sides: dict[tuple[bool, int], Signal] = {}

    def side(is_high: bool, mask: int) -> Signal:
        if (is_high, mask) not in sides:
            sides[is_high, mask] = Signal(name=f"side{len(sides)}", reset_less=True)
            m.d.sync += sides[is_high, mask].eq(((highs if is_high else lows) & mask).any())
        return sides[is_high, mask]

    return [Cat(side(True, high) & side(False, low) for high, low in each).any() for each in shapes]


def rectangles(tokens: Iterable[int]) -> list[tuple[int, int]]:
    """A set of tokens as a union of products: a mask of high parts with a mask of low nibbles."""
    lows_of: dict[int, int] = defaultdict(int)
    for token in sorted(tokens):
        lows_of[token >> _NIBBLE] |= 1 << token % (1 << _NIBBLE)
    highs_of: dict[int, int] = defaultdict(int)
    for high, lows in lows_of.items():
        highs_of[lows] |= 1 << high
    return [(highs, lows) for lows, highs in highs_of.items()]
