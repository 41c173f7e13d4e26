"""How long grammars take to load, sentence files to read, and samples to draw.

Each `large` grammar is generated, with 30,000 definitions of two choices; in ABNF, GBNF and JSGF
each definition also has a group, an option and two or three repetitions.
"""

from __future__ import annotations

import random
import string
import tempfile
from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.measure import corpus, cpu_seconds, cpu_time, print_table
from parsegate.sampling import sample
from pysim.grammar.checks import warnings
from pysim.grammar.model import Alphabet
from pysim.grammar.readers import read_grammar
from pysim.grammar.sentences import read_sentence_blocks, read_sentences

RULES = 30_000
SAMPLES = 2_000
RULE_SHAPES = {
    "cfg": "{0} -> {1} '{w}' {2} {3} | '{v}' {4} {5} '{w}'\n",
    "pcfg": "{0} -> {1} '{w}' {2} {3} [0.25] | '{v}' {4} {5} [0.75]\n",
    "abnf": '{0} = {1} "{w}" *({2} / %x30-39) [{3}] / "{v}" 0*3{4} *{5}\n',
    "gbnf": '{0} ::= {1} "{w}" ({2} | [0-9])* {3}? | "{v}" {4}{{0,3}} {5}*\n',
    "jsgf": "<{0}> = <{1}> {w} (<{2}> | one)* [<{3}>] | {v} <{4}>* [<{5}>];\n",
}


def large_grammar(format: str) -> str:
    """30,000 definitions of two choices each, in a little over 3 MB."""
    rng = random.Random(0)
    names = ["root", *(f"rule{n:06}" for n in range(1, RULES))]
    words = ["".join(rng.choices(string.ascii_lowercase, k=10)) for _ in range(RULES)]
    shape = RULE_SHAPES[format]
    return "".join(
        shape.format(name, *rng.choices(names, k=5), w=rng.choice(words), v=rng.choice(words))
        for name in names
    )


def load_row(path: Path) -> list[object]:
    start = cpu_time()
    grammar = read_grammar(path)
    warnings(grammar)
    return [path.name, path.stat().st_size, len(grammar.rules), cpu_time() - start]


def load_rows(folder: Path) -> Iterator[list[object]]:
    for name in ("abnf/rfc8259_json.abnf", "abnf/rfc3261_sip.abnf", "atis/atis.cfg"):
        yield load_row(corpus() / name)
    for format in RULE_SHAPES:
        path = folder / f"large.{format}"
        path.write_text(large_grammar(format))
        yield load_row(path)


def reading_rows(folder: Path) -> Iterator[list[object]]:
    words = Alphabet(("the", "old", "man", "boats"))
    for name, line, count, read in [
        ("blocks, ASCII", "the old man the boats\n", 2_000_000, read_sentence_blocks),
        ("blocks, accented UTF-8", "the old man the café\n", 500_000, read_sentence_blocks),
        ("one sentence at a time", "the old man the boats\n", 100_000, read_sentences),
    ]:
        path = folder / "sentences.txt"
        path.write_bytes(line.encode() * count)
        seconds = cpu_seconds(lambda read=read, path=path: deque(read(words, path), 0))
        yield [name, 5 * count / seconds / 1e6]


def sampling_rows() -> Iterator[list[object]]:
    for name, max_len in [("atis/atis.cfg", 22), ("abnf/rfc8259_json.abnf", 64)]:
        draw = partial(sample, read_grammar(corpus() / name), SAMPLES, max_len=max_len)
        seconds = [
            cpu_seconds(lambda draw=draw, near=near: list(draw(near_miss=near)), repeats=1)
            for near in (False, True)
        ]
        yield [Path(name).name, max_len, *(SAMPLES / each for each in seconds)]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        header = ["Grammar", "Bytes", "Plain rules", "CPU seconds"]
        print_table("Loading, warnings included", header, load_rows(Path(name)))
        header = ["Reader", "Million words a CPU second"]
        print_table("Reading sentence files", header, reading_rows(Path(name)))
    header = ["Grammar", "Length limit", "Sentences a CPU second", "Near misses a CPU second"]
    print_table("Sampling", header, sampling_rows())


if __name__ == "__main__":
    main()
