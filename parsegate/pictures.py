"""What a page says about a result: its status, its trees and what went wrong."""

from __future__ import annotations

import math

from parsegate.result import Result
from pysim.pages import embed
from pysim.pages.trace import Outcome, trees_page

MAX_TREES = 20


def outcome_of(result: Result) -> Outcome:
    trees = list(result.trees(MAX_TREES))
    notes = [result.reason] if result.reason else []
    notes += [f"learned {rule}" for rule in result.extra.get("learned", ())]
    if result.parses == math.inf:
        notes.append("the sentence has infinitely many parses")
    elif result.parses > 1:
        count = f"{result.parses:,}" if result.parses < 10**15 else "more than 10^15"
        notes.append(f"the sentence has {count} parses")
    if result.probability is not None:
        notes.append(f"probability {result.probability:.4g}")
    return Outcome(result.status.label, notes, trees)


def result_html(result: Result) -> str:
    """What a result shows in Jupyter."""
    outcome = outcome_of(result)
    return embed(trees_page(result.text, outcome), height=460 if outcome.trees else 150)
