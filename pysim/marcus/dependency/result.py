"""One sentence's dependencies."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from pysim.marcus.dependency.model import DependencyModel
from pysim.text.treebank import Sentence
from pysim.wire.protocol import Status

_BATCH = 128


@dataclass(slots=True)
class Dependencies:
    """Each word's head, counted from 1 with 0 for the root, and label. Both are empty unless the
    status is ACCEPT, which only a core's length limit can prevent."""

    model: DependencyModel = field(repr=False, compare=False)
    source: Sentence = field(repr=False)
    heads: Sequence[int]
    labels: Sequence[str]
    status: Status = Status.ACCEPT
    cycles: int | None = None
    use_float: bool = field(default=False, repr=False)

    @property
    def accepted(self) -> bool:
        return self.status == Status.ACCEPT

    def to_conllu(self) -> str:
        """The input, with only its HEAD and DEPREL replaced."""
        if not self.accepted:
            return self.source.to_conllu([(None, "_")] * len(self.source.words))
        return self.source.to_conllu(zip(self.heads, self.labels, strict=True))

    def to_json(self) -> dict[str, Any]:
        fields = {
            "status": self.status.label,
            "words": [word.form for word in self.source.words],
            "heads": list(self.heads),
            "labels": list(self.labels),
        }
        return fields if self.cycles is None else fields | {"cycles": self.cycles}

    def to_html(self) -> str:
        """A self-contained page that steps through the parse."""
        from pysim.marcus.page import picture

        return picture([self])

    def _repr_html_(self) -> str:
        from pysim.pages import embed

        return embed(self.to_html())


def parse_all(
    model: DependencyModel, sentences: Iterable[Sentence], *, use_float: bool = False
) -> Iterator[Dependencies]:
    remaining = iter(sentences)
    while batch := list(islice(remaining, _BATCH)):
        heads, labels = model.heads_and_labels(batch, use_float=use_float)
        end = 0
        for sentence in batch:
            start, end = end, end + len(sentence.words)
            arcs = heads[start:end], labels[start:end]
            yield Dependencies(model, sentence, *arcs, use_float=use_float)
