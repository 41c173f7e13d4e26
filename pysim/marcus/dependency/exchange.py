"""Training a treebank model's networks elsewhere: examples and tensors out, and new tensors in."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from pysim.errors import ParsegateError
from pysim.marcus.dependency import tagging
from pysim.marcus.dependency.classifier import (
    CEILING,
    MAX_DIMENSIONS,
    Classifier,
    FloatWeights,
    table_heights,
)
from pysim.marcus.dependency.episodes import Episodes
from pysim.marcus.dependency.learner import LabelledSteps
from pysim.marcus.dependency.model import DependencyModel
from pysim.marcus.dependency.training import guessed_rightly
from pysim.marcus.dependency.vocabulary import RESERVED
from pysim.marcus.tensors import Array, forward, linear_layers, linear_tensors, rescaled
from pysim.text.treebank import Sentence

_PREFIXES = {"parser": "", "tagger": "tagger."}
_CHECKED = 4000
"""The steps that set a network's scales, and the others on which it is then checked."""


def tensors(model: DependencyModel) -> dict[str, Array]:
    found: dict[str, Array] = {}
    for role, classifier in model.classifiers.items():
        found |= linear_tensors(classifier.real.layers, _PREFIXES[role])
        for name, table in classifier.real.tables.items():
            found[f"{_PREFIXES[role]}{name}.weight"] = table.astype(np.float32)
    return found


def examples(model: DependencyModel, sentences: Sequence[Sentence]) -> dict[str, Array]:
    return {
        _PREFIXES[role] + name: array
        for role in model.classifiers
        for name, array in _labelled(model, role, sentences)._asdict().items()
    }


def _labelled(model: DependencyModel, role: str, sentences: Sequence[Sentence]) -> LabelledSteps:
    """The steps of a parser or tagger that makes no mistakes."""
    vocabulary, features = model.vocabulary, model.classifiers[role].features
    if role == "parser":
        guesses = None
        if vocabulary.guesses and vocabulary.first_guess > RESERVED:
            numbers = guessed_rightly(vocabulary, sentences)[:, tagging.GUESS]
            guesses = np.where(numbers < RESERVED, 0, numbers - RESERVED + vocabulary.first_guess)
        steps = list(_steps(Episodes(sentences, vocabulary, features, guesses)))
        if not steps:
            raise ParsegateError("the treebank has no sentence of two or more words")
        return LabelledSteps(*map(np.concatenate, zip(*steps, strict=True)))
    rows = guessed_rightly(vocabulary, sentences)
    bounds = np.cumsum([0, *(len(sentence.words) for sentence in sentences)])
    values = tagging.observe_all(rows, bounds, tagging.feature_array(features))
    best = rows[:, tagging.GUESS, None] == RESERVED + np.arange(vocabulary.guesses)
    known = best.any(axis=1)
    return LabelledSteps(values[known], np.ones_like(best[known]), best[known])


def _steps(episodes: Episodes) -> Iterator[LabelledSteps]:
    for batch in episodes.epoch(256, 0, np.random.default_rng(0)):
        yield LabelledSteps(batch.values, batch.legal, batch.best)
        batch.make(batch.best.argmax(axis=1))


def imported(
    model: DependencyModel,
    given: Mapping[str, Array],
    activation: str,
    sentences: Sequence[Sentence],
) -> tuple[DependencyModel, dict[str, float]]:
    """The model with the given networks in place of its own, and for each the percentage of steps
    at which it chooses alike in float and in integers."""
    if not activation.startswith("relu"):
        raise ParsegateError(f"a treebank model's units are relu or relu6, not {activation}")
    shares: dict[str, dict[str, Array]] = {}
    for name, tensor in given.items():
        role = "tagger" if name.startswith(_PREFIXES["tagger"]) and model.tagger else "parser"
        shares.setdefault(role, {})[name.removeprefix(_PREFIXES[role])] = tensor
    classifiers, same = model.classifiers, {}
    for role, share in (shares or {"parser": {}}).items():
        steps = _labelled(model, role, sentences)
        classifiers[role], same[role] = _quantised(classifiers[role], share, activation, steps)
    model = replace(model, parser=classifiers["parser"], tagger=classifiers.get("tagger"))
    return DependencyModel.from_file(model.to_file()), same


def _quantised(
    old: Classifier, given: dict[str, Array], activation: str, steps: LabelledSteps
) -> tuple[Classifier, float]:
    tables = {}
    for name, height in table_heights(old.features).items():
        key = next((k for k in given if f".{k}".endswith(f".{name}.weight")), "")
        table = tables[name] = given.pop(key, old.real.tables[name])
        if table.ndim != 2 or len(table) < height or not 0 < table.shape[1] <= MAX_DIMENSIONS:
            needs = f"{height} rows of up to {MAX_DIMENSIONS} numbers"
            raise ParsegateError(f"{key!r} has the shape {table.shape}, but needs {needs}")
    width = sum(tables[feature.table].shape[1] for feature in old.features)
    source = linear_layers(given, width, old.network.sizes[-1])
    if len(steps.values) < 2:
        raise ParsegateError("the treebank has too few words to check the network on")

    chosen = np.random.default_rng(0).permutation(len(steps.values))[: 2 * _CHECKED]
    values, legal = steps.values[chosen], steps.legal[chosen][1::2]
    columns = [tables[f.table][column] for f, column in zip(old.features, values.T, strict=True)]
    *levels, scores = forward(source, activation, np.hstack(columns, dtype=np.float32))
    layers = rescaled(source, [each[::2].max() for each in levels], CEILING)
    new = Classifier.quantised(
        old.features, FloatWeights(tables, layers), folded=not old.embeddings
    )
    integers = new.scores(values[1::2], use_float=False)
    theirs, ours = (np.where(legal, s, -np.inf).argmax(axis=1) for s in (scores[1::2], integers))
    return new, 100 * float(np.mean(theirs == ours))
