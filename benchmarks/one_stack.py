"""How many grammars one stack serves, and whether it serves them exactly.

Each grammar is either refused or compared with the tests' oracle on samples and near misses of up
to 14 words, and with the general parser on its 1,000 shortest inputs. Times are CPU seconds.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Callable

import parsegate
from benchmarks.measure import cpu_time, print_table
from pysim.engine import Recogniser
from pysim.grammar.lowering.pushdown import NoPushdownError, to_pushdown
from tests.oracle import Oracle
from tests.random_grammars import bracketed_grammar, random_grammar, random_sentences

GRAMMARS = 500
OUTCOMES = ["Exact, with a stack", "Exact, with none", "Refused", "Wrong"]


def outcome(text: str) -> tuple[str, float]:
    grammar, start = parsegate.loads(text).grammar, cpu_time()
    try:
        automaton = to_pushdown(grammar)
    except NoPushdownError:
        return "Refused", cpu_time() - start
    seconds, alphabet = cpu_time() - start, grammar.alphabet
    oracle, general = Oracle(text), Recogniser(grammar)
    shortest = (itertools.product(range(alphabet.size), repeat=n) for n in range(10))
    exact = all(
        automaton.accepts(map(alphabet.numbers.get, words)) == oracle.accepts(words)
        for words in random_sentences(text, max_len=14)
    ) and all(
        automaton.accepts(tokens) == general.accepts([[token] for token in tokens])
        for tokens in itertools.islice(itertools.chain(*shortest), 1000)
    )
    return OUTCOMES[not automaton.recursive] if exact else "Wrong", seconds


def row(name: str, make: Callable[[int], str]) -> list[object]:
    outcomes, seconds = zip(*(outcome(make(seed)) for seed in range(GRAMMARS)), strict=True)
    counts = Counter(outcomes)
    return [name, *(counts[each] for each in OUTCOMES), max(seconds)]


def main() -> None:
    kinds = {"Rules of any shape": random_grammar, "Nested only in brackets": bracketed_grammar}
    print_table(
        f"One stack for {GRAMMARS} random grammars of each kind",
        ["Grammars", *OUTCOMES, "Slowest compile, s"],
        itertools.starmap(row, kinds.items()),
    )


if __name__ == "__main__":
    main()
