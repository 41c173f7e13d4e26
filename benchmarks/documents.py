"""Documents and protocols in software, beside Ragel -G2, re2c, llguidance, orjson and Lark.

Rates are MB/s of CPU time on one core: the best of several runs on the same input, after one run to
warm up, for peers and Parsegate alike. Every peer's verdicts must equal ours, also on spoilt input.
"First call" is a new process's `load` and first call, with Numba's loading and the grammar's
compiling, but with the kernels already in Numba's cache. Filling that takes seconds more, once.

Ragel and re2c are Debian's, built by `cc -O3 -march=native` from grammars written by hand, which
check UTF-8 and keep a stack. They get the URIs as one buffer of lines, and give a list of bools.
orjson also builds objects. llguidance validates byte tokens that are prepared beforehand. Lark's
tree has a node for each value; ours has RFC 8259's rules, so two or more for each character.
In ours, a node with one child or none gets its list of `children` when that is first read, so a
second column also reads them all. Parsegate pauses Python's cycle collector while it builds a tree,
and Lark does not, so Lark is also timed with it paused. Lark's trees are timed but not compared.
The corpus has only 109 TOML files and 7 SIP messages, which are drawn at random to fill the input.
One thread and two take turns by the wall clock, until the call returns; that needs a quiet machine.
Name tables as arguments to run only those.
"""

from __future__ import annotations

import gc
import gzip
import json
import multiprocessing
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

from benchmarks import workloads
from benchmarks.measure import EXAMPLES, corpus, cpu_seconds, print_tables
from benchmarks.peers import validators
from benchmarks.software import Row, command_row
from parsegate.parser import Parser, load, loads
from pysim.forest import Tree
from pysim.grammar.collector import collector_paused

GRAMMARS = {
    "JSON": ("abnf/rfc8259_json.abnf", None),
    "URI": ("abnf/rfc3986_uri_ipv6.abnf", None),
    "TOML": ("protocols/toml/toml.abnf", None),
    "SIP": ("abnf/rfc3261_sip.abnf", "SIP-message"),
}


@cache
def parser_for(name: str) -> Parser:
    path, start = GRAMMARS[name]
    return load(corpus() / path, start=start, threads=1)


@cache
def citm() -> bytes:
    return gzip.decompress(
        (corpus() / "protocols/json_documents/citm_catalog.json.gz").read_bytes()
    )


@cache
def uris() -> list[str]:
    return workloads.uris(100_000)


def as_lines(texts: list[str]) -> bytes:
    return "\n".join([*texts, ""]).encode()


def drawn(name: str, size: int) -> list[bytes]:
    lines = (corpus() / "protocols" / name).read_text().splitlines()
    texts = [bytes.fromhex(json.loads(line)["hex"]) for line in lines]
    return random.Random(0).choices(texts, k=size * len(texts) // sum(map(len, texts)))


def rate(job: Callable[[], object], size: int) -> float:
    """Slow jobs are run twice, and quick ones up to 50 times."""
    job()
    first = cpu_seconds(job, repeats=1)
    return size / 1e6 / min(first, cpu_seconds(job, repeats=min(50, 1 + int(0.2 / first))))


def _first_call(grammar: str, method: str, *args: object) -> float:
    return cpu_seconds(lambda: getattr(parser_for(grammar), method)(*args), repeats=1)


def first_call(grammar: str, method: str, *args: object) -> float:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_first_call, (grammar, method, *args))


def json_rows() -> Iterator[Row]:
    peers = [*map(validators.generated_json, ("Ragel", "re2c"))]
    peers += [validators.llguidance_json(), validators.orjson_json()]
    texts = {
        "`citm_catalog.json`": citm(),
        "Long non-ASCII strings": workloads.foreign_json(1_500_000).encode(),
        "Short random values": workloads.json_text(1_100_000).encode(),
    }
    for name, text in texts.items():
        rates = []
        spoilt = [text[:-1], text.replace(b'"', b'"\xc0\x80', 1), text.replace(b":", b",", 1)]
        for accepts in [*peers, parser_for("JSON").accepts]:
            assert not accepts or list(map(accepts, [text, *spoilt])) == [True, False, False, False]
            rates.append(rate(partial(accepts, text), len(text)) if accepts else "missing")
        ratio = rates[-1] / rates[0] if peers[0] else ""
        yield [name, *rates, ratio, first_call("JSON", "accepts", text)]


