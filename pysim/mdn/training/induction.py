"""Case frames induced from a treebank: the particles that each verb is seen with."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable

from pysim.mdn.bunsetsu import TOPIC
from pysim.mdn.lexicon import DEFAULT_VERB, CaseFrame, CaseLexicon, CaseSlot
from pysim.mdn.sentences import Example

MIN_USES = 4  # of a verb
MIN_FILLERS = 2  # of a slot, and of a noun with a strong connection
OPTIONAL_SHARE = 0.08
OBLIGATORY_SHARE = 0.4


def induce_frames(examples: Iterable[Example], lexicon: CaseLexicon) -> CaseLexicon:
    """`lexicon`, with a frame for each common predicate that it has none for."""
    uses: Counter[str] = Counter()
    fillers: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for sentence, heads in examples:
        bunsetsu = sentence.bunsetsu
        verbs = {
            at: each.lemma
            for at, each in enumerate(bunsetsu)
            if each.shape.is_predicate
            and each.shape.voice == "active"
            and each.shape.kind != "noun"
        }
        uses.update(verbs.values())
        for each, head in zip(bunsetsu, heads, strict=True):
            if each.shape.is_phrase and head in verbs:
                fillers[verbs[head]][each.shape.particle][each.head.lemma] += 1

    cases = {slot.particle: slot.case for slot in lexicon.frames[DEFAULT_VERB][0].slots}
    induced = {}
    for verb, count in sorted(uses.items()):
        if count < MIN_USES or verb.split() != [verb] or verb.startswith(DEFAULT_VERB):
            continue
        subjects = fillers[verb].pop("が", Counter())
        slots = [CaseSlot("が", "subject", "obligatory", strong=_frequent(subjects))]
        for particle, nouns in sorted(fillers[verb].items()):
            if particle != TOPIC and nouns.total() >= max(MIN_FILLERS, OPTIONAL_SHARE * count):
                usual = nouns.total() >= OBLIGATORY_SHARE * count or particle == "を"
                precedence = "obligatory" if usual else "optional"
                case = cases.get(particle, "other")
                slots.append(CaseSlot(particle, case, precedence, strong=_frequent(nouns)))
        induced[verb] = (CaseFrame(verb, tuple(slots)),)
    return CaseLexicon(
        lexicon.classes,
        lexicon.frames | {v: f for v, f in induced.items() if v not in lexicon.frames},
    )


def _frequent(nouns: Counter[str]) -> frozenset[str]:
    return frozenset(
        noun for noun, count in nouns.items() if count >= MIN_FILLERS and noun.split() == [noun]
    )
