"""Stage 2: raw text to words with SudachiPy, grouped into bunsetsu as UD Japanese groups them."""

from __future__ import annotations

import functools
import re
import threading
from collections.abc import Sequence
from itertools import cycle
from operator import itemgetter
from typing import Any

from pysim.errors import import_extra
from pysim.mdn.bunsetsu import (
    ADJECTIVAL_NOUN,
    ADJECTIVE,
    ADVERB,
    AUXILIARY,
    CLOSER,
    COMMAS,
    FULL_STOPS,
    FUNCTION_WORDS,
    INFLECTED,
    NOUN,
    OPENER,
    PARTICLE,
    PRONOUN,
    PUNCTUATION,
    SPACE,
    TRAILING,
    VERB,
    Morpheme,
)

_PREFIX, _SUFFIX = "接頭辞", "接尾辞"
BLANKS = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\u200b\u2060\ufeff"
_SPACED_SCRIPT = rf"(?![{BLANKS}])[!-\u1fff０-９Ａ-Ｚａ-ｚ]"
_RARE_KANJI = re.compile("[\U00020000-\U0003ffff]")
_STRAIGHT_QUOTES = re.compile('["＂]')
_ANY_BLANK = re.compile(f"[{BLANKS}]")
_IDLE_BLANKS = re.compile(f"(?<={_SPACED_SCRIPT})([{BLANKS}]+)(?={_SPACED_SCRIPT})|[{BLANKS}]+")
# After a stop, these show that it was part of a name or a quotation, as in けいおん!の.
_BINDING_PARTICLES = frozenset(
    {"の", "は", "が", "を", "に", "と", "も", "や", "へ", "って", "など"}
)
_ROLES = {
    "接尾辞-名詞的": NOUN,
    "接尾辞-動詞的": VERB,
    "接尾辞-形容詞的": ADJECTIVE,
    "接尾辞-形状詞的": ADJECTIVAL_NOUN,
    "形状詞-助動詞語幹": AUXILIARY,
    "名詞-助動詞語幹": AUXILIARY,
    "記号-一般": NOUN,
    "記号-文字": NOUN,
}

# Runs of words that act as one function word. A run's words are joined by "+", and "/" separates
# the choices for one word. In an auxiliary, a dictionary form stands for all its inflections.
_COMPOUND_PARTICLES = """
    と+し+て  と+いう/言う  と+いっ+た  に+より/よる/対し/関し/おける
    に+対する/関する/わたり/渡り/あたり  に+おけ/於け+る  に+よれ+ば  を+はじめ/始め/めぐる
    に+つい/よっ/対し/おい/於い/とっ/関し/わたっ/渡っ/あたっ/際し+て  を+通じ/もっ+て
    だけ+で+なく  のみ+なら+ず  に+も+かかわら/関わら+ず
"""
_COMPOUND_AUXILIARIES = """
    て/で+いる/おる/ある/くる/来る/いく/いける/しまう/みる/おく/くれる/もらう/もらえる/ない
    て/で+いただく/いただける/頂く/頂ける/くださる/下さる/ほしい/欲しい/あげる/いらっしゃる
    で+は/も+ある/ない  じゃ+ない/ある  で+ござる  つつ+ある  て/で+も+いい/よい/良い
    て/で+は+なる/いける  ば/たら+なる/いい/よい/いける  か+も+しれる/知れる  ざる+を+得る
"""
_AFTER_PREDICATES = """
    こと/事+が/も/は+できる/出来る/ある/ない  こと/事+に/と+なる  こと/事+に+する  しか+ない
"""
_CONJUNCTIONS_AFTER_PREDICATES = "ため/為+に  もの+の  上/うえ+で  と+とも/共+に"

_Compound = tuple[list[set[str]], str, bool]


def _index_compounds() -> dict[str, list[_Compound]]:
    """By first word, longest first: the other words, the role, and if a predicate must precede."""
    index: dict[str, list[_Compound]] = {}
    for runs, role, after_predicate in [
        (_COMPOUND_PARTICLES, PARTICLE, False),
        (_COMPOUND_AUXILIARIES, AUXILIARY, False),
        (_AFTER_PREDICATES, AUXILIARY, True),
        (_CONJUNCTIONS_AFTER_PREDICATES, PARTICLE, True),
    ]:
        for run in runs.split():
            first, *rest = (set(choices.split("/")) for choices in run.split("+"))
            for surface in first:
                index.setdefault(surface, []).append((rest, role, after_predicate))
    for compounds in index.values():
        compounds.sort(key=lambda compound: -len(compound[0]))
    return index


_COMPOUNDS = _index_compounds()
_SECOND_WORDS = {
    first: {word for rest, *_ in compounds for word in rest[0]}
    for first, compounds in _COMPOUNDS.items()
}
_per_thread = threading.local()  # a Sudachi tokenizer serves one caller at a time


