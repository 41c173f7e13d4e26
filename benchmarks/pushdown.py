"""The pushdown core: `python -m benchmarks.pushdown [TABLE ...]`.

Area and clock rate are nextpnr's, for ecp5-85k-6 with seed 1, the shell and the default depth. One
factor of the estimates was fitted to these designs. `generate` is the whole command's CPU time.

Each core is simulated on the corpus's cases for its grammar, if there are any, and on 40 sampled
sentences and 40 near misses. Every verdict, field and position must be that of the chart parser,
which shares no automaton with the core; a case that is nested past the limit may overflow instead.
The fields of the long document must be those that a regular expression for JSON's tokens finds.
"""

from __future__ import annotations

import gzip
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import parsegate
from benchmarks.builds import DEVICE, Case
from benchmarks.measure import EXAMPLES, corpus, print_tables
from pysim.engine import Recogniser
from pysim.forest import Forest
from pysim.grammar.captures import path_name, rule_paths
from pysim.wire.protocol import Status
from tests.arch.test_capture import check_random_capture

LANGUAGES = Path(__file__).parents[1] / "tests/arch/languages"
HTTP_FIELDS = ("method", "request-target", "field-name", "field-value")
RANDOM_SEEDS = 100
AREA = ["LUTs", "Flip-flops", "Block RAMs", "MHz"]
ROUTED = ["Design", *AREA, "Estimate of LUTs", "Of flip-flops", "Generate, s", "Simulated"]


def case(
    name: str, start: str | None = None, max_len: int | None = None, **options: object
) -> Case:
    uri = [corpus() / "abnf/rfc3986_uri_ipv6.abnf"] if "httpbis" in name else []
    return Case(corpus() / name, "pushdown", max_len, start, options, uri)


def corpus_cases(name: str, start: str | None = None) -> list[tuple[bytes, bool]]:
    rows = map(json.loads, (corpus() / name).read_text(encoding="utf-8").splitlines())
    return [
        (
            bytes.fromhex(row["hex"])
            if "hex" in row
            else row.get("text", row.get("input")).encode(),
            row.get("expected", True),
        )
        for row in rows
        if row.get("start") == start
    ]


def simulated(each: Case, parser: parsegate.Parser, known: Sequence[tuple[bytes, bool]]) -> str:
    grammar, longest = parser.grammar, each.max_len or 100
    sentences = [text for text, _ in known]
    for near_miss in (False, True):
        sentences += parsegate.sample(parser, 40, max_len=longest, near_miss=near_miss)
    options = {"arch": each.arch, "max_len": each.max_len, **each.options}
    results = list(parsegate.simulate(parser, sentences, engine="icarus", **options))
    chart, paths = Recogniser(grammar), rule_paths(grammar, each.options.get("capture", ()))
    if any(bool(result) != valid for result, (_, valid) in zip(results, known, strict=False)):
        raise SystemExit(f"{each.label}: the core and the corpus disagree")
    for result in results:
        if result.status not in (Status.ACCEPT, Status.REJECT):
            continue
        sentence = result.encoded.sentence
        position, _, could_end = chart.stop(sentence)
        spans = Forest(grammar, sentence).fields(paths) if result and paths else []
        fields = [(path_name(grammar, paths[path]), start, n) for path, start, n in spans]
        if (
            bool(result) != (could_end and position == len(sentence))
            or [field[:3] for field in result.fields_of()] != fields
            or (result.rejection and result.rejection.position != position)
        ):
            raise SystemExit(f"{each.label}: the core and the chart disagree on {result.text!r}")
    counts = Counter(result.status.label for result in results)
    found = sum(len(result.fields_of()) for result in results)
    parts = [f"{count} {status}" for status, count in sorted(counts.items())]
    return ", ".join(parts + [f"{found:,} fields"] * bool(paths))


def row(each: Case, known: Sequence[tuple[bytes, bool]] = ()) -> list[object]:
    usage, parser = each.generate(), each.parser()
    built = parsegate.build(each.folder, device=DEVICE)
    found = parsegate.info(parser, arch=each.arch, max_len=each.max_len, **each.options)
    estimate = found["estimates"][each.arch]
    errors = [f"{estimate[part] / getattr(built, part) - 1:+z.0%}" for part in ("lut", "ff")]
    area = [built.lut, built.ff, built.bram, built.fmax_mhz]
    return [each.label, *area, *errors, usage.cpu_seconds, simulated(each, parser, known)]


