"""A grammar over words as JSGF, keeping as much as it can of the file that it grew from."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from pysim.errors import Diagnostic, ParsegateError
from pysim.grammar.model import Grammar, Rule
from pysim.grammar.readers import grammar_from_text
from pysim.grammar.readers.jsgf_file import JsgfFile, JsgfToken
from pysim.grammar.sentences import split_words
from pysim.grammar.source import GrammarSource, read_source
from pysim.graphs import components

_PLAIN_WORD = re.compile(r"""[^\s;=|*+<>()\[\]{}"/\\]+""")
_ENCODING = re.compile(r"\A(\s*#JSGF[ \t]+[vV][0-9.]+[ \t]+)[\w-]+|\A(\s*#JSGF[ \t]+[vV][0-9.]+)")


class Written(NamedTuple):
    text: str
    warnings: list[Diagnostic]
    """One for each file whose tags and weights the text lacks."""


def as_jsgf(grammar: Grammar, new: Sequence[Rule] = ()) -> Written:
    """`new` are the grammar's last rules. If its file has the others, they are added to that."""
    speller = _Speller(grammar)
    if file := _file_to_extend(grammar, new):
        text, warnings = _edited(file, speller, new), []
    else:
        text, warnings = _whole(speller), list(_annotations_lost(grammar))
    return Written(text if text.isascii() else _ENCODING.sub(_as_utf8, text), warnings)


def _as_utf8(header: re.Match[str]) -> str:
    return f"{header[1] or header[2] + ' '}UTF-8"


def _file_to_extend(grammar: Grammar, new: Sequence[Rule]) -> JsgfFile | None:
    """The grammar's file, if that is JSGF, imports nothing, and has exactly the other rules."""
    old, start = grammar.rules[: len(grammar.rules) - len(new)], grammar.symbols[grammar.start]
    changed = {rule.lhs for rule in new}
    # The text has no place for a weight of 0 to gain a rule, nor for a choice of `--start` rules.
    if changed - {rule.lhs for rule in old} or (grammar.starts and grammar.start in changed):
        return None
    path = start.location.file
    starts = [grammar.symbols[s] for s in grammar.starts or [grammar.start]]
    with suppress(ParsegateError):
        source = GrammarSource(read_source(path), path)
        names = [symbol.name for symbol in starts if not symbol.hidden]
        written = grammar_from_text(source.text, "jsgf", name=path, start=names)
        pairs = zip(written.symbols, grammar.symbols, strict=False)
        same = (written.start, written.rules) == (grammar.start, old)
        if same and all(a == b and a.location.file == path for a, b in pairs):
            return None if (file := JsgfFile(source)).imports else file
    return None


def _annotations_lost(grammar: Grammar) -> Iterator[Diagnostic]:
    message = "the new grammar is written anew, without this file's tags and weights"
    for path in dict.fromkeys(symbol.location.file for symbol in grammar.symbols):
        with suppress(ParsegateError):  # it is not JSGF, or no file
            file = JsgfFile(GrammarSource(read_source(path), path))
            tokens = (token for rule in file.definitions.values() for token in file.body(rule))
            if first := next((t for t in tokens if t.kind in ("tag", "weight")), None):
                yield Diagnostic(file.source.locate(first.offset), message)


