"""Where the chart keeps each span, and how many clocks it takes to fill.

Spans are filled in rows of one length, shortest first, and from left to right. A row needs only
the rows before it, so the pipeline drains only where a row is too short to hide its latency.

A span can be read five clocks after its last split. The next sentence's tokens are decoded and
queued meanwhile. One memory holds the symbols that can be a left part, and another those that can
be a right part, so both parts of a split are read in one clock.
"""

from __future__ import annotations

import itertools
from dataclasses import dataclass

REUSE_DISTANCE = 5
"""Clocks from the last split of a span to the first split that can read it."""


@dataclass(frozen=True)
class ChartPlan:
    max_len: int
    ring: bool
    """Whether spans run over a seam and round again; see `contexts`."""

    @property
    def row_addresses(self) -> list[int]:
        """The address of the span at start 0, for each length from 1; the others follow it.

        There is one memory for left parts and one for right parts. Without a ring, a row's last
        span is never a left part and its first never a right part, so rows overlap by one.
        """
        lengths = range(1, self.max_len)
        strides = (self.max_len + 1 if self.ring else self.max_len - n for n in lengths)
        return [0, *itertools.accumulate(strides)]

    @property
    def depth(self) -> int:
        return self.row_addresses[-1] + (self.max_len + 1 if self.ring else 1)

    def clocks(self, length: int) -> int:
        """From one sentence of this many tokens to the next, if the streams never wait."""
        drain = REUSE_DISTANCE - 1
        total = length + 1  # the tokens, then a clock to set the counters and to add the seam
        wait = drain if self.ring else drain - 1
        for splits in range(1, length):
            spans = length + 1 if self.ring else length - splits
            total += wait + spans * splits
            # The next row begins by reading this row's second span.
            wait = max(drain - (spans - 2) * splits, 0)
        if self.ring:
            return total + drain + length * (length + 1) // 2
        return total + 1
