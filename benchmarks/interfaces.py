"""Every feature through the command line and Python, at a usual size and at ten times that.

The command's times include its start-up. Each row runs first in Python at the usual size, so that
column is a first call: it also pays for loading Numba or for compiling with Verilator, whose
program `parse` then keeps in the user's cache folder. `verify` compiles every time.
Arguments choose the rows whose names contain them.
"""

from __future__ import annotations

import functools
import gzip
import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import parsegate
from benchmarks.builds import command_usage
from benchmarks.measure import EXAMPLES, corpus, cpu_seconds, print_table
from parsegate import marcus, mdn

SIMULATORS = ("amaranth", "icarus", "verilator")
JSON, HAIRPIN, COMMANDS = (
    EXAMPLES / name for name in ("json.abnf", "hairpin.abnf", "commands.gram")
)


class Job(NamedTuple):
    """`lines` become the command's INPUT, and the function's argument."""

    name: str
    lines: list[str]
    command: list[object]
    function: Callable[[list[str]], object]


def sentences(grammar: Path, count: int, max_len: int, near_miss: bool = False) -> list[str]:
    drawn = parsegate.sample(grammar, count, max_len=max_len, near_miss=near_miss, one_line=True)
    return [str(sentence) for sentence in drawn]


def treebank_texts(name: str, count: int) -> list[str]:
    with gzip.open(corpus() / name / "train.conllu.gz", "rt", encoding="utf-8") as file:
        return [line[9:].strip() for line in file if line.startswith("# text = ")][:count]


def software_jobs(scale: int, scratch: Path) -> Iterator[Job]:
    spanish, atis = corpus() / "nltk_samples/spanish1.cfg", corpus() / "atis/atis.cfg"
    texts = sentences(JSON, 1000 * scale, 64)
    load = parsegate.load
    yield Job(
        "parse, 1,000 JSON texts", texts, ["parse", JSON], lambda s: load(JSON).accepts_many(s)
    )
    yield Job(
        "parse with trees, 100 JSON texts",
        texts[: 100 * scale],
        ["parse", JSON, "--trees", 1],
        lambda s: [str(result.tree) for result in load(JSON).parse_many(s)],
    )
    yield Job(
        "scan, 100,000 bases",
        ["".join(random.Random(0).choices("acgu", k=100_000 * scale))],
        ["scan", HAIRPIN, "--max-len", 32],
        lambda s: list(load(HAIRPIN).scan(s[0], 32)),
    )
    yield Job(
        "sample, 50 ATIS near misses",
        [],
        ["sample", atis, "--near-miss", "-n", 50 * scale],
        lambda _: list(parsegate.sample(atis, 50 * scale, near_miss=True)),
    )
    clean, damaged = (sentences(spanish, 20 * scale, 8, miss) for miss in (False, True))
    yield Job(
        "disambiguate, 20 sentences",
        clean,
        ["parse", spanish, "--disambiguate"],
        lambda s: list(parsegate.settle(spanish, s, disambiguate=True)),
    )
    yield Job(
        "learn, 20 near misses",
        damaged,
        ["learn", spanish, "-o", scratch / "grown.cfg"],
        lambda s: parsegate.learn(spanish, s),
    )


def hardware_jobs(scale: int, scratch: Path) -> Iterator[Job]:
    limit = 12 * scale
    yield Job(
        "info, JSON at L = 12",
        [],
        ["info", JSON, "--max-len", limit],
        lambda _: parsegate.info(JSON, max_len=limit),
    )
    yield Job(
        "generate, JSON at L = 12",
        [],
        ["generate", JSON, "--max-len", limit, "-o", scratch / "json"],
        lambda _: parsegate.generate(JSON, scratch / "json", max_len=limit),
    )
    bundle = parsegate.generate(JSON, scratch / "checked", max_len=24).folder
    for sim in SIMULATORS[1:]:
        yield Job(
            f"verify, 100 cases, {sim}",
            [],
            ["verify", bundle, "--sim", sim, "--cases", 100 * scale],
            lambda _, sim=sim: parsegate.verify(bundle, sim=sim, cases=100 * scale),
        )
    cores = (("stream", JSON, 24), ("network", COMMANDS, 8), ("folded", COMMANDS, 8))
    for arch, grammar, max_len in cores:
        for engine in SIMULATORS:
            options = {"engine": engine, "arch": arch, "max_len": max_len}
            yield Job(
                f"parse, 20 sentences, {arch} in {engine}",
                sentences(grammar, 20 * scale, max_len),
                ["parse", grammar, "--engine", engine, "--arch", arch, "--max-len", max_len],
                lambda s, g=grammar, options=options: list(parsegate.simulate(g, s, **options)),
            )


def neural_jobs(scale: int, scratch: Path) -> Iterator[Job]:
    english = ["John has scheduled the meeting for Monday.", "Is the meeting scheduled?"]
    japanese = treebank_texts("UD_Japanese-GSD", 100 * scale)
    for module, name, texts in ((marcus, "marcus", english * 50 * scale), (mdn, "mdn", japanese)):
        for engine, count in (("model", 100), *((sim, 2) for sim in SIMULATORS)):
            parse = functools.partial(module.parse_all, engine=engine)
            yield Job(
                f"{name} parse, {count} sentences, {engine}",
                texts[: count * scale],
                [name, "parse", "--engine", engine],
                lambda s, parse=parse: list(parse(s)),
            )


def times(job: Job, scratch: Path) -> list[float]:
    """The function goes first, so the command finds Numba's and Verilator's caches warm."""
    in_python = cpu_seconds(lambda: job.function(job.lines), repeats=1)
    command = list(job.command)
    if job.lines:
        (scratch / "input").write_text("\n".join(job.lines) + "\n", encoding="utf-8")
        command.insert(2, scratch / "input")
    usage = command_usage(*command)
    if usage.status not in (0, 1):
        raise SystemExit(f"{job.name}: exit status {usage.status}")
    return [in_python, usage.cpu_seconds]


def rows(scratch: Path, words: list[str]) -> Iterator[list[object]]:
    for jobs in (software_jobs, hardware_jobs, neural_jobs):
        for usual, large in zip(jobs(1, scratch), jobs(10, scratch), strict=True):
            if not words or any(word in usual.name for word in words):
                yield [usual.name, *times(usual, scratch), *times(large, scratch)]


def main() -> None:
    header = ["Feature, at the usual size", "Python", "Command", "Python, 10×", "Command, 10×"]
    with tempfile.TemporaryDirectory() as scratch:
        print_table("CPU seconds", header, rows(Path(scratch), sys.argv[1:]))


if __name__ == "__main__":
    main()