def uri_rows() -> Iterator[Row]:
    parser, lines = parser_for("URI"), as_lines(uris())
    expected = parser.accepts_many(uris())
    assert expected[:2000] == list(map(parser.accepts, uris()[:2000]))
    for name in validators.GENERATORS:
        verdicts = validators.generated_uris(name, len(expected))
        assert not verdicts or verdicts(lines) == expected
        yield [name, rate(partial(verdicts, lines), len(lines)) if verdicts else "missing", ""]
    for method, given in (("accepts_lines", lines), ("accepts_many", uris())):
        job = partial(getattr(parser, method), given)
        assert job() == expected
        yield [f"Parsegate, `{method}`", rate(job, len(lines)), first_call("URI", method, given)]


def grammar_rows() -> Iterator[Row]:
    files = drawn("toml/valid.jsonl", 2_000_000)
    cases = [
        ("JSON", "`citm_catalog.json`", [citm()]),
        ("TOML", "One document", [b"\n".join(files)]),
        ("TOML", "A batch of files", files),
        ("SIP", "A batch of messages", drawn("sip/messages.jsonl", 4_000_000)),
    ]
    rates = []
    for grammar, name, texts in cases:
        job = partial(parser_for(grammar).accepts_many, texts)
        assert all(job())
        rates.append(rate(job, sum(map(len, texts))))
        first = first_call(grammar, "accepts_many", texts)
        yield [grammar, name, rates[-1], rates[-1] / rates[0], first]


def capture_rows() -> Iterator[Row]:
    cases = [
        ("JSON", [citm()], ["number"]),
        ("JSON", [citm()], ["member/string", "number"]),
        ("URI", uris(), ["host"]),
        ("URI", uris(), ["scheme", "host", "query"]),
    ]
    for grammar, texts, rules in cases:
        parser, size = parser_for(grammar), sum(map(len, texts))
        verdicts = rate(partial(parser.accepts_many, texts), size)
        job = partial(parser.capture, texts, *rules)
        spans = rate(job, size)
        as_text = rate(lambda job=job: job().texts, size)
        objects = rate(lambda job=job: list(job()), size)
        first = first_call(grammar, "capture", texts, *rules)
        rates = [verdicts, spans, spans / verdicts, as_text, objects]
        yield [grammar, ", ".join(rules), len(job().spans), *rates, first]


@collector_paused()
def with_all_lists(tree: Tree) -> Tree:
    waiting = [tree]
    while waiting:
        if type(part := waiting.pop()) is Tree:
            waiting += part.children
    return tree


def tree_rows() -> Iterator[Row]:
    lark = validators.lark_tree()

    def seconds(job: Callable[[bytes], object], text: bytes) -> float:
        """With the collector's first pass over the result, but not its freeing."""
        kept = []
        gc.collect()
        return cpu_seconds(lambda: (kept.append(job(text)), gc.collect(0)), repeats=1)

    texts = {
        "`citm_catalog.json`": citm(),
        "Twice that": b"[%s,%s]" % (citm(), citm()),
        "Short random values": workloads.json_text(1_100_000).encode(),
    }
    for name, text in texts.items():
        path, _ = GRAMMARS["JSON"]
        result = load(corpus() / path).parse
        result(text)
        jobs = [lark, lark and collector_paused()(lark), lambda t, parse=result: parse(t).tree]
        jobs.append(lambda t, parse=result: with_all_lists(parse(t).tree))
        jobs.append(lambda t, parse=result: parse(t).spans_of("string"))
        runs = [[seconds(job, text) for _ in range(3)] if job else [] for job in jobs]
        rates = [len(text) / 1e6 / min(each[1:]) if each else "missing" for each in runs]
        yield [name, *rates, runs[2][0]]


