"""The HTML page of candidate arcs and activation curves."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pysim.mdn.network import LEVELS, START_LEVEL, STEPS, THRESHOLD
from pysim.pages import asset, page

if TYPE_CHECKING:
    from pysim.mdn.analysis import Analysis

VOTES_SHOWN = 8


def picture(analyses: Sequence[Analysis]) -> str:
    """One self-contained HTML page, with a menu if there are several sentences."""
    sentences = [_sentence(analysis) for analysis in analyses]
    data = {"sentences": sentences, "steps": STEPS, "threshold": THRESHOLD, "top": LEVELS.high}
    script, style = asset("pysim.mdn", "page.js"), asset("pysim.mdn", "page.css")
    return page("Modification Deciding Network", data, script, style, steps=sentences[0]["steps"])


def _sentence(analysis: Analysis) -> dict[str, Any]:
    problem, reasons = analysis.problem, analysis.reasons
    levels = analysis.outcome.levels
    if levels is None:
        levels = problem.settle().levels
    assert levels is not None
    chosen = set(analysis.outcome.chosen)
    voters = problem.model.voters
    nodes = []
    for node, each in enumerate(problem.candidates):
        votes = problem.votes[:, node]
        largest = np.argsort(-abs(votes), kind="stable")[:VOTES_SHOWN]
        won = node in chosen
        lost_to, rules = (None, reasons.for_winner(node)) if won else reasons.for_loser(node)
        nodes.append(
            {
                **{"phrase": each.phrase, "verb": each.verb, "sense": each.sense},
                **{"meaning": each.meaning, "relation": analysis.relation(each)},
                "drive": round(problem.network.drives[node]),
                "levels": [START_LEVEL, *np.rint(levels[:, node]).astype(int).tolist()],
                "votes": [(voters[row], round(votes[row], 2)) for row in largest if votes[row]],
                **{"chosen": won, "lostTo": lost_to, "rules": rules},
            }
        )
    return {
        **{"text": analysis.text, "bunsetsu": analysis.bunsetsu, "heads": analysis.heads},
        "predicates": [each.is_predicate for each in problem.sentence.bunsetsu],
        **{"nodes": nodes, "steps": len(levels) + 1, "message": problem.too_long},
    }
