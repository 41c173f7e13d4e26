"""ABNF, as in RFC 5234, with the case-sensitive strings of RFC 7405 and HTTP's lists."""

from __future__ import annotations

import re
from collections.abc import Iterable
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
_DOCUMENT = r"\[[^\]\s]+\]|\bRFC ?[0-9]+"
# A rule's name, alone or with no more than where to find it: `<host, see [URI], Section 3.2.2>`.
_NAMING = rf"""(?xi) < \ ? (?!(?:see|defined|as|section)\ ) (?P<name>{_NAME})
         (?: {_DOCUMENT.replace(" ", "[ ]")} | [\ ,;:.()]
           | \b (?: see|as|is|defined|specified|described|imported|in|from|of|by|per|and|also
                  | sections?|appendix|rule|above|below|[A-Z]?[0-9.]*+ ) \b(?<![\ ,;:()\]])
         )*+ >"""


class AbnfReader(LayoutReader):
    TOKEN = re.compile(
        rf"""(?: (?P<head> ^[^\S\n]*+ (?P<defined>{_NAME}) (?:\s|;.*+)*+ (?P<sign>=/?) )
               | (?P<more> ^[^\S\n]++ =/ )                                # as RFC 2812 prints it
               | (?P<skip> ^[A-Z][^\n;"<=]*\[Page\ [0-9]+\][^\S\n]*+$     # an RFC's page footer
                         | ^\f?RFC\ [0-9]+\ \ .*\ [0-9]{{4}}[^\S\n]*+$    # and header
                         | [^\S\n]+ | ;.* | \n )
               | (?P<name> {_NAME} )
               | (?P<string> (?:%[sSiI])? "[^"\n]*+" )
               | (?P<bar> / )
               | (?P<value> %[0-9A-Za-z.-]*+ )
               | (?P<repeat> [0-9]*+[*\#][0-9]*+ | [0-9]++ )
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
    }
    IGNORE_CASE = True

    def __init__(
        self, source: GrammarSource, raw_bytes: bool | None = None, wanted: Iterable[str] = ()
    ) -> None:
        """`wanted` names rules that the user asks for, which may be core rules."""
        super().__init__(source)
        self.raw_bytes = raw_bytes
        self.wanted = [name.strip("<>").lower() for name in wanted]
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
                # `DIGIT = <Defined in RFC 5234>` points to the core rule.
                if rule.sign == "=" and not isinstance(rule.options[0].items[0], tree.Prose):
                    self.redefined.add(name)
        for name in [*self.core_places, *self.wanted]:
            if name in _CORE and name not in self.redefined | self.supplied:
                self.definitions.append(self.core_rule(name))
        if self.raw_bytes is None:
            self.raw_bytes = all(s[0][1] <= 0xFF for sets in self.values.values() for s in sets)
        self.namespace.raw_bytes = self.raw_bytes
        return tree.SyntaxTree(self.namespace, self.definitions, None)

    def end_rule(self, head: re.Match[str]) -> None:
        self.expect_no_repeat()
        super().end_rule(head)

    def read_token(self, kind: str, text: str) -> None:
        if self.bounds and (kind == "repeat" or text.strip() in ("/", "=/", ")", "]")):
            self.expect_no_repeat()
        stack, bounds, self.bounds = self.stack, self.bounds, None
        if kind in ("head", "name") and text.lower() in _CORE:
            self.core_places.setdefault(text.lower(), stack.offset)
        if kind == "name":
            stack.add(tree.RuleReference(stack.offset, text), bounds)
        elif kind == "string":
            prefix, string, _ = text.split('"')
            stack.add(tree.Literal(stack.offset, string, prefix.lower() != "%s"), bounds)
        elif kind in ("bar", "more", "bracket"):
            stack.punctuate(text, bounds)
        elif kind == "value":
            stack.add(self.value(text), bounds)
        elif kind == "repeat":
            least, mark, most = text.partition("#" if "#" in text else "*")
            counts = stack.bounds(least, most if mark else least)
            self.bounds = (*counts, self.list_gap()) if mark == "#" else counts
        elif kind == "prose":
            stack.add(self.prose(" ".join(text.split())), bounds)

    def list_gap(self) -> tree.Concatenation:
        """A comma, with the white space and empty elements that RFC 9110 (5.6.1.2) allows."""
        at, blanks = self.stack.offset, [(0x09, 0x09), (0x20, 0x20)]
        before = tree.CharacterSets(at, "blank", [blanks])
        after = tree.CharacterSets(at, "blank or comma", [[*blanks, (0x2C, 0x2C)]])
        parts = [tree.Repeat(at, each, 0, None) for each in (before, after)]
        return tree.Concatenation(at, [parts[0], tree.Literal(at, ","), parts[1]])

    def prose(self, text: str) -> tree.Prose:
        naming, document = re.fullmatch(_NAMING, text), re.search(_DOCUMENT, text, re.IGNORECASE)
        name = naming["name"] if naming else ""
        if name.lower() in _CORE:
            self.core_places.setdefault(name.lower(), self.stack.offset)
        return tree.Prose(self.stack.offset, text, name, document[0] if document else "")

    def expect_no_repeat(self) -> None:
        if self.bounds:
            raise self.stack.error("in ABNF a repetition goes before what it repeats: 1*DIGIT")

    def value(self, text: str) -> tree.CharacterSets:
        if text not in self.values:
            self.stack.size.add_item(self.stack.offset, text.count("."))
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
