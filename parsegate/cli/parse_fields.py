"""`parse --capture` on many lines: fields from the table's one pass, straight to text."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from itertools import pairwise
from json.encoder import encode_basestring_ascii as quoted

from parsegate.cli.results import shown
from pysim.engine.dispatch import Dispatcher
from pysim.errors import ParsegateError
from pysim.grammar.captures import path_name, rule_paths
from pysim.grammar.model import Grammar
from pysim.results.captured import field_texts, first_rows
from pysim.wire.protocol import Status

_LABELS = [status.label for status in sorted(Status)]


def brief_texts(
    args: argparse.Namespace,
    grammar: Grammar,
    dispatcher: Dispatcher,
    lines: Sequence[bytes],
    numbers: Sequence[int],
) -> tuple[bytes, list[str]] | None:
    """If the table serves: the statuses, and what `Printer.text` gives for each with `--brief`."""
    if args.count or args.trees or args.report or grammar.starts:
        return None
    paths = rule_paths(grammar, args.capture)
    try:
        found = dispatcher.fields(lines, paths)
    except ParsegateError:  # which is located by judging the lines one by one
        return None
    if not found:
        return None
    statuses, columns = found[0], found[1].T.tolist()
    cuts = first_rows(found[1], len(lines))
    names = [path_name(grammar, path) for path in paths]
    spans = zip(*columns[1:], field_texts(grammar, lines, columns), strict=True)
    if args.json:
        heads = [f'{{"rule": {quoted(name)}, "start": ' for name in names]
        fields = [f'{heads[p]}{at}, "length": {n}, "text": {quoted(t)}}}' for p, at, n, t in spans]
        by_line = _by_line(fields, cuts, ", ")
        heads = [f'{{"status": "{label}", "line": ' for label in _LABELS]
        return statuses, [
            f'{heads[status]}{number}, "fields": [{each}]}}\n'
            for status, number, each in zip(statuses, numbers, by_line, strict=True)
        ]
    heads = list(map(shown, names))
    fields = [f"  {heads[p]} [{at}:{at + n}]: {shown(t)}\n" for p, at, n, t in spans]
    by_line = _by_line(fields, cuts, "")
    return statuses, [
        f"{_LABELS[status]}: {shown(line.decode('utf-8', 'backslashreplace'))}\n{each}"
        for status, line, each in zip(statuses, lines, by_line, strict=True)
    ]


def _by_line(fields: list[str], cuts: list[int], separator: str) -> list[str]:
    join = separator.join
    return [fields[a] if a + 1 == b else join(fields[a:b]) for a, b in pairwise(cuts)]
