"""The software parser beside NLTK, Lark, Marpa::R2 and xgrammar, in CPU time on one core.

The peers are NLTK's left-corner chart parser, the faster of Lark's CYK and Earley parsers (CYK
alone on ATIS), Marpa's thin interface, and xgrammar with one character for each word. Their answers
must equal ours, except that Lark's CYK parser misjudges an ATIS sentence in some runs. Loading the
grammar is not timed for any. NLTK, Lark and Marpa also build a chart or forest; NLTK counts by
listing its trees. "First batch" is `accepts_many` on a new parser, and "again" is on one that has
seen those sentences. "Singly" is one `accepts` call for each of up to 1,000 sentences, on a new
parser. Numba is already loaded for all three. Palindromes are the automaton's worst case.

Marpa is Debian's libmarpa-r2-perl. xgrammar needs PyTorch, so it may live in an environment of its
own: set PARSEGATE_PEER_PYTHON to that Python. Name tables as arguments to run only those.
"""

from __future__ import annotations

import gc
import json
import multiprocessing
import operator
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO

from benchmarks import workloads
from benchmarks.measure import EXAMPLES, corpus, cpu_seconds, print_tables
from parsegate.parser import Parser, load, loads

PEERS = Path(__file__).parent / "peers"
SELMAN_HIRST = EXAMPLES / "selman_hirst.cfg"
Row = Sequence[object]


def peer_rate(peer: str, job: dict, expected: Sequence[int]) -> float | None:
    """Sentences a second, or None if the peer is missing. Its answers must equal ours."""
    python = os.environ.get("PARSEGATE_PEER_PYTHON") if peer == "xgrammar" else None
    command = [python or sys.executable, PEERS / "python_peers.py"]
    if peer == "marpa":
        command = ["perl", PEERS / "marpa.pl"]
    request = json.dumps(job | {"peer": peer}).encode()
    try:
        done = subprocess.run(command, input=request, stdout=subprocess.PIPE)
    except FileNotFoundError:
        return None
    if done.returncode == 3:
        return None
    done.check_returncode()
    reply = json.loads(done.stdout)
    if wrong := sum(map(operator.ne, reply["answers"], expected)):
        message = f"{peer} and Parsegate disagree on {wrong} of {len(reply['answers'])} sentences"
        if peer != "lark-cyk":  # whose answers on ATIS vary from run to run
            raise SystemExit(message)
        print(message, file=sys.stderr)
    return len(reply["answers"]) / reply["seconds"]


def word_job(parser: Parser, sentences: list[str], seconds: float) -> dict:
    grammar = parser.grammar
    numbers = [~min(s.tokens) if s.tokens else n for n, s in enumerate(grammar.symbols)]
    return {
        "start": grammar.start,
        "rules": [[rule.lhs, [numbers[s] for s in rule.rhs]] for rule in grammar.rules],
        "words": grammar.alphabet.words,
        "sentences": sentences,
        "seconds": seconds,
    }


def fresh_seconds(make: Callable[[], Parser], job: Callable[[Parser], object]) -> float:
    """The least of three runs, each on a parser that has seen no sentence."""
    times = []
    for _ in range(3):
        parser = make()
        gc.collect()  # the last parser's garbage is not this one's cost
        times.append(cpu_seconds(partial(job, parser), repeats=1))
    return min(times)


def _first_calls(make: Callable[[], Parser], texts: list[str]) -> float:
    parser = make()
    return cpu_seconds(lambda: list(map(parser.accepts, texts)), repeats=1)


