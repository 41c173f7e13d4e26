"""NLTK's notation for a category: `VP[TENSE=?t, +AUX, AGR=[NUM=sg]]/NP`."""

from __future__ import annotations

import re

from pysim.errors import ParsegateError
from pysim.grammar.features.structures import SLASH, TYPE, Value
from pysim.grammar.sentences import normal_word
from pysim.grammar.source import LETTER, GrammarSource

MAX_DEPTH = 100  # as in NLTK

_NAME = rf"\??(?:{LETTER}|-(?!>))++"
_HEAD = re.compile(rf"\s*(?:\((?P<tag>\d+)\)\s*)?(?P<name>{_NAME})?(?P<open>\[)?")
_FEATURE = re.compile(r"""\s*(?P<sign>[+-]?)(?P<name>[^\s()<>"'=\[\],-]+)\s*""")
_LINK = re.compile(r"->\s*\((\d+)\)")
_ATOM = re.compile(r"""(?P<variable>\?\w+)|[uU]?[rR]?(?P<quoted>'[^']*'|"[^"]*")|(?P<bare>-?\w+)""")
_CONSTANT = re.compile(r"True|False|None|-?[0-9]+")
_COLLECTION = re.compile(r"""\{[\w\s,/'"]*\}|\([\w\s,/'"]*\)""")
_SPACE = re.compile(r"\s*")


class LineReader:
    """Reads the categories of one line, which share their variables. `at` moves along."""

    def __init__(self, source: GrammarSource, text: str, offset: int) -> None:
        self._source, self._offset = source, offset
        self.text, self.at = text, 0
        self._variables: dict[str, Value] = {}
        self._tagged: dict[str, Value] = {}

    @property
    def offset(self) -> int:
        return self._offset + self.at

    def error(self, message: str) -> ParsegateError:
        return self._source.error(message, self.offset)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.at):
            self.at = match.end()
        return match

    def skip(self, mark: str) -> bool:
        """Pass over white space, and then over `mark` if it is there."""
        self.take(_SPACE)
        if found := self.text.startswith(mark, self.at):
            self.at += len(mark)
        return found

    def category(self) -> tuple[str, Value]:
        self.take(_SPACE)
        head, self._tagged = _HEAD.match(self.text, self.at), {}
        if not head or not head["name"] or head["name"].startswith("?"):
            raise self.error("expected a category such as NP or NP[NUM=sg]")
        return head["name"], self._structure(0)

    def _structure(self, depth: int) -> Value:
        if depth > MAX_DEPTH:
            raise self.error(f"features nest deeper than the limit of {MAX_DEPTH}")
        head = self.take(_HEAD)
        if not head or not (head["name"] or head["open"]):
            raise self.error("expected a category or '['")
        features: dict[str, Value] = {}
        value = Value("structure", features=features)
        if head["tag"]:
            self._tagged[head["tag"]] = value
        if name := head["name"]:
            features[TYPE] = self._variable(name) if name[0] == "?" else Value("atom", repr(name))
        while head["open"] and not self.skip("]"):
            self._feature(features, depth)
            if not self.skip(",") and not self.text.startswith("]", self.at):
                raise self.error("expected ',' or ']'")
        if self.skip("/"):
            features[SLASH] = self._structure(depth + 1)
        return value

    def _feature(self, features: dict[str, Value], depth: int) -> None:
        if not (feature := self.take(_FEATURE)):
            raise self.error("expected a feature such as NUM=sg or +AUX, or ']'")
        if (name := feature["name"]) in features:
            raise self.error(f"the feature {name} is given twice")
        if feature["sign"]:
            features[name] = Value("atom", str(feature["sign"] == "+"))
        elif link := self.take(_LINK):
            if link[1] not in self._tagged:
                raise self.error(f"no earlier value in this category is marked ({link[1]})")
            features[name] = self._tagged[link[1]]
        elif self.skip("="):
            features[name] = self._value(depth)
        else:
            raise self.error(f"expected '=' after the feature {name}")

    def _value(self, depth: int) -> Value:
        self.take(_SPACE)
        if (head := _HEAD.match(self.text, self.at)) and head["open"]:
            return self._structure(depth + 1)
        if atom := self.take(_ATOM):
            if atom["variable"]:
                return self._variable(atom[0])
            return Value("atom", _constant(atom["quoted"] or atom[0]))
        if collection := self.take(_COLLECTION):
            opener, closer = collection[0][0], collection[0][-1]
            items = list(map(_constant, re.findall(r"""'[^']*'|"[^"]*"|\w+""", collection[0])))
            items = sorted(set(items)) if opener == "{" else items
            return Value("atom", opener + ",".join(items) + closer)
        if self.text.startswith(("<", "{", "("), self.at):
            what = "lambda terms" if self.text[self.at] == "<" else "sets and tuples of variables"
            raise self.error(f"{what} have no finite set of values; leave this feature out")
        raise self.error("expected a value such as sg, 3, ?n or [NUM=sg]")

    def _variable(self, name: str) -> Value:
        return self._variables.setdefault(name, Value("variable", name))


def _constant(text: str) -> str:
    if _CONSTANT.fullmatch(text):
        return re.sub(r"(?<![0-9])0+(?=[0-9])", "", text)
    return repr(normal_word(text[1:-1] if text[0] in "'\"" else text))
