"""python -m benchmarks.figures writes docs/figures.md from the stored results, measuring nothing.

A topic's method is its module's docstring.
"""

from __future__ import annotations

import ast
import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import RESULTS

FOLDER = Path(__file__).parent
PAGE = FOLDER.parent / "docs/figures.md"
SUBJECTS = {
    "Cores with no length limit": ["pushdown", "wide", "one_stack"],
    "Cores for any grammar": ["cores", "folded", "scaling", "estimates"],
    "Software": ["documents", "software", "loading", "repair", "interfaces"],
    "Checks": ["formal", "agreement", "notations", "boards", "failures"],
    "The papers": ["dynamics", "marcus", "mdn", "mdn_core"],
}
PLOTS = {"scaling": "![Area and clock rate against the length limit](scaling.svg)"}
INTRODUCTION = """\
# Figures

`python -m benchmarks.figures` writes this page from `benchmarks/results/`; do not edit it.

- **Nothing was measured on a board.** Area and clock rate are nextpnr's, after placing and routing;
  another seed moves the clock rate by about a tenth. Clocks are counted in simulation.
  [The terms](terms.md) have a page of their own.
- **Software times are CPU time** on a 2-core AMD EPYC virtual machine, often with other jobs on
  it. They vary up to twofold between runs, so compare only within a table.
- **A first call costs more** than the steady rate, and has its own column or row.

`make benchmark` measures everything again, which takes hours, and rewrites this page;
`make benchmark TOPICS="cores folded"` picks topics. It needs `PARSEGATE_CORPUS`, the folder of
public grammars and treebanks. A peer that is not installed is shown as missing:

```sh
sudo apt-get install libmarpa-r2-perl ragel re2c
python -m venv ../peers && ../peers/bin/pip install xgrammar
export PARSEGATE_PEER_PYTHON=../peers/bin/python
```"""


def topics() -> list[str]:
    """Every benchmark that can be run, in the page's order. One with no subject comes last."""
    listed = [topic for each in SUBJECTS.values() for topic in each]
    found = {
        path.stem
        for path in FOLDER.glob("[a-z]*.py")
        if '\nif __name__ == "__main__":' in path.read_text(encoding="utf-8")
    }
    return listed + sorted(found.difference(listed, [Path(__file__).stem]))


def _table(header: list[str], rows: list[list[str]]) -> str:
    lines = [" | ".join(cell.replace("|", r"\|") for cell in row) for row in [header, *rows]]
    first, *rest = (f"| {line} |" for line in lines)
    return "\n".join([first, "|" + "---|" * len(header), *rest])


def _section(topic: str) -> Iterator[str]:
    yield f"## {topic}"
    source = (FOLDER / f"{topic}.py").read_text(encoding="utf-8")
    yield ast.get_docstring(ast.parse(source)) or ""
    path = RESULTS / f"{topic}.json"
    command = f"`python -m benchmarks.{topic}`"
    if not path.exists():
        yield f"No results are stored. {command} measures them."
        return
    for title, table in json.loads(path.read_text(encoding="utf-8")).items():
        yield f"### {title}"
        yield f"From {command}."
        yield _table(table["header"], table["rows"])
    if topic in PLOTS:
        yield PLOTS[topic]


def page() -> str:
    contents = [
        [subject, ", ".join(f"[{topic}](#{topic})" for topic in each)]
        for subject, each in SUBJECTS.items()
    ]
    parts = [INTRODUCTION, _table(["Subject", "Topics"], contents)]
    parts += [part for topic in topics() for part in _section(topic)]
    return "\n\n".join(parts) + "\n"


def write() -> None:
    PAGE.write_text(page(), encoding="utf-8")


if __name__ == "__main__":
    write()
