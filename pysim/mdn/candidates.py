"""Stage 4: case analysis into modification candidates."""

from __future__ import annotations

import bisect
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pysim.fixed import Integers
from pysim.mdn.bunsetsu import Bunsetsu
from pysim.mdn.facts import Context, FactColumn
from pysim.mdn.lexicon import DEEP_CASES, TOPIC, CaseFrame, CaseLexicon, Filling, Noun
from pysim.mdn.sentences import JapaneseSentence

MAX_FRAMES = 4  # of one predicate in one sentence
REACH = 24  # a bunsetsu considers this many bunsetsu, as many predicates, and the last one

_NO_SLOT = Filling(0, "", "", "")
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


class _Filled(NamedTuple):
    frame: int
    meaning: str
    filling: Filling
    obligatory: bool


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
    ) -> None:
        pairs = list(zip(sentences, lexicons, strict=True))
        self.context = Context((part, lexicon) for each, lexicon in pairs for part in each.parts)
        self._filled = [_Filled(0, "", _NO_SLOT, False)]
        rows: list[int] = []
        number: list[int] = []
        bounds = [0]
        seen = 0
        for sentence, lexicon in pairs:
            opening = seen
            for part in sentence.parts:
                nouns = self.context.nouns[seen : seen + len(part)]
                rows += self._find(part, nouns, lexicon, len(number), phrases_only)
                number += range(seen - opening, seen - opening + len(part) + 1)
                seen += len(part)
            bounds.append(len(number))
        self.bounds, self.number = np.array(bounds), np.array(number, np.int64)
        table = np.array(rows, np.int64).reshape(-1, 4).T.copy()
        self.modifier, self.head, self.sense, self._slot = table
        self.facts = self.context.columns(self.modifier, self.head)
        for name in ("case", "precedence", "fit"):
            values = [getattr(each.filling, name) for each in self._filled]
            self.facts[name] = FactColumn(values, self._slot)

    def __len__(self) -> int:
        return len(self.modifier)

    def nodes(self, rows: Integers) -> Integers:
        """These candidates, with the fields of `Node`."""
        modifier, slot = self.modifier[rows], self._slot[rows]
        case = np.array([_CASE_NUMBERS[each.filling.case] for each in self._filled])[slot]
        fields = [
            *(self.number[modifier], self.number[self.head[rows]], self.sense[rows], case),
            np.array([each.obligatory for each in self._filled])[slot],
            self.facts["shared"].which[rows] & (case == _CASE_NUMBERS["subject"]),
        ]
        return np.column_stack(fields)

    def arcs(self, rows: Integers) -> list[CandidateArc]:
        ends = self.number[self.modifier[rows]], self.number[self.head[rows]], self.sense[rows]
        filled = map(self._filled.__getitem__, self._slot[rows].tolist())
        return [
            CandidateArc._make((*arc, each.frame, each.meaning, *each.filling[:2]))
            for arc, each in zip(np.column_stack(ends).tolist(), filled, strict=True)
        ]

    def _find(
        self,
        part: Sequence[Bunsetsu],
        nouns: Sequence[Noun],
        lexicon: CaseLexicon,
        offset: int,
        phrases_only: bool,
    ) -> list[int]:
        """Four numbers for each candidate: modifier, head, sense, and place in `_filled`."""
        phrases = {at: nouns[at] for at, each in enumerate(part) if each.is_phrase}
        frames = {
            at: _live_frames(at, each, phrases, lexicon)
            for at, each in enumerate(part)
            if each.is_predicate
        }
        rows: list[int] = []
        for at, heads in _in_reach(part, list(frames), phrases_only):
            noun = phrases.get(at)
            genitive = part[at].role == "genitive" and part[at].kind == "noun"
            for head in heads:
                if head not in frames:
                    rows += (offset + at, offset + head, 0, 0)
                    continue
                if genitive:  # の marks the subject of an embedded clause
                    embedded = part[head].form == "adnominal" and part[head].kind != "noun"
                    noun = nouns[at]._replace(particle="が") if embedded else None
                for sense, (number, frame) in enumerate(frames[head]):
                    rows += (offset + at, offset + head, sense, len(self._filled) if noun else 0)
                    if noun:
                        filling = lexicon.fill(frame, noun, part[head].voice)
                        certain = noun.particle != TOPIC or filling.fit == "class"
                        obligatory = certain and filling.precedence == "obligatory"
                        self._filled.append(_Filled(number, frame.meaning, filling, obligatory))
        return rows


def _in_reach(
    part: Sequence[Bunsetsu], predicates: list[int], phrases_only: bool
) -> Iterator[tuple[int, Sequence[int]]]:
    """Each modifier, with the heads that it considers."""
    for at in range(len(part) - 1):
        heads: Sequence[int] = range(at + 1, min(len(part), at + 1 + REACH))
        if phrases_only or len(part) > at + 1 + REACH:
            later = bisect.bisect(predicates, at)
            far = {*predicates[later : later + REACH], predicates[-1]}
            heads = sorted(far if phrases_only else far.union(heads))
        if part[at].is_phrase or not phrases_only:
            yield at, heads


def _live_frames(
    verb: int, predicate: Bunsetsu, nouns: dict[int, Noun], lexicon: CaseLexicon
) -> list[tuple[int, CaseFrame]]:
    """A verb's first frame, and those others that an earlier phrase gives a reason for."""
    first, *others = enumerate(lexicon.frames_of(predicate), 1)
    if not others:
        return [first]

    def suits(filling: Filling) -> int:
        return {"strong": 2, "class": 1, "misfit": -1}.get(filling.fit, 0)

    earlier = [noun for at, noun in nouns.items() if at < verb and noun.particle != TOPIC][-4:]
    usual = [suits(lexicon.fill(first[1], noun, predicate.voice)) for noun in earlier]
    reasons = {
        number: sum(
            max(0, suits(lexicon.fill(frame, noun, predicate.voice)) - max(rival, 0))
            for noun, rival in zip(earlier, usual, strict=True)
        )
        for number, frame in others
    }
    kept = sorted((each for each in others if reasons[each[0]]), key=lambda each: -reasons[each[0]])
    return [first, *sorted(kept[: MAX_FRAMES - 1])]
