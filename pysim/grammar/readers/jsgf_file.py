"""One JSGF file: its tokens, its outline of imports and rules, and the files that it names."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pysim.grammar.source import GrammarSource

_TOKEN = re.compile(
    r"""(?: (?P<skip> \s+ | //[^\n]* | /\*.*?\*/ )
          | (?P<word> [^\s;=|*+<>()\[\]{}"/] (?:[^\s;=|*+<>()\[\]{}"/]++ | /(?![/*]))*+ )
          | (?P<rule> <[^\n<>]++> )
          | (?P<bar> \| )
          | (?P<end> ; )
          | (?P<bracket> [()\[\]] )
          | (?P<repeat> [*+] )
          | (?P<quoted> "(?:[^"\\\n]++|\\.)*+" )
          | (?P<tag> \{(?:[^}\\]++|\\.)*+\} )
          | (?P<weight> /(?!\*)[^/\n]++/ )
          | (?P<equals> = )
          | (?P<stray> /\* | . )
        ) \s*""",
    re.VERBOSE | re.DOTALL,
)
_HEADER = re.compile(r"(?:\s|//[^\n]*+|/\*.*?\*/)*+#\s*JSGF\b[^;\n]*;?", re.IGNORECASE | re.DOTALL)
# A body with no quote, tag or comment, and no ';' in a rule name, is passed over in one step.
_PLAIN_BODY = re.compile(r'(?:[^;="{/<]++|<[^\n<>;]++>)*+;')
_JAVA_ESCAPE = re.compile(r"\\\\|\\u++([0-9A-Fa-f]{4})")
_GRAMMAR_NAME = re.compile(r"[\w$-]++(?:\.[\w$-]++)*+")
_STRAY_HINTS = {
    '"': "this quote is not closed on its line",
    "{": "this tag is not closed by '}'",
    "/*": "this comment is not closed by '*/'",
    "/": "expected a weight such as /2.5/; a word that begins with '/' needs quotes",
    "<": "this rule name is not closed by '>' on its line",
}
_SUFFIXES = (".gram", ".jsgf", ".jsg")


class JsgfToken(NamedTuple):
    kind: str
    text: str
    offset: int


class JsgfRule(NamedTuple):
    offset: int
    body: int  # the offset of the first token after `=`
    is_public: bool


class JsgfFile:
    def __init__(self, source: GrammarSource) -> None:
        self.source = source
        self.name = source.stem
        self.imports: list[JsgfToken] = []
        self.definitions: dict[str, JsgfRule] = {}
        header = _HEADER.match(source.text)
        self._tokens = self.tokens(header.end() if header else 0)
        while (token := next(self._tokens)).kind != "eof":
            if token.kind != "end":  # pocketsphinx passes over a stray ';'
                self._read_statement(token)

    def tokens(self, offset: int) -> Iterator[JsgfToken]:
        for match in _TOKEN.finditer(self.source.text, offset):
            kind = match.lastgroup or ""
            if kind == "stray":
                message = _STRAY_HINTS.get(match[kind], f"unexpected {match[kind]!r}")
                raise self.source.error(message, match.start())
            if kind != "skip":
                text, offset = match[kind], match.start()
                text = self._unescaped(text, offset) if "\\u" in text else text
                yield tuple.__new__(JsgfToken, (kind, text, offset))  # twice as quick as a call
        yield JsgfToken("eof", "", len(self.source.text.rstrip()))

    def body(self, rule: JsgfRule) -> list[JsgfToken]:
        return list(itertools.takewhile(lambda token: token.kind != "end", self.tokens(rule.body)))

    def end_of(self, token: JsgfToken) -> int:
        """Its text is shorter than that in the file if it had escapes."""
        match = _TOKEN.match(self.source.text, token.offset)
        assert match
        return match.end(token.kind)

    def _unescaped(self, text: str, offset: int) -> str:
        """Java's `\\u00e9`, which Sphinx-4 reads. A character past U+FFFF takes two."""
        units = _JAVA_ESCAPE.sub(lambda each: chr(int(each[1], 16)) if each[1] else each[0], text)
        try:
            return units.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeDecodeError:
            raise self.source.error("this escape is half of a surrogate pair", offset) from None

    def find(self, grammar: str) -> Path | None:
        """The file of another grammar: in its package's folder, or beside this one."""
        if not _GRAMMAR_NAME.fullmatch(grammar):
            return None
        folder = Path(self.source.name).parent
        *package, simple = grammar.split(".")
        stems = [Path(*package, simple), Path(grammar), Path(simple)]
        own_package = tuple(self.name.split(".")[:-1])
        if own_package and folder.absolute().parts[-len(own_package) :] == own_package:
            stems.insert(0, Path(*[".."] * len(own_package), *package, simple))
        paths = (Path(f"{folder / stem}{suffix}") for stem in stems for suffix in _SUFFIXES)
        # Unlike Path.is_file, this takes a name that is too long for one that is not there.
        return next(filter(os.path.isfile, paths), None)

    def _expect(self, kind: str, what: str, token: JsgfToken | None = None) -> JsgfToken:
        token = token or next(self._tokens)
        if token.kind != kind:
            found = repr(token.text) if token.text else "the end of the file"
            raise self.source.error(f"expected {what}, found {found}", token.offset)
        return token

    def _read_statement(self, first: JsgfToken) -> None:
        if first.text == "grammar":
            self.name = self._expect("word", "the grammar's name").text
            self._expect("end", "';'")
        elif first.text == "import":
            self.imports.append(self._expect("rule", "<grammar.rule> or <grammar.*>"))
            self._expect("end", "';'")
        else:
            is_public = first.text == "public"
            head = None if is_public else first
            head = self._expect("rule", "a rule such as '<name> = word;'", head)
            self._read_rule(head, is_public)

    def _read_rule(self, head: JsgfToken, is_public: bool) -> None:
        name = head.text[1:-1]
        if name in ("NULL", "VOID"):
            raise self.source.error(f"{head.text} is built in and cannot be defined", head.offset)
        if "." in name:
            raise self.source.error("a rule's own name cannot hold a '.'", head.offset)
        if name in self.definitions:
            line = self.source.locate(self.definitions[name].offset).line
            raise self.source.error(f"{head.text} is already defined on line {line}", head.offset)
        body = self._expect("equals", f"'=' after {head.text}").offset + 1
        self.definitions[name] = JsgfRule(head.offset, body, is_public)
        if plain := _PLAIN_BODY.match(self.source.text, body):
            self._tokens = self.tokens(plain.end())
            return
        last = next(token for token in self._tokens if token.kind in ("end", "equals", "eof"))
        if last.kind != "end":
            raise self.source.error(f"the rule {head.text} is not ended by ';'", head.offset)
