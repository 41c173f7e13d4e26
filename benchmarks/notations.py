"""The readers against the tools whose notations they take.

Agreement: seeded random grammars, each on its own samples, near misses and short texts. Any
difference stops the run. Features: CPU time to count the parses of 150 samples and 150 near misses
of up to 12 words, with grammars loaded and one sentence parsed beforehand; loading is given apart.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator

import nltk

import parsegate
from benchmarks.measure import corpus, cpu_seconds, print_tables
from tests.grammar import peers


def agreement() -> Iterator[list[object]]:
    for name, check, count in [
        ("`.regex`, with `re.fullmatch`", peers.check_regex, 500),
        ("`.lark`, with Lark", peers.check_lark, 100),
        ("`.fcfg`, with NLTK's count of distinct trees", peers.check_fcfg, 50),
        ("`--exclude`, with a plain count", peers.check_exclusion, 200),
    ]:
        yield [name, count, sum(map(check, range(count)))]


def features() -> Iterator[list[object]]:
    return map(_feature_row, ["feat0", "feat1"])


def _feature_row(name: str) -> list[object]:
    path = corpus() / f"notations/nltk_features/{name}.fcfg"

    def load_peer() -> nltk.FeatureChartParser:
        return nltk.FeatureChartParser(nltk.grammar.FeatureGrammar.fromstring(path.read_text()))

    ours, peer = parsegate.load(path), load_peer()
    drawn = (parsegate.sample(ours, 150, max_len=12, near_miss=near) for near in (False, True))
    rows = [text.split() for texts in drawn for text in texts if text]
    ours.count(rows[0]), list(peer.parse(rows[0]))
    found: list[list[object]] = []
    our_time = cpu_seconds(lambda: found.append(list(map(ours.count, rows))), repeats=1)
    peer_time = cpu_seconds(
        lambda: found.append([len(list(peer.parse(r))) for r in rows]), repeats=1
    )
    assert found[0] == found[1]
    loading = [1000 * cpu_seconds(job) for job in (lambda: parsegate.load(path), load_peer)]
    return [
        name,
        len(rows),
        len(rows) / our_time,
        len(rows) / peer_time,
        peer_time / our_time,
        *loading,
    ]


def http() -> Iterator[list[object]]:
    folder, uri = corpus() / "protocols/http", corpus() / "abnf/rfc3986_uri_ipv6.abnf"
    parser = parsegate.load(folder / "httpbis.abnf", with_files=uri, start="HTTP-message")
    lines = (folder / "requests.jsonl").read_text().splitlines()
    requests = [json.loads(line)["text"] for line in lines]
    broken = [request.replace(" ", "  ", 1) for request in requests]
    for name, run in [
        ("Software", parser.parse_many),
        (
            "The default core, simulated",
            lambda texts: parsegate.simulate(parser, texts, engine="icarus"),
        ),
    ]:
        verdicts = list(map(bool, run(requests + broken)))
        yield [name, len(requests), sum(verdicts[: len(requests)]), sum(verdicts[len(requests) :])]


TABLES = {
    "agreement": ("Agreement on notations", ["Checked", "Grammars", "Sentences alike"], agreement),
    "features": (
        "Feature grammars",
        ["Grammar", "Sentences", "A second", "NLTK", "Times as fast", "ms to load", "NLTK's ms"],
        features,
    ),
    "http": (
        "HTTP as printed",
        ["Parser", "Requests", "Accepted", "Accepted with a space added"],
        http,
    ),
}

if __name__ == "__main__":
    print_tables(TABLES, sys.argv[1:])
