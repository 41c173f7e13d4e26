"""Stage 3: bunsetsu, and which of them are modifying phrases and which are predicates.

Parts of speech are UniDic's, whether they come from SudachiPy or from a treebank.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

NOUN, PRONOUN, VERB, ADJECTIVE, ADJECTIVAL_NOUN = "名詞", "代名詞", "動詞", "形容詞", "形状詞"
PARTICLE, AUXILIARY, ADVERB, DETERMINER = "助詞", "助動詞", "副詞", "連体詞"
SPACE = "空白"
PUNCTUATION = frozenset({"補助記号", SPACE})
FUNCTION_WORDS = frozenset({PARTICLE, AUXILIARY})
INFLECTED = frozenset({VERB, ADJECTIVE, ADJECTIVAL_NOUN, AUXILIARY})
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
    """Content words, and the function words and punctuation that follow them."""

    def __init__(self, tokens: Sequence[Morpheme], *, last: bool) -> None:
        self.text = "".join([token.surface for token in tokens])
        self.tokens = tokens
        self.last = last
        words = [token for token in tokens if token.role not in PUNCTUATION]
        roles = {word.role for word in words}
        self.is_predicate = last or not roles.isdisjoint(INFLECTED)
        self.is_phrase = (
            not self.is_predicate
            and (NOUN in roles or PRONOUN in roles)
            and words[-1].role == PARTICLE
            and words[-1].surface != "の"
        )
        self.comma = self.text.rstrip()[-1:] in COMMAS
        self.opens = self.closes = 0
        if len(words) < len(tokens):
            self.opens = sum([token.pos == "補助記号-括弧開" for token in tokens])
            self.closes = sum([token.pos == "補助記号-括弧閉" for token in tokens])

        words = words or list(tokens)
        split = len(words)
        while split > 1 and words[split - 1].role in FUNCTION_WORDS:
            split -= 1
        self.content, self.function = words[:split], words[split:]
        self.head = self.content[-1]
        self.kind = _KINDS.get(self.head.role, "other")
        self.lemma = self.head.lemma
        if split > 1 and self.lemma in ("する", "できる", "出来る"):
            self.lemma = self.content[-2].lemma + "する"
        self.suffix = "".join([word.surface for word in self.function])
        self.ending = self.function[-1].surface if self.function else ""
        self.voice = "active"
        for word in self.function:
            self.voice = _VOICES.get(word.lemma, self.voice)
        self.form = self._form(words[-1]) if self.is_predicate else ""
        self.role = self._role()

    @property
    def seeks(self) -> int:
        """The kind of head that it usually has: a bit's number in `suitable_for`."""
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
            return "coordinate" if self.text.startswith(COORDINATORS) else "conjunction"
        is_adverbial = self.head.pos.endswith(("副詞可能", "助数詞可能", "助数詞"))
        if self.kind == "noun" and not self.is_predicate and not is_adverbial:
            return "coordinate"
        return "adverbial" + comma

    def _form(self, final: Morpheme) -> str:
        if self.last:
            return "final"
        if self.text[-1:] in FULL_STOPS:  # inside a quotation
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

    def __repr__(self) -> str:
        return f"Bunsetsu({self.text!r})"


def suitable_for(head: Bunsetsu) -> int:
    """A bit for each kind of head that this bunsetsu is."""
    ends = head.last or (head.closes > 0 and head.form == "quoted")
    breaks = ends or (head.comma and head.form not in ("", "adnominal", "adverbial"))
    kinds = (head.kind == "noun") << _NOUNS | head.is_predicate << _PREDICATES
    return kinds | breaks << _BREAKS | ends << _ENDS


def _is_plain(word: Morpheme) -> bool:
    """Whether a word has the form that ends a sentence or modifies a noun."""
    if word.surface in _PLAIN_ENDINGS or word.surface == word.lemma:
        return True
    # A treebank's lemma may be spelled otherwise than the text is.
    return word.surface.endswith(tuple(_PLAIN_KANA.get(word.pos.partition("-")[0], "")))


def sentence_of(groups: Sequence[Sequence[Morpheme]]) -> list[Bunsetsu]:
    """The bunsetsu of one sentence, from the words of each."""
    return [Bunsetsu(group, last=index == len(groups)) for index, group in enumerate(groups, 1)]
