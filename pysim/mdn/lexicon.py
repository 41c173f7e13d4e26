"""Semantic classes of nouns, case frames of predicates, and which slot a phrase fills."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import NamedTuple

import tomli_w

from pysim.mdn.bunsetsu import TOPIC, Bunsetsu
from pysim.mdn.tables import VERSION, Table, checked, entry, one_of, words

DEEP_CASES = (
    *("subject", "object", "goal", "recipient", "source", "limit", "location", "time"),
    *("instrument", "partner", "result", "role", "theme", "cause", "manner", "other"),
)
PRECEDENCES = ("obligatory", "optional", "free")
FITS = ("strong", "class", "open", "misfit")  # how well a noun suits a slot, best first
DEFAULT_VERB = "*"

_CLASSES_BY_POS = {"人名": "person", "地名": "place", "副詞可能": "time", "助数詞": "quantity"}
_FILLINGS_KEPT = 512  # for one frame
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


Noun = tuple[str, str, tuple[str, ...]]  # a phrase's particle, its noun, and that noun's classes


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
        self._valencies: dict[tuple[str, bool], list[Valency]] = {}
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

    def classes_of(self, each: Bunsetsu) -> tuple[str, ...]:
        known = self._classes_of
        head = each.head
        return known.get(each.compound) or known.get(head.lemma) or _classes_by_pos(head.pos)

    def valencies(self, predicate: Bunsetsu) -> Sequence[Valency]:
        """The predicate's frames, in its voice."""
        verb, shape = predicate.lemma, predicate.shape
        if verb not in self.frames:
            verb = DEFAULT_VERB + shape.kind
        key = verb, shape.voice == "passive"
        if key not in self._valencies:
            default = self.frames[DEFAULT_VERB]
            self._valencies[key] = [
                Valency(number, frame, default[0], passive=key[1])
                for number, frame in enumerate(self.frames.get(verb, default), 1)
            ]
        return self._valencies[key]


class Valency:
    """A verb's frame in one voice. `number` is its place among the verb's frames, from 1."""

    def __init__(self, number: int, frame: CaseFrame, free: CaseFrame, *, passive: bool) -> None:
        self.number, self.meaning = number, frame.meaning
        self._slots, self._free, self._passive = frame.slots, free.slots, passive
        self._strong = frozenset().union(*[slot.strong for slot in frame.slots + free.slots])
        self._known: dict[Noun, Filling] = {}

    def fill(self, noun: Noun) -> Filling:
        """The best slot for `noun`, or else a free case. There is always one."""
        if noun[1] not in self._strong:  # then all the nouns of its classes fill the same slot
            noun = noun[0], "", noun[2]
        filling = self._known.get(noun)
        if filling is None:
            filling = self._choose(*noun)
            if len(self._known) < _FILLINGS_KEPT:
                self._known[noun] = filling
        return filling

    def _choose(self, particle: str, lemma: str, classes: tuple[str, ...]) -> Filling:
        if particle == TOPIC and classes[:1] == ("time",):
            particle = "に"
        elif self._passive:
            particle = _PASSIVE.get(particle, particle)
        slots, free = self._slots, self._free
        own = _best_slot(slots, particle, lemma, classes)
        if own and (own.fit != "open" or not classes):
            return own
        borrowed = own if free is slots else _best_slot(free, particle, lemma, classes)
        # A time or a place is a free case, even where the verb has a slot open to any noun.
        if own and not (borrowed and borrowed.fit == "class"):
            return own
        if borrowed:
            return Filling(len(slots) + borrowed.slot, borrowed.case, "free", "open")
        return Filling(len(slots) + len(free) + 1, "other", "free", "open")


@functools.lru_cache(1 << 10)
def _classes_by_pos(pos: str) -> tuple[str, ...]:
    return tuple(name for part, name in _CLASSES_BY_POS.items() if part in pos)


def _best_slot(
    slots: Sequence[CaseSlot], particle: str, lemma: str, classes: tuple[str, ...]
) -> Filling | None:
    best = None
    wanted = (TOPIC, "が", "を") if particle == TOPIC else (particle,)
    for number, slot in enumerate(slots, 1):
        if slot.particle not in wanted:
            continue
        fit = _fit(slot, lemma, classes)
        # A topic is the subject unless it cannot be, or suits the object's class.
        if best is None or (
            FITS.index(fit) < FITS.index(best.fit) and (fit != "open" or best.fit == "misfit")
        ):
            best = Filling(number, slot.case, slot.precedence, fit)
    if best and best.fit == "misfit" and best.precedence != "obligatory":
        return None
    return best


def _fit(slot: CaseSlot, lemma: str, classes: tuple[str, ...]) -> str:
    if lemma in slot.strong or not slot.strong.isdisjoint(classes):
        return "strong"
    if not slot.classes:
        return "open"
    if not slot.classes.isdisjoint(classes):
        return "class"
    return "misfit" if classes or slot.precedence != "obligatory" else "open"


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
