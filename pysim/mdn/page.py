"""The picture of an analysis: candidate arcs over the sentence, and their activation curves."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol

from pysim.mdn.network import LEVELS, STEPS, THRESHOLD
from pysim.pages import asset, page


class Pictured(Protocol):
    def page_data(self) -> dict[str, Any]: ...


def picture(analyses: Sequence[Pictured]) -> str:
    """One self-contained HTML page, with a menu if there are several sentences."""
    sentences = [analysis.page_data() for analysis in analyses]
    data = {"sentences": sentences, "steps": STEPS, "threshold": THRESHOLD, "top": LEVELS.high}
    script, style = asset("pysim.mdn", "page.js"), asset("pysim.mdn", "page.css")
    return page("Modification Deciding Network", data, script, style, steps=sentences[0]["steps"])
