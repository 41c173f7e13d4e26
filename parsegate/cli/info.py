"""`parsegate info`: the network's size, and what each architecture would take."""

from __future__ import annotations

import argparse
import json
from collections.abc import Sequence
from typing import Any

from parsegate.cli import hardware_options
from parsegate.cli.options import add_grammar_arguments, load_grammar
from parsegate.sizing import info

_SWALLOWED_SHOWN = 10


def configure(parser: argparse.ArgumentParser) -> None:
    add_grammar_arguments(parser)
    hardware_options.add_core_arguments(parser, but=["arch"])
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> int:
    found = info(load_grammar(args), **hardware_options.given(args))
    if args.json:
        print(json.dumps(found))
        return 0
    if "match_units" in found:
        print(
            f"Fanty's network for {found['rules']:,} rules and up to {found['max_len']} tokens: "
            f"{found['terminal_units']:,} terminal, {found['nonterminal_units']:,} nonterminal "
            f"and {found['match_units']:,} match units\n"
        )
    print(f"Estimates for {found['device']}, with the shell:")
    header = ("arch", "LUTs", "flip-flops", "block RAMs", "clocks a sentence", "boards that fit")
    _print_table(header, [_summary(*item) for item in found["estimates"].items()])
    print(f"--arch auto takes {found['auto']}" if found["auto"] else "None of them fits")
    for arch, cause in found["unable"].items():
        print(f"Not {arch}: {cause}")
    _print_swallowed(found["swallowed"])
    for arch, estimate in found["estimates"].items():
        if passes := estimate["passes"]:
            print(f"\nThe grammar after each pass for {arch}:")
            _print_table(("pass", *list(passes[0])[1:]), [list(row.values()) for row in passes])
    return 0


def _print_swallowed(entries: Sequence[dict[str, Any]]) -> None:
    if entries:
        print("\nChoices that check nothing, as another swallows them; --exclude can narrow that:")
    for entry in entries[:_SWALLOWED_SHOWN]:
        place, choices = f"{entry['location']}: in {entry['rule']}", ", ".join(entry["choices"])
        print(f"  {place}, {entry['by']} swallows {choices}")
    if len(entries) > _SWALLOWED_SHOWN:
        print(f"  and {len(entries) - _SWALLOWED_SHOWN:,} more, which --json lists")


def _summary(arch: str, estimate: dict[str, Any]) -> list[object]:
    boards = "too large to build" if estimate["refused"] else ", ".join(estimate["boards"])
    clocks = estimate["clocks"] or "one a token"
    return [arch, estimate["lut"], estimate["ff"], estimate["bram"], clocks, boards or "none"]


def _print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    lines = [header, *([f"{c:,}" if isinstance(c, int) else str(c) for c in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    aligns = [">" if isinstance(cell, int) else "<" for cell in rows[0]]
    for line in lines:
        cells = (
            f"{c:{align}{width}}" for c, align, width in zip(line, aligns, widths, strict=True)
        )
        print("  " + "  ".join(cells).rstrip())
