"""Fitting link weights by back-propagation through the steps of spreading activation.

The loss is that of a softmax over each modifier's average levels in the first round. It also
has a cost for nodes that exclude each other and stay high together, since they need more rounds.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import scipy.sparse

from pysim.mdn.candidates import Candidates
from pysim.mdn.lexicon import DEEP_CASES
from pysim.mdn.network import (
    CASE_COUNT,
    DELTA2,
    LEVELS,
    START_LEVEL,
    STEPS,
    WEIGHTS,
    CandidateNetwork,
    LinkList,
    Numbers,
    spread,
)
from pysim.mdn.rules import LinkRule, Rules
from pysim.mdn.selection import Selection, run_starts
from pysim.mdn.training.adam import Adam
from pysim.mdn.training.choices import Choices

ITERATIONS = 40
RATE = 1.5
TEMPERATURE = 600  # of the softmax, in levels
CONFLICT_COST = 0.12  # of two such nodes at the highest level
PENALTY = 0.1  # for leaving the given weights
# The core multiplies once for each different weight, so those by cases come from a few.
CASE_WEIGHTS = np.array([-32, -16, -8, 0, 8, 16])


def fit_links(
    candidates: Candidates, everything: Choices, scores: Numbers, rules: Sequence[LinkRule]
) -> tuple[LinkRule, ...]:
    """`scores` must come from level weights that have not seen the sentence."""
    selection = Selection(candidates, scores, np.ones(len(scores), bool))
    kept = selection.plausible()
    nodes, drives = everything.where(kept), selection.drives[kept]
    choices = nodes.decidable(candidates)
    judged = nodes.rows.searchsorted(choices.rows)
    free = [rule for rule in rules if not rule.fixed]
    if not free or not len(judged):
        return tuple(rules)

    sentences = np.split(candidates.nodes(nodes.rows), run_starts(nodes.sentence)[1:])
    wanted = np.any([rule.holds for rule in rules], axis=0).repeat(CASE_COUNT**2)
    links = LinkList.of([CandidateNetwork(each, drives[:0]) for each in sentences], wanted)
    table = Rules(tuple(rules)).link_table
    given = table.weights.ravel()[links.entry]
    # A column for each weight: one for a plain rule, and one for each pair of cases otherwise.
    relation, cases = np.divmod(links.entry, CASE_COUNT**2)
    blocks = [
        scipy.sparse.csr_array(
            (1.0 * rule.holds[relation], (np.arange(len(cases)), cases * (rule.cases is not None))),
            shape=(len(cases), CASE_COUNT**2),
        )
        for rule in free
    ]
    matrix = scipy.sparse.hstack(blocks, "csr")

    changes = Adam(np.zeros(matrix.shape[1]))
    for step in range(ITERATIONS):
        weights = given + matrix @ changes.weights
        history = run(links, weights, drives)
        averages = history[1:].mean(axis=0)
        errors = CONFLICT_COST / LEVELS.high**2 * links.inputs(table.complete[relation], averages)
        errors[judged] += choices.loss(averages[judged] / TEMPERATURE)[1] / TEMPERATURE
        gradient = matrix.T @ backward(links, weights, history, errors / STEPS)
        changes.step(gradient + PENALTY * changes.weights, RATE * (1 - step / ITERATIONS))
    fitted = map(_changed, free, changes.weights.reshape(len(free), CASE_COUNT, CASE_COUNT))
    return tuple(rule if rule.fixed else next(fitted) for rule in rules)


def run(links: LinkList, weights: Numbers, drives: Numbers) -> Numbers:
    """The levels at the start, and after each step of one round."""
    history = np.full((1 + STEPS, len(drives)), float(START_LEVEL))
    for step in range(STEPS):
        history[step + 1] = spread(history[step], drives, links.inputs(weights, history[step]))
    return history


def backward(links: LinkList, weights: Numbers, history: Numbers, errors: Numbers) -> Numbers:
    """The gradient, by each link's weight, of `errors` times the sum of each node's levels."""
    gradient = np.zeros(len(weights))
    carried = np.zeros(len(errors))
    for step in range(STEPS, 0, -1):
        unclamped = (history[step] > LEVELS.low) & (history[step] < LEVELS.high)
        carried = (carried + errors) * unclamped
        gradient += DELTA2 * carried[links.target] * history[step - 1][links.source]
        carried += DELTA2 * links.inputs(weights, carried)  # links are symmetric
    return gradient


def _changed(rule: LinkRule, changes: Numbers) -> LinkRule:
    if rule.cases is None:
        weight = 4 * round((rule.weight + changes[0, 0]) / 4)  # which narrows the core's adders
        return replace(rule, weight=min(max(weight, WEIGHTS.low), WEIGHTS.high))
    cases = {}
    for (earlier, later), change in np.ndenumerate(changes):
        key = DEEP_CASES[earlier], DEEP_CASES[later]
        cases[key] = int(CASE_WEIGHTS[abs(rule.cases.get(key, 0) + change - CASE_WEIGHTS).argmin()])
    return replace(rule, cases={key: weight for key, weight in cases.items() if weight})
