"""The HTML page of candidate arcs and activation curves."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from pysim.mdn.candidates import CandidateArc
from pysim.mdn.network import LEVELS, START_LEVEL, STEPS, THRESHOLD, Equilibrium
from pysim.mdn.problem import Problem
from pysim.mdn.reasons import Reasons
from pysim.pages import asset, page

VOTES_SHOWN = 8


class Drawable(Protocol):
    """What the page reads of an `Analysis`."""

    @property
    def problem(self) -> Problem: ...
    @property
    def outcome(self) -> Equilibrium: ...
    @property
    def reasons(self) -> Reasons: ...
    @property
    def text(self) -> str: ...
    @property
    def bunsetsu(self) -> list[str]: ...
    @property
    def heads(self) -> list[int | None]: ...
    def relation(self, candidate: CandidateArc) -> str: ...


def picture(analyses: Sequence[Drawable]) -> str:
    """One self-contained HTML page, with a menu if there are several sentences."""
    sentences = [_sentence(analysis) for analysis in analyses]
    data = {"sentences": sentences, "steps": STEPS, "threshold": THRESHOLD, "top": LEVELS.high}
    script, style = asset("pysim.mdn", "page.js"), asset("pysim.mdn", "page.css")
    return page("Modification Deciding Network", data, script, style, steps=sentences[0]["steps"])


def _sentence(analysis: Drawable) -> dict[str, Any]:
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
        "predicates": [each.shape.is_predicate for each in problem.sentence.bunsetsu],
        **{"nodes": nodes, "steps": len(levels) + 1, "message": problem.too_long},
    }
