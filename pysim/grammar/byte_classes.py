"""The names of terminals in a grammar over bytes."""

from __future__ import annotations

from itertools import groupby

from pysim.grammar.model import Alphabet
from pysim.grammar.sentences import token_name

_BYTES = Alphabet(None)


def class_name(values: list[int]) -> str:
    """A byte's own character, or a class as in a regular expression. `values` must be sorted."""
    if len(values) == 1:
        return token_name(_BYTES, values[0])

    def show(value: int) -> str:
        return "\\" * (chr(value) in "\\]^-") + token_name(_BYTES, value)

    parts = []
    for _, run in groupby(enumerate(values), lambda pair: pair[1] - pair[0]):
        low, *rest = (value for _, value in run)
        parts.append(show(low) + "-" * (len(rest) > 1) + "".join(map(show, rest[-1:])))
    return f"[{''.join(parts)}]"
