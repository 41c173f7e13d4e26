"""The page that steps through a parse: the stack, the buffer and the competing rules or moves."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from pysim.errors import ParsegateError

MAX_WORDS = 5000
"""The most words on a page, in all its sentences together."""
FRAMES_SHOWN = 8
BUFFER_SHOWN = 3
RIVALS_SHOWN = 6


class Stepwise(ABC):
    __slots__ = ()

    @property
    @abstractmethod
    def words(self) -> list[str]: ...

    @abstractmethod
    def page_data(self) -> dict[str, Any]: ...

    def to_html(self) -> str:
        """A self-contained page that steps through the parse."""
        return picture([self])

    def _repr_html_(self) -> str:
        from pysim.pages import embed

        return embed(self.to_html())


def picture(results: Iterable[Stepwise]) -> str:
    from pysim.pages import asset, page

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
