"""GBNF, the grammar format of llama.cpp."""

from __future__ import annotations

import re
import string
from typing import ClassVar

from pysim.errors import ParsegateError
from pysim.grammar.expressions import tree, utf8
from pysim.grammar.readers.layout import LayoutReader
from pysim.grammar.readers.stack import Bounds
from pysim.grammar.source import GrammarSource

_NAME = r"[A-Za-z0-9_-]++"
_CHARACTER = re.compile(
    r"\\(?:x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|.)|.", flags=re.DOTALL
)
# llama.cpp knows t, r and n; the other letters and 0 are xgrammar's.
_ESCAPES = dict(zip("trnabfve0", "\t\r\n\a\b\f\v\x1b\0", strict=True))
_ESCAPES |= {mark: mark for mark in string.punctuation}
_HEX_DIGITS = {"x": 2, "u": 4, "U": 8}
_OPERATORS: dict[str, Bounds] = {"*": (0, None), "+": (1, None), "?": (0, 1)}
_BRACES = re.compile(r"\{\s*+([0-9]*+)\s*+(?:(,)\s*+([0-9]*+)\s*+)?\}")


class GbnfReader(LayoutReader):
    # Strings and classes may hold line ends, as in llama.cpp, but never the head of a rule: that
    # keeps the error for a missing quote at the right line.
    TOKEN = re.compile(
        rf"""(?: (?P<head> ^[^\S\n]*+ (?P<defined>{_NAME}) [^\S\n]*+ (?P<sign>::=) )
               | (?P<skip> [^\S\n]+ | \#.* | \n )
               | (?P<name> {_NAME} )
               | (?P<string> " (?:[^"\\\n]++ | \\. | \n(?![^\S\n]*+{_NAME}[^\S\n]*+::=))*+ " )
               | (?P<bar> \| )
               | (?P<class> \[ (?:[^\]\\\n]++ | \\. | \n(?![^\S\n]*+{_NAME}[^\S\n]*+::=))*+ \] )
               | (?P<repeat> [*+?] | \{{[^{{}}]*+\}} )
               | (?P<bracket> [()] )
               | (?P<any> \. )
               | (?P<token> !?<[^>\n]*+> )
               | (?P<stray> . )
             ) (?: (?<!\n) [^\S\n]+ )?""",
        re.VERBOSE | re.MULTILINE,
    )
    EXAMPLE = "'name ::= \"text\"'"
    STRAY_HINTS: ClassVar = {
        '"': "this quote is not closed",
        "'": "GBNF strings take double quotes",
        "[": "this '[' is not closed",
        "{": "this '{' is not closed",
        ":": "unexpected ':'; each rule must begin on a line of its own, with 'name ::='",
    }
    ALLOW_EMPTY = True

    def __init__(self, source: GrammarSource) -> None:
        super().__init__(source)
        self.classes = {".": [[(0, utf8.MAX_CODE_POINT)]]}

    def read(self) -> tree.SyntaxTree:
        self.read_rules()
        start: tree.Expression = tree.RuleReference(0, "root")
        if all(rule.name != "root" for rule in self.definitions):
            start = tree.Unsupported(0, "there is no rule 'root'; --start picks another")
        return tree.SyntaxTree(self.namespace, self.definitions, start, undefined="{!r}")

    def read_token(self, kind: str, text: str) -> None:
        stack = self.stack
        if kind == "name":
            stack.add(tree.RuleReference(stack.offset, text))
        elif kind == "string":
            stack.add(tree.Literal(stack.offset, self.string(text)))
        elif kind in ("class", "any"):
            if text not in self.classes:
                self.classes[text] = [self.char_class(text)]
            stack.add(tree.CharacterSets(stack.offset, text, self.classes[text]))
        elif kind in ("bar", "bracket"):
            stack.punctuate(text)
        elif kind == "repeat":
            stack.repeat_last(_OPERATORS.get(text) or self.braces(text))
        elif kind == "token":
            message = f"{text} names a language model's token; spell out its text in quotes"
            stack.add(tree.Unsupported(stack.offset, message))

    def braces(self, text: str) -> Bounds:
        match = _BRACES.fullmatch(text)
        if not match or not (match[1] or match[3]):
            raise self.stack.error("expected a repetition such as {3}, {2,} or {2,5}")
        return self.stack.bounds(match[1], match[3] if match[2] else match[1])

    def string(self, text: str) -> str:
        if "\\" not in text:
            return text[1:-1]
        return "".join(chr(self.code_point(c)) for c in _CHARACTER.finditer(text, 1, len(text) - 1))

    def char_class(self, text: str) -> list[utf8.Range]:
        negated = text.startswith("[^")
        characters = list(_CHARACTER.finditer(text, 1 + negated, len(text) - 1))[::-1]
        if not characters:
            raise self.stack.error("the class is empty; write \\] for a bracket in a class")
        ranges = []
        while characters:
            first = last = characters.pop()
            if len(characters) > 1 and characters[-1][0] == "-":
                _, last = characters.pop(), characters.pop()
            ranges.append((self.code_point(first), self.code_point(last)))
            if ranges[-1][0] > ranges[-1][1]:
                raise self.error_at(first, f"the range {first[0]}-{last[0]} runs backwards")
        return utf8.complement(ranges) if negated else ranges

    def code_point(self, character: re.Match[str]) -> int:
        text = character[0]
        if len(text) == 1:
            return ord(text)
        if len(text) > 2:
            if (code := int(text[2:], 16)) > utf8.MAX_CODE_POINT:
                raise self.error_at(character, f"{text} is past the last character, U+10FFFF")
            return code
        if text[1] in _HEX_DIGITS:
            raise self.error_at(character, f"{text} needs {_HEX_DIGITS[text[1]]} hex digits")
        if text[1] not in _ESCAPES:
            raise self.error_at(character, f"GBNF has no escape {text}")
        return ord(_ESCAPES[text[1]])

    def error_at(self, character: re.Match[str], message: str) -> ParsegateError:
        return self.source.error(message, self.stack.offset + character.start())
