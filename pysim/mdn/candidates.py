"""Stage 4: case analysis into modification candidates."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pysim.mdn.bunsetsu import Bunsetsu
from pysim.mdn.facts import Context
from pysim.mdn.lexicon import TOPIC, CaseFrame, CaseLexicon, Filling, Noun

MAX_FRAMES = 4  # of one predicate in one sentence


class CandidateArc(NamedTuple):
    """A phrase modifies a slot of a frame of a verb. Phrase and verb are bunsetsu indices."""

    phrase: int
    verb: int
    frame: int  # from 1, in the lexicon's order
    sense: int  # the same frame, from 0 among those kept for this sentence
    slot: int
    case: str
    meaning: str
    obligatory: bool
    shared: bool  # the phrase may be the subject of this verb and of others like it
    facts: tuple[str, ...]  # in the order of `pysim.mdn.facts.FACTS`

    @property
    def fit(self) -> str:
        return self.facts[-1]


def find_candidates(
    sentence: Sequence[Bunsetsu], lexicon: CaseLexicon, offset: int = 0
) -> list[CandidateArc]:
    """Each phrase with each later predicate, once for each of its frames, in that order.

    A phrase gets a candidate in every frame that is kept, so that whichever frame and whichever
    non-crossing attachments win elsewhere, a head is left for it. Indices count from `offset`.
    """
    nouns = {at: lexicon.noun(each) for at, each in enumerate(sentence) if each.is_phrase}
    if not nouns:
        return []
    context = Context(sentence, nouns)
    verbs = {
        at: (context.predicate_facts(at), _live_frames(at, sentence[at], nouns, lexicon))
        for at in context.predicates
    }
    candidates = []
    for phrase, noun in nouns.items():
        phrase_facts = context.phrase_facts(phrase)
        for verb, path_facts in context.paths(phrase):
            verb_facts, frames = verbs[verb]
            facts = phrase_facts + verb_facts + path_facts
            for sense, (number, frame) in enumerate(frames):
                slot, case, precedence, fit = lexicon.fill(frame, noun, sentence[verb].voice)
                candidates.append(
                    CandidateArc(
                        *(offset + phrase, offset + verb, number, sense, slot, case, frame.meaning),
                        precedence == "obligatory" and (noun.particle != TOPIC or fit == "class"),
                        path_facts[-1] == "yes" and case == "subject",
                        (*facts, case, precedence, fit),
                    )
                )
    return candidates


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
