"""Fitting the rules' weights to a treebank.

Level weights maximise the likelihood of the gold heads, with a penalty for leaving the weights
that the rules start with. Link weights are then halved or doubled for as long as that clearly
helps the settled network, judged on level weights that have not seen the sentence.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import scipy.optimize
import scipy.sparse
from numpy.typing import NDArray

from pysim.mdn.candidates import CandidateArc
from pysim.mdn.induction import induce_frames
from pysim.mdn.model import Model
from pysim.mdn.network import WEIGHTS, CandidateNetwork, settle
from pysim.mdn.problem import Problem, main_heads
from pysim.mdn.rules import SEPARATOR, Key, LevelRule, LinkRule, Rules
from pysim.mdn.scoring import marks, scored_phrases
from pysim.mdn.sentences import Example

FOLDS = 5
PENALTY = 5.0
MIN_COUNT = 2  # a combination of values seen less often gets no weight
MIN_WEIGHT = 0.015  # nor does one that would hardly count
ITERATIONS = 80

Reals = NDArray[np.float64]


def train(
    examples: Sequence[Example], start: Model, report: Callable[[str], None] = lambda _: None
) -> Model:
    """`start`, with frames induced from `examples` and with its weights fitted to them."""
    report("analysing cases")
    # A sentence is analysed with frames induced from other folds, as a new sentence would be.
    models = []
    for fold in range(FOLDS):
        others = [each for index, each in enumerate(examples) if index % FOLDS != fold]
        models.append(Model(Rules(), induce_frames(others, start.lexicon)))
    problems = [
        Problem.of(example.sentence, models[index % FOLDS])
        for index, example in enumerate(examples)
    ]
    data = _LevelData(examples, problems, start.rules.levels)
    held_out = np.zeros(len(data.folds))
    for fold in range(FOLDS):
        report(f"fitting level rules, fold {fold + 1} of {FOLDS}")
        held_out[data.folds == fold] = (data.matrix @ data.fit(without=fold))[data.folds == fold]
    scores = np.split(held_out, np.cumsum([len(problem.candidates) for problem in problems]))
    cases = [
        (example, replace(problem, votes=score[None]))
        for example, problem, score in zip(examples, problems, scores, strict=False)
    ]
    report("fitting link rules")
    links = _fit_links(cases, start.rules.links)
    return Model(Rules(links, data.rules(data.fit())), induce_frames(examples, start.lexicon))


class _LevelData:
    """A matrix with a row for each candidate and a column for each weight."""

    def __init__(
        self, examples: Sequence[Example], problems: Sequence[Problem], rules: Sequence[LevelRule]
    ) -> None:
        self.start = rules
        rows: list[Key] = []
        folds: list[int] = []
        self.choices: list[tuple[list[int], int]] = []  # a phrase's rows, and the gold one's place
        for index, (example, problem) in enumerate(zip(examples, problems, strict=True)):
            for phrase, nodes in _nodes_by_verb(problem.candidates).items():
                head = _governing_predicate(example, phrase)
                if head in nodes and len(nodes) > 1:
                    options = [len(rows) + node for node in nodes.values()]
                    self.choices.append((options, list(nodes).index(head)))
            rows += [candidate.facts for candidate in problem.candidates]
            folds += [index % FOLDS] * len(problem.candidates)
        self.folds = np.array(folds)
        self.columns: list[dict[Key, int]] = []
        priors: list[float] = []
        cells = []
        for rule in rules:
            keys = list(rule.keys(rows))
            self.columns.append(_add_columns(rule, keys, priors))
            cells.append([self.columns[-1].get(key, -1) for key in keys])
        self.priors = np.array(priors)
        columns = np.array(cells, np.int32).reshape(len(rules), len(rows)).T
        present = columns >= 0
        self.matrix = scipy.sparse.csr_array(
            (np.ones(present.sum()), columns[present], np.r_[0, present.sum(axis=1).cumsum()]),
            shape=(len(rows), len(priors)),
        )

    def fit(self, without: int = -1) -> Reals:
        choices = [choice for choice in self.choices if self.folds[choice[0][0]] != without]
        if not choices or not len(self.priors):
            return self.priors
        matrix = self.matrix[[row for rows, _ in choices for row in rows]]
        sizes = np.array([len(rows) for rows, _ in choices])
        starts = sizes.cumsum() - sizes
        gold = starts + [place for _, place in choices]
        # Steps are scaled by each weight's curvature, or rare values would converge slowly.
        scale = (PENALTY + 0.03 * matrix.sum(axis=0)) ** -0.5

        def loss(scaled: Reals) -> tuple[float, Reals]:
            change = scaled * scale
            scores = matrix @ (self.priors + change)
            logs = scores - np.logaddexp.reduceat(scores, starts).repeat(sizes)
            errors = np.exp(logs)
            errors[gold] -= 1
            value = PENALTY / 2 * change @ change - logs[gold].sum()
            return value, (matrix.T @ errors + PENALTY * change) * scale

        options = {"maxiter": ITERATIONS, "maxcor": 5}
        found = scipy.optimize.minimize(
            loss, 0 * scale, jac=True, method="L-BFGS-B", options=options
        )
        return np.asarray(self.priors + found.x * scale)

    def rules(self, weights: Reals) -> tuple[LevelRule, ...]:
        rounded = weights.round(3).tolist()
        return tuple(
            replace(
                rule,
                weights={
                    key: rounded[column]
                    for key, column in columns.items()
                    if rule.tied or abs(rounded[column]) >= MIN_WEIGHT
                },
            )
            for rule, columns in zip(self.start, self.columns, strict=True)
        )


def _add_columns(rule: LevelRule, seen: list[Key], priors: list[float]) -> dict[Key, int]:
    """Give the rule's weights their columns, appending what each starts from to `priors`."""
    first = len(priors)
    if rule.tied:
        priors.append(next(iter(rule.weights.values())))
        return dict.fromkeys(rule.weights, first)
    common = [
        key
        for key, count in Counter(seen).items()
        if count >= MIN_COUNT and SEPARATOR not in "".join(key)
    ]
    keys = sorted({*rule.weights, *common})
    priors += [rule.weights.get(key, 0.0) for key in keys]
    return {key: column for column, key in enumerate(keys, first)}


