"""The Modification Deciding Network in software: accuracy on UD Japanese-GSD, and speed.

Set GINZA_PYTHON to a Python that has `ginza` and `ja-ginza`, to measure GiNZA in the same run.
"""

from __future__ import annotations

import bisect
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.measure import corpus, cpu_seconds, print_table
from parsegate import mdn
from pysim.mdn.scoring import marks, percent, scored_phrases
from pysim.mdn.sentences import Example, read_examples
from pysim.mdn.training import train

Unit = tuple[int, int, int]  # a word or bunsetsu: its start and end, and a character of its head


def treebank(split: str) -> Path:
    return corpus() / "UD_Japanese-GSD" / f"{split}.conllu.gz"


def accuracy_rows() -> Iterator[Sequence[object]]:
    for name in ("paper", "gsd"):
        fixed = mdn.evaluate(treebank("dev"), name)
        real = mdn.evaluate(treebank("dev"), name, engine="float")
        scores = fixed.uas, real.uas, fixed.without_links, fixed.nearest_predicate
        yield name, fixed.phrases, *(f"{score:.1f}" for score in (*scores, fixed.all_bunsetsu))


def cross_validation_rows(folds: int = 5) -> Iterator[Sequence[object]]:
    """Each fifth of the training split, scored by a model trained on the rest."""
    examples = read_examples(treebank("train"))
    found: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for fold in range(folds):
        rest = [each for index, each in enumerate(examples) if index % folds != fold]
        paper = mdn.load_model("paper")
        trained = train(rest, paper)
        for name, model in {"untrained": paper, "trained": trained}.items():
            for links, variant in {"on": model, "off": model.without_links()}.items():
                for example in examples[fold::folds]:
                    heads = mdn.parse(example.sentence, variant).heads
                    found[name, links] += marks(example, dict(enumerate(heads)))
    for labels, right in found.items():
        yield *labels, len(right), f"{percent(right):.1f}"


def spans(text: str, pieces: Sequence[str]) -> list[tuple[int, int]]:
    """Where each piece lies in `text`, which may have more spaces."""
    found = []
    end = 0
    for piece in pieces:
        places = []
        for character in "".join(piece.split()):
            end = text.index(character, end) + 1
            places.append(end)
        found.append((places[0] - 1 if places else end, end))
    return found


def raw_score(examples: Sequence[Example], parses: Sequence[Sequence[Unit]]) -> str:
    """A gold phrase's predicted head is that of its last unit whose head lies outside it."""
    right = []
    for example, units in zip(examples, parses, strict=True):
        gold = spans(example.sentence.text, [each.text for each in example.sentence.bunsetsu])
        starts = [start for start, _ in gold]
        for phrase, head in scored_phrases(example).items():
            start, end = gold[phrase]
            leaving = [to for a, b, to in units if a < end and b > start and not start <= to < end]
            right.append(bool(leaving) and bisect.bisect(starts, leaving[-1]) - 1 == head)
    return f"{percent(right):.1f}"


def units_of(analysis: mdn.Analysis) -> list[Unit]:
    """Each bunsetsu points at the main word of its head."""
    places = spans(analysis.text, analysis.bunsetsu)
    words = [each.head.surface for each in analysis.problem.sentence.bunsetsu]
    targets = [analysis.text.rfind(word, *place) for word, place in zip(words, places, strict=True)]
    return [
        (*places[at], targets[at if head is None else head])
        for at, head in enumerate(analysis.heads)
    ]


def raw_text_rows(examples: Sequence[Example]) -> Iterator[Sequence[object]]:
    texts = [example.sentence.text for example in examples]
    peer_rate = None
    if python := os.environ.get("GINZA_PYTHON"):
        script = Path(__file__).with_name("mdn_ginza.py")
        done = subprocess.run(
            [python, "-I", script],
            input=json.dumps(texts),
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        )
        result = json.loads(done.stdout)
        peer_rate = len(texts) / result["seconds"]
        yield "GiNZA", raw_score(examples, result["words"]), peer_rate, 1
    for name in ("paper", "gsd"):
        score = raw_score(examples, [units_of(each) for each in mdn.parse_all(texts, name)])
        rate = len(texts) / cpu_seconds(
            lambda name=name: [each.heads for each in mdn.parse_all(texts, name)]
        )
        yield f"Parsegate, {name}", score, rate, rate / peer_rate if peer_rate else "not measured"


def command_rows() -> Iterator[Sequence[object]]:
    texts = [example.sentence.text for example in read_examples(treebank("train"))]
    with tempfile.TemporaryDirectory() as folder:
        lines = Path(folder, "sentences.txt")
        lines.write_text("\n".join(texts), encoding="utf-8")
        jobs = {
            "parse, one sentence": ["parse", "--text", texts[0]],
            "parse, one sentence of 500 characters": ["parse", "--text", "本を読み、" * 100],
            f"parse --json, {len(texts):,} sentences": ["parse", "--json", lines],
            "train": ["train", "--treebank", treebank("train"), "-o", Path(folder, "model")],
        }
        for name, arguments in jobs.items():
            command = [sys.executable, "-m", "parsegate", "mdn", *arguments]
            yield (
                name,
                cpu_seconds(
                    lambda command=command: subprocess.run(
                        command, stdout=subprocess.DEVNULL, check=True
                    ),
                    repeats=1,
                ),
            )


def main() -> None:
    header = ["Model", "Phrases", "Fixed point", "Float", "Links off", "Nearest predicate"]
    print_table("Accuracy on dev (%)", [*header, "All bunsetsu"], accuracy_rows())
    header = ["Weights", "Links", "Phrases", "Accuracy (%)"]
    print_table("Five-fold cross-validation on train", header, cross_validation_rows())
    header = ["Parser", "Accuracy (%)", "Sentences a CPU second", "Times GiNZA"]
    print_table("From raw text, on dev", header, raw_text_rows(read_examples(treebank("dev"))))
    print_table("Commands, start-up included", ["Command", "CPU seconds"], command_rows())


if __name__ == "__main__":
    main()
