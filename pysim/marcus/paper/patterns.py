"""Training patterns: deduced from the rules' templates, or induced from traces of sentences."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pysim.marcus.paper.generation import sentences
from pysim.marcus.paper.lexicon import Code, EnglishLexicon
from pysim.marcus.paper.machine import NOTHING, View, by_rules, run
from pysim.marcus.paper.rules import WINDOW, Op, PacketGrammar, Template, Test
from pysim.marcus.paper.sight import Sight, Top

METHODS = ("both", "deductive", "inductive")

_INSTANCES = 6000
_SENTENCES = 1500
_STUCK_VIEWS = 6000
# How far a rule's output should turn on when its pattern is met only doubtfully, or is just missed.
_DOUBTFUL, _NEAR_MISS = 0.65, 0.6


class Patterns(NamedTuple):
    """Distinct inputs and the mean targets of each, all from 0 to 1, with shares that sum to 1."""

    inputs: NDArray[np.float32]
    targets: NDArray[np.float32]
    shares: NDArray[np.float32]


class _Example(NamedTuple):
    view: View
    rule: int
    target: float = 1.0
    weight: float = 1.0


def traces(grammar: PacketGrammar, lexicon: EnglishLexicon, seed: int) -> list[tuple[View, int]]:
    """The rule-based parser's steps through random sentences."""
    steps: list[tuple[View, int]] = []
    for sentence in islice(sentences(grammar, lexicon, seed), _SENTENCES):
        trace = run(grammar, [Code(reading.features) for reading in sentence], by_rules(grammar))
        steps += zip((state.view for state in trace.states), trace.fired, strict=False)
    return steps


def patterns(
    sight: Sight, lexicon: EnglishLexicon, steps: Sequence[tuple[View, int]], method: str, seed: int
) -> Patterns:
    grammar = sight.grammar
    # Nodes that look alike count as one, which has the packets of them all.
    alike = sight.merged({view[:2] for view, _ in steps})
    tops = set(alike.values())
    if sight.traits is None:
        activated = {action.bits for action in grammar.actions if action.op == Op.ACTIVATE}
        tops = {(packets, 0) for packets in {grammar.start_packets, *activated}}
    source = _Source(grammar, lexicon, sorted(tops), random.Random(seed))
    deduced = [] if method == "inductive" else list(source.instances())
    shown = [] if method == "deductive" else steps
    induced = [_Example(View(*alike[view[:2]], view.codes), rule) for view, rule in shown]
    plain = induced or list(source.instances(from_lexicon=True))
    examples = [*deduced, *plain, *source.stuck()]
    for example in plain:
        examples += source.variants(example)

    views = {view: row for row, view in enumerate(dict.fromkeys(e.view for e in examples))}
    encoded = np.array([sight.encode(view) for view in views])
    inputs, merged = np.unique(encoded, axis=0, return_inverse=True)
    rows = merged[[views[example.view] for example in examples]]
    _, rules, levels, weights = map(list, zip(*examples, strict=True))
    totals = np.bincount(rows, weights)
    targets = np.zeros((len(inputs), len(grammar.rules)))
    np.add.at(targets, (rows, rules), np.multiply(levels, weights) / totals[rows])
    # Roots flatten the shares, since a rare situation or rule must be got right as surely as any.
    shares = np.sqrt(totals)
    likeliest = np.where(targets.any(axis=1), targets.argmax(axis=1) + 1, 0)
    shares /= np.sqrt(np.bincount(likeliest, shares))[likeliest]
    shares /= shares.sum()
    return Patterns(*(array.astype(np.float32) for array in (inputs / 2, targets, shares)))