def command_rows() -> Iterator[Row]:
    grammars = {name: corpus() / path for name, (path, _) in GRAMMARS.items()}
    yield command_row("One URI, with its tree", "parse", grammars["URI"], "--text", uris()[0])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input")
        path.write_bytes(citm())
        write = (
            "import sys; text = open(sys.argv[1], 'rb').read() + b',';"
            "write = sys.stdout.buffer.write;"
            "write(b'['); [write(text) for _ in range(10**9 // len(text) + 1)]; write(b'1]')"
        )
        with subprocess.Popen(
            [sys.executable, "-c", write, path], stdout=subprocess.PIPE
        ) as source:
            name = "`--whole`, 1 GB of JSON from a pipe"
            yield command_row(name, "parse", grammars["JSON"], "--whole", stdin=source.stdout)
        assert source.returncode == 0
        path.write_bytes(as_lines(uris()) * 10)
        for options in ([], ["--capture", "host"]):
            name = f"`{' '.join(['--json', '--brief', *options])}`, 1,000,000 URIs"
            yield command_row(name, "parse", grammars["URI"], path, "--json", "--brief", *options)


def scan_rows() -> Iterator[Row]:
    rna = bytes(random.Random(0).choices(b"acgu", k=1_000_000))
    open_loop = 's = "a" s "u" / "u" s "a" / "g" s "c" / "c" s "g" / "gc" 3*ALPHA "gc"\n'
    for name, parser, text in [
        ("`hairpin.abnf`", load(EXAMPLES / "hairpin.abnf"), rna),
        ("`json.abnf`", load(EXAMPLES / "json.abnf"), workloads.json_text(100_000).encode()),
        ("A hairpin with a loop of any length", loads(open_loop, "abnf"), rna[:200_000]),
    ]:
        for limit in (256, 1024):  # these warm up both kernels
            list(parser.scan(text[:30_000], limit))
        jobs = [partial(list, parser.scan(text, limit)) for limit in (256, 257, 512, 1024, 4096)]
        yield [name, *(len(text) / 1e3 / cpu_seconds(job, repeats=1) for job in jobs)]


def wall_seconds(job: Callable[[object], object], given: object) -> float:
    start = time.perf_counter()
    _kept = job(given)  # freeing it is no part of the call
    return time.perf_counter() - start


def thread_rows() -> Iterator[Row]:
    cases = [
        ("URI", "1,000,000 URIs, `accepts_lines`", "accepts_lines", as_lines(uris()) * 10),
        ("URI", "1,000,000 URIs, `accepts_many`", "accepts_many", uris() * 10),
        (
            "TOML",
            "TOML files, `accepts_many`",
            "accepts_many",
            drawn("toml/valid.jsonl", 5 * 10**7),
        ),
        ("JSON", "32 times `citm_catalog.json`, `accepts_many`", "accepts_many", [citm()] * 32),
    ]
    for grammar, name, method, given in cases:
        size = len(given) if isinstance(given, bytes) else sum(map(len, given))
        jobs = [getattr(Parser(parser_for(grammar).grammar, threads=n), method) for n in (1, 2)]
        turns = [[wall_seconds(job, given) for job in jobs] for _ in range(30)]
        rates = [size / 1e6 / min(runs) for runs in zip(*turns, strict=True)]
        yield [name, *rates, rates[1] / rates[0]]


FIRST = "First call, s"
TABLES = {
    "json": (
        "RFC 8259 verdicts, MB/s",
        ["Document", "Ragel", "re2c", "llguidance", "orjson", "Parsegate", "× Ragel", FIRST],
        json_rows,
    ),
    "uris": ("100,000 distinct URIs", ["Parser", "MB/s", FIRST], uri_rows),
    "grammars": ("Other grammars", ["Grammar", "Input", "MB/s", "× JSON", FIRST], grammar_rows),
    "captures": (
        "Captures, MB/s",
        ["Grammar", "Rules", "Fields", "Verdicts", "Spans", "× verdicts", "Texts", "Slots", FIRST],
        capture_rows,
    ),
    "trees": (
        "RFC 8259 trees and spans, MB/s",
        [
            "Document",
            "Lark LALR",
            "Lark, collector paused",
            "Tree",
            "Tree, all `children` read",
            "`--report string`",
            "A parser's first tree, s",
        ],
        tree_rows,
    ),
    "command": ("`parse`, start-up included", ["Run", "Seconds", "Peak MB"], command_rows),
    "scan": (
        "`scan` by `--max-len`, kB/s",
        ["Grammar", "256", "257", "512", "1,024", "4,096"],
        scan_rows,
    ),
    "threads": (
        "Two threads, MB/s by the wall clock",
        ["Batch", "One", "Two", "×"],
        thread_rows,
    ),
}


if __name__ == "__main__":
    print_tables(TABLES, sys.argv[1:])
