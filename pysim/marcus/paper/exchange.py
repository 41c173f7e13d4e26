"""Training a rule model's network elsewhere: its examples and tensors out, and new tensors in."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pysim.errors import ParsegateError
from pysim.marcus.paper.model import FLOOR, OUTPUT_SCALE, RAMP, PaperModel, logistic
from pysim.marcus.paper.patterns import patterns, traces
from pysim.marcus.paper.sight import ON
from pysim.marcus.paper.training import to_integers
from pysim.marcus.tensors import Array, forward, linear_layers, linear_tensors, rescaled


def tensors(model: PaperModel) -> dict[str, Array]:
    first, second = (layer.copy() for layer in model.float_layers)
    if model.activation == "ramp":  # as relu6
        first *= 6 / RAMP
        second[:-1] /= 6
    return linear_tensors([first, second])


def examples(model: PaperModel) -> dict[str, Array]:
    steps = traces(model.grammar, model.lexicon, 0)
    return patterns(model.sight, model.lexicon, steps, "both", 0)._asdict()


def imported(
    model: PaperModel, given: Mapping[str, Array], activation: str
) -> tuple[PaperModel, dict[str, float]]:
    """Five bits are too few for plain rounding, so the integer network is trained to imitate the
    given one. It is checked on other sentences' steps than those that it learns from."""
    source = linear_layers(given, model.network.sizes[0], model.network.sizes[-1])
    if len(source) != 2:
        raise ParsegateError(f"a rule model has 2 layers, not {len(source)}")
    data = patterns(model.sight, model.lexicon, traces(model.grammar, model.lexicon, 0), "both", 0)
    levels, scores = forward(source, activation, data.inputs)
    first, second = (layer.copy() for layer in source)
    if activation == "tanh":  # tanh(x) = 2 logistic(2x) - 1
        second[-1] -= second[:-1].sum(axis=0)
        first, second[:-1] = 2 * first, 2 * second[:-1]
    elif activation != "sigmoid":
        first, second = rescaled(source, [levels.max()], RAMP)
        second[:-1] *= RAMP
    curve = "ramp" if activation.startswith("relu") else "logistic"
    lessons = data._replace(targets=logistic(scores))
    network = to_integers([first, second], curve, lessons, np.random.default_rng(0))

    steps = traces(model.grammar, model.lexicon, 1)
    inputs = np.array([model.sight.encode(view) for view in {view for view, _ in steps}])
    wanted = _choices(OUTPUT_SCALE * forward(source, activation, inputs / ON)[-1])
    same = 100 * float(np.mean(wanted == _choices(network.scores(inputs))))
    model = replace(model, network=network, float_layers=[first, second], activation=curve)
    return model, {"parser": same}


def _choices(scores: Array) -> Array:
    return np.where(scores.max(axis=1) >= FLOOR, scores.argmax(axis=1), -1)
