"""Semantic classes of nouns, case frames of predicates, and which slot a phrase fills."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import tomli_w

from pysim.mdn.bunsetsu import Bunsetsu
from pysim.mdn.tables import VERSION, Table, checked, entry, one_of, words

DEEP_CASES = (
    *("subject", "object", "goal", "recipient", "source", "limit", "location", "time"),
    *("instrument", "partner", "result", "role", "theme", "cause", "manner", "other"),
)
PRECEDENCES = ("obligatory", "optional", "free")
FITS = ("strong", "class", "open", "misfit")  # how well a noun suits a slot, best first
DEFAULT_VERB = "*"
TOPIC = "は"  # stands for every particle that can hide が or を

_FOCUS_PARTICLES = frozenset({"は", "も", "こそ", "さえ", "しか", "だけ", "のみ", "など", "すら"})
_CLASSES_BY_POS = {"人名": "person", "地名": "place", "副詞可能": "time", "助数詞": "quantity"}
_PASSIVE = {"が": "を", TOPIC: "を", "によって": "が"}


class CaseSlot(NamedTuple):
    particle: str
    case: str
    precedence: str = "optional"
    classes: frozenset[str] = frozenset()  # empty: any noun
    strong: frozenset[str] = frozenset()  # classes or nouns with a strong connection (rule 7)


class CaseFrame(NamedTuple):
    meaning: str
    slots: tuple[CaseSlot, ...]


class Noun(NamedTuple):
    """A phrase as case analysis sees it."""

    particle: str
    lemma: str
    classes: tuple[str, ...]


class Filling(NamedTuple):
    """The slot that a phrase fills. Slots count from 1; the default frame's follow a verb's own."""

    slot: int
    case: str
    precedence: str
    fit: str


class CaseLexicon:
    def __init__(
        self, classes: dict[str, list[str]], frames: dict[str, tuple[CaseFrame, ...]]
    ) -> None:
        self.classes, self.frames = classes, frames
        self._classes_of: dict[str, tuple[str, ...]] = {}
        for name, nouns in classes.items():
            for noun in nouns:
                self._classes_of[noun] = (*self._classes_of.get(noun, ()), name)

    @classmethod
    def from_table(cls, table: Table, file: str, base: CaseLexicon | None = None) -> CaseLexicon:
        """Read a lexicon over `base`: its nouns join the classes, its verbs' frames replace."""
        classes = dict(base.classes) if base else {}
        frames: dict[str, tuple[CaseFrame, ...]] = {}
        with entry("lexicon", file):
            checked(table, (), version=int, classes=dict, frame=list)
        for name, nouns in table.get("classes", {}).items():
            with entry(f"class {name}", file):
                classes[name] = list(dict.fromkeys(classes.get(name, []) + words(nouns)))
        for number, row in enumerate(table.get("frame", []), 1):
            with entry(f"frame {number}", file):
                checked(row, ("verbs", "slots"), verbs=(str, list), meaning=str, slots=list)
                slots = tuple(_read_slot(slot, classes) for slot in row["slots"])
                for verb in words(row["verbs"]):
                    frames[verb] = (
                        *frames.get(verb, ()),
                        CaseFrame(row.get("meaning", verb), slots),
                    )
        frames = (base.frames if base else {}) | frames
        frames.setdefault(DEFAULT_VERB, (CaseFrame("default", ()),))
        return cls(classes, frames)

    def to_toml(self) -> str:
        return tomli_w.dumps(self.to_table())

    def to_table(self) -> Table:
        return {
            "version": VERSION,
            "classes": {name: " ".join(nouns) for name, nouns in self.classes.items()},
            "frame": [
                {"verbs": verb, "meaning": meaning, "slots": [_write_slot(slot) for slot in slots]}
                for verb, frames in self.frames.items()
                for meaning, slots in frames
            ],
        }

    def noun(self, phrase: Bunsetsu) -> Noun:
        lemma = phrase.head.lemma
        compound = "".join([word.lemma for word in phrase.content[-2:]])
        classes = self._classes_of.get(compound) or self._classes_of.get(lemma)
        if classes is None:
            classes = tuple(
                [name for pos, name in _CLASSES_BY_POS.items() if pos in phrase.head.pos]
            )
        particle = "".join(
            [w.surface for w in phrase.function if w.surface not in _FOCUS_PARTICLES]
        )
        return Noun(particle or TOPIC, lemma, classes)

    def frames_of(self, predicate: Bunsetsu) -> tuple[CaseFrame, ...]:
        frames = self.frames
        return (
            frames.get(predicate.lemma)
            or frames.get(DEFAULT_VERB + predicate.kind)
            or frames[DEFAULT_VERB]
        )

    def fill(self, frame: CaseFrame, noun: Noun, voice: str) -> Filling:
        """The best slot of `frame` for `noun`, or else a free case. There is always one."""
        particle = noun.particle
        if particle == TOPIC and noun.classes[:1] == ("time",):
            particle = "に"
        elif voice == "passive":
            particle = _PASSIVE.get(particle, particle)
        own = _best_slot(frame.slots, particle, noun)
        if own and (own.fit != "open" or not noun.classes):
            return own
        free = self.frames[DEFAULT_VERB][0].slots
        borrowed = own if free is frame.slots else _best_slot(free, particle, noun)
        # A time or a place is a free case, even where the verb has a slot open to any noun.
        if own and not (borrowed and borrowed.fit == "class"):
            return own
        if borrowed:
            return Filling(len(frame.slots) + borrowed.slot, borrowed.case, "free", "open")
        return Filling(len(frame.slots) + len(free) + 1, "other", "free", "open")


def _best_slot(slots: Sequence[CaseSlot], particle: str, noun: Noun) -> Filling | None:
    best = None
    wanted = (TOPIC, "が", "を") if particle == TOPIC else (particle,)
    for number, slot in enumerate(slots, 1):
        if slot.particle not in wanted:
            continue
        fit = _fit(slot, noun)
        # A topic is the subject unless it cannot be, or suits the object's class.
        if best is None or (
            FITS.index(fit) < FITS.index(best.fit) and (fit != "open" or best.fit == "misfit")
        ):
            best = Filling(number, slot.case, slot.precedence, fit)
    if best and best.fit == "misfit" and best.precedence != "obligatory":
        return None
    return best


def _fit(slot: CaseSlot, noun: Noun) -> str:
    if noun.lemma in slot.strong or not slot.strong.isdisjoint(noun.classes):
        return "strong"
    if not slot.classes:
        return "open"
    if not slot.classes.isdisjoint(noun.classes):
        return "class"
    return "misfit" if noun.classes or slot.precedence != "obligatory" else "open"


def _read_slot(row: Table, classes: dict[str, list[str]]) -> CaseSlot:
    either = (str, list)
    required = ("particle", "case")
    checked(row, required, particle=str, case=str, precedence=str, classes=either, strong=either)
    known = dict.fromkeys([*classes, *_CLASSES_BY_POS.values()])
    return CaseSlot(
        row["particle"],
        one_of(row["case"], DEEP_CASES, "deep case"),
        one_of(row.get("precedence", "optional"), PRECEDENCES, "precedence"),
        frozenset(one_of(name, known, "class") for name in words(row.get("classes", []))),
        frozenset(words(row.get("strong", []))),
    )


def _write_slot(slot: CaseSlot) -> Table:
    return {
        key: value if isinstance(value, str) else " ".join(sorted(value))
        for key, value in slot._asdict().items()
        if value
    }