class _Speller:
    """Spells each helper in place, as a group, unless it needs a name to refer to itself."""

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.names: dict[int, str] = {}
        self._taken = {"NULL", "VOID"}
        self._texts = {t: _word(grammar.symbols[t].name) for t in grammar.terminals}
        self.helpers = {s for s in grammar.nonterminals if grammar.symbols[s].hidden}
        for symbol in sorted(set(grammar.nonterminals) - self.helpers):
            self.name(symbol)
        for cycle in components(sorted(self.helpers), self._inner_helpers):
            if len(cycle) > 1 or cycle[0] in self._inner_helpers(cycle[0]):
                for symbol in cycle:
                    self.name(symbol)
            else:
                self._texts[cycle[0]] = self._group(cycle[0])

    def name(self, symbol: int) -> str:
        if symbol not in self.names:
            name = re.sub(r"<(\d+)>$", r"_part\1", self.grammar.symbols[symbol].name)
            name = re.sub(r"[\s<>.]", "_", name.removesuffix(".*"))
            while name in self._taken:
                name += f"_{symbol}"
            self._taken.add(name)
            self.names[symbol], self._texts[symbol] = name, f"<{name}>"
        return self.names[symbol]

    def choices(self, symbol: int, rules: Iterable[Rule]) -> tuple[list[str], str]:
        """The alternatives, and what may follow any number of times: JSGF has no left recursion."""
        sides = [rule.rhs for rule in rules]
        tails = [self._row(side[1:]) for side in sides if side[:1] == (symbol,) and side[1:]]
        bases = [self._row(side) for side in sides if side[:1] != (symbol,)]
        return bases, f" ({' | '.join(tails)})*" if tails else ""

    def body(self, symbol: int) -> str:
        bases, loop = self.choices(symbol, self.grammar.rules_of[symbol])
        text = " | ".join(bases) or "<VOID>"
        return f"({text}){loop}" if loop else text

    def definition(self, symbol: int, public: bool = False) -> str:
        return f"{'public ' * public}<{self.name(symbol)}> = {self.body(symbol)};\n"

    def _group(self, symbol: int) -> str:
        bases, loop = self.choices(symbol, self.grammar.rules_of[symbol])
        spoken = " | ".join(base for base in bases if base != "<NULL>")
        if loop == f" ({spoken})*" and "<NULL>" not in bases:
            return f"({spoken})+"
        if not spoken:
            return (loop.strip() or "<NULL>") if bases else "<VOID>"
        return (f"[{spoken}]" if "<NULL>" in bases else f"({spoken})") + loop

    def _row(self, symbols: Sequence[int]) -> str:
        return " ".join(map(self._texts.__getitem__, symbols)) or "<NULL>"

    def _inner_helpers(self, symbol: int) -> set[int]:
        sides = (rule.rhs[rule.rhs[:1] == (symbol,) :] for rule in self.grammar.rules_of[symbol])
        return self.helpers & set().union(*sides)


def _word(word: str) -> str:
    if split_words(word) != [word]:
        raise ParsegateError(f"JSGF would read the word {word!r} as several; write a .cfg")
    return word if _PLAIN_WORD.fullmatch(word) else '"' + re.sub(r'(["\\])', r"\\\1", word) + '"'


def _whole(speller: _Speller) -> str:
    grammar = speller.grammar
    start, public = grammar.start, [grammar.start]
    sides = [rule.rhs for rule in grammar.rules_of[start]]
    if start not in speller.names and all(len(s) == 1 and s[0] in speller.names for s in sides):
        public = [symbol for (symbol,) in sides] or public
    symbols = dict.fromkeys([*public, *speller.names])
    stem = GrammarSource("", grammar.symbols[start].location.file).stem
    header = f"#JSGF V1.0;\n\ngrammar {re.sub(r'[^0-9A-Za-z_]', '_', stem) or 'learned'};\n\n"
    return header + "".join(speller.definition(s, s in public) for s in symbols)


class _Part(NamedTuple):
    """A rule's body, the inside of brackets, or else one item: an option or a repetition."""

    first: JsgfToken
    end: int
    is_item: bool = False


def _parts(file: JsgfFile, tokens: list[JsgfToken]) -> Iterator[_Part]:
    """Those of one body that may be helpers, each after all that it holds."""
    openers, item = [], tokens[0]
    for index, token in enumerate(tokens):
        if token.kind == "bracket" and token.text in "([":
            openers.append(index)
        elif token.kind == "bracket":
            opener = openers.pop()
            item = tokens[opener]
            yield _Part(tokens[opener + 1], file.end_of(tokens[index - 1]))
        elif token.kind in ("word", "quoted", "rule"):
            item = token
        if token.kind == "repeat" or (token.kind, token.text) == ("bracket", "]"):
            yield _Part(item, file.end_of(token), is_item=True)


