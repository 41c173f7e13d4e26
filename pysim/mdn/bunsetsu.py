"""Stage 3: bunsetsu, and which of them are modifying phrases and which are predicates.

Parts of speech are UniDic's, whether they come from SudachiPy or from a treebank.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import NamedTuple

NOUN, PRONOUN, VERB, ADJECTIVE, ADJECTIVAL_NOUN = "名詞", "代名詞", "動詞", "形容詞", "形状詞"
PARTICLE, AUXILIARY, ADVERB, DETERMINER = "助詞", "助動詞", "副詞", "連体詞"
SPACE, OPENER, CLOSER = "空白", "補助記号-括弧開", "補助記号-括弧閉"
PUNCTUATION = frozenset({"補助記号", SPACE})
FUNCTION_WORDS = frozenset({PARTICLE, AUXILIARY})
TRAILING = FUNCTION_WORDS | PUNCTUATION  # what may follow the last content word
INFLECTED = frozenset({VERB, ADJECTIVE, ADJECTIVAL_NOUN, AUXILIARY})
TOPIC = "は"  # stands for every particle that can hide が or を
COMMAS = frozenset("、,，､")
FULL_STOPS = frozenset("。｡．！？.!?‼⁇⁈⁉")
# How a predicate joins what follows it.
FORMS = (
    *("final", "adnominal", "nominal", "adverbial", "continuative", "te"),
    *("conditional", "conjunctive", "quoted", "question"),
)
# What a bunsetsu is as a modifier.
ROLES = (
    *("topic", "topic-comma", "subject", "object", "dative", "phrase", "phrase-comma"),
    *("coordinate", "genitive", "adnominal", "adverbial", "adverbial-comma", "conjunction"),
    *("clause", "clause-comma", "subordinate"),
)

_NOUNS, _PREDICATES, _BREAKS, _ENDS = range(4)  # the kinds of head that modifiers seek
_NOUNS_AND_PRONOUNS = frozenset({NOUN, PRONOUN})
_PREDICATE_WORDS = INFLECTED - {AUXILIARY}
_LONG_UNITS = _NOUNS_AND_PRONOUNS | _PREDICATE_WORDS
_ANY_WORD = "〇"  # not empty, or the comma within 1,000円 would seem to end it
_FOCUS = frozenset({"は", "も", "こそ", "さえ", "しか", "だけ", "のみ", "など", "すら"})
_COORDINATING_PARTICLES = ("と", "や", "とか", "か")
COORDINATORS = ("または", "又は", "および", "及び", "あるいは", "もしくは", "並びに", "かつ")
_PHRASE_ROLES = {"は": "topic", "が": "subject", "を": "object", "に": "dative"}
_KINDS = {VERB: "verb", ADJECTIVE: "adjective", ADJECTIVAL_NOUN: "adjectival", ADVERB: "adverb"}
_KINDS |= {NOUN: "noun", PRONOUN: "noun", DETERMINER: "determiner", "接続詞": "conjunction"}
_VOICES = {"れる": "passive", "られる": "passive", "せる": "causative", "させる": "causative"}
_PLAIN_ENDINGS = frozenset({"た", "だ", "な", "ない", "ぬ", "ん", "べき", "たる", "の"})
_PLAIN_KANA = {VERB: "うくぐすつぬぶむる", ADJECTIVE: "い"}
_FORMS_BY_ENDING = {
    ending: form
    for form, endings in {
        "te": "て で ず つつ ながら たり",
        "conditional": "ば たら なら と ても でも",
        "conjunctive": "が けど けれど けれども し から ので のに ものの ため ために",
        "question": "か",
    }.items()
    for ending in endings.split()
}


class Morpheme(NamedTuple):
    """A short-unit word. `role` is the main part of speech of the long-unit word it is in."""

    surface: str
    lemma: str
    pos: str
    role: str


class Bunsetsu:
    """Content words, and the function words and punctuation that follow them.

    `first` and `head` are the first and last content words; `compound` is the last two, joined.
    """

    __slots__ = ("_written", "compound", "first", "head", "lemma", "shape", "tokens")

    def __init__(self, tokens: Sequence[Morpheme], last: bool = False) -> None:
        self.tokens = self._written = tokens
        at = len(tokens) - 1
        while at >= 0 and tokens[at].role in TRAILING:
            at -= 1
        if at < 0:
            spoken = (at for at, token in enumerate(tokens) if token.role not in PUNCTUATION)
            at = next(spoken, len(tokens) - 1)
        self.first = self.head = head = tokens[at]
        _, lemma, pos, role = head
        self.lemma = self.compound = lemma
        tail = tokens[at + 1 :]
        # The spelling of a noun tells nothing of the shape, nor that of a stem before an ending.
        unspelt = role in _NOUNS_AND_PRONOUNS or (
            role in _PREDICATE_WORDS and tail and tail[0].role in FUNCTION_WORDS
        )
        skeleton = ((_ANY_WORD, _ANY_WORD, pos, role) if unspelt else head, *tail)
        lead: list[Morpheme] = []
        if at:
            before = tokens[:at]
            plain = role if role in _LONG_UNITS else None
            lead = [each for each in before if each.role != plain or each.pos in (OPENER, CLOSER)]
            if lead and role not in PUNCTUATION:
                before = [each for each in before if each.role not in PUNCTUATION]
            if before:
                self.first, stem = before[0], before[-1].lemma
                self.compound = stem + lemma
                if lemma in ("する", "できる", "出来る"):
                    self.lemma = stem + "する"
            skeleton = (*lead, *skeleton)
        self.shape = _shape(skeleton, len(lead), last)

    @property
    def text(self) -> str:
        return "".join([token.surface for token in self._written])

    def __repr__(self) -> str:
        return f"Bunsetsu({self.text!r})"


class Shape:
    """The grammar of a bunsetsu, which all those share that differ only in their content words.

    `tokens` leave out what has no bearing on it, and the last content word is at `main`.
    """

    def __init__(self, tokens: Sequence[Morpheme], main: int, last: bool) -> None:
        head = tokens[main]
        function = [token for token in tokens[main + 1 :] if token.role in FUNCTION_WORDS]
        final = function[-1] if function else head
        roles = {token.role for token in tokens}
        self._text = "".join([token.surface for token in tokens])
        self.last = last
        self.is_predicate = last or not roles.isdisjoint(INFLECTED)
        self.is_phrase = (
            not self.is_predicate
            and not roles.isdisjoint(_NOUNS_AND_PRONOUNS)
            and final.role == PARTICLE
            and final.surface != "の"
        )
        self.comma = self._text.rstrip()[-1:] in COMMAS
        marks = [] if roles.isdisjoint(PUNCTUATION) else [token.pos for token in tokens]
        self.opens, self.closes = marks.count(OPENER), marks.count(CLOSER)
        self.pos = head.pos
        self.kind = _KINDS.get(head.role, "other")
        surfaces = [word.surface for word in function]
        self.suffix = "".join(surfaces)
        self.ending = final.surface if function else ""
        self.particle = "".join([each for each in surfaces if each not in _FOCUS]) or TOPIC
        self.voice = "active"
        for word in function:
            self.voice = _VOICES.get(word.lemma, self.voice)
        self.form = self._form(final) if self.is_predicate else ""
        self.role = self._role()
        self.outline = (self.form or self.ending or self.kind) + "、" * self.comma
        self.light = self._is_light()
        self.seeks, self.suitable = self._seeks(), self._suitable()

    @property
    def is_plain_noun(self) -> bool:
        """A noun that is no predicate, and cannot act as an adverb as 昨日 and 3回 can."""
        is_adverbial = self.pos.endswith(("副詞可能", "助数詞可能", "助数詞"))
        return self.kind == "noun" and not self.is_predicate and not is_adverbial

    def _is_light(self) -> bool:
        """A bare adjective before a noun or a verb, which seldom takes a phrase."""
        return (
            self.kind in ("adjective", "adjectival")
            and self.form in ("adnominal", "adverbial")
            and self.suffix in ("", "な", "に", "の")
            and not self.comma
        )

    def _suitable(self) -> int:
        """A bit for each kind of head that it is."""
        ends = self.last or (self.closes > 0 and self.form == "quoted")
        breaks = ends or (self.comma and self.form not in ("", "adnominal", "adverbial"))
        kinds = (self.kind == "noun") << _NOUNS | self.is_predicate << _PREDICATES
        return kinds | breaks << _BREAKS | ends << _ENDS

    def _seeks(self) -> int:
        """The kind of head that it usually has: a bit's number in `suitable`."""
        if self.role in ("genitive", "adnominal", "coordinate"):
            return _NOUNS
        if self.role == "conjunction":
            return _ENDS
        pauses = self.role in ("adverbial-comma", "clause-comma", "subordinate")
        return _BREAKS if pauses else _PREDICATES

    def _role(self) -> str:
        comma = "-comma" * self.comma
        if self.is_phrase:
            if self.suffix in _COORDINATING_PARTICLES:
                return "coordinate"
            role = _PHRASE_ROLES.get(self.ending, "phrase")
            return "phrase-comma" if comma and role != "topic" else role + comma
        if self.form == "adnominal" or self.kind == "determiner":
            return "adnominal"
        if self.form in ("conjunctive", "conditional"):
            return "subordinate"
        if self.is_predicate and self.form != "adverbial":
            return "clause" + comma
        if self.ending == "の":
            return "genitive"
        if self.kind == "conjunction":
            return "coordinate" if self._text.startswith(COORDINATORS) else "conjunction"
        return "coordinate" if self.is_plain_noun else "adverbial" + comma

    def _form(self, final: Morpheme) -> str:
        if self.last:
            return "final"
        if self._text[-1:] in FULL_STOPS:  # inside a quotation
            return "conjunctive"
        if final.role == PARTICLE:
            return self._form_with_particle(final)
        if self.suffix.endswith(("ので", "んで")):
            return "conjunctive"
        if self.ending in ("て", "で", "ず", "ば", "たら", "なら"):
            return _FORMS_BY_ENDING[self.ending]
        if _is_plain(final):
            return "adnominal"
        if final.surface == "に" or (self.kind == "adjective" and not self.comma):
            return "adverbial"
        return "continuative"

    def _form_with_particle(self, final: Morpheme) -> str:
        suffix = self.suffix
        if suffix.endswith(("の", "という", "といった", "と言う")):
            return "adnominal"
        if suffix.endswith(("ても", "でも", "ては")):
            return "conditional"
        if "接続助詞" in final.pos or suffix.endswith(("ために", "ものの", "のに", "たり", "か")):
            return _FORMS_BY_ENDING.get(final.surface, "conjunctive")
        if suffix.endswith(("と", "とも", "とは", "って", "として")):
            return "quoted"
        return "nominal"


@functools.lru_cache(1 << 14)
def _shape(skeleton: tuple[tuple[str, ...], ...], main: int, last: bool) -> Shape:
    return Shape(list(map(Morpheme._make, skeleton)), main, last)


def _is_plain(word: Morpheme) -> bool:
    """Whether a word has the form that ends a sentence or modifies a noun."""
    if word.surface in _PLAIN_ENDINGS or word.surface == word.lemma:
        return True
    # A treebank's lemma may be spelled otherwise than the text is.
    return word.surface.endswith(tuple(_PLAIN_KANA.get(word.pos.partition("-")[0], "")))


def sentence_of(groups: Sequence[Sequence[Morpheme]]) -> list[Bunsetsu]:
    """The bunsetsu of one sentence, from the words of each."""
    return [*map(Bunsetsu, groups[:-1]), Bunsetsu(groups[-1], last=True)]
