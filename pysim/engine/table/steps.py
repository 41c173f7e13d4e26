"""The pushdown automaton's steps, by classes of bytes, and the runs that may be skipped."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from pysim.automata.pushdown import PushdownAutomaton, StackOp, Transition
from pysim.engine.trie import Memo
from pysim.graphs import set_bits


def byte_range(low: int, high: int) -> int:
    """Sets of bytes are the bits of an integer."""
    return (2 << high) - (1 << low)


ALL_BYTES = byte_range(0, 0xFF)
UTF8_LEADS = byte_range(0xC2, 0xF4)
_TAIL = (0x80, 0xBF)
_UTF8_FORMS = [  # RFC 3629, section 4
    [(0xC2, 0xDF), _TAIL],
    [(0xE0, 0xE0), (0xA0, 0xBF), _TAIL],
    [(0xE1, 0xEC), _TAIL, _TAIL],
    [(0xED, 0xED), (0x80, 0x9F), _TAIL],
    [(0xEE, 0xEF), _TAIL, _TAIL],
    [(0xF0, 0xF0), (0x90, 0xBF), _TAIL, _TAIL],
    [(0xF1, 0xF3), _TAIL, _TAIL, _TAIL],
    [(0xF4, 0xF4), (0x80, 0x8F), _TAIL, _TAIL],
]


class Steps:
    """Remembers what `PushdownAutomaton.step` gives, for each set of live states."""

    def __init__(self, automaton: PushdownAutomaton) -> None:
        self.automaton = automaton
        self._labels_of: list[set[int]] = [set() for _ in automaton.entering]
        for _, _, term in automaton.terms():
            self._labels_of[term.state].add(term.tokens)
        self._labels = Memo(self._live_labels)
        self._steps: Memo[tuple[int, int, int], Transition] = Memo(lambda key: automaton.step(*key))
        self.loops = Memo(self._loops)
        self.text_loop = Memo(self._text_loop)

    def step(self, live: int, byte: int, top: int) -> tuple[int, Transition]:
        """All the bytes that the live states cannot tell from this one, and what they do."""
        alike = ALL_BYTES
        for label in self._labels[live]:
            alike &= label if label >> byte & 1 else ~label
        return alike, self._steps[live, alike.bit_length() - 1, top]

    def steps(self, live: int, among: int, top: int = 0) -> Iterator[tuple[int, Transition]]:
        """The same for each class that holds any of these bytes."""
        while among:
            alike, step = self.step(live, among.bit_length() - 1, top)
            yield alike, step
            among &= ~alike

    def _live_labels(self, live: int) -> set[int]:
        return set().union(*map(self._labels_of.__getitem__, set_bits(live)))

    def _loops(self, live: int) -> list[tuple[int, int]]:
        """The ranges of bytes that change nothing, the widest first."""
        same = Transition(live, StackOp.KEEP, 0)
        looping = sum(alike for alike, step in self.steps(live, ALL_BYTES) if step == same)
        runs = groupby(enumerate(set_bits(looping)), lambda pair: pair[1] - pair[0])
        ranges = [[byte for _, byte in run] for _, run in runs]
        return [(each[0], each[-1]) for each in sorted(ranges, key=len, reverse=True)]

    def _text_loop(self, live: int) -> set[int]:
        """If every UTF-8 character beyond ASCII leads back here: all that is live on the way."""
        passed = set()
        for form in _UTF8_FORMS:
            reached = {live}
            for low, high in form:
                steps = [s for each in reached for _, s in self.steps(each, byte_range(low, high))]
                if any(step.op != StackOp.KEEP or not step.live for step in steps):
                    return set()
                reached = {step.live for step in steps}
                passed |= reached
            if reached != {live}:
                return set()
        return passed