def first_calls_seconds(make: Callable[[], Parser], texts: list[str]) -> float:
    """In a new process, so that it includes loading Numba if the parser chooses to."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_first_calls, (make, texts))


def cold_rows() -> Iterator[Row]:
    rng = random.Random(1)
    arithmetic = partial(loads, workloads.ARITHMETIC)
    atis = [sentence.split() for sentence, _ in workloads.atis_cases(corpus())]
    for name, make, sentences in [
        ("ATIS", partial(load, corpus() / "atis/atis.cfg"), atis),
        ("Selman-Hirst", partial(load, SELMAN_HIRST), [workloads.selman_hirst(rng) for _ in atis]),
        ("Arithmetic, 15 tokens", arithmetic, [workloads.arithmetic(rng, 15) for _ in atis]),
        ("Arithmetic, 63 tokens", arithmetic, [workloads.arithmetic(rng, 63) for _ in atis]),
    ]:
        texts, firsts = list(map(" ".join, sentences)), []
        for text in texts[::7]:
            parser = make()
            gc.collect()
            start = time.process_time()
            parser.accepts(text)
            firsts.append(time.process_time() - start)
        seconds = min(first_calls_seconds(make, texts) for _ in range(3))
        loading = cpu_seconds(make)
        yield [name, 1e3 * loading, 1e6 * statistics.median(firsts), len(texts) / seconds]


def verdict_row(name: str, make: Callable[[], Parser], sentences: list[str], atis=False) -> Row:
    parser = make()
    verdicts = parser.accepts_many(sentences)
    assert verdicts[:1000] == list(map(parser.accepts, sentences[:1000]))
    batch = len(sentences) / cpu_seconds(lambda: parser.accepts_many(sentences))
    first = len(sentences) / fresh_seconds(make, lambda new: new.accepts_many(sentences))
    some = sentences[:1000]
    single = len(some) / fresh_seconds(make, lambda new: list(map(new.accepts, some)))

    job = word_job(parser, sentences[:20_000], 600 if atis else 0.5)
    larks = [peer_rate(p, job, verdicts) for p in ["lark-cyk", *["lark-earley"] * (not atis)]]
    rates = [peer_rate("nltk", job, verdicts), max(filter(None, larks), default=None)]
    rates += [peer_rate(peer, job, verdicts) for peer in ("marpa", "xgrammar")]
    best = max(filter(None, rates), default=float("nan"))
    return [name, *(r or "missing" for r in rates), first, batch, single, single / best]


def verdict_rows() -> Iterator[Row]:
    rng = random.Random(0)

    def sample(make: Callable, length: int, count: int) -> list[str]:
        return workloads.with_mistakes(rng, [make(rng, length) for _ in range(count)])

    atis = [sentence for sentence, _ in workloads.atis_cases(corpus())]
    make = partial(load, corpus() / "atis/atis.cfg", threads=1)
    yield verdict_row("ATIS, its 98 sentences", make, atis, atis=True)
    make = partial(load, SELMAN_HIRST, threads=1)
    yield verdict_row("Selman-Hirst, 15 words", make, sample(workloads.selman_hirst, 15, 100_000))
    make = partial(loads, workloads.ARITHMETIC, threads=1)
    for length in (15, 63):
        sentences = sample(workloads.arithmetic, length, 20_000)
        yield verdict_row(f"Arithmetic, {length} tokens", make, sentences)
    make = partial(loads, workloads.PALINDROMES, threads=1)
    yield verdict_row("Palindromes, 31 tokens", make, sample(workloads.palindrome, 31, 20_000))


def count_rows() -> Iterator[Row]:
    sentences, counts = map(list, zip(*workloads.atis_cases(corpus()), strict=True))
    make = partial(load, corpus() / "atis/atis.cfg", threads=1)

    def count(parser: Parser) -> None:
        assert [parser.count(sentence) for sentence in sentences] == counts

    parser = make()
    nltk = peer_rate("nltk-count", word_job(parser, sentences, 600), counts)
    runs = {
        "new": fresh_seconds(make, count),
        "has seen these words": cpu_seconds(lambda: count(parser)),
    }
    for name, seconds in runs.items():
        rate = len(sentences) / seconds
        yield [name, nltk or "missing", rate, rate / nltk if nltk else ""]


def long_rows() -> Iterator[Row]:
    texts = {f"{size // 1000} kB": workloads.json_text(size) for size in (10_000, 100_000)}
    texts["100 kB, 50,000 deep"] = '{"a":' + "[" * 50_000 + "]" * 50_000 + "}"
    for path in (corpus() / "gbnf/json.gbnf", corpus() / "abnf/rfc8259_json.abnf"):
        for name, text in texts.items():
            verdict = fresh_seconds(partial(load, path), lambda p, text=text: p.accepts(text))
            parser = load(path)
            assert parser.accepts(workloads.json_text(99_000))
            gc.collect()
            later = cpu_seconds(partial(parser.accepts, text), repeats=1)
            result = parser.parse(text)
            assert result
            tree = cpu_seconds(lambda result=result: result.tree, repeats=1)
            peer: object = ""
            if path.suffix == ".gbnf":
                gbnf = path.read_text().replace("::= |", '::= "" |')  # as xgrammar needs it
                job = {"gbnf": gbnf, "words": [], "sentences": [text], "seconds": 1}
                rate = peer_rate("xgrammar", job, [True])
                peer = 1000 / rate if rate else "missing"
            yield [path.name, name, peer, 1000 * verdict, 1000 * later, 1000 * tree]


def command_row(name: str, *args: object, stdin: IO[bytes] | None = None) -> Row:
    """CPU time and peak memory of one run. It is a grandchild, so that our own peak is not its."""
    report = (
        "import resource, subprocess, sys;"
        "status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode;"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(status, used.ru_utime + used.ru_stime, used.ru_maxrss)"
    )
    command = [sys.executable, "-c", report, sys.executable, "-m", "parsegate", *map(str, args)]
    status, seconds, kilobytes = subprocess.check_output(command, stdin=stdin).split()
    assert int(status) < 2
    return [name, float(seconds), int(kilobytes) // 1024]


def command_rows() -> Iterator[Row]:
    rng = random.Random(0)
    lines = "".join(" ".join(workloads.selman_hirst(rng)) + "\n" for _ in range(10_000))
    yield command_row("`parse --text`, with its tree", "parse", SELMAN_HIRST, "--text", "noun verb")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input.txt")
        for count in (100_000, 1_000_000):
            path.write_text(lines * (count // 10_000))
            name = f"`parse --json`, {count:,} sentences"
            yield command_row(name, "parse", SELMAN_HIRST, path, "--json")
        palindromes = Path(folder, "palindromes.gbnf")
        palindromes.write_text('root ::= "a" root "a" | "b" root "b" | "c" root "c" | "abc"')
        path.write_text("".join(rng.choices("abc", k=100_000)) * 100)
        name = "`scan --max-len 32`, palindromes in 10 MB"
        yield command_row(name, "scan", palindromes, path, "--max-len", 32, "--json")


_OURS = ["First batch", "The batch again", "Singly", "Singly, × best"]
TABLES = {
    "cold": (
        "A new parser, in a new process",
        ["Grammar", "Loading, ms", "First sentence, µs", "First 98 singly, a second"],
        cold_rows,
    ),
    "verdicts": (
        "Sentences a second, from text to verdict",
        ["Grammar", "NLTK", "Lark", "Marpa", "xgrammar", *_OURS],
        verdict_rows,
    ),
    "counts": ("ATIS parse counts a second", ["Parser", "NLTK", "Parsegate", "×"], count_rows),
    "long": (
        "One long JSON text, in milliseconds",
        [
            "Grammar",
            "Text",
            "xgrammar",
            "Verdict, new parser",
            "After another text",
            "Forest and tree",
        ],
        long_rows,
    ),
    "command": ("The command, start-up included", ["Run", "Seconds", "Peak MB"], command_rows),
}


if __name__ == "__main__":
    print_tables(TABLES, sys.argv[1:])
