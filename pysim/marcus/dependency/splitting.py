"""A raw sentence as a treebank's words. syntok cuts the pieces, and the model's vocabulary says
which belong together, as `e-mail` and `U.S.` do in one treebank and `o'clock` in another."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache

from pysim.errors import Location, ParsegateError
from pysim.marcus.dependency.vocabulary import Vocabulary
from pysim.marcus.reading import chunks_of
from pysim.text.treebank import Sentence, Word

_LONGEST_JOIN = 6
_ADDRESS = re.compile(r"(\W*+)((?:\w+://|www\.|[\w.+-]+@)(?:.*[\w/])?)(.*)")
# Where Universal Dependencies cuts though syntok does not, and then the reverse.
_CUT = re.compile(
    r"(?<=[^\W\d])(/)(?=[^\W\d])|(--+|\.\.+|[–—…%])|(?<=^\d{4})(-)(?=\d{4}$)"
    r"|(?<=\d)(-)(?=\d\d?$)|(?<=\d)(?=(?:[ap]\.?m|k|m|bn|ft)$)"
    r"|(?<=^can)(?=not$)|(?<=^gon|^wan)(?=na$)|(?<=^do|^ca)(?=nt$)|(?<=^i)(?=m$)",
    re.IGNORECASE,
)
_WHOLE = re.compile(
    r"\w+|[.?!]+|([^\w\"'“”‘’()\[\]])\1+|(?:[A-Za-z]\.){2,}|[A-Z]\.|(?:anti|co|non|pre|re)-\w+"
)
# With an apostrophe or a soft hyphen inside, as in `O'Neil` and `ma'am`.
_BRIDGED = re.compile(r"[^\W\d]+(?:['’\xad][^\W\d]+)+")
_CLITIC = re.compile(r"n['’]t|['’](?:s|m|d|re|ve|ll)", re.IGNORECASE)
_CAPITAL_NEGATION = re.compile(r"(?<=[A-Z])N['’]T\b")  # syntok knows only `n't`
_CLOSING = frozenset(')]"”')


class WordSplitter:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._words = lru_cache(1 << 16)(self._split)

    def sentence(self, text: str, number: int, location: Location | None) -> Sentence:
        if not (chunks := chunks_of(text)):
            raise ParsegateError("the sentence is empty", location)
        entries = [entry for chunk in chunks[:-1] for entry in self._words(chunk, False)]
        entries += self._words(chunks[-1], True)
        words = [tuple.__new__(Word, (n, *entry)) for n, entry in enumerate(entries, 1)]
        comments = [(0, f"# sent_id = {number}"), (0, f"# text = {' '.join(chunks)}")]
        return Sentence(words, comments, location)

    def _split(self, chunk: str, last: bool) -> list[tuple[object, ...]]:
        """The columns after the ID, for each word of some text that has no spaces."""
        if address := _ADDRESS.fullmatch(chunk):
            before, middle, after = address.groups()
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
        if text.isalnum():  # syntok cuts before the capital in `McCain`
            return all(piece[0].isupper() for piece in pieces[1:]) and not _CUT.search(text)
        if _WHOLE.fullmatch(text) or (
            _BRIDGED.fullmatch(text) and not any(map(_CLITIC.fullmatch, pieces))
        ):
            return True
        # A treebank has a few such words as `it's` and `.)` by mistake.
        apart = _CLITIC.fullmatch(pieces[-1]) or (pieces[0] in ".?!" and pieces[-1] in _CLOSING)
        return not apart and self._knows(text)

    def _knows(self, form: str) -> bool:
        return self.vocabulary.normal_form(form) in self.vocabulary.word_numbers


def _pieces(chunk: str) -> list[str]:
    if negation := _CAPITAL_NEGATION.search(chunk):
        before, after = chunk[: negation.start()], chunk[negation.end() :]
        return [*_cut(before), negation[0], *_cut(after)]
    return _cut(chunk)


def _cut(chunk: str) -> list[str]:
    if not any(map(str.isalnum, chunk)):
        return list(chunk)
    return [part for piece in _tokeniser()(chunk) for part in _CUT.split(piece) if part]


@cache
def _tokeniser() -> Callable[[str], list[str]]:
    from syntok.tokenizer import Tokenizer

    split = Tokenizer(emit_hyphen_or_underscore_sep=True, replace_not_contraction=False).split
    return lambda chunk: [token.value for token in split(chunk)]
