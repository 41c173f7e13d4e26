"""`parse --capture` on many lines: fields from the table's one pass, straight to text."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from json.encoder import encode_basestring_ascii as quoted

from parsegate.cli.results import shown
from pysim.engine.judge import Judge
from pysim.errors import ParsegateError
from pysim.grammar.captures import path_name, rule_paths
from pysim.grammar.model import Grammar


def accepted_texts(
    args: argparse.Namespace,
    grammar: Grammar,
    judge: Judge,
    lines: Sequence[bytes],
    numbers: Sequence[int],
) -> tuple[bytes, list[str]] | None:
    """If the table serves: the statuses, and what `Printer.text` gives for a line if accepted."""
    if not args.capture or args.count or args.trees or args.report or grammar.starts:
        return None
    paths = rule_paths(grammar, args.capture)
    try:
        found = judge.by_table(lines, paths)
    except ParsegateError:  # which is located by judging the lines one by one
        return None
    if not found:
        return None
    names = [path_name(grammar, path) for path in paths]
    heads = [f'{{"rule": {quoted(name)}, "start": ' if args.json else shown(name) for name in names]
    fields: list[list[str]] = [[] for _ in lines]
    for index, path, start, length in zip(*found[1].T.tolist(), strict=True):
        text = lines[index][start : start + length].decode(errors="backslashreplace")
        fields[index].append(
            f'{heads[path]}{start}, "length": {length}, "text": {quoted(text)}}}'
            if args.json
            else f"  {heads[path]} [{start}:{start + length}]: {shown(text)}\n"
        )
    if args.json:
        return found[0], [
            f'{{"status": "accept", "line": {number}, "fields": [{", ".join(each)}]}}\n'
            for number, each in zip(numbers, fields, strict=True)
        ]
    return found[0], [
        f"accept: {shown(line.decode(errors='backslashreplace'))}\n{''.join(each)}"
        for line, each in zip(lines, fields, strict=True)
    ]