class _Source:
    def __init__(
        self,
        grammar: PacketGrammar,
        lexicon: EnglishLexicon,
        tops: list[Top],
        chance: random.Random,
    ) -> None:
        self.grammar, self.lexicon, self.tops, self.chance = grammar, lexicon, tops, chance
        self.word_features = sorted({reading.features for reading in lexicon.counts})
        made = {a.bits for a in grammar.actions if a.op in (Op.CREATE, Op.INSERT)}
        self.item_features = sorted({*self.word_features, *made, NOTHING.code.sure})
        self.open_features = {reading.features for reading in lexicon.open_readings}
        # For each reading's features, the codes of the words that can hide it, likelier ones twice.
        self.disguises: dict[int, list[Code]] = defaultdict(list)
        for word in lexicon.common:
            for readings in (lexicon.common[word], lexicon.readings(word)):
                if (code := Code.of(readings)).unsure:
                    for reading in (readings[0], *readings):
                        self.disguises[reading.features].append(code)

    def instances(self, *, from_lexicon: bool = False) -> Iterator[_Example]:
        """Templates with their don't-care features drawn at random, or taken from real words."""
        situations = [
            (top, template)
            for rule in self.grammar.rules
            for template in rule.templates
            for top in self.tops
            if top[0] & rule.packets
        ]
        for top, template in situations * -(-_INSTANCES // len(situations)):
            window = []
            for place in range(WINDOW):
                test = template[place] if place < len(template) else Test()
                features = self.chance.getrandbits(len(self.grammar.features))
                if from_lexicon:
                    features = self.chance.choice([*filter(test.passes, self.item_features)] or [0])
                window.append((features | test.present) & ~test.absent)
            # An instance may also meet a rule of higher priority, which then is the one to learn.
            rule = self.grammar.choose(top[0], window)
            assert rule is not None
            yield _Example(_view(top, window), rule, weight=1 if from_lexicon else 0.02)

    def stuck(self) -> Iterator[_Example]:
        """Situations that no pattern even nearly meets. There, every output should stay off."""
        for _ in range(_STUCK_VIEWS):
            top = self.chance.choice(self.tops)
            window = self.chance.choices(self.item_features, k=WINDOW)
            rules = (self.grammar.rules[number] for number in self.grammar.active(top[0]))
            if not any(self._nearly(t, window) for rule in rules for t in rule.templates):
                yield _Example(_view(top, window), 0, target=0, weight=0.2)

    def _nearly(self, template: Template, window: list[int]) -> bool:
        """Whether the first item passes, and each later one does or is akin to a word that does."""
        return template[0].passes(window[0]) and all(
            any(map(test.passes, [features, *self._akin(features)]))
            for test, features in zip(template[1:], window[1:], strict=False)
        )

    def _akin(self, features: int) -> list[int]:
        return [other for other in self.word_features if other & features]

    def variants(self, example: _Example) -> Iterator[_Example]:
        """The same step, seen through unknown words, ambiguous words, or a wrong form."""
        top, codes = example.view[:2], example.view.codes
        window = [code.sure for code in codes]
        template = self.grammar.rules[example.rule].matching(window) or ()

        def seen_as(changes: dict[int, Code], weight: float) -> _Example:
            changed = tuple(changes.get(place, code) for place, code in enumerate(codes))
            tests = zip(template, changed, strict=False)
            doubt = any((test.present | test.absent) & code.unsure for test, code in tests)
            return _Example(View(*top, changed), example.rule, _DOUBTFUL if doubt else 1, weight)

        places = [place for place, features in enumerate(window) if features in self.open_features]
        for count, weight in ((1, 0.8), (2, 0.02)):
            for unknown in combinations(places, count):
                yield seen_as(dict.fromkeys(unknown, self.lexicon.default_code), weight)
        ambiguous = {
            place: self.chance.choice(self.disguises[features])
            for place, features in enumerate(window)
            if features in self.disguises and self.chance.random() < 0.5
        }
        if ambiguous:
            yield seen_as(ambiguous, 0.5)
        for place in range(1, len(template)):
            akin = self._akin(window[place])
            for features in akin:
                damaged = [*window[:place], features, *window[place + 1 :]]
                if self.grammar.choose(top[0], damaged) is None:
                    yield _Example(_view(top, damaged), example.rule, _NEAR_MISS, 0.5 / len(akin))


def _view(top: Top, window: list[int]) -> View:
    return View(*top, tuple(map(Code, window)))
