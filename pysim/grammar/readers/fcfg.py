"""NLTK's feature grammars, expanded into plain rules as far as the start rule can use them."""

from __future__ import annotations

import dataclasses
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from pysim.errors import Diagnostic
from pysim.grammar.expressions import tree
from pysim.grammar.features.expansion import Category, Expansion, Part, Production
from pysim.grammar.features.notation import LineReader
from pysim.grammar.features.structures import (
    MAX_VALUES,
    TYPE,
    TooManyValuesError,
    Value,
    freeze,
    label,
    thaw,
    unify,
)
from pysim.grammar.readers.cfg import logical_lines
from pysim.grammar.readers.size import TreeSize
from pysim.grammar.sentences import normal_word
from pysim.grammar.source import GrammarSource
from pysim.graphs import closure

_START = re.compile(r"%\s*start\s")
_WORD = re.compile(r"""'[^']*'|"[^"]*\"""")
_LONGEST_RULE = 1_000  # items


class FcfgReader:
    """`others` are further files. Their features must meet the main file's, so they are read here.

    `wanted` names the categories that are needed besides the start; None means all.
    """

    def __init__(
        self,
        source: GrammarSource,
        others: Sequence[GrammarSource] = (),
        wanted: Collection[str] | None = (),
    ) -> None:
        self.source, self.others, self.wanted = source, others, wanted
        self.namespace = tree.Namespace(source)
        self.start: Production | None = None
        self.symbols: dict[frozenset[Category], tree.RuleReference] = {}
        self.due: list[frozenset[Category]] = []

    def read(self) -> tree.SyntaxTree:
        by_name: dict[str, list[Production]] = defaultdict(list)
        for source in (self.source, *self.others):
            for production in _own_names(list(self.productions(source)), by_name):
                by_name[production.name].append(production)
        assert self.start
        roots = [n for n in by_name if self.wanted is None or n in self.wanted]
        used = closure(
            [self.start.name, *roots],
            lambda name: [child for each in by_name.get(name, ()) for child in each.children],
        )
        productions = [each for name in by_name if name in used for each in by_name[name]]
        expansion = Expansion(productions)
        choices = [self.choice("<start>", self.start, expansion)]
        for name in roots:
            bare = freeze([Value("structure", features={})])
            pattern = dataclasses.replace(by_name[name][0], structures=bare)
            choices.append(self.choice(name, pattern, expansion))
        definitions = [self.define(group, expansion) for group in self.due]  # grows meanwhile
        notes = list(self.notes(productions, by_name, is_empty=not choices[0].options))
        start, rules = tree.RuleReference(0, "<start>"), [*definitions, *choices]
        return tree.SyntaxTree(self.namespace, rules, start, words=True, plain=True, notes=notes)

    def productions(self, source: GrammarSource) -> Iterator[Production]:
        size, count = TreeSize(source), 0
        for text, offset in logical_lines(source):
            line = LineReader(source, text.replace("\0", " "), offset)
            is_start = line.take(_START)
            if not is_start and text.startswith("%"):
                raise line.error("the only directive is '%start CATEGORY'")
            name, left = line.category()
            if source is self.source and (is_start or not self.start):
                self.start = _production(name, left, [], source, offset)
            if is_start:
                if not _at_end(line):
                    raise line.error("expected one category after '%start'")
                continue
            if not line.skip("->"):
                raise line.error(f"expected '->' after {name!r}")
            for items in _choices(line):
                count += 1
                size.add_item(offset, len(items))
                size.end_choice(offset)
                yield _production(name, left, items, source, offset)
        if not count:
            raise source.error("the grammar has no rules", 0)

    def choice(self, name: str, pattern: Production, expansion: Expansion) -> tree.Definition:
        """A hidden rule for all the categories that fit a production's left side."""
        at, found = pattern.offset * (pattern.source is self.source), []
        for category in expansion.categories[pattern.name]:
            if unify(*thaw(pattern.structures[:1]), *thaw([category.features])):
                found.append(tree.Concatenation(at, [self.symbol(frozenset([category]), at)]))
        rule = tree.Definition(at, name, found, self.namespace, hidden=True, on_demand=True)
        rule.rule = "" if name == "<start>" else name
        return rule

    def symbol(self, part: Part, at: int) -> tree.Expression:
        if isinstance(part, str):
            return tree.Literal(at, part)
        if part not in self.symbols:
            first = next(iter(part))
            name = label(first.features) if len(part) == 1 else f"{first.name}<{len(self.due)}>"
            # Each has a namespace to itself, since two labels may read the same.
            self.symbols[part] = tree.RuleReference(0, name, tree.Namespace(self.source))
            self.due.append(part)
        return self.symbols[part]

    def define(self, group: frozenset[Category], expansion: Expansion) -> tree.Definition:
        first, *others = sorted(group, key=repr)
        reference, rules = self.symbols[group], list(expansion.rules(first))
        assert reference.namespace
        source, at = rules[0][0].source, rules[0][0].offset
        reference.namespace.source = source
        rows = [(at, [frozenset([each])]) for each in (first, *others)]
        options = [
            tree.Concatenation(offset, [self.symbol(part, offset) for part in row])
            for offset, row in (rows if others else [(p.offset, row) for p, row in rules])
        ]
        rule = tree.Definition(at, reference.text, options, reference.namespace)
        rule.hidden, rule.rule = bool(others), "" if others else first.name
        return rule

    def notes(
        self, productions: list[Production], defined: Collection[str], *, is_empty: bool
    ) -> Iterator[Diagnostic]:
        missing = {n: each for each in productions for n in each.children if n not in defined}
        for name, each in missing.items():
            message = f"{name!r} is undefined: it has no rule, so it matches nothing"
            yield Diagnostic(each.source.locate(each.offset), message)
        if is_empty and self.start:
            message = f"no rule builds {label(self.start.structures[0])}, so nothing is accepted"
            yield Diagnostic(self.source.locate(self.start.offset), message)


