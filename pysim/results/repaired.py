"""The outcome of parsing with `--repair`."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from pysim.engine.repair import Change, RepairSearch
from pysim.errors import ParsegateError
from pysim.forest import Forest, Tree
from pysim.grammar.model import Grammar, Span
from pysim.grammar.sentences import Encoded, SentenceLike, to_text
from pysim.results.result import Result, Slot
from pysim.wire.protocol import Status


class Edit(NamedTuple):
    """`kind` is insert, delete or substitute. `position` counts the input's tokens, from 0."""

    kind: str
    position: int
    old: str | None
    new: str | None

    def __str__(self) -> str:
        old, new = (json.dumps(text, ensure_ascii=False) for text in (self.old, self.new))
        what = {"insert": new, "delete": old, "substitute": f"{new} for {old}"}[self.kind]
        return f"token {self.position + 1}: {self.kind} {what}"


class Repaired(Result):
    """A near miss. It is false, but its trees, slots and counts are the repaired sentence's.

    `input_slots` are what a core sent: spans of the input, in every repair of this distance.
    """

    distance: int

    def __init__(
        self,
        grammar: Grammar,
        sentence: SentenceLike | Encoded,
        distance: int,
        *,
        search: RepairSearch | None = None,
        input_slots: Iterable[Span] | None = None,
        cycles: int | None = None,
    ) -> None:
        super().__init__(grammar, sentence, Status.NEAR_MISS, distance=distance, cycles=cycles)
        self._search = search
        self.input_slots = None if input_slots is None else self._named(input_slots)

    @cached_property
    def _changes(self) -> list[Change]:
        search = self._search or RepairSearch(self.grammar, self.encoded.sentence)
        if not self._search and search.distance(self.distance) != self.distance:
            raise ParsegateError(f"the core sent the distance {self.distance}, which is wrong")
        return search.changes(self.distance, dict(self.encoded.unknown))

    @property
    def edits(self) -> list[Edit]:
        edits = []
        for position, removed, token in self._changes:
            old = self.text_of(position, 1) if removed else None
            new = None if token is None else to_text(self.grammar.alphabet, [token])
            kind = "insert" if old is None else "delete" if new is None else "substitute"
            edits.append(Edit(kind, position, old, new))
        return edits

    @cached_property
    def correction(self) -> Result:
        """The result of the repaired sentence."""
        size = self.grammar.alphabet.size
        positions: list[Sequence[int]] = [
            tokens if len(tokens) == 1 else [token for token in tokens if token < size]
            for tokens in self.encoded.sentence
        ]
        for position, removed, token in reversed(self._changes):
            positions[position : position + removed] = [] if token is None else [(token,)]
        return Result(self.grammar, Encoded(positions, (), self.location), Status.ACCEPT)

    @property
    def repaired(self) -> str:
        return self.correction.text

    @cached_property
    def forest(self) -> Forest | None:
        return self.correction.forest

    def trees(self, limit: int | None = None) -> Iterator[Tree]:
        return self.correction.trees(limit)

    @property
    def tree(self) -> Tree | None:
        return self.correction.tree

    def spans_of(self, *rules: str) -> list[Slot]:
        return self.correction.spans_of(*rules)

    def fields_of(self, *rules: str) -> list[Slot]:
        return self.correction.fields_of(*rules)

    @cached_property
    def matched(self) -> list[str]:
        return self.correction.matched

    @property
    def reason(self) -> str:
        return "; ".join(map(str, self.edits))

    def sent(self) -> set[str]:
        return super().sent() | {"input_slots"}

    def _fields(self, *, brief: bool, **options: Any) -> dict[str, Any]:
        fields = super()._fields(brief=brief, **options)
        if not brief or fields.keys() & {"trees", "slots", "fields"}:
            fields |= {"repaired": self.repaired, "edits": [e._asdict() for e in self.edits]}
        if self.input_slots is not None:
            fields["input_slots"] = [slot._asdict() for slot in self.input_slots]
        return fields


def with_repair(result: Result, limit: int) -> Result:
    """The same result with its distance, or a near miss in its place."""
    if result:
        result.distance = 0
    elif result.status in (Status.REJECT, Status.UNKNOWN_TOKEN):
        search = RepairSearch(result.grammar, result.encoded.sentence)
        try:
            distance = search.distance(limit)
        except ParsegateError as error:
            raise ParsegateError(error.message, error.location or result.location) from None
        if distance:
            return Repaired(result.grammar, result.encoded, distance, search=search)
    return result
