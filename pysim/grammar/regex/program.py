"""A pattern as a program of small steps, and the classes of characters that it tells apart."""

from __future__ import annotations

import itertools
from collections import defaultdict
from dataclasses import dataclass

from pysim.grammar.expressions import utf8
from pysim.grammar.regex import parts
from pysim.grammar.regex.characters import Ranges
from pysim.graphs import set_bits

MAX_NODES = 50_000


@dataclass(eq=False, slots=True)
class Instruction:
    """By `kind`:

    read, behind   the next or the last character is one of `classes`
    ahead          the program at `other` accepts what follows
    split          one of `options`, the earlier first; within an atomic group, `other` is its end
    round, again   a loop's optional round begins, and (`other` being that node) ends
    close, accept  an atomic group ends; a look-ahead ends
    stop           the pattern ends
    """

    kind: str
    options: tuple[Instruction, ...] = ()
    other: Instruction | None = None
    classes: int = 0
    negated: bool = False


class Program:
    """Sets of classes are held as the bits of an integer."""

    def __init__(self, pattern: parts.Part) -> None:
        leaves = [
            p for p in parts.walk(pattern) if isinstance(p, parts.Characters | parts.LookBehind)
        ]
        self.classes, self._masks = _classes(list(dict.fromkeys(leaf.ranges for leaf in leaves)))
        self.behinds = {self._masks[p.ranges] for p in leaves if isinstance(p, parts.LookBehind)}
        self._budget = MAX_NODES
        self.entry = self._node(pattern, Instruction("stop"), None)

    def _node(self, part: parts.Part, then: Instruction, close: Instruction | None) -> Instruction:
        self._budget -= 1
        if self._budget < 0:
            raise parts.PatternError(f"written out, it passes the limit of {MAX_NODES:,} parts")
        match part:
            case parts.Characters(ranges):
                return Instruction("read", (then,), classes=self._masks[ranges])
            case parts.LookBehind(ranges, negated):
                return Instruction("behind", (then,), classes=self._masks[ranges], negated=negated)
            case parts.LookAhead(item, negated):
                body = self._node(item, Instruction("accept"), None)
                return Instruction("ahead", (then,), body, negated=negated)
            case parts.Concat(items):
                for item in reversed(items):
                    then = self._node(item, then, close)
                return then
            case parts.Alternation(items):
                return Instruction(
                    "split", tuple([self._node(i, then, close) for i in items]), close
                )
            case parts.NamedGroup(item):
                return self._node(item, then, close)
            case parts.AtomicGroup(item):
                return self._node(item, end := Instruction("close", (then,)), end)
            case parts.Repetition():
                return self._loop(part, then, close)

    def _loop(
        self, loop: parts.Repetition, then: Instruction, close: Instruction | None
    ) -> Instruction:
        head = then
        for _ in range(1 if loop.most is None else loop.most - loop.least):
            begin, split = Instruction("round"), Instruction("split", other=close)
            again = Instruction("again", (split if loop.most is None else head, then), begin)
            begin.options = (self._node(loop.item, again, close),)
            split.options = (then, begin) if loop.lazy else (begin, then)
            head = split
        for _ in range(loop.least):
            head = self._node(loop.item, head, close)
        return head


def _classes(sets: list[Ranges]) -> tuple[list[list[utf8.Range]], dict[Ranges, int]]:
    """The fewest classes of which each set is a union, and the classes of each set."""
    changes: dict[int, int] = defaultdict(int, {0: 0, utf8.MAX_CODE_POINT + 1: 0})
    for index, ranges in enumerate(sets):
        for low, high in utf8.merge(ranges):
            changes[low] ^= 1 << index
            changes[high + 1] ^= 1 << index
    classes: dict[int, list[utf8.Range]] = defaultdict(list)
    holders = 0
    for low, end in itertools.pairwise(sorted(changes)):
        holders ^= changes[low]
        classes[holders].append((low, end - 1))
    masks = [0] * len(sets)
    for number, holders in enumerate(classes):
        for index in set_bits(holders):
            masks[index] |= 1 << number
    return list(classes.values()), dict(zip(sets, masks, strict=True))
