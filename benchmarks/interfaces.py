"""Every feature through the command line and Python, at a usual size and at ten times that.

The command's times include its start-up. Each row runs first in Python at the usual size, so that
column is a first call: it also pays for loading Numba or for compiling with Verilator, whose
program `parse` then keeps in the user's cache folder. Empty that folder first. The first `verify`
and the first `parse` then also compile Verilator's own library, which ccache keeps.
The second table uses a made-up language of nested settings, with sentences of 20 to 99 bytes, and
the treebanks' development texts. Python works out what the command prints, but does not print it.
The first row that needs Numba in Python pays for loading it; later rows do not. Arguments choose
the tables: `basic`, `settings`.
"""

from __future__ import annotations

import functools
import gzip
import itertools
import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import parsegate
from benchmarks import settings
from benchmarks.builds import command_usage
from benchmarks.measure import EXAMPLES, corpus, cpu_seconds, print_tables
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
    status: int | None = None
    """The command's exit status, where the input settles it."""


def sentences(grammar: Path, count: int, max_len: int, near_miss: bool = False) -> list[str]:
    drawn = parsegate.sample(grammar, count, max_len=max_len, near_miss=near_miss, one_line=True)
    return [str(sentence) for sentence in drawn]


def treebank_texts(name: str, count: int, split: str = "train") -> list[str]:
    with gzip.open(corpus() / name / f"{split}.conllu.gz", "rt", encoding="utf-8") as file:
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


def settings_jobs(scale: int, scratch: Path) -> Iterator[Job]:
    grammar, load = settings.write_grammars(scratch, 100 * scale) / "settings.abnf", parsegate.load
    texts = settings.entries(10_000 * scale)

    def whole(lines: list[str]) -> object:
        feed = load(grammar).begin()
        feed.feed("\n".join(lines) + "\n")
        return feed.finish().status

    yield Job(
        "`--capture`, 1,000 sentences",
        texts[: 1000 * scale],
        ["parse", grammar, "--capture", "number"],
        lambda s: list(load(grammar).capture(s, "number")),
        0,
    )
    yield Job(
        "reasons, 1,000 sentences with a typo",
        settings.with_typos(texts[: 1000 * scale]),
        ["parse", grammar],
        lambda s: [result.reason for result in load(grammar).parse_many(s)],
        1,
    )
    yield Job("`--whole`, 10,000 lines", texts, ["parse", grammar, "--whole"], whole, 0)
    for name, lines in (
        ("100 sentences", texts[: 100 * scale]),
        ("one sentence of 5 entries", ["".join(texts[: 5 * scale])]),
    ):
        yield Job(
            f"`--repair 1`, {name}",
            settings.with_typos(lines),
            ["parse", grammar, "--repair", 1, "--json"],
            lambda s: [result.to_json() for result in load(grammar, repair=1).parse_many(s)],
            1,
        )


def loading_jobs(scale: int, scratch: Path) -> Iterator[Job]:
    folder = settings.write_grammars(scratch, 100 * scale)
    known, key = folder / "keys.abnf", settings.keys(1)[0]
    yield Job(
        "load `--with` and `--exclude`, 100 keys",
        ["other=1;"],
        ["parse", folder / "settings.abnf", "--with", known, "--exclude", "key=known"],
        lambda s: parsegate.load(
            folder / "settings.abnf", with_files=known, exclude="key=known"
        ).accepts(s[0]),
        0,
    )
    for suffix, text in (("regex", f"{key}=1;"), ("lark", f"{key} = 1;"), ("fcfg", f"{key} is on")):
        path = folder / f"keys.{suffix}"
        yield Job(
            f"load `.{suffix}`, 100 keys",
            [text],
            ["parse", path],
            lambda s, path=path: parsegate.load(path).accepts(s[0]),
            0,
        )


