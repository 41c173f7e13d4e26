"""The outcome of a network that settles on one tree."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from pysim.arch.dynamic.circuit import Match
from pysim.arch.dynamic.reading import SettledTree, TreeReader, rule_text
from pysim.forest import Tree
from pysim.forest.tree import Leaf
from pysim.grammar.captures import Field, RulePath
from pysim.grammar.model import Rule, Span
from pysim.grammar.sentences import Encoded
from pysim.results.result import Result
from pysim.wire.protocol import Status

_WITH_TREE = (Status.ACCEPT, Status.NEAR_MISS, Status.OVERFLOW)


class Misfit(NamedTuple):
    """Tokens that did not fit, counted from 0, and the symbol that was expected in their place."""

    start: int
    length: int
    text: str
    expected: str


class Settled(Result):
    """A result with at most one tree. A near miss is false, though it has a tree with gaps.

    `parses` and `forest` still speak of all the sentence's parses, and `spans_of` of this tree.
    `learned` has the rules that the sentence taught, if the network was one that learns.
    `discarded` has those that were not kept, because the sentence would still not parse.
    """

    def __init__(
        self,
        reader: TreeReader,
        sentence: Encoded,
        status: Status,
        winners: Sequence[Match],
        learned: Sequence[Rule] | None = None,
        cycles: int | None = None,
    ) -> None:
        super().__init__(reader.grammar, sentence, status, cycles=cycles)
        self._reader, self._winners = reader, winners
        self.learned: list[Rule] = []
        self.discarded: list[Rule] = []
        if learned is not None:
            self.keep(learned)

    def keep(self, rules: Sequence[Rule]) -> None:
        self.learned = list(rules)
        self.extra["learned"] = [rule_text(self.grammar, rule[:2]) for rule in rules]

    def discard(self) -> None:
        self.discarded, self.extra["discarded"] = self.learned, self.extra["learned"]
        self.keep([])

    @cached_property
    def parse(self) -> SettledTree | None:
        if self.status not in _WITH_TREE:
            return None
        return self._reader.read(self.encoded.sentence, self._winners)

    @property
    def tree(self) -> Tree | None:
        return self.parse.tree if self.parse else None

    def trees(self, limit: int | None = None) -> Iterator[Tree]:
        return iter([self.parse.tree][:limit] if self.parse else [])

    @property
    def misfits(self) -> list[Misfit]:
        return [
            Misfit(
                start, length, self.text_of(start, length), self._reader.expectation(symbol, length)
            )
            for symbol, start, length in (self.parse.gaps if self.parse else ())
        ]

    @property
    def probability(self) -> float | None:
        """That of this tree, which need not be the most probable."""
        return None if self._probabilities is None else math.prod(self._probabilities)

    @property
    def _probabilities(self) -> list[float] | None:
        rules = self.parse.rules if self and self.parse else []
        known = [rule.probability for rule in rules if rule.probability is not None]
        return known if known and len(known) == len(rules) else None

    @property
    def _reads_back(self) -> bool:
        return False

    def _path_spans(self, paths: tuple[RulePath, ...]) -> list[Field]:
        symbols = self.grammar.symbols
        spans = []
        for index, path in enumerate(paths):
            among: list[Tree | Leaf] = [self.tree] if self and self.tree else []
            for rule in path:
                found = _outermost(among, {symbols[s].name for s in self.grammar.copies_of(rule)})
                among = [child for tree in found for child in tree.children]
            spans += [(index, t.start, t.end - t.start) for t in found if t.start < t.end]
        return spans

    def _used_spans(self) -> Iterable[Span]:
        return self.parse.spans if self.parse else ()

    @property
    def reason(self) -> str | None:
        if self.status is Status.TOO_LONG:
            return f"{len(self.encoded.sentence):,} tokens, more than the network can hold"
        if not (misfits := self.misfits):
            return super().reason
        full = ["no spare rule is free"] * (self.status is Status.OVERFLOW)
        return "; ".join([*map(_explained, misfits), *full])

    def sent(self) -> set[str]:
        """The core sends the winning match units, which are the tree, its spans and its gaps."""
        return super().sent() | {"trees", "slots", "misfits"}

    def _fields(self, *, trees: int = 0, brief: bool = False, **options: Any) -> dict[str, Any]:
        """Unless `brief`, the tree is given even if it was not asked for."""
        fields = super()._fields(trees=trees or int(not brief), brief=brief, **options)
        if fields.pop("log_probability", None) is not None and all(self._probabilities or [0]):
            fields["log_probability"] = sum(map(math.log, self._probabilities or ()))
        if misfits := self.misfits:
            fields["misfits"] = [misfit._asdict() for misfit in misfits]
        return fields


def _outermost(among: list[Tree | Leaf], labels: set[str]) -> list[Tree]:
    found = []
    while among:
        if isinstance(part := among.pop(), Tree):
            if part.label in labels:
                found.append(part)
            else:
                among += part.children
    return found


def _explained(misfit: Misfit) -> str:
    first, last = misfit.start + 1, misfit.start + misfit.length
    place = f"token {first}" if first == last else f"tokens {first}-{last}"
    return f"{place}: expected {misfit.expected}, not {json.dumps(misfit.text, ensure_ascii=False)}"