def _nodes_by_verb(candidates: Sequence[CandidateArc]) -> dict[int, dict[int, int]]:
    """For each phrase and verb, one node: a treebank does not say which frame is right."""
    nodes: dict[int, dict[int, int]] = {}
    for node, each in enumerate(candidates):
        verbs = nodes.setdefault(each.phrase, {})
        if each.verb not in verbs or each.fit == "strong":
            verbs[each.verb] = node
    return nodes


def _governing_predicate(example: Example, phrase: int) -> int | None:
    """The phrase's head; or if that is a noun, as in 犬と猫が, the predicate above that.

    The network attaches such a phrase too, and there it crosses no true attachment.
    """
    bunsetsu = example.sentence.bunsetsu
    at, head = phrase, example.heads[phrase]
    while head is not None and head > at and not bunsetsu[head].is_predicate:
        at, head = head, example.heads[head]
    return head


def _fit_links(
    cases: Sequence[tuple[Example, Problem]], links: tuple[LinkRule, ...]
) -> tuple[LinkRule, ...]:
    scored: list[tuple[Example, list[CandidateArc], CandidateNetwork]] = [
        (example, problem.candidates, problem.network.quantised())
        for example, problem in cases
        if scored_phrases(example)
    ]

    def correct(trial: tuple[LinkRule, ...]) -> NDArray[np.bool_]:
        table = Rules(trial).link_table
        found = []
        for example, candidates, network in scored:
            found += marks(example, main_heads(candidates, settle(network, table).chosen))
        return np.array(found, bool)

    best = correct(links)
    for index in range(len(links)):
        for factor in (2, 0.5):
            while 1 <= abs(weight := int(links[index].weight * factor)) <= WEIGHTS.high:
                trial = (*links[:index], replace(links[index], weight=weight), *links[index + 1 :])
                found = correct(trial)
                # A sign test: the gain must be two standard errors of the phrases that changed.
                if found.sum() - best.sum() <= 2 * math.sqrt((found != best).sum()):
                    break
                links, best = trial, found
    return links
