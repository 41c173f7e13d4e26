"""Training the papers' network: in floating point, then with the rounding that hardware does."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysim.errors import ParsegateError
from pysim.fixed import Range, quantise
from pysim.marcus.network import MAX_WIDTH, Perceptron
from pysim.marcus.paper.lexicon import EnglishLexicon
from pysim.marcus.paper.model import FLOOR, OUTPUT_SCALE, RAMP, PaperModel, logistic
from pysim.marcus.paper.patterns import METHODS, Patterns, patterns, traces
from pysim.marcus.paper.rules import PacketGrammar
from pysim.marcus.paper.sight import ON, Sight

OPTIMISERS = ("momentum", "cg")

_Array = NDArray[Any]
_WEIGHTS = Range.signed(5)
_LEVELS = Range.unsigned(3)
_BIAS_INPUT = 4
_SHIFT = 1

_BATCH = 96
_MOMENTUM = 0.9
_STEPS = 50_000
_ROUND = 2000
_ATTENTION = 10
"""In each round of steps, a pattern is shown more often, by this factor of its recent error."""
_MARGIN, _CLOSE_CALL = 1.2, 2
"""A rule that wins by less than this margin of sums counts as this much more error."""
_CG_ITERATIONS = 1200
_THRIFT = 4.5e-4


def train(
    grammar: PacketGrammar,
    lexicon: EnglishLexicon,
    *,
    method: str = "both",
    optimiser: str = "momentum",
    hidden: int | None = None,
    packets: bool = False,
    seed: int = 0,
) -> PaperModel:
    """The network sees packets only if asked to, or if the rules cannot be followed without."""
    for value, choices in ((method, METHODS), (optimiser, OPTIMISERS)):
        if value not in choices:
            raise ParsegateError(f"no {value!r}; choose from {', '.join(choices)}")
    hidden = max(len(grammar.rules) + 2, 8) if hidden is None else hidden
    if not 0 < hidden <= MAX_WIDTH:
        raise ParsegateError(f"the hidden layer must have from 1 to {MAX_WIDTH:,} units")
    random = np.random.default_rng(seed)
    steps = traces(grammar, lexicon, seed)
    sight = (None if packets else Sight.without_packets(grammar, set(steps))) or Sight(grammar)
    data = patterns(sight, lexicon, steps, method, seed)
    shapes = [(data.inputs.shape[1] + 1, hidden), (hidden + 1, len(grammar.rules))]
    layers = [random.uniform(-0.3, 0.3, shape).astype(np.float32) for shape in shapes]
    if optimiser == "cg":
        layers = _conjugate_gradient(layers, data)
    else:
        layers = _back_propagate(layers, data, random, rate=0.5)
    network = to_integers(layers, "logistic", data, random)
    return PaperModel(grammar, lexicon, network, layers, sight.traits)


def to_integers(
    layers: Sequence[_Array], activation: str, data: Patterns, random: np.random.Generator
) -> Perceptron:
    """Go on training, with the hardware's rounding in the forward pass."""
    tuned = [layer.copy() for layer in layers]
    tuned[0][-1] += RAMP / 2 if activation == "logistic" else 0
    grids = _grids(tuned)
    tuned = _back_propagate(tuned, data, random, rate=0.3, grids=grids)
    fixed = [quantise(*pair, _WEIGHTS).astype(np.int8) for pair in zip(tuned, grids, strict=True)]
    return Perceptron(fixed, [_SHIFT], _WEIGHTS.bits, _LEVELS.bits, _BIAS_INPUT)


def _grids(layers: Sequence[_Array]) -> list[_Array]:
    """For each layer, what turns each row of real weights into integers."""
    sum_scales = _LEVELS.high / RAMP * 2**_SHIFT, OUTPUT_SCALE
    return [
        np.array([[scale / top]] * (len(layer) - 1) + [[scale / _BIAS_INPUT]], np.float32)
        for layer, scale, top in zip(layers, sum_scales, (ON, _LEVELS.high), strict=True)
    ]


def _gradient(
    layers: Sequence[_Array], batch: Patterns, *, rounded: bool = False
) -> tuple[_Array, list[_Array]]:
    """The outputs' sums, and the gradient of their cross-entropy, by back-propagation.

    If `rounded`, hidden units take only their integer levels, and the error passes through them
    as if they did not (the straight-through estimator).
    """
    first, second = layers
    sums = batch.inputs @ first[:-1] + first[-1]
    if rounded:
        hidden = quantise(sums + 1e-4, _LEVELS.high / RAMP, _LEVELS) / _LEVELS.high
        hidden = hidden.astype(np.float32)
        slopes = ((sums > -0.5) & (sums < RAMP + 0.5)) / np.float32(RAMP)
    else:
        hidden = logistic(sums)
        slopes = hidden * (1 - hidden)
    outputs = hidden @ second[:-1] + second[-1]
    error = (logistic(outputs) - batch.targets) * batch.shares[:, None]
    blame = error @ second[:-1].T * slopes
    return outputs, [
        np.vstack([batch.inputs.T @ blame, blame.sum(axis=0)]),
        np.vstack([hidden.T @ error, error.sum(axis=0)]),
    ]


