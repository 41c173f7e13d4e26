"""A raw sentence as a treebank's words. Unicode's word boundaries (UAX #29) cut the pieces, and
the model's vocabulary says which belong together, as `e-mail` and `U.S.` do in one treebank."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import chain, count, repeat
from operator import add
from typing import Any, cast

from pysim.errors import Location, ParsegateError
from pysim.marcus.dependency.vocabulary import Vocabulary
from pysim.marcus.reading import chunks_of
from pysim.text.treebank import Sentence, Word

_LONGEST_JOIN = 6
_ADDRESS_START = r"\w+://|www\.|[\w.+%-]+@|[\w.-]+\.(?:com|org|net|edu|gov|co\.uk)/"
_ADDRESS = re.compile(rf"(\W*+)((?:{_ADDRESS_START})(?:.*[\w/])?)(.*)")
# Unicode's words, but times, dates, rows of one sign and scripts without spaces are left whole.
_PIECE = r"""(?wsx)
    (?<=\pL\.\pL)\.(?!\.\.) | ^\.\d+\b | [.?!]+ | [:;=]-?[()] | \p{Regional_Indicator}{2}
    | ^[\#@]\pL\w*
    | ([^\w"'“”‘’()\[\]\p{Extended_Pictographic}\p{Regional_Indicator}])\1+\b
    | .+?\b (?! (?<=\w)\w | (?<=\d)[-:/]\d | (?<=\d[-:/])\d )
"""
_CLITICS = r"n['’]t|['’`´](?:s|m|d|re|ve|ll)"
_CLITIC = re.compile(_CLITICS, re.IGNORECASE)
# Where Universal Dependencies cuts though Unicode does not.
_CUT = re.compile(
    rf"({_CLITICS})(?=$|['’])|(?<=[^\W\d_])([:_]|(?-i:(?<=[a-z])\.(?=[A-Z])))(?=[^\W\d_])"
    r"|(?<=^\d{4})(-)(?=\d{4}$)|(?<=^\d)(-)(?=\d\d?$)|(?<=^\d\d)(-)(?=\d\d?$)|(?<=:\d\d)(-)"
    r"|(?<=\d)(?=(?:[ap]\.?m|k|m|mm|bn|ft)$)"
    r"|(?<=^can)(?=not$)|(?<=^gon|^wan)(?=na$)|(?<=^got)(?=ta$)"
    r"|(?:(?<=^do|^ca|^wo|^ai|^is)|(?<=^did|^was)|(?<=^does)|(?<=^[cw]ould))(?=nt$)"
    r"|(?<=^i)(?=m$|ve$)|(?<=^that|^what)(?=s$)",
    re.IGNORECASE,
)
_WHOLE = re.compile(
    rf"(?:[A-Za-z]\.){{2,}}|(?:[A-Z][a-z]?\.){{2,}}|[A-Z]\.|[A-Z]+&[A-Z]+|(?i:{_CLITICS})"
    r"|(?i:anti|co|counter|ex|inter|mid|multi|neo|non|post|pre|pro|re|semi|sub)-\w+"
)
_CLOSING = frozenset(')]"”')


class WordSplitter:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._words = lru_cache(1 << 16)(self._split)

    def sentence(self, text: str, number: int, location: Location | None) -> Sentence:
        if not (chunks := chunks_of(text)):
            raise ParsegateError("the sentence is empty", location)
        entries = chain(*map(self._words, chunks[:-1]), self._words(chunks[-1], True))
        # Built-in functions alone make the words twice as fast as a loop does.
        words = list(map(tuple.__new__, repeat(Word), map(add, zip(count(1)), entries)))
        comments = [(0, f"# sent_id = {number}"), (0, f"# text = {' '.join(chunks)}")]
        return Sentence(words, comments, location)

    def _split(self, chunk: str, last: bool = False) -> list[tuple[object, ...]]:
        """The columns after the ID, for each word of some text that has no spaces."""
        if address := _ADDRESS.fullmatch(chunk):
            before, middle, after = address.groups()
            if after.startswith(")") and middle.count("(") > middle.count(")"):
                middle, after = middle + ")", after[1:]
            forms = [*self._joined(_pieces(before)), middle, *self._joined(_pieces(after))]
        elif chunk.isalpha() and not _CUT.search(chunk):
            forms = [chunk]
        else:
            forms = list(self._joined(_pieces(chunk)))
        # An abbreviation gives its last stop to the sentence that it ends.
        if last and self._knows(".") and re.search(r"\w\.$", forms[-1]):
            forms[-1:] = forms[-1][:-1], "."
        notes = ["SpaceAfter=No"] * (len(forms) - 1) + ["_"]
        return [Word(0, form, misc=note)[1:] for form, note in zip(forms, notes, strict=True)]

    def _joined(self, pieces: list[str]) -> Iterator[str]:
        start = 0
        while start < len(pieces):
            ends = range(min(start + _LONGEST_JOIN, len(pieces)), start + 1, -1)
            end = next((end for end in ends if self._is_word(pieces[start:end])), start + 1)
            yield "".join(pieces[start:end])
            start = end

    def _is_word(self, pieces: list[str]) -> bool:
        text = "".join(pieces)
        if _WHOLE.fullmatch(text):
            return True
        # A treebank has a few such words as `it's` and `.)` by mistake.
        apart = _CLITIC.fullmatch(pieces[-1]) or (pieces[0] in ".?!" and pieces[-1] in _CLOSING)
        return not (apart or text.isalnum()) and self._knows(text)

    def _knows(self, form: str) -> bool:
        return self.vocabulary.normal_form(form) in self.vocabulary.word_numbers


def _pieces(chunk: str) -> list[str]:
    return [part for piece in _find_pieces()(chunk) for part in _CUT.split(piece[0]) if part]


@cache
def _find_pieces() -> Callable[[str], Iterator[Any]]:
    import regex

    return cast(Callable[[str], Iterator[Any]], regex.compile(_PIECE).finditer)
