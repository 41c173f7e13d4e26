"""The facts about candidates that level rules test. Each is a string; see data/rules.toml.

A batch of sentences is laid end to end, so that one array operation finds a fact for all its
candidates.
"""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from operator import attrgetter, itemgetter
from typing import NamedTuple, TypeVar

import numpy as np

from pysim.fixed import Integers
from pysim.mdn.bunsetsu import FORMS, ROLES, TOPIC, Bunsetsu, Shape
from pysim.mdn.lexicon import DEEP_CASES, FITS, PRECEDENCES
from pysim.mdn.network import Flags, Numbers

_Item = TypeVar("_Item", bound=Hashable)

_YES = ("no", "yes")
_COUNTS = ("0", "1", "2", "3+")
_DISTANCES = ("1", "2", "3", "4-5", "6-9", "10+")
_DISTANCE_BINS = np.array([0, 0, 1, 2, 3, 3, 4, 4, 4, 4, 5])
_BRACKETS = ("level", "enters", "leaves")
_LIKENESS = ("no", "pos", "class", "word")
_CORE = (TOPIC, "が", "を", "に")
_CORE_SETS = ["".join(p for k, p in enumerate(_CORE) if bits >> k & 1) for bits in range(16)]
_CHAINED_FORMS = ("continuative", "te", "final")
_CLAUSE_FORMS = ("continuative", "te", "conditional", "quoted", "conjunctive")

# What facts are made of: the traits of one bunsetsu. These come from its shape.
_SHAPE_TRAITS: dict[str, Callable[[Shape], str]] = {
    **{name: attrgetter(name) for name in ("suffix", "pos", "kind", "voice", "form", "ending")},
    **{name: attrgetter(name) for name in ("outline", "role")},
    "particle": lambda shape: shape.particle if shape.is_phrase else shape.ending,
    "topic": lambda shape: _YES[shape.ending == TOPIC],
    "comma": lambda shape: _YES[shape.comma],
    "marks": lambda shape: "(" * (shape.opens > 0) + ")" * (shape.closes > 0),
    "embedded": lambda shape: _YES[shape.form in ("adnominal", "nominal")],
    "light": lambda shape: _YES[shape.light],
    "last": lambda shape: _YES[shape.last],
}
_WORD_TRAITS = {"word": "head.lemma", "lemma": "lemma"}
_WORD_TRAITS |= {"first_word": "first.lemma", "first_pos": "first.pos"}

# Each fact is a trait of the bunsetsu itself (0), or of one before (-1) or after it (1).
OF_MODIFIER = {
    **{"particle": ("suffix", 0), "case_particle": ("particle", 0), "topic": ("topic", 0)},
    **{"comma": ("comma", 0), "role": ("role", 0), "outline": ("outline", 0)},
    **{"noun": ("word", 0), "noun_class": ("noun_class", 0), "noun_pos": ("pos", 0)},
    **{"word": ("lemma", 0), "first_word": ("first_word", 0), "character": ("character", 0)},
    **{"marks": ("marks", 0), "first": ("first", 0), "topic_before": ("topic_before", 0)},
    **{"before_phrase": ("outline", -1), "after_phrase": ("outline", 1)},
    **{"after_word": ("word", 1), "after_pos": ("pos", 1)},
}
OF_HEAD = {
    **{"verb": ("lemma", 0), "verb_pos": ("first_pos", 0), "verb_comma": ("comma", 0)},
    **{name: (name, 0) for name in ("kind", "voice", "form", "ending", "suffix", "embedded")},
    **{name: (name, 0) for name in ("light", "last", "later_topic", "next_clause")},
    **{f"head_{name}": (name, 0) for name in ("role", "pos", "first_word", "character", "marks")},
    **{"clauses_after": ("clauses_after", 0), "before_verb": ("outline", -1)},
    **{"next_ending": ("outline", 1), "next_word": ("word", 1)},
}
OF_ONE_END = OF_MODIFIER | OF_HEAD
OF_PAIR = (
    *("distance", "rank", "commas", "clause_comma_rank", "passed_form", "first_passed"),
    *("passed_comma", "topic_between", "subject_between", "same_between", "same_beyond"),
    *("own_particles", "brackets", "shared", "suits", "nearer", "alike"),
    *("case", "precedence", "fit"),
)
FACTS = (*OF_ONE_END, *OF_PAIR)
# The values of those facts that have few.
CHOICES: dict[str, Sequence[str]] = {
    **dict.fromkeys(("topic", "comma", "first", "topic_before", "verb_comma", "embedded"), _YES),
    **dict.fromkeys(("light", "last", "topic_between", "subject_between", "same_between"), _YES),
    **dict.fromkeys(("same_beyond", "shared", "suits"), _YES),
    **dict.fromkeys(("rank", "commas", "clause_comma_rank", "clauses_after", "nearer"), _COUNTS),
    **{"role": ROLES, "head_role": ROLES, "brackets": _BRACKETS, "alike": _LIKENESS},
    **{"voice": ("active", "passive", "causative"), "later_topic": ("", "topic", "subject")},
    **{"distance": _DISTANCES, "form": (*FORMS, "")},
    **{"case": (*DEEP_CASES, ""), "precedence": (*PRECEDENCES, ""), "fit": (*FITS, "")},
}


