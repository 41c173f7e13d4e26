"""One sentence's dependencies."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from pysim.marcus.dependency.model import DependencyModel
from pysim.marcus.dependency.transitions import BELOW, new_nodes
from pysim.marcus.page import BUFFER_SHOWN, FRAMES_SHOWN, RIVALS_SHOWN, Stepwise
from pysim.text.treebank import Sentence
from pysim.wire.protocol import Status

_BATCH = 128


@dataclass(slots=True)
class Dependencies(Stepwise):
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
            "words": self.words,
            "heads": list(self.heads),
            "labels": list(self.labels),
        }
        return fields if self.cycles is None else fields | {"cycles": self.cycles}

    @property
    def words(self) -> list[str]:
        return [word.form for word in self.source.words]

    def page_data(self) -> dict[str, Any]:
        model, words = self.model, self.source.words
        vocabulary = model.vocabulary
        nodes = new_nodes(*vocabulary.encode(words))
        kinds = vocabulary.kinds.tolist()
        names = [
            f"{('', 'left', 'right')[k]} {x}" for k, x in zip(kinds, vocabulary.labels, strict=True)
        ]
        names[0] = "shift"

        def cell(node: int) -> dict[str, Any]:
            return {"node": 2 * node - 1, "notes": words[node - 1].upos}

        steps: list[dict[str, Any]] = []
        arcs: list[tuple[int, int, str]] = []
        trace = model.steps(nodes, 1, len(words) + 1, use_float=self.use_float)
        for top, front, scores, move in trace if self.accepted else ():
            stack = [top]
            while stack[-1] and len(stack) <= FRAMES_SHOWN:
                stack.append(int(nodes[stack[-1], BELOW]))
            legal = scores[np.isfinite(scores)]
            low, high = float(legal.min()), float(legal.max())
            steps.append(
                {
                    "made": len(arcs),
                    "stack": [cell(node) for node in stack[:-1]],
                    "depth": front - 1 - len(arcs),
                    "buffer": [
                        cell(node) for node in range(front, min(front + BUFFER_SHOWN, len(nodes)))
                    ],
                    "rivals": [
                        {
                            "name": names[rival],
                            "share": round((scores[rival] - low) / (high - low), 3)
                            if high > low
                            else 1,
                            "value": f"{scores[rival]:,.{2 if self.use_float else 0}f}",
                        }
                        for rival in np.argsort(-scores, kind="stable")[
                            : min(RIVALS_SHOWN, len(legal))
                        ]
                    ],
                    "chosen": names[move],
                }
            )
            if move:
                arcs.append((top, self.heads[top - 1], self.labels[top - 1]))
        arcs += [(n, 0, self.labels[n - 1]) for n, head in enumerate(self.heads, 1) if not head]
        steps.append({"made": len(arcs), "stack": [], "buffer": [], "rivals": []})
        return {
            "outcome": self.status.label,
            "failed": not self.accepted,
            "arcs": arcs,
            "steps": steps,
        }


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
