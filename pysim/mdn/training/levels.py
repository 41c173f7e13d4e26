"""Level weights that make the gold heads likely, with a penalty for leaving those given."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import scipy.optimize
import scipy.sparse

from pysim.mdn.candidates import Candidates
from pysim.mdn.level_table import LevelTable, hashed
from pysim.mdn.network import Numbers
from pysim.mdn.rules import SEPARATOR, Key, LevelRule
from pysim.mdn.training.choices import Choices

PENALTY = 5.0
MIN_COUNT = 3  # a combination of values seen less often gets no weight
MIN_WEIGHT = 0.04  # nor does one that would hardly count
ITERATIONS = 60


class LevelFit:
    """A matrix with a row for each candidate and a column for each weight of `rules`."""

    def __init__(self, candidates: Candidates, rules: Sequence[LevelRule]) -> None:
        self._rules = rules
        self._columns: list[dict[Key, int]] = []
        priors: list[float] = []
        cells = np.zeros((len(candidates), len(rules)), np.int32)
        for number, rule in enumerate(rules):
            self._columns.append(_add_columns(rule, candidates, priors))
            if numbered := {key: column + 1.0 for key, column in self._columns[-1].items()}:
                cells[:, number] = next(
                    LevelTable([replace(rule, weights=numbered)]).votes(candidates)
                )
        self._priors = np.array(priors)
        present = cells > 0
        self.matrix = scipy.sparse.csr_array(
            (np.ones(present.sum()), cells[present] - 1, np.r_[0, present.sum(axis=1).cumsum()]),
            shape=(len(candidates), len(priors)),
        )

    def fit(self, choices: Choices, others: Numbers) -> Numbers:
        """The weights, given what the `others`, which are not fitted, add to each candidate."""
        if not len(choices.rows) or not len(self._priors):
            return self._priors
        matrix = self.matrix[choices.rows]
        given = matrix @ self._priors + others[choices.rows]
        # A large default weight is a rough one. Steps are scaled by each weight's curvature, or
        # rare values would converge slowly.
        penalty = PENALTY / np.maximum(1, self._priors**2 / 4)
        scale = (penalty + 0.03 * matrix.sum(axis=0)) ** -0.5

        def loss(scaled: Numbers) -> tuple[float, Numbers]:
            change = scaled * scale
            value, errors = choices.loss(given + matrix @ change)
            pull = penalty * change
            return value + pull @ change / 2, (matrix.T @ errors + pull) * scale

        options = {"maxiter": ITERATIONS, "maxcor": 5}
        found = scipy.optimize.minimize(
            loss, 0 * scale, jac=True, method="L-BFGS-B", options=options
        )
        return np.asarray(self._priors + found.x * scale)

    def rules(self, weights: Numbers) -> list[LevelRule]:
        rounded = weights.round(3).tolist()
        return [
            replace(
                rule,
                weights={
                    key: rounded[column]
                    for key, column in columns.items()
                    if rule.tied or abs(rounded[column]) >= MIN_WEIGHT
                },
            )
            for rule, columns in zip(self._rules, self._columns, strict=True)
        ]


def _add_columns(rule: LevelRule, candidates: Candidates, priors: list[float]) -> dict[Key, int]:
    """Give the rule's weights their columns, appending what each starts from to `priors`."""
    first = len(priors)
    if rule.tied:
        priors.append(next(iter(rule.weights.values())))
        return dict.fromkeys(rule.weights, first)
    columns = list(map(candidates.fact, rule.facts))
    seen = hashed([column.which for column in columns])
    _, rows, counts = np.unique(seen, return_index=True, return_counts=True)
    common = rows[counts >= MIN_COUNT]
    values = [map(values.__getitem__, index[common].tolist()) for values, index in columns]
    usable = [key for key in zip(*values, strict=True) if SEPARATOR not in "".join(key)]
    keys = sorted({*rule.weights, *usable})
    priors += [rule.weights.get(key, 0.0) for key in keys]
    return {key: column for column, key in enumerate(keys, first)}
