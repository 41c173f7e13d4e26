"""Training a dependency parser on a treebank, and turning it into integers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from pysim.errors import ParsegateError
from pysim.fixed import Range, quantise
from pysim.marcus.dependency.episodes import Episodes
from pysim.marcus.dependency.learner import Learner
from pysim.marcus.dependency.model import CEILING, DependencyModel, FloatWeights, fold, score
from pysim.marcus.dependency.recipes import Recipe
from pysim.marcus.dependency.transitions import Array
from pysim.marcus.dependency.vocabulary import Feature, Vocabulary
from pysim.marcus.network import MAX_WIDTH, Perceptron
from pysim.text.treebank import Sentence

_BYTE = Range(-127, 127)
_ACTIVATIONS = Range.unsigned(7)
_BIAS_INPUT = 64
_TEACHER_LAYERS = (192,)
_SETTLED = 0.8
_EXPLORATION = 0.9
"""How often, after the first epoch, a parser follows its own choice even if that is wrong."""


def train(
    sentences: Sequence[Sentence],
    recipe: Recipe,
    dev: Sequence[Sentence] = (),
    seed: int = 0,
    progress: Callable[[str], None] = lambda _: None,
) -> DependencyModel:
    """With `dev`, the result is whichever student, in the last epochs, parses those best."""
    if all(len(sentence.words) == 1 for sentence in sentences):
        raise ParsegateError("the treebank has no sentence of two or more words")
    vocabulary = Vocabulary.of(sentences, recipe.max_tags)
    if len(vocabulary.labels) > MAX_WIDTH:
        raise ParsegateError(f"the treebank's labels need more than {MAX_WIDTH:,} moves")
    vocabulary, features = recipe.fit(vocabulary)
    random = np.random.default_rng(seed)
    episodes = Episodes(sentences, vocabulary, features)
    student_count = recipe.students if dev else 1
    students = [Learner(recipe, vocabulary, features, random) for _ in range(student_count)]
    larger = replace(recipe, hidden=_TEACHER_LAYERS, sparsity=0)
    teachers = [Learner(larger, vocabulary, features, random) for _ in range(recipe.teachers)]
    batch_size = min(recipe.batch, max(16, len(sentences) // 8))
    steps_per_epoch = 2 * len(episodes.forms)
    best_las = 0.0
    for epoch in range(recipe.epochs):
        steps = 0
        for batch in episodes.epoch(batch_size, recipe.word_dropout, random):
            steps += len(batch.values)
            done = (epoch + steps / steps_per_epoch) / recipe.epochs
            rate = recipe.learning_rate * min(done * 50, 1 - done)
            opinions = [teacher.learn(batch, rate) for teacher in teachers]
            advice = np.mean(opinions, axis=0) if opinions else None
            odds, *_ = [student.learn(batch, rate, advice) for student in students]
            exploring = random.random((len(odds), 1)) < (_EXPLORATION if epoch else 0)
            batch.make((odds * (batch.best | exploring)).argmax(axis=1))
        progress(f"epoch {epoch + 1} of {recipe.epochs}")
        if epoch + 1 == recipe.epochs or (dev and epoch >= _SETTLED * recipe.epochs):
            for student in students:
                model = to_integers(vocabulary, features, student.snapshot(), folded=recipe.folded)
                las = score(dev, *model.heads_and_labels(dev)).las if dev else 0
                if dev:
                    progress(f"epoch {epoch + 1} of {recipe.epochs}: LAS {las:.2f}")
                if las >= best_las:
                    best_las, best = las, model
    return best


def to_integers(
    vocabulary: Vocabulary, features: Sequence[Feature], real: FloatWeights, *, folded: bool
) -> DependencyModel:
    """Give each layer the finest scale at which its weights fit a byte."""
    first, *later = (layer.astype(np.float64) for layer in real.layers)
    tables = {name: table.astype(np.float64) for name, table in real.tables.items()}
    embeddings: dict[str, Array] = {}
    if folded:
        weights = np.vstack(fold(features, tables, first[:-1])) / _BIAS_INPUT
    else:
        scales = {name: _BYTE.high / np.abs(table).max(axis=0) for name, table in tables.items()}
        embeddings = {name: _bytes(table, scales[name]) for name, table in tables.items()}
        weights = first[:-1] / np.concatenate([scales[f.table] for f in features])[:, None]

    level_scale = _ACTIVATIONS.high / CEILING
    per_input = [np.vstack([weights, first[-1] / _BIAS_INPUT])]
    per_input += [np.vstack([layer[:-1] / level_scale, layer[-1] / _BIAS_INPUT]) for layer in later]
    layers, shifts = [], []
    for layer in per_input[:-1]:
        peak = np.abs(layer).max() * level_scale
        shifts.append(next(s for s in count() if s == 16 or peak * 2 ** (s + 1) > 1.3 * _BYTE.high))
        layers.append(_bytes(layer, level_scale * 2 ** shifts[-1]))
    layers.append(_bytes(per_input[-1], _BYTE.high / np.abs(per_input[-1]).max()))
    network = Perceptron(layers, shifts, 8, _ACTIVATIONS.bits, _BIAS_INPUT)
    return DependencyModel(vocabulary, features, network, embeddings, real)


def _bytes(real: Array, scale: Array | float) -> Array:
    return quantise(real, scale, _BYTE).astype(np.int8)