def cores() -> Iterator[list[object]]:
    yield row(case("abnf/rfc8259_json.abnf"), corpus_cases("jsontestsuite/cases.jsonl"))
    yield row(case("protocols/toml/toml.abnf"), corpus_cases("protocols/toml/valid.jsonl"))
    yield row(case("gbnf/json.gbnf"))
    yield row(case("gbnf/arithmetic.gbnf"))
    for path in (EXAMPLES / "arithmetic.cfg", *sorted(LANGUAGES.glob("*.gbnf"))):
        yield row(Case(path, "pushdown", None))


def sip() -> Iterator[list[object]]:
    messages = corpus_cases("protocols/sip/messages.jsonl")
    yield row(case("abnf/rfc3261_sip.abnf", "SIP-message"), messages)
    each = case("abnf/rfc3261_sip.abnf", "SIP-message", capture=("Request-Line/Method", "Call-ID"))
    yield [each.label, *["not routed"] + [""] * 6, simulated(each, each.parser(), messages)]


def board() -> Iterator[list[object]]:
    each = case("abnf/rfc8259_json.abnf")
    built = each.routed("icebreaker")
    yield [each.label, built.lut, built.ff, built.bram, built.fmax_mhz]


def fields() -> Iterator[list[object]]:
    http = "protocols/http/httpbis.abnf", "HTTP-message"
    requests = corpus_cases("protocols/http/requests.jsonl")
    yield row(case(*http, capture=HTTP_FIELDS), requests)
    yield row(case(*http, capture=HTTP_FIELDS, sideband=True), requests)
    uri, uris = ("abnf/rfc3986_uri_ipv6.abnf", "URI"), corpus_cases("abnf_cases/cases.jsonl", "URI")
    yield row(case(*uri, capture=("host", "port", "query"), locate=True), uris)
    yield row(case(*uri, 256, capture=("dec-octet",)), uris)
    suite = corpus_cases("jsontestsuite/cases.jsonl")
    yield row(case("abnf/rfc8259_json.abnf", capture=("string", "number")), suite)


def long_document() -> Iterator[list[object]]:
    text = gzip.decompress(
        (corpus() / "protocols/json_documents/citm_catalog.json.gz").read_bytes()
    )
    tokens = re.finditer(rb'(?P<string>"(?:[^"\\]|\\.)*")|(?P<number>-?\d[-+.\deE]*)', text)
    spans = [(token.lastgroup, token.start(), len(token[0])) for token in tokens]
    for options, expected in (({}, []), ({"capture": ("string", "number")}, spans)):
        each = case("abnf/rfc8259_json.abnf", **options)
        (result,) = parsegate.simulate(each.parser(), [text], engine="verilator", **options)
        if not result or [field[:3] for field in result.fields_of()] != expected:
            raise SystemExit(f"{each.label}: wrong result for citm_catalog.json")
        yield [each.label, len(text), result.cycles, len(expected)]


def random_captures() -> Iterator[Sequence[object]]:
    ways = Counter(check_random_capture(seed, "amaranth") for seed in range(RANDOM_SEEDS))
    yield from ways.most_common()


TABLES = {
    "cores": (f"Any length, on {DEVICE}", ROUTED, cores),
    "sip": (f"SIP, on {DEVICE}", ROUTED, sip),
    "board": ("On the iCEBreaker, with the serial bridge", ["Design", *AREA], board),
    "fields": (f"With fields, on {DEVICE}", ROUTED, fields),
    "long": (
        "citm_catalog.json in Verilator",
        ["Design", "Bytes", "Clocks", "Fields"],
        long_document,
    ),
    "random": (
        f"Captures in {RANDOM_SEEDS} random grammars, simulated, all equal to the oracle's",
        ["Method", "Grammars"],
        random_captures,
    ),
}

if __name__ == "__main__":
    print_tables(TABLES, sys.argv[1:])
