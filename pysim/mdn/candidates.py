"""Stage 4: case analysis into modification candidates."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from pysim.fixed import Integers
from pysim.mdn.bunsetsu import TOPIC, Bunsetsu
from pysim.mdn.facts import OF_HEAD, Context, FactColumn, numbered
from pysim.mdn.lexicon import DEEP_CASES, CaseLexicon, Filling, Noun, Valency
from pysim.mdn.network import ranges
from pysim.mdn.sentences import JapaneseSentence

MAX_FRAMES = 4  # of one predicate in one sentence
REACH = 24  # a bunsetsu considers this many bunsetsu, as many predicates, and the last one

_NO_SLOT = Filling(0, "", "", "")
_SUITS = {"strong": 2, "class": 1, "open": 0, "misfit": -1}
_CASE_NUMBERS = {case: number for number, case in enumerate(DEEP_CASES)}
_CASE_NUMBERS[""] = _CASE_NUMBERS["other"]


class CandidateArc(NamedTuple):
    """`phrase` modifies `verb`. These are the paper's names; either may be any bunsetsu's index."""

    phrase: int
    verb: int
    sense: int  # the verb's frame, from 0 among those kept for this sentence
    frame: int  # the same frame, from 1 in the lexicon's order
    meaning: str
    slot: int  # 0, and no case, unless a noun with a particle modifies a predicate
    case: str


class Candidates:
    """The candidates of a batch of sentences, ordered by modifier, head and frame.

    A modifier gets a candidate in every frame that is kept, so that whichever frame wins, the head
    is still open to it. `modifier` and `head` are places in `context`; sentence s has those from
    `bounds[s]`, and `number` gives each place's index in its sentence.
    """

    def __init__(
        self,
        sentences: Sequence[JapaneseSentence],
        lexicons: Sequence[CaseLexicon],
        *,
        phrases_only: bool = False,
        also: Collection[tuple[int, int]] = (),
    ) -> None:
        """`also` has arcs of a lone sentence that are candidates even if out of reach."""
        cases = _CaseAnalysis()
        for sentence, lexicon in zip(sentences, lexicons, strict=True):
            for part in sentence.parts:
                cases.add(part, lexicon)
        parts = [part for sentence in sentences for part in sentence.parts]
        self.context = context = Context(parts, cases.classes)
        sizes = np.array([sum(map(len, each.parts)) for each in sentences], np.int64)
        self.bounds = np.append(0, (sizes + [len(each.parts) for each in sentences]).cumsum())
        self.number = context.placed(ranges(0 * sizes, sizes))

        modifier, head = _in_reach(context, phrases_only)
        if also and not phrases_only:
            modifier, head = _with_arcs(context, modifier, head, also)
        frame_counts = np.zeros(context.size, np.int64)
        frame_counts[context.predicate] = cases.frame_counts
        senses = np.maximum(1, frame_counts)[head]
        self.modifier, self.head = modifier.repeat(senses), head.repeat(senses)
        self.sense = ranges(0 * senses, senses)
        self._frames = cases.frames
        self._frame = (frame_counts.cumsum() - frame_counts)[self.head] + self.sense
        self._fillings, self._filling = self._fill(cases)

        self._pairs = context.columns(self.modifier, self.head)
        for name in ("case", "precedence", "fit"):
            values, numbers = numbered(map(attrgetter(name), self._fillings))
            self._pairs[name] = FactColumn(values, numbers[self._filling])

    def __len__(self) -> int:
        return len(self.modifier)

    def fact(self, name: str) -> FactColumn:
        if name in self._pairs:
            return self._pairs[name]
        values, which = self.context.of_places(name)
        return FactColumn(values, self.spread(name, which))

    def spread(self, fact: str, numbers: Integers) -> Integers:
        """A number for each candidate, from one for each place if the fact is about one end."""
        if fact in self._pairs:
            return numbers
        return numbers.take(self.head if fact in OF_HEAD else self.modifier)

    def nodes(self, rows: Integers) -> Integers:
        """These candidates, with the fields of `Node`."""
        modifier, pairs = self.modifier[rows], self._pairs
        case = pairs["case"].looked_up(_CASE_NUMBERS)[rows]
        topic = self.context.has("particle", TOPIC)[modifier]
        certain = ~topic | pairs["fit"].among("class")[rows]
        fields = [
            *(self.number[modifier], self.number[self.head[rows]], self.sense[rows], case),
            certain & pairs["precedence"].among("obligatory")[rows],
            pairs["shared"].which[rows] & (case == _CASE_NUMBERS["subject"]),
        ]
        return np.column_stack(fields)

    def arcs(self, rows: Integers) -> list[CandidateArc]:
        ends = self.number[self.modifier[rows]], self.number[self.head[rows]], self.sense[rows]
        arcs = []
        columns = np.array([*ends, self._frame[rows], self._filling[rows]])
        for phrase, verb, sense, frame, filling in columns.T.tolist():
            valency = self._frames[frame] if filling else None
            number, meaning = (valency.number, valency.meaning) if valency else (0, "")
            arcs.append(
                CandidateArc(phrase, verb, sense, number, meaning, *self._fillings[filling][:2])
            )
        return arcs

    def _fill(self, cases: _CaseAnalysis) -> tuple[list[Filling], Integers]:
        """The different fillings of slots, from none; and that of each candidate."""
        context, modifier, head = self.context, self.modifier, self.head
        noun = context.has("kind", "noun")
        genitive = context.has("role", "genitive") & noun
        embedded = context.has("form", "adnominal") & ~noun
        rows = np.flatnonzero(
            context.phrase[modifier] & context.predicate[head] | genitive[modifier] & embedded[head]
        )
        nouns = map(cases.nouns.__getitem__, context.places.searchsorted(modifier[rows]).tolist())
        frames = map(cases.frames.__getitem__, self._frame[rows].tolist())
        found = map(Valency.fill, frames, nouns)
        fillings, numbers = numbered(itertools.chain([_NO_SLOT], found))
        which = np.zeros(len(self), np.int64)
        which[rows] = numbers[1:]
        return fillings, which


class _CaseAnalysis:
    """Each bunsetsu's semantic classes and its noun, and each predicate's frames."""

    def __init__(self) -> None:
        self.classes: list[tuple[str, ...]] = []
        self.nouns: list[Noun] = []
        self.frames: list[Valency] = []
        self.frame_counts: list[int] = []

    def add(self, part: Sequence[Bunsetsu], lexicon: CaseLexicon) -> None:
        earlier: list[Noun] = []
        for each in part:
            shape, classes = each.shape, lexicon.classes_of(each)
            # の marks the subject of an embedded clause.
            noun = (shape.particle if shape.is_phrase else "が", each.head.lemma, classes)
            self.classes.append(classes)
            self.nouns.append(noun)
            if shape.is_predicate:
                frames = lexicon.valencies(each)
                if len(frames) > 1:
                    frames = _live_frames(frames, earlier[-4:])
                self.frames += frames
                self.frame_counts.append(len(frames))
            elif shape.is_phrase and shape.particle != TOPIC:
                earlier.append(noun)


def _in_reach(context: Context, phrases_only: bool) -> tuple[Integers, Integers]:
    """Each modifier with each head that it considers, in order."""
    modifiers = np.flatnonzero(context.phrase if phrases_only else context.has("last", "no"))
    last = context.end[modifiers] - 1
    near = np.minimum(last - modifiers, 0 if phrases_only else REACH)
    predicates, so_far = np.flatnonzero(context.predicate), context.predicate.cumsum()
    first_far = so_far[modifiers + near]
    far = (np.minimum(so_far[modifiers] + REACH, so_far[last] - 1) - first_far).clip(0)
    beyond = modifiers + near < last
    start = np.concatenate([modifiers.repeat(near), modifiers.repeat(far), modifiers[beyond]])
    end = np.concatenate(
        [ranges(modifiers + 1, near), predicates[ranges(first_far, far)], last[beyond]]
    )
    order = start.argsort(kind="stable")
    return start[order], end[order]


def _with_arcs(
    context: Context, modifier: Integers, head: Integers, arcs: Collection[tuple[int, int]]
) -> tuple[Integers, Integers]:
    """These places, and those of each of `arcs` that leads forward within a sentence."""
    forward = [arc for arc in arcs if 0 <= arc[0] < arc[1] < len(context.places)]
    start, end = context.places[np.array(forward, np.int64).reshape(-1, 2).T]
    added = (start * context.size + end)[end < context.end[start]]
    return np.divmod(np.union1d(modifier * context.size + head, added), context.size)


def _live_frames(frames: Sequence[Valency], earlier: Sequence[Noun]) -> list[Valency]:
    """A verb's first frame, and those others that an earlier phrase gives a reason for."""
    first, *others = frames
    usual = [max(0, _SUITS[first.fill(noun).fit]) for noun in earlier]
    reasons = {
        frame: sum(
            max(0, _SUITS[frame.fill(noun).fit] - rival)
            for noun, rival in zip(earlier, usual, strict=True)
        )
        for frame in others
    }
    kept = sorted(filter(reasons.get, others), key=lambda frame: -reasons[frame])
    return [first, *sorted(kept[: MAX_FRAMES - 1], key=attrgetter("number"))]
