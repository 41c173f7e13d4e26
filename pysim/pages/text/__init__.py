"""Pages that draw over the text itself: the user's rules, or a pushdown core's run."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pysim.errors import ParsegateError
from pysim.pages import asset, page

MAX_TOKENS = 250_000
_ESCAPES = {0x09: "\\t", 0x0A: "\\n", 0x0D: "\\r"}


def check_length(tokens: int) -> None:
    if tokens > MAX_TOKENS:
        raise ParsegateError(
            f"the text has {tokens:,} tokens, and a trace takes {MAX_TOKENS:,}; "
            "`parsegate parse --whole` gives the verdict and the reason at any length"
        )


def text_page(script: str, title: str, data: Mapping[str, Any], steps: int, start: int) -> str:
    """`script` draws on `lines.js`, for which `data` has `cells`, `unit`, `fault` and a verdict."""
    code, style = asset(__name__, "lines.js", script), asset(__name__, "style.css")
    return page(title, data, code, style, steps=steps, start=start)


def byte_cells(data: bytes) -> list[str]:
    """A string for each byte. A character stands at its first byte, and its others are empty."""
    cells: list[str] = []
    for character in data.decode(errors="surrogateescape"):
        raw = character.encode(errors="surrogateescape")
        if character.isprintable():
            cells += [character, *[""] * (len(raw) - 1)]
        else:
            cells += [_ESCAPES.get(byte, f"\\x{byte:02x}") for byte in raw]
    return cells
