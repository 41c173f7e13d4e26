"""Stage 1: a sentence as bunsetsu, from raw text or from CoNLL-U, where it may have gold heads."""

from __future__ import annotations

import csv
import functools
import unicodedata
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from pysim.errors import Location, ParsegateError
from pysim.mdn.bunsetsu import Bunsetsu, Morpheme, sentence_of
from pysim.mdn.morphology import BLANKS, role_of, split_sentences, with_long_units, without_blanks
from pysim.text import treebank
from pysim.text.files import PathLike, input_name
from pysim.text.lines import read_lines

MAX_CHARACTERS = 4000
_MAX_EXPANSION = 18  # of one character under NFKC, by Unicode's UAX 15
_TEXT_COMMENT = "# text = "
_nfc = functools.partial(unicodedata.normalize, "NFC")


class JapaneseSentence(NamedTuple):
    """`parts` has one list of bunsetsu for each full stop, and none if the text is too long."""

    text: str
    parts: list[list[Bunsetsu]]
    location: Location | None = None
    source: treebank.Sentence | None = None  # if it was read from CoNLL-U

    @property
    def bunsetsu(self) -> list[Bunsetsu]:
        return [each for part in self.parts for each in part]

    def spans(self) -> list[list[tuple[int, int]]]:
        """For each word of each bunsetsu, where it starts and ends in the text."""
        marks = [at for at, character in enumerate(self.text) if character not in BLANKS]
        marks.append(len(self.text))
        spans: list[list[tuple[int, int]]] = []
        spaced = self.source is not None or len(marks) <= len(self.text)
        passed = 0
        for each in self.bunsetsu:
            spans.append([])
            for word in each.tokens:
                letters = without_blanks(word.surface) if spaced else word.surface
                start, size = marks[passed], len(letters)
                passed += size
                spans[-1].append((start, marks[passed - 1] + 1 if size else start))
        return spans


class Example(NamedTuple):
    sentence: JapaneseSentence
    heads: list[int | None]


def from_text(text: str, location: Location | None = None) -> JapaneseSentence:
    text = text.strip()
    if not without_blanks(text):
        raise ParsegateError("the sentence is empty", location)
    try:
        text.encode()
    except UnicodeEncodeError:
        raise ParsegateError("the text is not valid UTF-8", location) from None
    text = _nfc(text)
    # Sudachi's own limit is on the text after it has spelled out signs such as ㍿.
    may_be_long = len(text) * _MAX_EXPANSION > MAX_CHARACTERS
    if may_be_long and max(len(text), len(unicodedata.normalize("NFKC", text))) > MAX_CHARACTERS:
        return JapaneseSentence(text, [], location)
    sentence = JapaneseSentence(text, list(map(sentence_of, split_sentences(text))), location)
    if without_blanks(text) != text:  # a space in Latin text is no word
        for each in sentence.bunsetsu:
            each.tokens = [token for token in each.tokens if token.surface != " "]
    return sentence


def read_sentences(path: PathLike | None, encoding: str = "utf-8") -> Iterator[JapaneseSentence]:
    """The sentences of a file, or of standard input: CoNLL-U, or else one sentence a line."""
    lines = read_lines(path, encoding)
    opening = []
    for place, line in lines:
        opening.append((place, line))
        if line.strip(BLANKS) and not line.startswith("#"):
            break
    everything = chain(opening, lines)
    if opening and treebank.looks_like_conllu(opening[-1][1].lstrip()):
        texts = (line for _, line in everything)
        yield from (_read(each)[0] for each in treebank.parse_conllu(texts, input_name(path)))
    else:
        yield from (from_text(line, place) for place, line in everything if line.strip(BLANKS))


def read_examples(path: PathLike) -> list[Example]:
    """A treebank's sentences, with the head bunsetsu of each bunsetsu."""
    examples = []
    for annotated in treebank.read_treebank(path, annotated=True):
        sentence, groups = _read(annotated)
        if sentence.parts:
            group_of = {word.id: index for index, group in enumerate(groups) for word in group}
            examples.append(Example(sentence, [_gold_head(group, group_of) for group in groups]))
    return examples


def _gold_head(group: list[treebank.Word], group_of: dict[int, int]) -> int | None:
    own = group_of[group[0].id]
    leaving = [word for word in group if group_of.get(word.head or 0) != own]
    heads = [word.head for word in leaving if word.upos != "PUNCT"] or [w.head for w in leaving]
    return None if 0 in heads else group_of[heads[-1] or 0]


def _read(sentence: treebank.Sentence) -> tuple[JapaneseSentence, list[list[treebank.Word]]]:
    rows: list[list[treebank.Word]] = []
    groups: list[list[Morpheme]] = []
    has_long_units = True
    for row in sentence.words:
        notes = row.notes
        label, long_unit = notes.get("BunsetuBILabel"), notes.get("LUWPOS")
        if label not in ("B", "I"):
            cause = "MISC needs BunsetuBILabel=B or I, as in UD Japanese; or give plain text"
            raise ParsegateError(cause, sentence.locate(row))
        if not long_unit and row.xpos.isascii():
            cause = "needs a UniDic part of speech, in XPOS or as LUWPOS in MISC"
            raise ParsegateError(cause, sentence.locate(row))
        if label == "B" or not groups:
            rows.append([])
            groups.append([])
        has_long_units &= bool(long_unit)
        pos = _nfc(row.xpos)
        role = long_unit.partition("-")[0] if long_unit else role_of(pos)
        rows[-1].append(row)
        groups[-1].append(Morpheme(_nfc(row.form), _nfc(_base_form(row, notes)), pos, role))
    text = "".join([word.surface for group in groups for word in group])
    if not has_long_units:
        groups = [with_long_units(group) for group in groups]
    parts = [sentence_of(groups)] if len(text) <= MAX_CHARACTERS else []
    for _, line in sentence.others:
        written = _nfc(line.removeprefix(_TEXT_COMMENT))
        if line.startswith(_TEXT_COMMENT) and without_blanks(written) == without_blanks(text):
            text = written
    return JapaneseSentence(text, parts, sentence.location, sentence), rows


def _base_form(row: treebank.Word, notes: dict[str, str | None]) -> str:
    """The base form as written (いる), where LEMMA may hold UniDic's lexeme (居る)."""
    info = notes.get("UnidicInfo") or ""
    fields = next(csv.reader([info[:1000].replace("\r", "")]), [])
    if len(fields) > 3 and fields[3]:
        return fields[3]
    return row.form if row.lemma == "_" else row.lemma
