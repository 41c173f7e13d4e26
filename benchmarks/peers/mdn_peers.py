"""One parser's turn in `benchmarks.mdn raw`, in a new process. GiNZA's has no Parsegate."""

from __future__ import annotations

import json
import sys
import time

Unit = tuple[int, int, int]  # a word or bunsetsu: its start and end, and a character of its head


class Ginza:
    def __init__(self) -> None:
        import spacy

        # Named entities play no part in parsing, so GiNZA is not charged for them.
        self._nlp = spacy.load("ja_ginza", exclude=["ner", "compound_splitter"])
        self.name = f"GiNZA {self._nlp.meta['version']}"

    def parse(self, texts: list[str]) -> list:
        return list(self._nlp.pipe(texts, batch_size=16))  # faster than its default of 1,000

    def units(self, document) -> list[Unit]:
        words = [word for word in document if not (word.is_punct or word.is_space)]
        return [(word.idx, word.idx + len(word), word.head.idx) for word in words]


class Parsegate:
    def __init__(self, model: str, wanted: str) -> None:
        """An analysis works out only what is asked of it: `heads`, or `attachments`."""
        from parsegate import mdn

        self._parse_all, self._model = mdn.parse_all, mdn.load_model(model)
        self._wanted = wanted
        self.name = f"Parsegate, {model}, {wanted}"

    def parse(self, texts: list[str]) -> list:
        analyses = list(self._parse_all(texts, self._model))
        for each in analyses:
            getattr(each, self._wanted)
        return analyses

    def units(self, analysis) -> list[Unit]:
        """Each bunsetsu points at the main word of its head."""
        places = analysis.offsets
        words = zip(analysis.problem.sentence.bunsetsu, places, strict=True)
        targets = [analysis.text.rfind(each.head.surface, *place) for each, place in words]
        return [(*places[at], targets[head or at]) for at, head in enumerate(analysis.heads)]


def take_turn(name: str) -> None:
    """Reads the sentences to warm up on, and those to time. Writes CPU seconds and the parses."""
    warm_up, texts = json.load(sys.stdin)
    parser = Ginza() if name == "ginza" else Parsegate(*name.split())
    parser.parse(warm_up[:1])
    first = time.process_time()
    parser.parse(warm_up[1:])
    start = time.process_time()
    parses = parser.parse(texts)
    seconds = time.process_time() - start
    units = list(map(parser.units, parses))
    json.dump({"name": parser.name, "first": first, "seconds": seconds, "units": units}, sys.stdout)
