"""The page that steps through a parse: the stack, the buffer and the competing rules or moves."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Protocol

from pysim.errors import ParsegateError
from pysim.pages import asset, page

MAX_WORDS = 5000
"""The most words on a page, in all its sentences together."""
FRAMES_SHOWN = 8
BUFFER_SHOWN = 3
RIVALS_SHOWN = 6


class Stepwise(Protocol):
    @property
    def words(self) -> list[str]: ...

    def page_data(self) -> dict[str, Any]: ...


def picture(results: Iterable[Stepwise]) -> str:
    shown, words = [], 0
    for result in results:
        shown.append(result)
        if (words := words + max(len(result.words), 1)) > MAX_WORDS:
            break
    if not 0 < words <= MAX_WORDS:
        raise ParsegateError(f"a page shows from 1 to {MAX_WORDS:,} words")
    sentences = [{"words": result.words, **result.page_data()} for result in shown]
    script, style = asset(__package__, "page.js"), asset(__package__, "page.css")
    steps = len(sentences[0]["steps"])
    return page("Deterministic parse", sentences, script, style, steps=steps, start=0)
