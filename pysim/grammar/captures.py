"""What `--capture` names, and which of its spans are fields."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache

from pysim.errors import ParsegateError
from pysim.grammar.model import Grammar
from pysim.grammar.names import rule_named

RulePath = tuple[int, ...]
"""Symbols, outermost first. It stands for the last, where each lies inside the one before."""

Field = tuple[int, int, int]
"""The index of a path among those asked for, a start counted from 0, and a length."""


def rule_paths(grammar: Grammar, names: Iterable[str]) -> tuple[RulePath, ...]:
    """The paths that `RULE` or `PARENT/RULE` name, in order, each once."""
    return tuple(dict.fromkeys(_rule_path(grammar, name) for name in names))


@lru_cache(maxsize=64)
def _rule_path(grammar: Grammar, name: str) -> RulePath:
    """A rule's own name may hold a slash, as `S/NP` does, so the longest names are tried first."""
    parts = name.split("/")
    for count in range(len(parts), 1, -1):
        try:
            outer = rule_named(grammar, "/".join(parts[:count]))
        except ParsegateError:
            continue
        break
    else:
        outer, count = rule_named(grammar, parts[0]), 1
    return (outer, *_rule_path(grammar, "/".join(parts[count:]))) if parts[count:] else (outer,)


def path_name(grammar: Grammar, path: RulePath) -> str:
    return "/".join(grammar.symbols[symbol].rule_name for symbol in path)


def in_order(spans: Iterable[Field]) -> list[Field]:
    """From left to right, the longer first, and then in the order of the paths."""
    return sorted(spans, key=lambda span: (span[1], -span[2], span[0]))


def leftmost_longest(spans: Iterable[Field], paths: Sequence[RulePath]) -> list[Field]:
    """The fields among these spans: of each path's, those that overlap no earlier field."""
    fields, free_from = [], [0] * len(paths)
    for span in in_order(spans):
        path, start, length = span
        if start >= free_from[path]:
            fields.append(span)
            free_from[path] = start + length
    return fields
