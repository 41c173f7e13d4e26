"""A grammar over words as JSGF, keeping as much as it can of the file that it grew from."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from pysim.errors import ParsegateError
from pysim.grammar.model import Grammar, Rule
from pysim.grammar.readers import grammar_from_text
from pysim.grammar.readers.jsgf_file import JsgfFile
from pysim.grammar.sentences import split_words
from pysim.grammar.source import GrammarSource, read_source
from pysim.graphs import closure, components

_PLAIN_WORD = re.compile(r"""[^\s;=|*+<>()\[\]{}"/\\]+""")
_ENCODING = re.compile(r"\A(\s*#JSGF[ \t]+[vV][0-9.]+[ \t]+)[\w-]+|\A(\s*#JSGF[ \t]+[vV][0-9.]+)")


def jsgf_text(grammar: Grammar, new: Sequence[Rule] = ()) -> str:
    """`new` are the grammar's last rules. If its file has the others, they are added to that."""
    speller = _Speller(grammar)
    if file := _file_with(grammar, grammar.rules[: len(grammar.rules) - len(new)]):
        text = _edited(file, speller, new)
    else:
        text = _whole(speller)
    return text if text.isascii() else _ENCODING.sub(_as_utf8, text)


def _as_utf8(header: re.Match[str]) -> str:
    return f"{header[1] or header[2] + ' '}UTF-8"


def _file_with(grammar: Grammar, rules: Sequence[Rule]) -> JsgfFile | None:
    """The grammar's file, if that is JSGF, imports nothing, and has exactly these rules."""
    path = grammar.symbols[grammar.start].location.file
    with suppress(ParsegateError):
        source = GrammarSource(read_source(path), path)
        written = grammar_from_text(source.text, "jsgf", name=path)
        same = (written.start, written.rules) == (grammar.start, tuple(rules))
        pairs = zip(written.symbols, grammar.symbols, strict=False)
        if same and all(a == b and a.location.file == path for a, b in pairs):
            return None if (file := JsgfFile(source)).imports else file
    return None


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


def _edited(file: JsgfFile, speller: _Speller, new: Sequence[Rule]) -> str:
    """A rule gains alternatives at its end. One with a changed group is written anew."""
    grammar, text = speller.grammar, file.source.text
    changed = speller.helpers & {rule.lhs for rule in new}

    def helpers_in(symbol: int) -> set[int]:
        sides = (rule.rhs for rule in grammar.rules_of[symbol])
        return speller.helpers & set().union(*sides)

    own = {
        s: file.definitions[name] for s, name in speller.names.items() if s not in speller.helpers
    }
    for symbol, rule in sorted(own.items(), key=lambda item: -item[1].body):
        end = next(token.offset for token in file.tokens(rule.body) if token.kind == "end")
        body = text[rule.body : end]
        bases, loop = speller.choices(symbol, (each for each in new if each.lhs == symbol))
        if changed & closure(helpers_in(symbol), helpers_in):
            was = " ".join(body.split()).replace("*/", "* /")
            body = f" {speller.body(symbol)}\n    /* was: {was} */"
        elif bases or loop:
            body = _extended(file, rule.body, body, bases, loop)
        text = text[: rule.body] + body + text[end:]

    added = [speller.definition(s) for s in speller.names if s in speller.helpers]
    if grammar.start in changed:  # a choice among the public rules, which no rule of the file is
        bases, loop = speller.choices(grammar.start, grammar.rules_of[grammar.start])
        old = len(grammar.rules_of[grammar.start]) - sum(r.lhs == grammar.start for r in new)
        choices = [*bases[old:], *[f"({' | '.join(bases)}){loop[:-1]}+"] * bool(loop)]
        added.append(f"public <{speller.name(grammar.start)}_more> = {' | '.join(choices)};\n")
    return text.rstrip("\n") + "\n" + "\n" * bool(added) + "".join(added)


def _extended(file: JsgfFile, offset: int, body: str, bases: list[str], loop: str) -> str:
    """If one alternative has a weight, all need one."""
    first = next(file.tokens(offset))
    weight = "/1/ " * (first.kind == "weight")
    kept = body.rstrip() + "\n   " * ("//" in body.rstrip().rpartition("\n")[2])
    body = kept + "".join(f" | {weight}{base}" for base in bases)
    return f" ({body.lstrip(' ')}){loop}" if loop else body
