"""How every command ends when memory is capped, the disk is full or the user interrupts.

Each cell is a new process in a new folder, with a folder of its own for temporary files.
`capped` has 4 GB of address space; status 1 there is a rejected sentence. `no output` prints to
/dev/full. `no room` can write 16 bytes to a file (RLIMIT_FSIZE). `interrupted` gets SIGINT, as from
a terminal, a third of the way through its work, or while it waits for input. A cell gives the exit
status, and then any fault: a traceback, no message, or files left behind. `-` means that the
command was over too soon to be interrupted.
"""

from __future__ import annotations

import os
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import parsegate
from benchmarks.measure import corpus, print_table
from pysim.text.treebank import read_treebank

COMMANDS = [
    "parse g.cfg",
    "parse g.cfg many.txt --brief",
    "parse g.cfg in.txt --engine icarus",
    "scan g.cfg --max-len 4",
    "sample g.cfg -n 30000 -o out.txt",
    "trace g.cfg --text a --html out.html --vcd out.vcd",
    "info g.cfg --max-len 4",
    "generate g.cfg --max-len 4 -o out",
    "verify bundle --cases 20",
    "verify bundle --formal",
    "build bundle --device ice40-up5k",
    "board bundle --sim icarus",
    "learn g.cfg -o out.cfg",
    "marcus parse --html out.html",
    "marcus train --treebank en.conllu --epochs 2 -o out.model",
    "marcus eval en.conllu",
    "marcus generate -o out",
    "marcus export rules -o out.rules",
    "mdn parse --html out.html",
    "mdn train --treebank ja.conllu -o out.model",
    "mdn eval ja.conllu",
    "mdn generate --nodes 8 -o out",
    "mdn export rules -o out.toml",
]
_WAITING = {"parse g.cfg", "scan g.cfg --max-len 4", "learn g.cfg -o out.cfg"}
_BOARD_SECONDS = 15  # it serves until it is interrupted
_LIMITS = {"capped": (resource.RLIMIT_AS, 4_000_000 * 1024), "no room": (resource.RLIMIT_FSIZE, 16)}


def prepare(folder: Path) -> None:
    (folder / "g.cfg").write_text("S -> 'a' S | 'a'\n")
    (folder / "in.txt").write_text("a a\n")
    (folder / "many.txt").write_text("a a\n" * 100_000)
    for name, source in (("en", "UD_English-Atis"), ("ja", "UD_Japanese-GSD")):
        sentences = read_treebank(corpus() / source / "dev.conllu.gz")[:30]
        text = "".join(sentence.to_conllu() for sentence in sentences)
        (folder / f"{name}.conllu").write_text(text, encoding="utf-8")
    (folder / "tmp").mkdir()
    parsegate.generate(folder / "g.cfg", folder / "bundle", max_len=2)


def outcome(inputs: Path, command: str, condition: str, seconds: float | None) -> str:
    """`seconds` is the time after which to interrupt."""

    def prepare_process() -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        if condition in _LIMITS:
            resource.setrlimit(_LIMITS[condition][0], (_LIMITS[condition][1],) * 2)

    with tempfile.TemporaryDirectory() as scratch, Path("/dev/full").open("wb") as full:
        folder = Path(shutil.copytree(inputs, Path(scratch, "work")))
        before = set(folder.rglob("*"))
        process = subprocess.Popen(
            [sys.executable, "-m", "parsegate", *command.split()],
            cwd=folder,
            env={**os.environ, "TMPDIR": str(folder / "tmp"), "PYTHONDONTWRITEBYTECODE": "1"},
            stdin=subprocess.PIPE,
            stdout=full if condition == "no output" else subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            start_new_session=True,
            preexec_fn=prepare_process,
        )
        if seconds is not None:
            try:
                process.wait(seconds)
                if condition == "interrupted":
                    return "-"
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGINT)
                process.wait()
        said = process.communicate(None if seconds else b"a a\n")[1].decode(errors="replace")
        # A build folder keeps its logs and finished steps, so there only drafts count.
        kept = {path for path in folder.glob("bundle/build/**/*") if path.suffix != ".tmp"}
        new = set(folder.rglob("*")) - before - kept
        litter = (path for path in new if path.is_file() or path.parent.name == "tmp")
        left = sorted(str(path.relative_to(folder)) for path in litter)
    failed = process.returncode not in (0, 1)
    faults = ["traceback"] * ("Traceback" in said) + ["no message"] * (failed and not said)
    # A file that was finished before its report could not be printed is whole.
    if failed and condition != "no output":
        faults += [f"left {name}" for name in left[:4]]
    else:
        faults += [f"left {name}" for name in left if name.startswith(("tmp/", "."))][:2]
    print(f"{command}, {condition}: {said[-300:].strip()}", file=sys.stderr)
    status = process.returncode if process.returncode >= 0 else 128 - process.returncode
    return ", ".join([str(status), *faults])  # as a shell reports it


def rows(chosen: list[str]) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as scratch:
        prepare(inputs := Path(scratch))
        for command in COMMANDS:
            if chosen and not command.startswith(tuple(chosen)):
                continue
            limit = _BOARD_SECONDS if command.startswith("board") else None
            cells = [outcome(inputs, command, "capped", limit)]
            start = time.monotonic()  # the first run may have filled caches
            cells.append(outcome(inputs, command, "no output", limit))
            part = 2 if command in _WAITING else max(0.3, (time.monotonic() - start) / 3)
            cells.append(outcome(inputs, command, "no room", limit))
            yield [f"`{command}`", *cells, outcome(inputs, command, "interrupted", part)]


if __name__ == "__main__":
    header = ["Command", "capped", "no output", "no room", "interrupted"]
    print_table("Exit status under failures", header, rows(sys.argv[1:]))
