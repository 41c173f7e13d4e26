"""The words that follow the status when rules are reported."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from pysim.grammar.model import Span
from pysim.graphs import set_bits
from pysim.wire.protocol import Response, bus_width


class SlotFormat:
    """One word for each span of any reported rule, by start and then by length.

    From its low end, a word holds the start, the length, and a bit for each reported rule.
    """

    def __init__(self, reported: Sequence[int], max_len: int) -> None:
        self.reported = reported
        self.field_bits = bus_width(max_len.bit_length())
        self.width = bus_width(2 * self.field_bits + len(reported))

    def words(self, spans: Iterable[Span]) -> list[int]:
        bit_of = {symbol: bit for bit, symbol in enumerate(self.reported)}
        rules: dict[tuple[int, int], int] = defaultdict(int)
        for symbol, start, length in spans:
            if symbol in bit_of:
                rules[start, length] |= 1 << bit_of[symbol]
        return [
            start | length << self.field_bits | mask << 2 * self.field_bits
            for (start, length), mask in sorted(rules.items())
        ]

    def spans(self, words: Response) -> set[Span]:
        spans = set()
        for word in words:
            rest, start = divmod(word, 1 << self.field_bits)
            mask, length = divmod(rest, 1 << self.field_bits)
            spans |= {(self.reported[bit], start, length) for bit in set_bits(mask)}
        return spans
