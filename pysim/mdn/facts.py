"""The facts about candidates that level rules test. Each is a string; see docs/mdn.md.

A batch of sentences is laid end to end, so that one array operation finds a fact for all its
candidates.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from pysim.fixed import Integers
from pysim.mdn.bunsetsu import FORMS, ROLES, Bunsetsu, suitable_for
from pysim.mdn.lexicon import DEEP_CASES, FITS, PRECEDENCES, TOPIC, CaseLexicon, Noun
from pysim.mdn.network import Flags, Numbers

_YES = ("no", "yes")
_COUNTS = ("0", "1", "2", "3+")
_DISTANCES = ("1", "2", "3", "4-5", "4-5", "6-9", "6-9", "6-9", "6-9", "10+")
_BRACKETS = ("level", "enters", "leaves")
_LIKENESS = ("no", "pos", "class", "word")
_CORE = (TOPIC, "が", "を", "に")
_CORE_SETS = ["".join(p for k, p in enumerate(_CORE) if bits >> k & 1) for bits in range(16)]
_CHAINED_FORMS = ("continuative", "te", "final")
_CLAUSE_FORMS = ("continuative", "te", "conditional", "quoted", "conjunctive")


class _Traits(NamedTuple):
    """What facts are made of: the traits of one bunsetsu. The defaults stand between sentences."""

    suffix: str = ""
    particle: str = ""
    topic: str = ""
    comma: str = ""
    word: str = ""
    lemma: str = ""
    noun_class: str = ""
    pos: str = ""
    first_word: str = ""
    first_pos: str = ""
    character: str = ""
    kind: str = ""
    voice: str = ""
    form: str = ""
    ending: str = ""
    outline: str = ""
    role: str = ""
    marks: str = ""
    embedded: str = ""
    light: str = ""
    last: str = ""
    first: str = ""
    topic_before: str = ""
    later_topic: str = ""
    next_clause: str = ""
    clauses_after: str = ""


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
OF_PAIR = (
    *("distance", "rank", "commas", "clause_comma_rank", "passed_form", "first_passed"),
    *("passed_comma", "topic_between", "subject_between", "same_between", "same_beyond"),
    *("own_particles", "brackets", "shared", "suits", "nearer", "alike"),
    *("case", "precedence", "fit"),
)
FACTS = (*OF_MODIFIER, *OF_HEAD, *OF_PAIR)
# The values of those facts that have few.
CHOICES: dict[str, Sequence[str]] = {
    **dict.fromkeys(("topic", "comma", "first", "topic_before", "verb_comma", "embedded"), _YES),
    **dict.fromkeys(("light", "last", "topic_between", "subject_between", "same_between"), _YES),
    **dict.fromkeys(("same_beyond", "shared", "suits"), _YES),
    **dict.fromkeys(("rank", "commas", "clause_comma_rank", "clauses_after", "nearer"), _COUNTS),
    **{"role": ROLES, "head_role": ROLES, "brackets": _BRACKETS, "alike": _LIKENESS},
    **{"voice": ("active", "passive", "causative"), "later_topic": ("", "topic", "subject")},
    **{"distance": list(dict.fromkeys(_DISTANCES)), "form": (*FORMS, "")},
    **{"case": (*DEEP_CASES, ""), "precedence": (*PRECEDENCES, ""), "fit": (*FITS, "")},
}


class FactColumn(NamedTuple):
    """One fact: candidate k has `values[which[k]]`."""

    values: Sequence[str]
    which: Integers


def over_gaps(reduce: np.ufunc, values: Numbers, start: Integers, end: Integers) -> Numbers:
    """`values` reduced strictly between each start and end. Meaningless for neighbours."""
    return reduce.reduceat(values, np.column_stack([start + 1, end]).ravel())[::2]


class Context:
    """Sentences end to end, with one empty place after each. `places` are those of the bunsetsu."""

    def __init__(self, sentences: Iterable[tuple[Sequence[Bunsetsu], CaseLexicon]]) -> None:
        self.bunsetsu: list[Bunsetsu] = []
        self.nouns: list[Noun] = []
        rows: list[tuple[str, ...]] = []
        places: list[int] = []
        for sentence, lexicon in sentences:
            nouns = [lexicon.noun(each) for each in sentence]
            places += range(len(rows), len(rows) + len(sentence))
            rows += [*_traits(sentence, nouns), _Traits()]
            self.bunsetsu += sentence
            self.nouns += nouns
        self.places = np.array(places, np.int64)
        rows = rows or [_Traits()]
        self.size = len(rows)
        self.traits = dict(zip(_Traits._fields, zip(*rows, strict=True), strict=True))

    def each(self, read: Callable[[Bunsetsu], int]) -> Integers:
        """A number for each place: what `read` gives, or 0 between sentences."""
        numbers = np.zeros(self.size, np.int64)
        numbers[self.places] = list(map(read, self.bunsetsu))
        return numbers

    def columns(self, modifier: Integers, head: Integers) -> dict[str, FactColumn]:
        """Every fact but those of the slot, for the arcs between these places."""
        columns = {}
        for facts, index in ((OF_MODIFIER, modifier), (OF_HEAD, head)):
            for name, (trait, shift) in facts.items():
                values = self.traits[trait]
                columns[name] = FactColumn(values[shift:] + values[:shift], index)
        return columns | self._paths(modifier, head) | self._matches(modifier, head)

    def _paths(self, start: Integers, end: Integers) -> dict[str, FactColumn]:
        def count(flags: Flags) -> Integers:
            totals = flags.cumsum()
            return np.asarray(np.minimum(3, totals[end - 1] - totals[start]))

        def last(flags: Flags) -> Integers:
            """The last such place in the gap, or else the empty place at the end."""
            found = np.maximum.accumulate(np.where(flags, np.arange(self.size), -1))[end - 1]
            return np.where(found > start, found, -1)

        phrase = self.each(lambda each: each.is_phrase) > 0
        clause = (self.each(lambda each: each.is_predicate) > 0) & ~self._has("light", "yes")
        comma = self._has("comma", "yes")
        core = [last(phrase & self._has("particle", particle)) for particle in _CORE]
        topic, subject = count(phrase & self._has("topic", "yes")) > 0, core[1] >= 0
        shared = (phrase & self._has("suffix", TOPIC))[start] & ~topic & ~subject
        shared &= self._has("form", *_CHAINED_FORMS)[end]
        passed = last(clause)
        own = np.sum([(place > passed) << bit for bit, place in enumerate(core)], axis=0)

        clauses = np.append(np.flatnonzero(clause | self._has("last", "")), self.size)
        next_clause = clauses[clauses.searchsorted(np.arange(self.size), "right")]
        # A phrase is the same as another with its particle; the rest go by their outlines.
        kinds = np.where(phrase, self._numbered("particle"), self.size + self._numbered("outline"))
        ordered = np.append(np.sort(kinds * self.size + np.arange(self.size)), 1 << 62)
        base = kinds[start] * self.size

        def same_after(place: Integers) -> Integers:
            return np.asarray(ordered[ordered.searchsorted(base + place, "right")] - base)

        closes = self.each(lambda each: each.closes)
        depth = (self.each(lambda each: each.opens) - closes).cumsum()
        leaves = (over_gaps(np.minimum, depth, start, end) < depth[start]) & (end > start + 1)
        outlines = self.traits["outline"]
        return {
            "distance": FactColumn(_DISTANCES, np.minimum(10, end - start) - 1),
            "rank": FactColumn(_COUNTS, count(clause)),
            "commas": FactColumn(_COUNTS, count(comma)),
            "clause_comma_rank": FactColumn(_COUNTS, count(clause & comma)),
            "passed_form": FactColumn(outlines, passed),
            "first_passed": FactColumn(outlines, np.where(passed >= 0, next_clause[start], -1)),
            "passed_comma": FactColumn(outlines, last(comma)),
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
        seeks = self.each(lambda each: each.seeks)[start]
        suitable = self.each(suitable_for)[:, None] >> np.arange(seeks.max(initial=0) + 1) & 1
        totals = suitable.cumsum(axis=0)
        nearer = totals[end - 1, seeks] - totals[start, seeks]
        alike = np.zeros(len(start), np.int64)
        for degree, trait in ((1, "pos"), (2, "noun_class"), (3, "character")):
            numbers = self._numbered(trait)
            alike[(numbers[start] == numbers[end]) & (numbers[end] != numbers[-1])] = degree
        return {
            "suits": FactColumn(_YES, suitable[end, seeks]),
            "nearer": FactColumn(_COUNTS, np.minimum(3, nearer)),
            "alike": FactColumn(_LIKENESS, alike),
        }

    def _has(self, trait: str, *values: str) -> Flags:
        return np.fromiter(map(values.__contains__, self.traits[trait]), bool, self.size)

    def _numbered(self, trait: str) -> Integers:
        """A number below `size` for each place, the same where the trait is."""
        values = self.traits[trait]
        numbers = dict(zip(values, range(self.size), strict=True))
        return np.fromiter(map(numbers.__getitem__, values), np.int64, self.size)


def _yes(flags: Flags) -> FactColumn:
    return FactColumn(_YES, flags.astype(np.int64))


def _traits(sentence: Sequence[Bunsetsu], nouns: Sequence[Noun]) -> list[tuple[str, ...]]:
    """For each bunsetsu, the fields of `_Traits`."""
    phrases = [at for at, each in enumerate(sentence) if each.is_phrase]
    first = phrases[0] if phrases else -1
    first_topic = next((at for at in phrases if sentence[at].suffix == TOPIC), len(sentence))
    rows: list[tuple[str, ...]] = []
    later_topic = next_clause = ""
    clauses = 0
    for at in reversed(range(len(sentence))):
        each, noun = sentence[at], nouns[at]
        light = _is_light(each)
        outline = (each.form or each.ending or each.kind) + "、" * each.comma
        opening, word = each.content[0], each.head
        rows.append((
            each.suffix, noun.particle if each.is_phrase else each.ending,
            _YES[each.ending == TOPIC], _YES[each.comma], word.lemma, each.lemma,
            noun.classes[0] if noun.classes else "", word.pos, opening.lemma, opening.pos,
            each.lemma[-1:], each.kind, each.voice, each.form, each.ending, outline,
            each.role, "(" * (each.opens > 0) + ")" * (each.closes > 0),
            _YES[each.form in ("adnominal", "nominal")], _YES[light], _YES[each.last],
            _YES[at == first], _YES[first_topic < at],
            later_topic, next_clause, _COUNTS[min(3, clauses)],
        ))  # fmt: skip
        if each.is_phrase and each.ending == TOPIC:
            later_topic = "topic"
        elif each.is_phrase and each.ending in ("が", "も"):
            later_topic = later_topic or "subject"
        elif each.is_predicate and not light:
            later_topic = "" if each.form in _CLAUSE_FORMS else later_topic
            next_clause, clauses = outline, clauses + 1
    return rows[::-1]


def _is_light(predicate: Bunsetsu) -> bool:
    """A bare adjective before a noun or a verb, which seldom takes a phrase."""
    return (
        predicate.kind in ("adjective", "adjectival")
        and predicate.form in ("adnominal", "adverbial")
        and predicate.suffix in ("", "な", "に", "の")
        and not predicate.comma
    )
