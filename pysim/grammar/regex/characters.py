"""The characters that one item of a pattern matches. Categories and case are asked of `re`."""

from __future__ import annotations

import importlib
import re
import sys
from array import array
from functools import cache
from typing import Any

from pysim.grammar.expressions import utf8

# Python's own parser is the only exact account of its syntax. It has had this name since 3.11.
parser = importlib.import_module("re._parser")
_compiler = importlib.import_module("re._compiler")

Ranges = tuple[utf8.Range, ...]
ANY: Ranges = ((0, utf8.MAX_CODE_POINT),)
NOT_NEWLINE: Ranges = tuple(utf8.complement([(10, 10)]))

_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}
_BLOCK = 256


def matched_by(item: tuple[Any, Any], flags: int) -> Ranges:
    kind, value = item[0].name, item[1]
    if kind == "ANY":
        return ANY if flags & re.DOTALL else NOT_NEWLINE
    ranges: list[utf8.Range] = []
    negated = kind == "NOT_LITERAL"
    for member, detail in value if kind == "IN" else [(parser.LITERAL, value)]:
        if member.name == "NEGATE":
            negated = True
        elif member.name == "CATEGORY":
            found = category(_CATEGORIES[detail.name.rpartition("_")[2]], flags & re.ASCII)
            ranges += utf8.complement(found) if "_NOT_" in detail.name else found
        else:
            ranges.append(detail if member.name == "RANGE" else (detail, detail))
    if negated:
        ranges = utf8.complement(ranges)
    if flags & re.IGNORECASE:
        cased, cased_ranges = _cased()
        pattern = _compiler.compile(parser.SubPattern(parser.State(), [item]), flags)
        ranges = utf8.complement([*utf8.complement(ranges), *cased_ranges])
        ranges += [(code, code) for code in map(ord, pattern.findall(cased))]
    return tuple(utf8.merge(ranges))


@cache
def category(pattern: str, flags: int) -> Ranges:
    text = "".join(map(chr, range(128))) if flags & re.ASCII else _all_characters()
    return tuple((run.start(), run.end() - 1) for run in re.finditer(f"{pattern}+", text, flags))


def _all_characters() -> str:
    codes = array("I", range(utf8.MAX_CODE_POINT + 1)).tobytes()
    return codes.decode(f"utf-32-{sys.byteorder[0]}e", "surrogatepass")


@cache
def _cased() -> tuple[str, list[utf8.Range]]:
    """The few characters that have another case."""

    def has_case(text: str) -> bool:
        return text.lower() != text or text.upper() != text

    everything = _all_characters()
    blocks = (everything[at : at + _BLOCK] for at in range(0, len(everything), _BLOCK))
    cased = "".join(filter(has_case, "".join(filter(has_case, blocks))))
    return cased, utf8.merge((code, code) for code in map(ord, cased))
