"""The folded core: area, clock and throughput.

Placed and routed with seed 1, shell included. Clocks are counted in Verilator with sentences back
to back. ATIS has 5,517 rules, and the block RAM sets its clock rate. Marpa::R2 also builds a
forest, where the core gives only a verdict. The cards are the grammar's 5 transcribed commands.

Name tables as arguments to run only those.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence

from benchmarks import workloads
from benchmarks.builds import DEVICE, Case
from benchmarks.measure import corpus, print_tables
from benchmarks.software import peer_rate, word_job
from pysim.wire.protocol import Status

Row = Sequence[object]
Spec = tuple[str, int, list[str]]

ATIS: Spec = ("atis/atis.cfg", 22, [])
CARDS: Spec = ("jsgf/cards.gram", 9, ["card", "rank", "suits"])


def folded(grammar: str, max_len: int, report: list[str]) -> Case:
    return Case(corpus() / grammar, "folded", max_len, options={"report": report})


def simulated(case: Case, sentences: list[str]) -> tuple[float, list[bool]]:
    """Clocks a sentence, and the verdicts."""
    clocks, statuses = case.simulated(sentences)
    return clocks / len(sentences), [status == Status.ACCEPT for status in statuses]


def speed_row(case: Case, target: str, clocks: float) -> list[object]:
    built = case.routed(target)
    mhz = built.target_mhz or built.fmax_mhz
    rate = mhz * 1e6 / clocks
    return [case.label, target, built.lut, built.ff, built.bram, f"{mhz:g}", clocks, rate]


def atis_rows() -> Iterator[Row]:
    case = folded(*ATIS)
    sentences, counts = map(list, zip(*workloads.atis_cases(corpus()), strict=True))
    clocks, verdicts = simulated(case, sentences)
    if verdicts != [count > 0 for count in counts]:
        raise SystemExit("the hardware and the published parse counts disagree")
    row = speed_row(case, DEVICE, clocks)
    marpa = peer_rate("marpa", word_job(case.parser(), sentences, 600), verdicts)
    yield [*row, marpa or "missing", row[-1] / marpa if marpa else ""]


def cards_rows() -> Iterator[Row]:
    case = folded(*CARDS)
    lines = case.path.with_suffix(".transcription").read_text("utf-8").splitlines()
    sentences = [line.removeprefix("<s>").partition("</s>")[0] for line in lines if line]
    clocks, verdicts = simulated(case, sentences)
    if not all(verdicts):
        raise SystemExit("a transcribed command was rejected")
    yield speed_row(case, "ice40-up5k", clocks)
    yield [*speed_row(case, "icebreaker", clocks)[:-1], "set by the serial link"]


def generate_rows() -> Iterator[Row]:
    for case in (folded(*ATIS), folded(*ATIS[:2], ["NOUN_NP"]), folded(*CARDS)):
        usage = case.generate()
        yield [case.label, usage.cpu_seconds, usage.megabytes]


_SPEED = ["Design", "Target", "LUT", "FF", "Block RAM", "MHz", "Clocks a sentence", "Sentences/s"]
TABLES = {
    "atis": ("ATIS, its 98 test sentences", [*_SPEED, "Marpa", "×"], atis_rows),
    "cards": ("Spoken card names, with slots", _SPEED, cards_rows),
    "generate": ("`parsegate generate`", ["Design", "CPU seconds", "Peak MB"], generate_rows),
}


if __name__ == "__main__":
    print_tables(TABLES, sys.argv[1:])
