"""`--repair`: agreement with brute force, how well it repairs, its speed and its cores.

- Agreement: 200 random grammars, each with the empty sentence and up to 8 damaged ones. The oracle
  tries every sequence of edits. Cores are simulated in Icarus, with K = 1 for even seeds and 2 for
  odd; the folded core's slots and the scan's ends and lengths are compared too.
- Commands: every sentence of `commands.gram`, with every deletion, and at every place an inserted
  and a substituted word, once drawn from the grammar's and once unknown. An edit that leaves
  the sentence grammatical needs no repair, and is not counted.
- ATIS: CPU time of each test sentence that has no parse, from the text to the repaired sentence's
  tree, in order in one new parser. Loading the grammar is not included.
- Cores: placed and routed with seed 1. Clocks are simulated, back to back.

Name tables as arguments to run only those.
"""

from __future__ import annotations

import itertools
import random
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence

import parsegate
from benchmarks import workloads
from benchmarks.builds import DEVICE, Case
from benchmarks.measure import EXAMPLES, corpus, print_tables
from pysim.grammar.model import Grammar
from tests.repair.support import Trial

Row = Sequence[object]
COMMANDS = EXAMPLES / "commands.gram"
GRAMMARS = 200


def agreement_rows() -> Iterator[Row]:
    """A disagreement is an AssertionError."""
    found: dict[str, Counter[int | None]] = {}
    grammars: Counter[str] = Counter()
    for seed in range(GRAMMARS):
        trial, limit = Trial(seed), 1 + seed % 2
        checks = {
            "Software, K = 1 and 2": trial.in_software(1) + trial.in_software(2),
            "`stream`": trial.in_core(limit, "icarus", arch="stream"),
        }
        if seed < GRAMMARS // 2:
            checks["`folded`, with slots"] = trial.in_core(limit, "icarus", report=["S", "A"])
        elif seed < GRAMMARS * 3 // 4:
            checks["`scan`, in software and simulated"] = trial.in_scans(limit, "icarus")
        grammars.update(checks.keys())
        for name, distances in checks.items():
            found.setdefault(name, Counter()).update(distances)
    for name, counts in found.items():
        yield [name, grammars[name], counts.total(), *(counts[each] for each in (0, 1, 2, None))]


def language(grammar: Grammar, symbol: int) -> set[tuple[str, ...]]:
    """All the sentences of a symbol that has no recursion."""
    if grammar.is_terminal(symbol):
        return {(grammar.symbols[symbol].name,)}
    return {
        sum(parts, ())
        for rule in grammar.rules_of[symbol]
        for parts in itertools.product(*(language(grammar, child) for child in rule.rhs))
    }


def single_edits(words: tuple[str, ...], new: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    for at in range(len(words) + 1):
        for kind, word in (("a known word", new), ("an unknown word", "uh")):
            yield f"Inserted, {kind}", (*words[:at], word, *words[at:])
            if at < len(words):
                yield f"Substituted, {kind}", (*words[:at], word, *words[at + 1 :])
        if at < len(words):
            yield "Deleted", words[:at] + words[at + 1 :]


def commands_rows() -> Iterator[Row]:
    parser, rng = parsegate.load(COMMANDS, repair=1), random.Random(0)
    grammar = parser.grammar
    counts: dict[str, Counter[str]] = {}
    repairs: dict[tuple[str, ...], str | None] = {}
    sentences = language(grammar, grammar.start)
    for words in sorted(sentences):
        for kind, damaged in single_edits(words, rng.choice(grammar.alphabet.words or ())):
            if damaged in sentences:
                continue
            if damaged not in repairs:
                result = parser.parse(" ".join(damaged))
                repairs[damaged] = result.repaired if result.distance == 1 else None
            repaired = tuple((repairs[damaged] or "").split())
            for name in (kind, "All"):
                tally = counts.setdefault(name, Counter())
                tally.update(cases=1, repaired=repaired in sentences, original=repaired == words)
    for kind, tally in sorted(counts.items(), reverse=True):
        shares = (f"{tally[name] / tally['cases']:.1%}" for name in ("repaired", "original"))
        yield [kind, tally["cases"], tally["cases"] - tally["repaired"], *shares]


def atis_rows() -> Iterator[Row]:
    rejected = [sentence for sentence, count in workloads.atis_cases(corpus()) if not count]
    for limit in (1, 2):
        parser = parsegate.load(corpus() / "atis/atis.cfg", repair=limit)
        seconds, repaired = [], 0
        for sentence in rejected:
            start = time.process_time()
            repaired += bool(parser.parse(sentence).to_json(trees=1)["trees"])
            seconds.append(time.process_time() - start)
        yield [limit, len(rejected), repaired, statistics.median(seconds), max(seconds)]


def core_rows() -> Iterator[Row]:
    slots = ["device", "room", "thing", "state", "level"]
    commands = Case(COMMANDS, "folded", 12, options={"repair": 1, "report": slots})
    hairpin = Case(EXAMPLES / "hairpin.abnf", "stream", 32, options={"repair": 1, "scan": True})
    said = ["turn on uh the light", "please dim the kitchen lights twenty percent"]
    bases = "".join(random.Random(0).choices("acgu", k=20_000))
    for case, target, sentences, tokens in (
        (commands, "icebreaker", said, len(" ".join(said).split())),
        (hairpin, DEVICE, [bases], len(bases)),
    ):
        clocks, built = case.simulated(sentences)[0], case.routed(target)
        area = [built.lut, built.ff, built.bram]
        yield [case.label, target, *area, built.target_mhz or built.fmax_mhz, tokens / clocks]


TABLES = {
    "agreement": (
        "Distances that equal brute force's",
        ["Where", "Grammars", "Compared", "At 0", "At 1", "At 2", "Past K"],
        agreement_rows,
    ),
    "commands": (
        "`commands.gram` with one edit, and `--repair 1`",
        ["Edit", "Sentences", "Not repaired", "Repaired", "The original comes back"],
        commands_rows,
    ),
    "atis": (
        "ATIS's test sentences without a parse",
        ["K", "Sentences", "Repaired", "Median seconds", "Most seconds"],
        atis_rows,
    ),
    "cores": (
        "Cores that repair",
        ["Design", "Target", "LUT", "FF", "Block RAM", "MHz", "Tokens a clock"],
        core_rows,
    ),
}


if __name__ == "__main__":
    print_tables(TABLES, sys.argv[1:])