@functools.cache
def _dictionary() -> Any:
    import_extra("sudachidict_core", "ja")
    return import_extra("sudachipy", "ja").Dictionary()


@functools.cache
def _part_of_speech(number: int) -> tuple[str, str]:
    """Sudachi's part of speech as UD Japanese writes it, and the role that it suggests."""
    pos = "-".join(field for field in _dictionary().pos_of(number)[:5] if field != "*")
    return pos, role_of(pos)


@functools.lru_cache(1 << 15)
def _morpheme(surface: str, lemma: str, tag: int) -> Morpheme:
    """Shared by every use of the word, which spares the garbage collector."""
    pos, role = _part_of_speech(tag)
    if role in PUNCTUATION and _RARE_KANJI.match(surface):  # Sudachi takes 𠮷 for a sign
        pos, role = "名詞-普通名詞-一般", NOUN
    return Morpheme(surface, lemma, pos, role)


def role_of(pos: str) -> str:
    fields = pos.split("-")
    return _ROLES.get("-".join(fields[:2]), fields[0])


def words_of(text: str) -> list[Morpheme]:
    """The short-unit words of `text`, each with the role that it has when taken alone."""
    if not hasattr(_per_thread, "tokenizer"):
        _per_thread.tokenizer = _dictionary().tokenizer("A", {"pos", "dictionary_form"})
    found = list(_per_thread.tokenizer.tokenize(text))
    if not found:
        return []
    word = type(found[0])
    fields = map(word.surface, found), map(word.dictionary_form, found)
    words = map(_morpheme, *fields, map(word.part_of_speech_id, found))
    return list(filter(itemgetter(0), words))  # a sign that Sudachi spells out leaves empty words


def without_blanks(text: str) -> str:
    return _ANY_BLANK.sub("", text)


def split_sentences(text: str) -> list[list[list[Morpheme]]]:
    """The sentences of `text`, each as the words of each of its bunsetsu.

    Spaces mean nothing in Japanese but sway the tokeniser, so only those in Latin text stay.
    """
    if _ANY_BLANK.search(text):
        text = _IDLE_BLANKS.sub(lambda blanks: " " if blanks[1] else "", text)
    words = words_of(text)
    if _STRAIGHT_QUOTES.search(text):
        _pair_quotes(words)
    _mark_compounds(words)
    sentences: list[list[list[Morpheme]]] = [[]]
    group: list[Morpheme] = []
    previous: Morpheme | None = None  # the group's last word that is no punctuation
    pause = ""  # the strongest mark since then
    depth = opening = 0  # of brackets; and the first word of the sentence
    last_closer = None
    for at, word in enumerate(words):
        role = word.role
        if previous and (
            _follows_pause(words, at, pause)
            if pause
            else role not in FUNCTION_WORDS and _opens_bunsetsu(word, previous)
        ):
            sentences[-1].append(_settle_roles(group))
            if depth == 0 and pause == "stop":
                sentences.append([])
                opening = at
            group, previous = [], None
        group.append(word)
        if role not in PUNCTUATION:
            previous, pause = word, ""
        elif word.pos == OPENER:
            last_closer = _last_closer(words) if last_closer is None else last_closer
            depth += at < last_closer  # one that is never closed holds no sentences together
        elif word.pos == CLOSER:
            depth = max(0, depth - 1)
            stands_alone = depth == 0 and pause == "stop" and words[opening].pos == OPENER
            pause = pause if stands_alone and _starts_anew(words[at + 1 : at + 2]) else ""
        elif pause != "stop":
            pause = _pause(words, at) or pause
    if group:
        sentences[-1].append(_settle_roles(group))
    return [sentence for sentence in sentences if sentence]


def _pair_quotes(words: list[Morpheme]) -> None:
    """Straight quotation marks open and close in turn, as brackets do."""
    marks = [at for at, word in enumerate(words) if _STRAIGHT_QUOTES.fullmatch(word.surface)]
    if len(marks) % 2 == 0:
        for at, pos in zip(marks, cycle((OPENER, CLOSER))):
            words[at] = words[at]._replace(pos=pos, role=role_of(pos))


def _last_closer(words: Sequence[Morpheme]) -> int:
    return next((at for at in reversed(range(len(words))) if words[at].pos == CLOSER), -1)


def _starts_anew(following: Sequence[Morpheme]) -> bool:
    """Whether what follows a sentence in brackets is another one, as in 「雨だ。」彼は言った。"""
    return all(word.pos == OPENER or word.role not in TRAILING for word in following)


