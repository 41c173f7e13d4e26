"""Fitting a model to a treebank.

The level rules and the context rule are fitted apart, and know nothing of the links. How much each
counts, and then the link weights, are fitted to scores from folds that have not seen the sentence.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import scipy.optimize

from pysim.mdn.candidates import Candidates
from pysim.mdn.model import Model
from pysim.mdn.network import Numbers
from pysim.mdn.rules import Rules
from pysim.mdn.sentences import Example
from pysim.mdn.training.choices import Choices
from pysim.mdn.training.context import ContextFit
from pysim.mdn.training.induction import induce_frames
from pysim.mdn.training.levels import LevelFit
from pysim.mdn.training.links import fit_links

FOLDS = 4
MIN_CONTEXT_SENTENCES = 500  # fewer are not enough to fit a context rule


def train(
    examples: Sequence[Example], start: Model, report: Callable[[str], None] = lambda _: None
) -> Model:
    """`start`, with frames induced from `examples` and with its weights fitted to them.

    A context rule that `start` has already is kept as it is.
    """
    report("analysing cases")
    # A sentence is analysed with frames induced from other folds, as a new sentence would be.
    lexicons = [
        induce_frames(
            [each for at, each in enumerate(examples) if at % FOLDS != fold], start.lexicon
        )
        for fold in range(FOLDS)
    ]
    candidates = Candidates(
        [each.sentence for each in examples], [lexicons[at % FOLDS] for at in range(len(examples))]
    )
    everything = Choices.of(candidates, examples)
    choices = everything.decidable(candidates)
    fixed = tuple(rule for rule in start.rules.levels if rule.fixed)
    given = replace(start, rules=Rules(levels=fixed)).scores(candidates)
    levels = LevelFit(candidates, [rule for rule in start.rules.levels if not rule.fixed])
    wanted = not start.context and len(examples) >= MIN_CONTEXT_SENTENCES
    context = ContextFit(candidates) if wanted else None

    held_out = np.zeros((2, len(candidates)))
    for fold in range(FOLDS):
        report(f"fitting level rules, fold {fold + 1} of {FOLDS}")
        others, own = (
            choices.where(choices.sentence % FOLDS != fold),
            everything.sentence % FOLDS == fold,
        )
        held_out[0, own] = (levels.matrix @ levels.fit(others, given))[own]
        if context:
            held_out[1, own] = context.fit(others).votes(candidates)[own]
    blend = _blend(choices, held_out, given) if context else np.array([1.0, 0.0])
    report("fitting link rules")
    links = fit_links(candidates, everything, blend @ held_out + given, start.rules.links)

    report("fitting level rules to every sentence")
    fitted = iter(levels.rules(blend[0] * levels.fit(choices, given)))
    rules = Rules(links, tuple(rule if rule.fixed else next(fitted) for rule in start.rules.levels))
    model = Model(rules, induce_frames(examples, start.lexicon), start.context)
    if context:
        rule = context.fit(choices)
        return replace(model, context=replace(rule, output=float(blend[1]) * rule.output))
    return model


def _blend(choices: Choices, scores: Numbers, given: Numbers) -> Numbers:
    """The factors for the rows of `scores` that make the gold heads most likely."""
    scores, given = scores[:, choices.rows], given[choices.rows]

    def loss(factors: Numbers) -> tuple[float, Numbers]:
        value, errors = choices.loss(factors @ scores + given)
        return value, scores @ errors

    return np.asarray(scipy.optimize.minimize(loss, [0.5, 0.5], jac=True).x.round(2))
