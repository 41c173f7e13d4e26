"""Faults for a virtual board's serial line."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterable

from pysim.errors import ParsegateError
from pysim.wire.framing import FRAMES

# Events on the way to the board, beside the bytes; virtual.v acts them out.
SETTLE, RESET, BREAK = 0x100, 0x101, 0x200

LINE_FAULTS = ("flip", "drop", "repeat", "insert", "delimiter", "burst", "gap", "break")
FAULTS = (*LINE_FAULTS, "reset")


class Noise:
    """Strikes each byte, in either direction, with chance `rate`. `injected` counts by kind."""

    def __init__(self, rate: float, seed: int = 0, kinds: Iterable[str] = LINE_FAULTS) -> None:
        self.kinds = list(kinds)
        if not 0 <= rate <= 1:
            raise ParsegateError(f"the rate of faults is from 0 to 1, not {rate}")
        if not self.kinds or not set(self.kinds) <= set(FAULTS):
            raise ParsegateError(f"choose faults from {', '.join(FAULTS)}")
        self.rate = rate
        self.injected: Counter[str] = Counter()
        self._rng = random.Random(seed)

    def disturb(self, data: bytes, *, to_board: bool) -> list[int]:
        rng = self._rng
        kinds = [kind for kind in self.kinds if to_board or kind not in ("break", "reset")]
        events: list[int] = []
        skip = 0
        for byte in data:
            if skip:
                skip -= 1
            elif kinds and rng.random() < self.rate:
                kind = rng.choice(kinds)
                self.injected[kind] += 1
                skip = rng.randint(1, 16) if kind in ("burst", "gap") else 0
                events += self._in_place_of(byte, kind, skip + 1)
            else:
                events.append(byte)
        return events

    def _in_place_of(self, byte: int, kind: str, length: int) -> list[int]:
        rng = self._rng
        return {
            "flip": [byte ^ 1 << rng.randrange(8)],
            "drop": [],
            "repeat": [byte, byte],
            "insert": [rng.randrange(256), byte],
            "delimiter": [rng.choice(FRAMES), byte],
            "burst": list(rng.randbytes(length)),
            "gap": [],
            "break": [BREAK + rng.randint(1, 100), byte],
            "reset": [RESET, byte],
        }[kind]
