"""The fields of many sentences, without an object for each."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pysim.engine.judge import Judge, Sentences
from pysim.grammar.captures import path_name, rule_paths
from pysim.grammar.model import Grammar
from pysim.results.result import Result, Slot
from pysim.wire.protocol import Status

if TYPE_CHECKING:
    from pysim.engine.table.kernels import Offsets


class Captures:
    """`captures[i]` is what `Result.fields_of` gives for sentence `i`.

    `spans` is a NumPy array with a row for each field: the index of its sentence, that of its name
    in `rules`, its start and its length.
    """

    def __init__(
        self, grammar: Grammar, judge: Judge, sentences: Sentences, rules: Sequence[str]
    ) -> None:
        self._grammar, self._sentences = grammar, sentences
        paths = rule_paths(grammar, rules)
        self.rules = [path_name(grammar, path) for path in paths]
        found = judge.by_table(sentences, paths, bulk=True)
        self._statuses, self.spans = found or self._one_by_one(judge.statuses(sentences), rules)

    def _one_by_one(self, statuses: bytes, rules: Sequence[str]) -> tuple[bytes, Offsets]:
        import numpy as np

        rows = []
        for index, sentence in enumerate(self._sentences):
            slots = Result(self._grammar, sentence, Status(statuses[index])).fields_of(*rules)
            rows += [(index, self.rules.index(s.rule), s.start, s.length) for s in slots]
        return statuses, np.array(rows, np.int64).reshape(-1, 4)

    @property
    def accepted(self) -> list[bool]:
        return [status == Status.ACCEPT for status in self._statuses]

    def __len__(self) -> int:
        return len(self._statuses)

    def __getitem__(self, index: int) -> list[Slot]:
        index = range(len(self))[index]
        first, past = (bisect_left(self.spans[:, 0], each) for each in (index, index + 1))
        text_of = Result(self._grammar, self._sentences[index], Status.ACCEPT).text_of
        rows = self.spans[first:past].tolist()
        return [Slot(self.rules[path], start, n, text_of(start, n)) for _, path, start, n in rows]
