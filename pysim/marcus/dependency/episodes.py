"""Many training sentences parsed side by side, so that one batch holds one step of each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from pysim.marcus.dependency.compiled import compiled
from pysim.marcus.dependency.inference import Array
from pysim.marcus.dependency.transitions import (
    BELOW,
    LEFT,
    RIGHT,
    SHIFT,
    UNKNOWN,
    WORD,
    advance,
    allowed,
    arcs_lost,
    feature_array,
    new_nodes,
    observe,
)
from pysim.marcus.dependency.vocabulary import Feature, Vocabulary, tag_variants
from pysim.text.treebank import Sentence

# How often a sentence is shown with each of `tag_variants`, so that sparser files parse too.
_VARIANT_ODDS = (0.91, 0.03, 0.02, 0.04)
# How often it is shown with guessed tags instead. More costs accuracy with true tags.
_GUESSED = 0.2
# Sentences take turns in this many batches, so that successive batches are not alike.
_TURNS = 4


def hide_words(forms: Array, dropout: float, random: np.random.Generator) -> Array:
    """Make some words unknown, and the rare ones most often."""
    rarity = 1 / (1 + np.bincount(forms)[forms])
    return np.where(random.random(len(forms)) < dropout + rarity, UNKNOWN, forms)


class Episodes:
    """With `guesses`, which has a tag for each word, some sentences are shown with those."""

    def __init__(
        self,
        sentences: Sequence[Sentence],
        vocabulary: Vocabulary,
        features: Sequence[Feature],
        guesses: Array | None = None,
    ) -> None:
        words = [word for sentence in sentences for word in sentence.words]
        self.features = feature_array(features)
        self.kinds = vocabulary.kinds
        self.lengths = np.array([len(sentence.words) for sentence in sentences])
        self.bounds = np.cumsum([1, *self.lengths])
        self.forms, self.guesses = vocabulary.encode(words)[:, WORD], guesses
        self.tags = np.array([[*map(vocabulary.tag_number, tag_variants(w[3:6]))] for w in words])
        moves = {
            pair: move
            for move, pair in enumerate(zip(self.kinds.tolist(), vocabulary.labels, strict=True))
        }
        heads, true_moves = [-1], [0]
        for start, sentence in zip(self.bounds.tolist(), sentences, strict=False):
            for word in sentence.words:
                head = word.head or len(sentence.words) + 1
                heads.append(start + head - 1)
                true_moves.append(moves.get((LEFT if head > word.id else RIGHT, word.deprel), 0))
        self.heads, self.true_moves = np.array(heads), np.array(true_moves)

    def epoch(
        self, batch: int, word_dropout: float, random: np.random.Generator
    ) -> Iterator[Batch]:
        """Batches that parse every sentence once. Each must be given its scores before the next."""
        forms = hide_words(self.forms, word_dropout, random)
        variants = np.repeat(random.choice(4, len(self.lengths), p=_VARIANT_ODDS), self.lengths)
        tags = self.tags[np.arange(len(variants)), variants]
        if self.guesses is not None:
            guessed = np.repeat(random.random(len(self.lengths)) < _GUESSED, self.lengths)
            tags = np.where(guessed, self.guesses, tags)
        nodes = new_nodes(forms, np.maximum(tags, UNKNOWN))
        order = random.permutation(np.flatnonzero(self.lengths > 1))
        states = np.column_stack(
            [self.bounds[order], self.bounds[order] + 1, self.bounds[order + 1]]
        )
        live = np.arange(0)
        started = 0
        while True:
            joining = min(batch * _TURNS - len(live), len(states) - started)
            live = np.concatenate([live, np.arange(started, started + joining)])
            started += joining
            # The longest sentences' last steps would make tiny, noisy batches.
            if len(live) < max(1, min(batch, len(states)) // 4):
                return
            chosen, live = live[:batch], live[batch:]
            yield Batch(self, nodes, states, chosen)
            top, front, end = states[chosen].T
            live = np.concatenate([live, chosen[(front < end) | (nodes[top, BELOW] != 0)]])


class Batch:
    """The feature `values` of some parsers, and for each move whether it is `legal` and `best`."""

    def __init__(self, episodes: Episodes, nodes: Array, states: Array, chosen: Array) -> None:
        self._parsers = nodes, states, chosen, episodes.kinds
        self.values = np.empty((len(chosen), len(episodes.features)), np.int32)
        self.legal = np.empty((len(chosen), len(episodes.kinds)), np.bool_)
        self.best = np.empty_like(self.legal)
        truth = episodes.heads, episodes.true_moves
        _examine(*self._parsers, episodes.features, *truth, self.values, self.legal, self.best)

    def make(self, moves: Array) -> None:
        _make(*self._parsers, moves)


@compiled
def _examine(
    nodes: Array,
    states: Array,
    chosen: Array,
    kinds: Array,
    features: Array,
    heads: Array,
    true_moves: Array,
    values: Array,
    legal: Array,
    best: Array,
) -> None:
    costs = np.empty(len(kinds), np.int64)
    for row, parser in enumerate(chosen):
        top, front, end = states[parser]
        observe(nodes, top, front, end, features, values[row])
        can = allowed(nodes, top, front, end)
        lost = arcs_lost(nodes, top, front, end, heads)
        makes_true_arc = False, heads[top] == front, heads[top] == nodes[top, BELOW]
        for move, kind in enumerate(kinds):
            legal[row, move] = can[kind]
            mislabels = makes_true_arc[kind] and move != true_moves[top]
            costs[move] = lost[kind] + mislabels if can[kind] else len(nodes)
        least = costs.min()
        for move in range(len(kinds)):
            best[row, move] = costs[move] == least


@compiled
def _make(nodes: Array, states: Array, chosen: Array, kinds: Array, moves: Array) -> None:
    for row, parser in enumerate(chosen):
        top, front, _ = states[parser]
        top, front = advance(nodes, top, front, moves[row], kinds[moves[row]])
        if top == 0:
            top, front = advance(nodes, top, front, 0, SHIFT)
        states[parser, 0], states[parser, 1] = top, front
