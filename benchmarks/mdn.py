"""The Modification Deciding Network in software: accuracy on UD Japanese-GSD, and speed.

Accuracy is the percentage of bunsetsu with a head that get the right one. "Phrases" are the subset
that the paper attaches: nouns with a particle whose head is one of two or more later predicates.
Offering them only predicates, as models in format 1 do, gives part of the answer away.
Settings were chosen on folds of train. The level rules are fitted without regard to the links, so
"links off" is a model in its own right: each bunsetsu takes its best score.

"Bunsetsu given" also gives the gold words, lemmas and parts of speech. From raw text, gold bunsetsu
are matched by character position. Each parser gets a new process and one thread, warms up on 500
sentences of train, and then sees dev once; the best of three such turns counts.
The comparison favours Parsegate in two ways. `gsd` was trained on this treebank, and GiNZA on
another, BCCWJ. And GiNZA gives every word a head and a relation, while Parsegate gives each
bunsetsu a head; "attachments" adds its relation and the rules that decided it.
Set GINZA_PYTHON to a Python that has `ginza` and `ja-ginza`, to measure GiNZA in the same run.
"""

from __future__ import annotations

import bisect
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from benchmarks.measure import corpus, cpu_seconds, print_tables
from benchmarks.peers.mdn_peers import Unit
from parsegate import mdn
from pysim.mdn.model import DATA
from pysim.mdn.scoring import every_mark, marks, percent
from pysim.mdn.sentences import Example, read_examples
from pysim.mdn.training import train

WARM_UP = 500  # sentences
TURNS = 3


def treebank(split: str) -> Path:
    return corpus() / "UD_Japanese-GSD" / f"{split}.conllu.gz"


def _ablations(examples: Sequence[Example], model: mdn.Model) -> list[str]:
    """Accuracy with all the links, with the paper's untrained links, and with none; and more."""

    def heads(model: mdn.Model, engine: str = "model") -> list[dict[int, int | None]]:
        analyses = mdn.parse_all([each.sentence for each in examples], model, engine=engine)
        return [dict(enumerate(each.heads)) for each in analyses]

    untrained = model.with_links(mdn.load_model("paper").rules.links)
    found = [heads(model), heads(model, "float"), heads(untrained), heads(model.without_links())]
    right = [every_mark(examples, each) for each in found]
    changes = [on - off for on, off in zip(right[0], right[-1], strict=True)]
    return [
        f"{len(changes):,}",
        *(f"{percent(each):.2f}" for each in right),
        f"{changes.count(1)} and {changes.count(-1)}",
        _phrase_score(examples, found[0]),
        _phrase_score(examples, heads(replace(model, phrases_only=True))),
    ]


def _phrase_score(examples: Sequence[Example], found: Sequence[dict[int, int | None]]) -> str:
    return f"{percent([mark for each in map(marks, examples, found) for mark in each]):.2f}"


def accuracy_rows() -> Iterator[Sequence[object]]:
    examples = read_examples(treebank("dev"))
    for name in ("paper", "gsd"):
        yield name, *_ablations(examples, mdn.load_model(name))


def held_out_rows() -> Iterator[Sequence[object]]:
    """Every fifth sentence of train, scored by a model trained on the rest."""
    examples = read_examples(treebank("train"))
    model = train([each for at, each in enumerate(examples) if at % 5], mdn.load_model("paper"))
    yield "trained on four fifths", *_ablations(examples[::5], model)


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


def raw_scores(examples: Sequence[Example], parses: Sequence[Sequence[Unit]]) -> tuple[str, str]:
    """A gold bunsetsu's predicted head is that of its last unit whose head lies outside it."""
    found: list[dict[int, int | None]] = []
    for example, units in zip(examples, parses, strict=True):
        gold = spans(example.sentence.text, [each.text for each in example.sentence.bunsetsu])
        starts = [start for start, _ in gold]
        found.append({})
        for at, (start, end) in enumerate(gold):
            leaving = [to for a, b, to in units if a < end and b > start and not start <= to < end]
            found[-1][at] = bisect.bisect(starts, leaving[-1]) - 1 if leaving else None
    return f"{percent(every_mark(examples, found)):.2f}", _phrase_score(examples, found)


def raw_text_rows() -> Iterator[Sequence[object]]:
    examples = read_examples(treebank("dev"))
    texts = [example.sentence.text for example in examples]
    warm_up = [each.text for each in islice(mdn.read_sentences(treebank("train")), WARM_UP)]
    ours = ("gsd heads", "gsd attachments", "paper heads")
    pythons = {"ginza": os.environ.get("GINZA_PYTHON")} | dict.fromkeys(ours, sys.executable)
    turns: dict[str, list[dict]] = {name: [] for name, python in pythons.items() if python}
    for name in [*turns] * TURNS:
        code = f"from benchmarks.peers.mdn_peers import take_turn; take_turn({name!r})"
        output = subprocess.check_output(
            [pythons[name], "-c", code],
            input=json.dumps([warm_up, texts]).encode(),
            cwd=Path(__file__).parents[1],
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
        )
        turns[name].append(json.loads(output))
    rates = {name: len(texts) / min(each["seconds"] for each in turns[name]) for name in turns}
    for name, own in turns.items():
        yield (
            own[0]["name"],
            *raw_scores(examples, own[0]["units"]),
            min(each["first"] for each in own),
            rates[name],
            rates[name] / rates["ginza"] if "ginza" in rates else "not measured",
        )


def command_rows() -> Iterator[Sequence[object]]:
    texts = [example.sentence.text for example in read_examples(treebank("train"))]
    with tempfile.TemporaryDirectory() as folder:
        lines = Path(folder, "sentences.txt")
        lines.write_text("\n".join(texts), encoding="utf-8")
        jobs = {
            "parse, one sentence": ["parse", "--text", texts[0]],
            "parse, one sentence of 500 characters": ["parse", "--text", "本を読み、" * 100],
            f"parse --json, {len(texts):,} sentences": ["parse", "--json", lines],
            "the same, as CaboCha": ["parse", "--output-format", "cabocha", lines],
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


def training_rows() -> Iterator[Sequence[object]]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model")
        seconds = cpu_seconds(lambda: mdn.train(treebank("train")).save(path), repeats=1)
        same = path.read_bytes() == (DATA / "gsd.safetensors").read_bytes()
        yield seconds, path.stat().st_size, "yes" if same else "no"


_SCORES = ["Model", "Bunsetsu", "Fixed point", "Float", "Untrained links", "Links off"]
_SCORES += ["Heads that the links mend and break", "Phrases alone"]
_SCORES += ["Phrases, offered only predicates"]
_RAW = ["Parser", "Every bunsetsu", "Phrases alone", "CPU seconds to the first result"]
_RAW += ["Then, sentences a CPU second", "Times GiNZA"]
TABLES = {
    "accuracy": ("Accuracy on dev, bunsetsu given (%)", _SCORES, accuracy_rows),
    "held-out": ("Accuracy on a fifth of train (%)", _SCORES, held_out_rows),
    "raw": ("From raw text, on dev (%)", _RAW, raw_text_rows),
    "commands": ("Commands, start-up included", ["Command", "CPU seconds"], command_rows),
    "training": (
        "Training gsd",
        ["CPU seconds", "Bytes", "Equals the shipped model"],
        training_rows,
    ),
}

if __name__ == "__main__":
    print_tables(TABLES, sys.argv[1:])
