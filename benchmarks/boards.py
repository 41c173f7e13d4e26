"""Bitstreams for the three boards, the serial bridge's cost, and the driver on a virtual board.

`projects` builds the folders of `boards/`; its times are for `generate` and `build`. `bridge` gives
what a board adds to a core, and the clock limit with a small core, which is then the bridge's own.
`line` parses with the Selman-Hirst grammar at L = 15; its faults vary a little from run to run.
Name tables as arguments to run only those.
"""

from __future__ import annotations

import itertools
import json
import os
import random
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import parsegate
from benchmarks.measure import EXAMPLES, cpu_time, print_table
from parsegate.board import Noise, Port, parse_on_board, virtual_board
from pysim.grammar.readers import read_grammar
from rtl_gen.flow.boards import BOARDS, FAST_BAUD
from rtl_gen.host.noise import FAULTS

GRAMMAR = EXAMPLES / "selman_hirst.cfg"
MAX_LEN = 15
SENTENCES = 10_000
WANTED_FAULTS = 1000
Rows = Iterator[Sequence[object]]


class Meter(Noise):
    """Also counts the bytes on the line."""

    def __init__(self, rate: float, kinds: Iterable[str] = FAULTS) -> None:
        super().__init__(rate, seed=1, kinds=kinds)
        self.carried: Counter[bool] = Counter()

    def disturb(self, data: bytes, *, to_board: bool) -> list[int]:
        self.carried[to_board] += len(data)
        return super().disturb(data, to_board=to_board)


def project_rows(scratch: Path) -> Rows:
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    for name in BOARDS:
        folder = scratch / name
        project = EXAMPLES.parent / "boards" / name
        shutil.copytree(project, folder, ignore=shutil.ignore_patterns("bundle"))
        seconds = []
        for _ in ("first", "unchanged"):
            start = cpu_time()
            command = [folder / "build.sh", "--json"]
            output = subprocess.check_output(command, env={**os.environ, "PATH": path})
            seconds.append(cpu_time() - start)
        built = json.loads(output.splitlines()[-1])
        keys = ("lut", "ff", "bram", "dsp", "target_mhz", "fmax_mhz")
        yield name, *(built[key] for key in keys), *seconds


def bridge_rows(scratch: Path) -> Rows:
    folder = parsegate.generate(GRAMMAR, scratch / "small", max_len=8).folder
    for name, board in BOARDS.items():
        alone, whole = (
            parsegate.build(folder, device=board.device),
            parsegate.build(folder, board=name),
        )
        yield (
            name,
            whole.lut - alone.lut,
            whole.ff - alone.ff,
            whole.bram - alone.bram,
            whole.fmax_mhz,
        )


def sentences(seed: int, count: int) -> list[str]:
    """Sentences of the grammar; in half of them, one word is replaced at random."""
    rng = random.Random(seed)
    words = ["det", "noun", "adj", "verb", "prep", "zebra"]
    texts = []
    for sentence in parsegate.sample(read_grammar(GRAMMAR), count, max_len=MAX_LEN + 1, seed=seed):
        tokens = sentence.split() if isinstance(sentence, str) else list(sentence)
        if rng.random() < 0.5:
            tokens[rng.randrange(len(tokens))] = rng.choice(words)
        texts.append(" ".join(tokens))
    return texts


def line_rows(scratch: Path) -> Rows:
    folder = parsegate.generate(GRAMMAR, scratch / "virtual", max_len=MAX_LEN).folder
    software = parsegate.load(GRAMMAR, max_len=MAX_LEN)
    with virtual_board(folder) as board:
        port = Port(board.port, folder, timeout=60)

        def mismatches(texts: list[str]) -> int:
            pairs = zip(parse_on_board(GRAMMAR, texts, port), texts, strict=True)
            return sum(found.status != software.parse(text).status for found, text in pairs)

        texts = sentences(0, SENTENCES)
        board.noise = meter = Meter(0)
        yield "Sentences on a clean line", len(texts)
        yield "Verdicts that differ from the software parser's", mismatches(texts)
        tokens = sum(len(text.split()) for text in texts)
        yield "Words a sentence", tokens / len(texts)
        yield "Bytes on the line a sentence, both ways", meter.carried.total() / len(texts)
        ceiling = len(texts) * FAST_BAUD / 10 / meter.carried.total()
        yield f"Sentences a second that {FAST_BAUD:,} baud allows, with no USB delay", ceiling

        board.noise = None
        start = cpu_time()
        count = sum(1 for _ in parse_on_board(GRAMMAR, texts, port))
        yield "Sentences a CPU second, driver and relay", count / (cpu_time() - start)

        board.noise = noise = Noise(0.004, seed=1, kinds=FAULTS)
        sent = wrong = 0
        for seed in itertools.count(1):
            wrong += mismatches(sentences(seed, 1000))
            sent += 1000
            if noise.injected.total() - noise.injected["reset"] >= WANTED_FAULTS:
                break
        yield "Sentences on a noisy line", sent
        yield "Line faults injected", noise.injected.total() - noise.injected["reset"]
        yield "Resets injected", noise.injected["reset"]
        yield "Verdicts that differ", wrong


def main() -> None:
    used = ["LUT", "FF", "Block RAM"]
    times = ["CPU s", "CPU s, unchanged"]
    tables = {
        "line": ("Through a virtual board", ["Measure", "Value"], line_rows),
        "bridge": ("What the bridge adds", ["Board", *used, "MHz with a small core"], bridge_rows),
        "projects": (
            "The ready projects, placed and routed with one seed",
            ["Board", *used, "DSP", "Clock, MHz", "Limit, MHz", *times],
            project_rows,
        ),
    }
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or tables:
            title, header, rows = tables[name]
            print_table(title, header, rows(Path(scratch)))


if __name__ == "__main__":
    main()