def _pause(words: Sequence[Morpheme], at: int) -> str:
    """Whether a mark is a "stop", a "comma", or neither, as in 3.14, 1,000 and a URL."""
    mark = words[at].surface
    if mark not in COMMAS and not FULL_STOPS.issuperset(mark):
        return ""
    if 0 < at < len(words) - 1:
        before, after = words[at - 1], words[at + 1]
        if mark in ",.，．" and before.pos == after.pos == "名詞-数詞":
            return ""
        if mark in ".．" and at == 1 and before.pos == "名詞-数詞":  # an item's number
            return "comma"
        if mark[0] == "." and (mark != "." or "." in after.surface or before.surface.isascii()):
            return ""
        if (before.surface + mark + after.surface).isascii() and after.role != SPACE:
            return ""
    return "comma" if mark in COMMAS else "stop"


def _follows_pause(words: Sequence[Morpheme], at: int, pause: str) -> bool:
    """Whether the word opens a bunsetsu, when a comma or a stop comes before it."""
    word = words[at]
    if word.role in PUNCTUATION:
        return word.pos == OPENER
    if word.role not in FUNCTION_WORDS:
        return True
    if pause == "comma":
        return False
    before_comma = any(each.surface in COMMAS for each in words[at + 1 : at + 2])
    return word.surface not in _BINDING_PARTICLES or (word.surface == "が" and before_comma)


def with_long_units(group: list[Morpheme]) -> list[Morpheme]:
    """One bunsetsu's words, with the roles that they have together."""
    _mark_compounds(group)
    return _settle_roles(group)


def _mark_compounds(words: list[Morpheme]) -> None:
    for start in range(1, len(words) - 1):
        word = words[start]
        if word.surface not in _COMPOUNDS:
            continue
        following, seconds = words[start + 1], _SECOND_WORDS[word.surface]
        if following.surface not in seconds and following.lemma not in seconds:
            continue
        for rest, role, after_predicate in _COMPOUNDS[word.surface]:
            end = start + 1 + len(rest)
            if (
                _match(words[start + 1 : end], rest, inflects=role == AUXILIARY)
                and (not after_predicate or words[start - 1].role in INFLECTED)
                and not _is_place_then_verb(word, following)
                and not (role == PARTICLE and _match(words[end : end + 1], [{"いる", "おる"}]))
            ):
                words[start:end] = [Morpheme(*part[:3], role) for part in words[start:end]]
                break


def _match(
    words: Sequence[Morpheme], choices: Sequence[set[str]], *, inflects: bool = True
) -> bool:
    for word, choice in zip(words, choices, strict=False):
        if word.surface not in choice and not (inflects and word.lemma in choice):
            return False
    return len(words) == len(choices)


def _is_place_then_verb(word: Morpheme, following: Morpheme) -> bool:
    """Tells 車で来る from 飛んで来る."""
    is_case = word.surface == "で" and word.pos == "助詞-格助詞"
    return is_case and following.role == VERB and following.lemma != "ある"


def _opens_bunsetsu(word: Morpheme, previous: Morpheme) -> bool:
    """`word` is no function word; `previous` is the last before it that is no punctuation."""
    if word.role in PUNCTUATION:
        return word.pos == OPENER and previous.role != NOUN
    if previous.role == _PREFIX or word.pos.startswith(_SUFFIX):
        return False
    if previous.role in (NOUN, PRONOUN, ADJECTIVAL_NOUN):
        return not _continues_noun(word, previous)
    if previous.role == ADVERB:
        return word.lemma != "する"
    return not (previous.role == word.role == VERB and previous.surface != previous.lemma)


def _continues_noun(word: Morpheme, previous: Morpheme) -> bool:
    if word.role == VERB:
        return word.lemma in ("する", "できる", "出来る", "いたす", "致す", "くださる", "なさる")
    if previous.role == PRONOUN:
        return word.pos.endswith("副詞可能") and word.surface.startswith("以")
    if previous.pos == "名詞-普通名詞-副詞可能" and previous.surface != "他":
        return word.pos.endswith(("副詞可能", "数詞"))
    return word.role in (NOUN, _PREFIX) or (word.role == ADJECTIVAL_NOUN and previous.role == NOUN)


def _settle_roles(group: list[Morpheme]) -> list[Morpheme]:
    """Give the content words the role of the last, as one long-unit word has one role."""
    last = len(group) - 1
    while last and group[last].role in TRAILING:
        last -= 1
    _, _, pos, role = group[last]
    if role in TRAILING:
        return group
    if "形状詞可能" in pos and last + 1 < len(group) and group[last + 1].role == AUXILIARY:
        role = ADJECTIVAL_NOUN
    while last >= 0:
        word = group[last]
        if word.role != role and word.role not in TRAILING:
            group[last] = Morpheme(*word[:3], role)
        last -= 1
    return group
