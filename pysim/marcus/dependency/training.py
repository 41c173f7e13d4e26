"""Training a tagger and a dependency parser on a treebank."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from pysim.errors import ParsegateError
from pysim.marcus.dependency import tagging
from pysim.marcus.dependency.classifier import Classifier, table_heights
from pysim.marcus.dependency.episodes import Episodes, hide_words
from pysim.marcus.dependency.inference import Array
from pysim.marcus.dependency.learner import LabelledSteps, Learner
from pysim.marcus.dependency.model import DependencyModel
from pysim.marcus.dependency.parts import part_matrices
from pysim.marcus.dependency.recipes import Plan, Recipe
from pysim.marcus.dependency.result import parse_all
from pysim.marcus.dependency.scoring import score
from pysim.marcus.dependency.transitions import UNKNOWN, WORD
from pysim.marcus.dependency.vocabulary import RESERVED, Feature, Vocabulary
from pysim.marcus.network import MAX_WIDTH
from pysim.text.treebank import Sentence

_SETTLED = 0.8
_EXPLORATION = 0.9
"""How often, after the first epoch, a parser follows its own choice even if that is wrong."""


def train(
    sentences: Sequence[Sentence],
    plan: Plan,
    dev: Sequence[Sentence] = (),
    seed: int = 0,
    progress: Callable[[str], None] = lambda _: None,
) -> DependencyModel:
    """With `dev`, the parser is that of whichever of the last epochs parses those best."""
    course = Course(sentences, plan, seed)
    tagger = guesses = None
    if course.tagger_features:
        progress("the tagger")
        tagger = course.tagger()
        guesses = course.jackknife() if plan.folds else None
    best_las = 0.0
    for epoch, learner in enumerate(course.parser(guesses), 1):
        progress(f"epoch {epoch} of {plan.parser.epochs}")
        if epoch == plan.parser.epochs or (dev and epoch > _SETTLED * plan.parser.epochs):
            model = DependencyModel(course.vocabulary, learner.classifier(), tagger)
            las = score(dev, parse_all(model, dev)).las if dev else 0
            if dev:
                progress(f"epoch {epoch} of {plan.parser.epochs}: LAS {las:.2f}")
            if las >= best_las:
                best_las, best = las, model
    return best


class Course:
    """A treebank in numbers, and the features that a plan has room for."""

    def __init__(self, sentences: Sequence[Sentence], plan: Plan, seed: int) -> None:
        if all(len(sentence.words) == 1 for sentence in sentences):
            raise ParsegateError("the treebank has no sentence of two or more words")
        self.sentences, self.plan = sentences, plan
        self.tagger_random, self.parser_random = np.random.default_rng(seed).spawn(2)
        self.words = [word for sentence in sentences for word in sentence.words]
        self.lengths = np.array([len(sentence.words) for sentence in sentences])
        tagged = any(word.upos != "_" for word in self.words)
        vocabulary = Vocabulary.of(sentences, plan.max_tags, tagging=tagged and bool(plan.tagger))
        if len(vocabulary.labels) > MAX_WIDTH:
            raise ParsegateError(f"the treebank's labels need more than {MAX_WIDTH:,} moves")
        self.tagger_features: list[Feature] = []
        if plan.tagger and tagged:
            vocabulary = vocabulary.with_guesses_apart(self.words) if plan.folds else vocabulary
            self.tagger_features = plan.tagger.fit(vocabulary, vocabulary.guesses)
        self.parser_features = plan.parser.fit(vocabulary, len(vocabulary.labels))
        heights = table_heights([*self.parser_features, *self.tagger_features])
        self.vocabulary = replace(
            vocabulary,
            words=vocabulary.words[: heights["word"] - RESERVED],
            suffixes=vocabulary.suffixes[: heights.get("suffix", RESERVED) - RESERVED],
            prefixes=vocabulary.prefixes[: heights.get("prefix", RESERVED) - RESERVED],
        )
        self.rows = self.vocabulary.encode(self.words)
        self.parts = part_matrices(self.vocabulary, self.rows)

    def tagger(self, held_out: slice = slice(0), share: float = 1) -> Classifier:
        """Trained for a `share` of its epochs, on all the words but those `held_out`."""
        recipe, random, outputs = self.plan.tagger, self.tagger_random, self.vocabulary.guesses
        assert recipe is not None
        learner = Learner(recipe, self.tagger_features, self.parts, outputs, random)
        rows = guessed_rightly(self.vocabulary, self.sentences)
        truth = rows[:, tagging.GUESS] - RESERVED
        shown = truth >= 0
        shown[held_out] = False
        features, bounds = (
            tagging.feature_array(self.tagger_features),
            np.cumsum([0, *self.lengths]),
        )
        epochs, batch = max(round(share * recipe.epochs), 1), self._batch_size(recipe)
        for epoch in range(epochs):
            rows[:, WORD] = hide_words(self.rows[:, WORD], recipe.word_dropout, random)
            values = tagging.observe_all(rows, bounds, features)
            order = random.permutation(np.flatnonzero(shown))
            for start in range(0, len(order), batch):
                chosen = order[start : start + batch]
                best = truth[chosen, None] == np.arange(outputs)
                steps = LabelledSteps(values[chosen], np.ones_like(best), best)
                learner.learn(steps, (epoch + (start + len(chosen) / 2) / len(order)) / epochs)
        return learner.classifier()

    def jackknife(self) -> Array:
        """A guessed tag for each word, with the mistakes that a tagger makes on unseen text."""
        guesses, end = [], 0
        for lengths in np.array_split(self.lengths, min(self.plan.folds, len(self.lengths))):
            part = slice(end, end := end + lengths.sum())
            rows = self.rows[part].copy()
            seen = np.isin(rows[:, WORD], np.delete(self.rows[:, WORD], part))
            rows[~seen, WORD] = UNKNOWN
            guesses.append(tagging.guess(self.tagger(part, 0.5), rows, lengths.tolist()))
        return np.asarray(self.vocabulary.first_guess + np.concatenate(guesses))

    def parser(self, guesses: Array | None) -> Iterator[Learner]:
        """Train the parser, and give it after each epoch."""
        recipe, random, features = self.plan.parser, self.parser_random, self.parser_features
        learner = Learner(recipe, features, self.parts, len(self.vocabulary.labels), random)
        episodes = Episodes(self.sentences, self.vocabulary, features, guesses)
        for epoch in range(recipe.epochs):
            steps = 0
            for batch in episodes.epoch(self._batch_size(recipe), recipe.word_dropout, random):
                steps += len(batch.values)
                done = (epoch + steps / (2 * len(self.words))) / recipe.epochs
                odds = learner.learn(LabelledSteps(batch.values, batch.legal, batch.best), done)
                exploring = random.random((len(odds), 1)) < (_EXPLORATION if epoch else 0)
                batch.make((odds * (batch.best | exploring)).argmax(axis=1))
            yield learner

    def _batch_size(self, recipe: Recipe) -> int:
        return min(recipe.batch, max(16, len(self.sentences) // 8))


def guessed_rightly(vocabulary: Vocabulary, sentences: Sequence[Sentence]) -> Array:
    """The words' numbers as a faultless tagger leaves them; UNKNOWN where it has no such tag."""
    outputs = replace(vocabulary, tags=vocabulary.tags[-vocabulary.guesses :])
    rows = outputs.encode([word for sentence in sentences for word in sentence.words])
    rows[:, tagging.GUESS] = np.maximum(rows[:, tagging.GUESS], UNKNOWN)
    return rows
