"""The fields of many sentences, with objects only for those that are asked for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, pairwise, repeat
from typing import TYPE_CHECKING, Any

from pysim.engine.dispatch import Dispatcher, Sentences
from pysim.grammar.captures import path_name, rule_paths
from pysim.grammar.collector import collector_paused
from pysim.grammar.model import Grammar
from pysim.results.result import Result, Slot
from pysim.wire.protocol import Status

if TYPE_CHECKING:
    from pysim.engine.table.kernels import Offsets

_AT_ONCE = 4096  # sentences or fields

Columns = Sequence[list[int]]
"""For some fields: their sentences, paths, starts and lengths."""


class Captures:
    """`captures[i]` is what `Result.fields_of` gives for sentence `i`.

    `spans` is a NumPy array with a row for each field: the index of its sentence, that of its name
    in `rules`, its start and its length. `texts` has each row's text.
    """

    def __init__(
        self, grammar: Grammar, dispatcher: Dispatcher, sentences: Sentences, rules: Sequence[str]
    ) -> None:
        self._grammar, self._sentences = grammar, sentences
        paths = rule_paths(grammar, rules)
        self.rules = [path_name(grammar, path) for path in paths]
        found = dispatcher.fields(sentences, paths)
        found = found or self._one_by_one(dispatcher.statuses(sentences), rules)
        self._statuses, self.spans = found

    def _one_by_one(self, statuses: bytes, rules: Sequence[str]) -> tuple[bytes, Offsets]:
        import numpy as np

        rows = []
        for index, sentence in enumerate(self._sentences):
            slots = Result(self._grammar, sentence, Status(statuses[index])).fields_of(*rules)
            rows += [(index, self.rules.index(s.rule), s.start, s.length) for s in slots]
        return statuses, np.array(rows, np.int64).reshape(-1, 4)

    @property
    def accepted(self) -> list[bool]:
        return list(map(Status.ACCEPT.__eq__, self._statuses))

    @cached_property
    def texts(self) -> list[str]:
        texts = []
        for first in range(0, len(self.spans), _AT_ONCE):
            columns = self.spans[first : first + _AT_ONCE].T.tolist()
            texts += field_texts(self._grammar, self._sentences, columns)
        return texts

    def __len__(self) -> int:
        return len(self._statuses)

    def __getitem__(self, index: int) -> list[Slot]:
        index = range(len(self))[index]
        return self._slots(index, index + 1)[0]

    def __iter__(self) -> Iterator[list[Slot]]:
        firsts = range(0, len(self), _AT_ONCE)
        slots = collector_paused()(self._slots)
        return chain.from_iterable(slots(first, first + _AT_ONCE) for first in firsts)

    @cached_property
    def _first_rows(self) -> list[int]:
        return first_rows(self.spans, len(self))

    def _slots(self, first: int, past: int) -> list[list[Slot]]:
        rows = self._first_rows[first : past + 1]
        _, paths, starts, lengths = columns = self.spans[rows[0] : rows[-1]].T.tolist()
        names = map(self.rules.__getitem__, paths)
        texts = field_texts(self._grammar, self._sentences, columns)
        # Calling the class would take three times as long.
        slots = list(
            map(tuple.__new__, repeat(Slot), zip(names, starts, lengths, texts, strict=True))
        )
        base = rows[0]
        return [slots[start - base : end - base] for start, end in pairwise(rows)]


def first_rows(spans: Offsets, sentences: int) -> list[int]:
    """Where each sentence's fields begin in `spans`, and where the last one's end."""
    import numpy as np

    rows: list[int] = np.bincount(spans[:, 0] + 1, minlength=sentences + 1).cumsum().tolist()
    return rows


def field_texts(grammar: Grammar, sentences: Sequence[Any], columns: Columns) -> list[str]:
    """What `Result.text_of` gives for each of these fields, which are in order."""
    indices, _, starts, lengths = columns
    if not indices:
        return []
    fields = zip(indices, starts, lengths, strict=True)
    used = sentences[indices[0] : indices[-1] + 1]
    kinds = set(map(type, used)) if grammar.alphabet.words is None else None
    if kinds == {str} and all(map(str.isascii, used)):
        return [sentences[i][start : start + n] for i, start, n in fields]
    if kinds == {bytes}:
        return [
            sentences[i][start : start + n].decode("utf-8", "backslashreplace")
            for i, start, n in fields
        ]
    results = {i: Result(grammar, sentences[i], Status.ACCEPT) for i in set(indices)}
    return [results[i].text_of(start, n) for i, start, n in fields]