class FactColumn(NamedTuple):
    """One fact or trait: candidate or place k has `values[which[k]]`."""

    values: Sequence[str]
    which: Integers

    def mapped(self, change: Callable[[str], str]) -> FactColumn:
        values, numbers = numbered(map(change, self.values))
        return FactColumn(values, numbers[self.which])

    def among(self, *wanted: str) -> Flags:
        return np.array([value in wanted for value in self.values])[self.which]

    def looked_up(self, numbers: Mapping[str, int]) -> Integers:
        """The number of each one's value, or else 0."""
        found = map(numbers.get, self.values, itertools.repeat(0))
        return np.fromiter(found, np.int64, len(self.values)).take(self.which)


def numbered(items: Iterable[_Item]) -> tuple[list[_Item], Integers]:
    """The different items, and the place of each item among them."""
    numbers: dict[_Item, int] = defaultdict(itertools.count().__next__)
    which = np.fromiter(map(numbers.__getitem__, items), np.int64)
    return list(numbers), which


def over_gaps(reduce: np.ufunc, values: Numbers, start: Integers, end: Integers) -> Numbers:
    """`values` reduced strictly between each start and end. Meaningless for neighbours."""
    return reduce.reduceat(values, np.column_stack([start + 1, end]).ravel())[::2]


def _previous(flags: Flags) -> Integers:
    """For each place, the last one so far that has the flag, or else -1."""
    return np.maximum.accumulate(np.where(flags, np.arange(len(flags)), -1))


def _following(flags: Flags) -> Integers:
    """For each place, the next one that has the flag, or else the last place."""
    places = np.append(np.flatnonzero(flags), len(flags) - 1)
    return places.take(flags.cumsum())


