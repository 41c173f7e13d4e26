"""ABNF, as in RFC 5234, with the case-sensitive strings of RFC 7405."""

from __future__ import annotations

import re
from typing import ClassVar

from pysim.grammar.expressions import tree, utf8
from pysim.grammar.readers.layout import LayoutReader
from pysim.grammar.readers.stack import Bounds
from pysim.grammar.source import GrammarSource

# RFC 5234, appendix B.1. LWSP is any number of its choices.
_CORE = {
    "alpha": "%x41-5A / %x61-7A", "bit": "%x30-31", "char": "%x01-7F", "cr": "%x0D",
    "crlf": "cr lf", "ctl": "%x00-1F / %x7F", "digit": "%x30-39", "dquote": "%x22",
    "hexdig": "digit / %x41-46 / %x61-66", "htab": "%x09", "lf": "%x0A", "lwsp": "wsp / crlf wsp",
    "octet": "%x00-FF", "sp": "%x20", "vchar": "%x21-7E", "wsp": "sp / htab",
}  # fmt: skip
_NAME = r"[A-Za-z][A-Za-z0-9_-]*+"
_BASES = {"b": (2, "[01]+"), "d": (10, "[0-9]+"), "x": (16, "[0-9a-f]+")}
_LONGEST_VALUE = 64  # digits


class AbnfReader(LayoutReader):
    TOKEN = re.compile(
        rf"""(?: (?P<head> ^[^\S\n]*+ (?P<defined>{_NAME}) (?:\s|;.*+)*+ (?P<sign>=/?) )
               | (?P<skip> ^[A-Z][^\n;"<=]*\[Page\ [0-9]+\][^\S\n]*+$     # an RFC's page footer
                         | ^\f?RFC\ [0-9]+\ \ .*\ [0-9]{{4}}[^\S\n]*+$    # and header
                         | [^\S\n]+ | ;.* | \n )
               | (?P<name> {_NAME} )
               | (?P<string> (?:%[sSiI])? "[^"\n]*+" )
               | (?P<bar> / )
               | (?P<value> %[0-9A-Za-z.-]*+ )
               | (?P<repeat> [0-9]*+\*[0-9]*+ | [0-9]++ )
               | (?P<bracket> [()\[\]] )
               | (?P<prose> < (?:[^>\n] | \n(?![^\S\n]*+{_NAME}[^\S\n]*+=))*+ > )
               | (?P<stray> . )
             ) (?: (?<!\n) [^\S\n]+ )?""",
        re.VERBOSE | re.MULTILINE,
    )
    EXAMPLE = "'name = \"text\"'"
    STRAY_HINTS: ClassVar = {
        '"': "this quote is not closed on its line",
        "'": "ABNF strings take double quotes",
        "<": "this prose value is not closed by '>'",
        "|": "ABNF separates choices with '/', not '|'",
        "=": "unexpected '='; each rule must begin on a line of its own",
        "#": "'#' is HTTP's list notation, not ABNF; write 1#x as x *(OWS \",\" OWS x)",
    }
    IGNORE_CASE = True

    def __init__(self, source: GrammarSource) -> None:
        super().__init__(source)
        self.bounds: Bounds | None = None
        self.values: dict[str, list[list[utf8.Range]]] = {}
        self.core_places: dict[str, int] = {}  # where a core name is defined, or else first used
        self.redefined: set[str] = set()  # with `=`, not `=/`
        self.supplied: set[str] = set()

    def read(self) -> tree.SyntaxTree:
        self.read_rules()
        for rule in reversed(self.definitions):
            if (name := rule.name.lower()) in _CORE:
                self.core_places[name] = rule.offset
                self.redefined.update([name] if rule.sign == "=" else [])
        wanted = None if self.source.start is None else self.source.start.strip("<>").lower()
        for name in [*self.core_places, wanted or ""]:
            if name in _CORE and name not in self.redefined | self.supplied:
                self.definitions.append(self.core_rule(name))
        start = None if wanted is None else tree.RuleReference(0, wanted)
        return tree.SyntaxTree(self.namespace, self.definitions, start)

    def end_rule(self, head: re.Match[str]) -> None:
        self.expect_no_repeat()
        super().end_rule(head)

    def read_token(self, kind: str, text: str) -> None:
        if kind == "repeat" or text in ("/", ")", "]"):
            self.expect_no_repeat()
        stack, bounds, self.bounds = self.stack, self.bounds, None
        if kind in ("head", "name") and text.lower() in _CORE:
            self.core_places.setdefault(text.lower(), stack.offset)
        if kind == "name":
            stack.add(tree.RuleReference(stack.offset, text), bounds)
        elif kind == "string":
            prefix, string, _ = text.split('"')
            stack.add(tree.Literal(stack.offset, string, prefix.lower() != "%s"), bounds)
        elif kind in ("bar", "bracket"):
            stack.punctuate(text, bounds)
        elif kind == "value":
            stack.add(self.value(text), bounds)
        elif kind == "repeat":
            least, star, most = text.partition("*")
            self.bounds = stack.bounds(least, most if star else least)
        elif kind == "prose":
            prose = " ".join(text.split())
            message = f"the prose value {prose} cannot be parsed; replace it with rules"
            stack.add(tree.Unsupported(stack.offset, message), bounds)

    def expect_no_repeat(self) -> None:
        if self.bounds:
            raise self.stack.error("in ABNF a repetition goes before what it repeats: 1*DIGIT")

    def value(self, text: str) -> tree.CharacterSets:
        if text not in self.values:
            values = self.read_values(text)
            ranges = [(values[0], values[1])] if "-" in text else zip(values, values, strict=True)
            self.values[text] = [[each] for each in ranges]
        return tree.CharacterSets(self.stack.offset, text, self.values[text])

    def read_values(self, text: str) -> list[int]:
        base, digits = _BASES.get(text[1:2].lower(), (0, ""))
        parts = text[2:].lower().split("-" if text.count("-") == 1 else ".")
        if not base or not all(re.fullmatch(digits, part) for part in parts):
            raise self.stack.error(
                f'{text!r} is not a value such as %x41, %d13.10, %x30-39 or %s"Text"'
            )
        if max(map(len, parts)) > _LONGEST_VALUE:
            raise self.stack.error("the value is too large")
        values = [int(part, base) for part in parts]
        if "-" in text and values[0] > values[1]:
            raise self.stack.error(f"the range {text} runs backwards")
        return values

    def core_rule(self, name: str) -> tree.Definition:
        """A core rule keeps its meaning where the grammar redefines a part of it."""
        self.supplied.add(name)
        offset = self.stack.offset = self.core_places.get(name, self.stack.offset)
        options = [
            tree.Concatenation(offset, list(map(self.core_part, choice.split())))
            for choice in _CORE[name].split("/")
        ]
        if name == "lwsp":
            loop = tree.Repeat(self.stack.offset, tree.Choice(self.stack.offset, options), 0, None)
            options = [tree.Concatenation(offset, [loop])]
        rule = tree.Definition(offset, self.core_name(name), options, self.namespace, built_in=True)
        rule.hidden = name in self.redefined
        if name == "octet":  # build IDs rest on this name
            rule.helper_name = self.definitions[-1].name
        return rule

    def core_part(self, part: str) -> tree.Expression:
        if part in self.supplied:
            return tree.RuleReference(self.stack.offset, self.core_name(part))
        return self.core_rule(part) if part in _CORE else self.value(part)

    def core_name(self, name: str) -> str:
        return name.upper() + "<core>" * (name in self.redefined)
