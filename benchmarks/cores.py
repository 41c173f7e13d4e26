"""The network and stream cores: area, clock rate, throughput, and the cost of generating them.

Placed and routed with seed 1. Clocks are counted in Verilator with sentences back to back, and
every response must equal the golden model's. The inputs are 15-word sentences, JSONTestSuite, the
URI cases of the JSON Schema test suite, and random bases. `--no-optimise` builds all three joins of
the Selman-Hirst grammar; the optimiser finds that it needs none. "Generate" is CPU time and peak
memory.
"""

from __future__ import annotations

import json
import random
from collections.abc import Iterator, Sequence

import parsegate
from benchmarks.builds import DEVICE, Case, command_usage
from benchmarks.measure import EXAMPLES, corpus, print_table
from pysim.grammar.sampling import Sampler
from pysim.grammar.sentences import SentenceLike, encode, to_text
from pysim.wire.protocol import Status

SELMAN_HIRST = EXAMPLES / "selman_hirst.cfg"


def fifteen_word_sentences(count: int) -> list[str]:
    grammar = parsegate.load(SELMAN_HIRST).grammar
    sampler = Sampler(grammar, 15, seed=1)
    drawn = (sampler.sentence() or [] for _ in range(15 * count))
    return [to_text(grammar.alphabet, tokens) for tokens in drawn if len(tokens) == 15]


def corpus_rows(name: str) -> list[dict]:
    lines = (corpus() / name / "cases.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def row(
    case: Case, sentences: Sequence[SentenceLike], expected: Sequence[bool] = (), repeats: int = 1
) -> list[object]:
    usage, built = case.generate(), case.routed()
    clocks, statuses = case.simulated(list(sentences) * repeats)
    for sentence, status, accept in zip(sentences, statuses, expected, strict=False):
        if status != Status.TOO_LONG and (status == Status.ACCEPT) != accept:
            raise SystemExit(f"{case.label}: {status.label} for {sentence!r}")
    alphabet = case.parser().grammar.alphabet
    rate = repeats * sum(len(encode(alphabet, each).sentence) for each in sentences) / clocks
    cost = f"{usage.cpu_seconds:.1f} s, {usage.megabytes} MB"
    area = [built.lut, built.ff, built.bram]
    return [case.label, *area, built.fmax_mhz, rate, rate * built.fmax_mhz, cost]


def rows() -> Iterator[list[object]]:
    sentences = fifteen_word_sentences(1000)
    yield row(Case(SELMAN_HIRST, "stream", 64), sentences)
    yield row(Case(SELMAN_HIRST, "stream", 64, options={"optimise": False}), sentences)
    yield row(Case(SELMAN_HIRST, "network", 15), sentences)

    cases = corpus_rows("jsontestsuite")
    texts, expected = [bytes.fromhex(c["hex"]) for c in cases], [c["expected"] for c in cases]
    yield row(Case(corpus() / "abnf/rfc8259_json.abnf", "stream", 64), texts, expected, 20)

    cases = [case for case in corpus_rows("abnf_cases") if case["start"] == "URI"]
    texts, expected = [c["input"] for c in cases], [c["expected"] for c in cases]
    uri = Case(corpus() / "abnf/rfc3986_uri_ipv6.abnf", "stream", None, "URI")
    yield row(uri, texts, expected, 20)

    bases = "".join(random.Random(1).choices("acgu", k=100_000))
    yield row(Case(EXAMPLES / "hairpin.abnf", "stream", 32, options={"scan": True}), [bases])


def main() -> None:
    header = [
        "Design",
        "LUTs",
        "Flip-flops",
        "Block RAMs",
        "MHz",
        "Tokens a clock",
        "Million tokens/s",
        "Generate",
    ]
    print_table(f"Placed and routed on {DEVICE}, shell included", header, rows())
    atis = Case(corpus() / "atis/atis.cfg", "network", 22)
    usage = command_usage("generate", atis.path, *atis.flags, "-o", atis.folder)
    print_table("Refused", ["Design", "CPU seconds", "MB", "Exit status"], [[atis.label, *usage]])


if __name__ == "__main__":
    main()