def _helpers_of(file: JsgfFile, speller: _Speller, parts: list[_Part]) -> dict[_Part, int]:
    """Equal helpers are shared, so a further rule that holds just a part shows which it is."""
    text, probes = file.source.text, {f"part {n} of the file": p for n, p in enumerate(parts)}
    rules = (f"\n<{name}> = ({text[p.first.offset : p.end]});" for name, p in probes.items())
    probed = grammar_from_text(text + "".join(rules), "jsgf")
    numbers = {speller.grammar.symbols[symbol].name: symbol for symbol in speller.helpers}
    found = {}
    for lhs, rhs, *_ in probed.rules:
        if (part := probes.get(probed.symbols[lhs].name)) and len(rhs) == 1:
            symbol = probed.symbols[rhs[0]]
            if symbol.hidden and symbol.name in numbers:
                found[part] = numbers[symbol.name]
    return found


def _growing_parts(
    file: JsgfFile, speller: _Speller, changed: set[int]
) -> Iterator[tuple[_Part, int]]:
    """Where each of these symbols stands in the text, inner parts first."""
    bodies = {name: file.body(rule) for name, rule in file.definitions.items()}
    if changed & speller.helpers:
        parts = [part for tokens in bodies.values() for part in _parts(file, tokens)]
        latest: dict[int, int] = {}
        for part, symbol in _helpers_of(file, speller, parts).items():
            if symbol in changed and latest.get(symbol, -1) < part.first.offset:  # `((a | b))`
                latest[symbol] = part.first.offset
                yield part, symbol
    for symbol in sorted(changed - speller.helpers):
        tokens = bodies[speller.grammar.symbols[symbol].name]
        yield _Part(tokens[0], file.end_of(tokens[-1])), symbol


def _edited(file: JsgfFile, speller: _Speller, new: Sequence[Rule]) -> str:
    """Text is only ever added, so tags, weights and comments stay where they are."""
    grammar, text = speller.grammar, file.source.text
    changed = {rule.lhs for rule in new}
    endings: dict[int, str] = defaultdict(str)
    openings: Counter[int] = Counter()
    for part, symbol in _growing_parts(file, speller, changed):
        bases, loop = speller.choices(symbol, (rule for rule in new if rule.lhs == symbol))
        if symbol in speller.helpers:  # a repetition goes on after a new alternative too
            loop = speller.choices(symbol, grammar.rules_of[symbol])[1]
        weight = "/1/ " * (part.first.kind == "weight")  # if one alternative has one, all must
        endings[part.end] += "".join(f" | {weight}{base}" for base in bases)
        closers = [f"){loop}"] * bool(loop) + [")"] * part.is_item
        openings[part.first.offset] += len(closers)
        endings[part.end] += "".join(closers)
    for offset in sorted({*endings, *openings}, reverse=True):
        text = text[:offset] + endings[offset] + "(" * openings[offset] + text[offset:]

    added = [speller.definition(s) for s in speller.names if s in speller.helpers]
    if grammar.start in changed & speller.helpers:  # the choice among the public rules
        bases, loop = speller.choices(grammar.start, grammar.rules_of[grammar.start])
        old = len(grammar.rules_of[grammar.start]) - sum(r.lhs == grammar.start for r in new)
        choices = [*bases[old:], *[f"({' | '.join(bases)}){loop[:-1]}+"] * bool(loop)]
        added.append(f"public <{speller.name(grammar.start)}_more> = {' | '.join(choices)};\n")
    return text.rstrip("\n") + "\n" + "\n" * bool(added) + "".join(added)