def _at_end(line: LineReader) -> bool:
    return line.skip("#") or line.at == len(line.text)


def _choices(line: LineReader) -> Iterator[list[tuple[str, Value | None]]]:
    items: list[tuple[str, Value | None]] = []
    while not _at_end(line):
        if len(items) == _LONGEST_RULE:
            raise line.error(f"one choice passes the limit of {_LONGEST_RULE:,} items")
        if line.skip("|"):
            yield items
            items = []
        elif word := line.take(_WORD):
            items.append((normal_word(word[0][1:-1]), None))
        elif line.text[line.at] in "'\"":
            raise line.error("this quote is not closed on its line")
        else:
            items.append(line.category())
    yield items


def _production(
    name: str, left: Value, items: list[tuple[str, Value | None]], source: GrammarSource, at: int
) -> Production:
    try:
        structures = freeze([left, *(value for _, value in items if value)])
    except TooManyValuesError:
        raise source.error(f"a category passes the limit of {MAX_VALUES} values", at) from None
    return Production(
        name, tuple((text, not value) for text, value in items), structures, source, at
    )


def _own_names(productions: list[Production], taken: Collection[str]) -> list[Production]:
    """A category that an earlier file defines too is renamed after its own file."""
    clashes = {p.name: f"{p.source.stem}.{p.name}" for p in productions if p.name in taken}

    def renamed(production: Production) -> Production:
        values = thaw(production.structures)
        for value in closure(values, lambda value: (value.features or {}).values()):
            if (kind := (value.features or {}).get(TYPE)) and kind.text[1:-1] in clashes:
                kind.text = repr(clashes[kind.text[1:-1]])
        return dataclasses.replace(
            production,
            name=clashes.get(production.name, production.name),
            items=tuple((t if word else clashes.get(t, t), word) for t, word in production.items),
            structures=freeze(values),
        )

    return list(map(renamed, productions)) if clashes else productions
