"""One parse, near misses and learning. Name `locating`, `speed` or `cores` to run only those.

One word is replaced in each sampled sentence of 3 words or more, making it ungrammatical. Often
another word could be changed to mend it just as well, so the last columns give two yardsticks for
"exactly it": a guess among all single words that would mend it, and the first token at which a
left-to-right parser fails. A core's clocks are simulated, from the first token in to the status
out: the median for sentences of L tokens.
"""

from __future__ import annotations

import random
import statistics
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator

import parsegate
from benchmarks import workloads
from benchmarks.measure import EXAMPLES, corpus, cpu_seconds, print_table
from parsegate import Parser, Status, dynamics
from pysim.grammar.sampling import Sampler

SELMAN_HIRST = EXAMPLES / "selman_hirst.cfg"
SECTION_5_2 = EXAMPLES / "fanty_learning.cfg"
TRIALS = 500
MAX_WORDS = 10


def substitutions(parser: Parser) -> Iterator[tuple[list[str], int]]:
    """Sentences of 3 words or more that one wrong word has made ungrammatical, and its place."""
    rng, sampler = random.Random(0), Sampler(parser.grammar, MAX_WORDS, seed=0)
    words = parser.grammar.alphabet.words or ()
    found = 0
    while found < TRIALS:
        sentence = [words[token] for token in sampler.sentence() or ()]
        if len(sentence) >= 3:
            place = rng.randrange(len(sentence))
            sentence[place] = rng.choice(words)
            if not parser.parse(sentence):
                found += 1
                yield sentence, place


def locating(name: str, parser: Parser) -> list[object]:
    words = list(parser.grammar.alphabet.words or ())
    cases = list(substitutions(parser))
    results = parsegate.settle(parser, [s for s, _ in cases], near_miss=True)
    counts: Counter[str] = Counter()
    for (sentence, place), result in zip(cases, results, strict=True):
        named = [m.start + n for m in result.misfits for n in range(m.length)]
        stop = parser.parse(sentence).rejection
        counts["near miss"] += result.status is Status.NEAR_MISS
        counts["among"] += place in named
        counts["one"] += len(named) == 1
        counts["exact"] += named == [place]
        counts["stop"] += stop is not None and stop.position == place
        # Every token whose replacement mends the sentence is an equally good suspect.
        suspects = sum(
            bool(parser.parse([*sentence[:at], words, *sentence[at + 1 :]]))
            for at in range(len(sentence))
        )
        counts["guess"] += 1 / suspects
    columns = ("near miss", "among", "one", "exact", "guess", "stop")
    return [name, *(f"{counts[column] / TRIALS:.0%}" for column in columns)]


def print_locating() -> None:
    paths = [SELMAN_HIRST, EXAMPLES / "arithmetic.cfg", EXAMPLES / "commands.gram"]
    paths.append(corpus() / "jsgf" / "cards.gram")
    header = ["Grammar", "Near miss", "Among the named", "One token named", "Exactly it"]
    print_table(
        f"Locating one wrong word ({TRIALS} sentences of up to {MAX_WORDS} words)",
        [*header, "Guess among all mends", "First failing token"],
        (locating(path.name, parsegate.load(path)) for path in paths),
    )


def print_speed() -> None:
    rng = random.Random(0)
    small, atis = parsegate.load(SELMAN_HIRST), parsegate.load(corpus() / "atis" / "atis.cfg")
    good = [workloads.selman_hirst(rng) for _ in range(200)]
    bad = [sentence for sentence, _ in substitutions(small)][:200]
    flights = [sentence for sentence, count in workloads.atis_cases(corpus()) if count]

    def settle(parser: Parser, sentences: list, **options: bool) -> float:
        def job() -> None:
            for result in parsegate.settle(parser, sentences, **options):
                str(result.tree)

        return len(sentences) / cpu_seconds(job, repeats=1)

    def rows() -> Iterator[list[object]]:
        yield ["disambiguate", "Selman-Hirst, 15 words", settle(small, good, disambiguate=True)]
        yield ["disambiguate", "ATIS", settle(atis, flights, disambiguate=True)]
        yield ["near miss", "Selman-Hirst, one wrong word", settle(small, bad, near_miss=True)]
        seconds = cpu_seconds(lambda: parsegate.learn(small, bad), repeats=1)
        yield ["learn", "the same", len(bad) / seconds]

    print_table("The model, on one core", ["Job", "Input", "Sentences per CPU second"], rows())


def core(path: object, max_len: int, label: str, **options: object) -> list[object]:
    parser = parsegate.load(path)
    sampler, words = Sampler(parser.grammar, max_len, seed=0), parser.grammar.alphabet.words
    samples = (sampler.sentence() or [] for _ in range(400))
    full = [[words[token] for token in each] for each in samples if len(each) == max_len][:10]
    results = parsegate.settle(parser, full, engine="amaranth", max_len=max_len, **options)
    clocks = statistics.median_low(result.cycles for result in results)
    with tempfile.TemporaryDirectory() as folder:
        dynamics.generate(parser, folder, max_len=max_len, **options)
        built = parsegate.build(folder, device="ecp5-85k-6")
    return [
        path.name,
        max_len,
        f"`{label}`",
        built.lut,
        built.ff,
        built.bram,
        built.fmax_mhz,
        clocks,
    ]


def print_cores() -> None:
    def rows() -> Iterator[list[object]]:
        yield core(SELMAN_HIRST, 8, "--near-miss", near_miss=True)
        yield core(SECTION_5_2, 6, "--spare-rules 4", spare_rules=4)
        yield core(SELMAN_HIRST, 8, "--disambiguate", disambiguate=True)
        ranked = "--disambiguate --inhibition ranked"
        yield core(SELMAN_HIRST, 8, ranked, disambiguate=True, inhibition="ranked")

    header = ["Grammar", "L", "Options", "LUT", "FF", "Block RAM", "MHz", "Clocks for L tokens"]
    print_table("Cores on ecp5-85k-6, seed 1", header, rows())


def main() -> None:
    parts = {"locating": print_locating, "speed": print_speed, "cores": print_cores}
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
