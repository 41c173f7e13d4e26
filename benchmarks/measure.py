"""Timing, and printing and storing tables, shared by all benchmarks."""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

EXAMPLES = Path(__file__).parent.parent / "examples"
RESULTS = Path(__file__).parent / "results"


def corpus() -> Path:
    if "PARSEGATE_CORPUS" not in os.environ:
        raise SystemExit("set PARSEGATE_CORPUS to the folder of public grammars and treebanks")
    return Path(os.environ["PARSEGATE_CORPUS"])


def cpu_time() -> float:
    """CPU seconds used by this process and by the children that it has waited for."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def cpu_seconds(job: Callable[[], object], *, repeats: int = 3) -> float:
    """The least CPU time that `job` takes in `repeats` runs."""
    best = float("inf")
    for _ in range(repeats):
        start = cpu_time()
        job()
        best = min(best, cpu_time() - start)
    return best


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is ready, and store it under its title."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    shown = []
    for row in rows:
        shown.append(list(map(_cell, row)))
        print(f"| {' | '.join(shown[-1])} |", flush=True)
    path = RESULTS / f"{Path(sys.argv[0]).stem}.json"
    tables = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    tables[title] = {"header": list(header), "rows": shown}
    RESULTS.mkdir(exist_ok=True)
    path.write_text(json.dumps(tables, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def print_tables(
    tables: Mapping[str, tuple[str, Sequence[str], Callable[[], Iterable[Sequence[object]]]]],
    names: Sequence[str],
) -> None:
    """Print the named tables, or all. Each is a title, a header and a function for its rows."""
    for name in names or tables:
        title, header, rows = tables[name]
        print_table(title, header, rows())


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"{value:,}" if type(value) is int else str(value)