class Context:
    """Sentences end to end, with one empty place after each. `places` are those of the bunsetsu.

    `classes` gives each bunsetsu's semantic classes. Every trait of an empty place is "".
    """

    def __init__(
        self, sentences: Sequence[Sequence[Bunsetsu]], classes: Sequence[tuple[str, ...]]
    ) -> None:
        self.bunsetsu = list(itertools.chain.from_iterable(sentences))
        sizes = np.fromiter(map(len, sentences), np.int64, len(sentences))
        self.places = np.arange(len(self.bunsetsu)) + np.arange(len(sizes)).repeat(sizes)
        self.size = max(1, len(self.bunsetsu) + len(sizes))
        self._shapes, numbers = numbered(map(attrgetter("shape"), self.bunsetsu))
        self._shape = self.placed(numbers + 1)
        self.phrase, self.predicate = (
            self.of_shapes(attrgetter(name)) > 0 for name in ("is_phrase", "is_predicate")
        )
        self.end = _following(self._shape == 0)  # the empty place after each bunsetsu's sentence
        self.traits: dict[str, FactColumn] = {}
        for name, read in _SHAPE_TRAITS.items():
            values, numbers = numbered(["", *map(read, self._shapes)])
            self.traits[name] = FactColumn(values, numbers[self._shape])
        for name, path in _WORD_TRAITS.items():
            self.traits[name] = self._trait(map(attrgetter(path), self.bunsetsu))
        self.traits["noun_class"] = self._trait([each[0] if each else "" for each in classes])
        self.traits["character"] = self.traits["lemma"].mapped(itemgetter(slice(-1, None)))
        self._clause = self.predicate & ~self.has("light", "yes")
        self._next_clause = _following(self._clause | (self._shape == 0))
        self.traits |= self._surroundings()

    def placed(self, numbers: Integers | Sequence[int]) -> Integers:
        """A number for each place: that of its bunsetsu, or 0 between sentences."""
        spread = np.zeros(self.size, np.int64)
        spread[self.places] = numbers
        return spread

    def of_shapes(self, read: Callable[[Shape], int]) -> Integers:
        return np.array([0, *map(read, self._shapes)], np.int64)[self._shape]

    def has(self, trait: str, *values: str) -> Flags:
        return self.traits[trait].among(*values)

    def of_places(self, fact: str) -> FactColumn:
        """A fact of one end, for each place."""
        trait, shift = OF_ONE_END[fact]
        values, which = self.traits[trait]
        return FactColumn(values, np.roll(which, -shift) if shift else which)

    def columns(self, modifier: Integers, head: Integers) -> dict[str, FactColumn]:
        """Every fact of a pair but those of the slot, for the arcs between these places."""
        return self._paths(modifier, head) | self._matches(modifier, head)

    def _trait(self, of_bunsetsu: Iterable[str]) -> FactColumn:
        values, numbers = numbered(itertools.chain([""], of_bunsetsu))
        return FactColumn(values, self.placed(numbers[1:]))

    def _surroundings(self) -> dict[str, FactColumn]:
        """The traits that a bunsetsu has from the rest of its sentence."""
        empty, phrase, clause = self._shape == 0, self.phrase, self._clause
        opening = _previous(empty)

        def earlier(flags: Flags) -> Flags:
            return np.asarray(np.append(-1, _previous(flags)[:-1]) > opening)

        stop = _following(empty | clause & self.has("form", *_CLAUSE_FORMS))
        topic = _following(phrase & self.has("ending", TOPIC)) < stop
        subject = _following(phrase & self.has("ending", "が", "も")) < stop
        clauses = clause.cumsum()
        outlines, outline = self.traits["outline"]
        return {
            "first": _yes(phrase & ~earlier(phrase)),
            "topic_before": _yes(earlier(phrase & self.has("suffix", TOPIC))),
            "later_topic": FactColumn(CHOICES["later_topic"], np.where(topic, 1, 2 * subject)),
            "next_clause": FactColumn(outlines, outline[self._next_clause]),
            "clauses_after": FactColumn(_COUNTS, np.minimum(3, clauses[self.end] - clauses)),
        }

    def _paths(self, start: Integers, end: Integers) -> dict[str, FactColumn]:
        before = end - 1

        def count(flags: Flags) -> Integers:
            totals = flags.cumsum()
            return np.asarray(np.minimum(3, totals[before] - totals[start]))

        def last(flags: Flags) -> Integers:
            """The last such place in the gap, or else the empty place at the end."""
            found = _previous(flags)[before]
            return np.where(found > start, found, -1)

        phrase, clause, next_clause = self.phrase, self._clause, self._next_clause
        comma = self.has("comma", "yes")
        core = [last(phrase & self.has("particle", particle)) for particle in _CORE]
        topic, subject = count(phrase & self.has("topic", "yes")) > 0, core[1] >= 0
        shared = (phrase & self.has("suffix", TOPIC))[start] & ~topic & ~subject
        shared &= self.has("form", *_CHAINED_FORMS)[end]
        passed = last(clause)
        own = np.sum([(place > passed) << bit for bit, place in enumerate(core)], axis=0)

        # A phrase is the same as another with its particle; the rest go by their outlines.
        outlines, outline = self.traits["outline"]
        kinds = np.where(phrase, len(outlines) + self.traits["particle"].which, outline)
        ordered = np.append(np.sort(kinds * self.size + np.arange(self.size)), 1 << 62)
        base = kinds[start] * self.size

        def same_after(place: Integers) -> Integers:
            return np.asarray(ordered[ordered.searchsorted(base + place, "right")] - base)

        closes = self.of_shapes(attrgetter("closes"))
        depth = (self.of_shapes(attrgetter("opens")) - closes).cumsum()
        leaves = (over_gaps(np.minimum, depth, start, end) < depth[start]) & (end > start + 1)
        return {
            "distance": FactColumn(_DISTANCES, _DISTANCE_BINS.take(end - start, mode="clip")),
            "rank": FactColumn(_COUNTS, count(clause)),
            "commas": FactColumn(_COUNTS, count(comma)),
            "clause_comma_rank": FactColumn(_COUNTS, count(clause & comma)),
            "passed_form": FactColumn(outlines, outline[passed]),
            "first_passed": FactColumn(outlines, outline[next_clause[start]] * (passed >= 0)),
            "passed_comma": FactColumn(outlines, outline[last(comma)]),
            "topic_between": _yes(topic),
            "subject_between": _yes(subject),
            "same_between": _yes(same_after(start) < end),
            "same_beyond": _yes(same_after(end) < next_clause[end]),
            "own_particles": FactColumn(_CORE_SETS, own),
            "brackets": FactColumn(
                _BRACKETS, np.where(leaves, 2, (depth + closes)[end] > depth[start])
            ),
            "shared": _yes(shared),
        }

    def _matches(self, start: Integers, end: Integers) -> dict[str, FactColumn]:
        """How well the two ends go together."""
        seeks = self.of_shapes(attrgetter("seeks"))[start]
        suitable = self.of_shapes(attrgetter("suitable"))[:, None] >> np.arange(4) & 1
        totals = suitable.cumsum(axis=0)
        nearer = totals[end - 1, seeks] - totals[start, seeks]
        alike = np.zeros(len(start), np.int64)
        for degree, trait in ((1, "pos"), (2, "noun_class"), (3, "character")):
            numbers = self.traits[trait].which
            alike[np.where(numbers, numbers, -1)[start] == numbers[end]] = degree
        return {
            "suits": FactColumn(_YES, suitable[end, seeks]),
            "nearer": FactColumn(_COUNTS, np.minimum(3, nearer)),
            "alike": FactColumn(_LIKENESS, alike),
        }


def _yes(flags: Flags) -> FactColumn:
    return FactColumn(_YES, flags.astype(np.int64))