def _thrift(weights: _Array) -> tuple[_Array, _Array]:
    """A cost for each weight, and its slope. It is steep near 0 and flat far out, so most weights
    end at 0, where they need no adder in hardware, and the rest are not held back."""
    size = np.sqrt(weights * weights + 0.01)
    return _THRIFT * size / (size + 1), _THRIFT * weights / (size * (size + 1) ** 2)


def _back_propagate(
    start: Sequence[_Array],
    data: Patterns,
    random: np.random.Generator,
    rate: float,
    grids: Sequence[_Array] = (),
) -> list[_Array]:
    """Descend with momentum. With `grids`, the forward pass uses the weights as rounded.

    Rounded weights flicker between two values, so each is frozen at a time of its own, and those
    that are still free make up for it.
    """
    layers = [layer.copy() for layer in start]
    speeds = [np.zeros_like(layer) for layer in layers]
    lifetimes = [
        _STEPS * random.uniform(*span, layer.shape) if grids else _STEPS
        for layer, span in zip(layers, ((0.4, 0.8), (0.6, 1.0)), strict=True)
    ]
    shares = np.full(_BATCH, 1 / _BATCH, np.float32)
    attention = np.ones(len(data.shares))
    for step in range(_STEPS):
        seen = layers
        if grids:
            for layer, grid in zip(layers, grids, strict=True):
                np.clip(layer, _WEIGHTS.low / grid, _WEIGHTS.high / grid, out=layer)
            seen = [np.floor(w * grid + 0.5) / grid for w, grid in zip(layers, grids, strict=True)]
        if step % _ROUND == 0:
            outputs, _ = _gradient(seen, data, rounded=bool(grids))
            errors = np.abs(logistic(outputs) - data.targets).max(axis=1)
            errors += _CLOSE_CALL * _close_calls(outputs, data.targets)
            attention += (1 + _ATTENTION * errors - attention) / 2
            odds = attention * data.shares
            schedule = random.choice(len(odds), (_ROUND, _BATCH), p=odds / odds.sum())
        rows = schedule[step % _ROUND]
        batch = Patterns(data.inputs[rows], data.targets[rows], shares)
        _, gradients = _gradient(seen, batch, rounded=bool(grids))
        for layer, speed, gradient, end in zip(layers, speeds, gradients, lifetimes, strict=True):
            gradient[:-1] += _thrift(layer[:-1])[1]
            speed *= _MOMENTUM
            speed -= rate * (1 - step / _STEPS) * gradient
            layer += speed * (step < end)
    return layers


def _close_calls(outputs: _Array, targets: _Array) -> _Array:
    """The patterns whose rule should fire, but might not after a little more rounding."""
    wanted = targets > 0.55
    rivals = np.where(wanted, FLOOR / OUTPUT_SCALE, outputs).max(axis=1, keepdims=True)
    return np.asarray((wanted & (outputs < rivals + _MARGIN)).any(axis=1))


def _conjugate_gradient(start: Sequence[_Array], data: Patterns) -> list[_Array]:
    from scipy.optimize import minimize

    def unpack(vector: _Array) -> list[_Array]:
        parts = np.split(vector.astype(np.float32), [start[0].size])
        return [part.reshape(layer.shape) for part, layer in zip(parts, start, strict=True)]

    def cost(vector: _Array) -> tuple[float, _Array]:
        layers = unpack(vector)
        outputs, gradients = _gradient(layers, data)
        softplus = np.maximum(outputs, 0) + np.log1p(np.exp(-np.abs(outputs)))
        total = (softplus - data.targets * outputs).sum(axis=1) @ data.shares.astype(np.float64)
        for layer, gradient in zip(layers, gradients, strict=True):
            costs, slopes = _thrift(layer[:-1])
            total += costs.sum(dtype=np.float64)
            gradient[:-1] += slopes
        return total, np.concatenate([g.ravel() for g in gradients], dtype=np.float64)

    vector = np.concatenate([layer.ravel() for layer in start], dtype=np.float64)
    return unpack(
        minimize(cost, vector, jac=True, method="CG", options={"maxiter": _CG_ITERATIONS}).x
    )