def pushdown_jobs(scale: int, scratch: Path) -> Iterator[Job]:
    folder = settings.write_grammars(scratch, 100 * scale)
    grammar, known, core = folder / "settings.abnf", folder / "keys.abnf", folder / "core"
    yield Job(
        "generate, excluding 100 keys",
        [],
        ["generate", grammar, "--with", known, "--exclude", "key=known", "-o", core],
        lambda _: parsegate.generate(
            parsegate.load(grammar, with_files=known, exclude="key=known"), folder / "in_python"
        ),
        0,
    )
    bundle = parsegate.generate(grammar, folder / "pushdown").folder
    for sim in SIMULATORS[1:]:
        yield Job(
            f"verify pushdown, 20 cases, {sim}",
            [],
            ["verify", bundle, "--sim", sim, "--cases", 20 * scale],
            lambda _, sim=sim: parsegate.verify(bundle, sim=sim, cases=20 * scale),
            0,
        )
    texts, short = settings.entries(10 * scale), settings.entries(10 * scale, range(6, 13))
    cores: dict[str, tuple[list[str], dict[str, Any], int]] = {
        "--arch pushdown": (texts, {"arch": "pushdown"}, 0),
        "--capture number": (texts, {"capture": ["number"]}, 0),
        "--locate": (settings.with_typos(texts), {"locate": True}, 1),
        "--width 8 --filter": (texts, {"width": 8, "filter": True}, 0),
        "--repair 1 --max-len 12": (settings.with_typos(short), {"repair": 1, "max_len": 12}, 1),
    }
    for (flags, (lines, options, status)), engine in itertools.product(cores.items(), SIMULATORS):
        yield Job(
            f"`{flags}`, 10 sentences, {engine}",
            lines,
            ["parse", grammar, "--engine", engine, "--json", *flags.split()],
            lambda s, engine=engine, options=options: [
                result.to_json(capture=options.get("capture", ()))
                for result in parsegate.simulate(grammar, s, engine=engine, **options)
            ],
            status,
        )


def raw_text_jobs(scale: int, scratch: Path) -> Iterator[Job]:
    yield Job(
        "raw English, 100 lines",
        treebank_texts("UD_English-EWT", 100 * scale, "dev"),
        ["marcus", "parse", "--model", "ewt"],
        lambda s: [result.to_conllu() for result in marcus.parse_all(s, "ewt")],
    )
    yield Job(
        "Japanese to CoNLL-U, 50 lines",
        treebank_texts("UD_Japanese-GSD", 50 * scale, "dev"),
        ["mdn", "parse", "--output-format", "conllu"],
        lambda s: [analysis.to_conllu() for analysis in mdn.parse_all(s)],
    )


def times(job: Job, scratch: Path) -> list[float]:
    """The function goes first, so the command finds Numba's and Verilator's caches warm."""
    in_python = cpu_seconds(lambda: job.function(job.lines), repeats=1)
    command = list(job.command)
    if job.lines:
        (scratch / "input").write_text("\n".join(job.lines) + "\n", encoding="utf-8")
        command.insert(2, scratch / "input")
    usage = command_usage(*command)
    if usage.status not in ((0, 1) if job.status is None else (job.status,)):
        raise SystemExit(f"{job.name}: exit status {usage.status}")
    return [in_python, usage.cpu_seconds]


def rows(*kinds: Callable[[int, Path], Iterator[Job]]) -> Iterator[list[object]]:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for jobs in kinds:
            for usual, large in zip(jobs(1, scratch), jobs(10, scratch), strict=True):
                yield [usual.name, *times(usual, scratch), *times(large, scratch)]


HEADER = ["Feature, at the usual size", "Python", "Command", "Python, 10×", "Command, 10×"]
TABLES = {
    "basic": ("CPU seconds", HEADER, lambda: rows(software_jobs, hardware_jobs, neural_jobs)),
    "settings": (
        "CPU seconds for nested settings and raw text",
        HEADER,
        lambda: rows(settings_jobs, loading_jobs, pushdown_jobs, raw_text_jobs),
    ),
}

if __name__ == "__main__":
    print_tables(TABLES, sys.argv[1:])
