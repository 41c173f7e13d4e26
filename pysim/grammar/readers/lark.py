"""Lark grammars, with the language of Lark's Earley parser and its complete dynamic lexer.

There, a terminal is any text that its pattern matches whole when tried on that text alone. Ignored
text is matched once, as far as its pattern goes.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from pysim.grammar.expressions import tree
from pysim.grammar.readers.lark_file import LarkFile
from pysim.grammar.readers.size import TreeSize
from pysim.grammar.regex.parts import PatternError
from pysim.grammar.regex.rules import PatternRules
from pysim.grammar.source import GrammarSource

_Row = list[tree.Expression]


class LarkReader:
    """Where text is ignored, each rule is defined twice.

    The inner form is never empty and has ignored text only between its parts, so that its spans
    are exact. The outer form, which `--start` and other files see, allows it at both ends too.
    """

    def __init__(self, source: GrammarSource) -> None:
        self.source, self.file = source, LarkFile(source)
        self.main = tree.Namespace(source)
        self.definitions: list[tree.Definition] = []
        self.symbols: dict[str, tree.Expression] = {}
        self.rules: dict[str, list[Any]] = defaultdict(list)
        for rule in self.file.rules:
            self.rules[str(rule.origin.name)].append(rule)
        self.size = TreeSize(source)
        self.gap: _Row = []
        self.optional: set[str] = set()

    def read(self) -> tree.SyntaxTree:
        if not self.rules and not self.file.named_terminals:
            raise self.source.error("the grammar has no rules", 0)
        for terminal in self.file.terminals:
            self.symbols[terminal.name] = self.terminal(terminal)
        if ignored := [each for each in self.file.terminals if each.name in self.file.ignored]:
            options = [tree.Concatenation(0, [self.pattern(each, True)]) for each in ignored]
            loop = tree.Repeat(0, tree.Choice(0, options), 0, None)
            self.gap = [self.define("<ignored>", 0, [[loop]], tree.Namespace(self.source))]
            self.find_optional()
        homes = {}
        for name, rules in self.rules.items():
            label = str((rules[0].options and rules[0].options.template_source) or name)
            is_outer = name in self.file.names and not self.gap
            namespace = self.main if is_outer else tree.Namespace(self.source)
            homes[name] = label, self.file.offset_of(label), namespace
            self.symbols[name] = tree.RuleReference(homes[name][1], label, namespace)
        for name, (label, at, namespace) in homes.items():
            rows = [row for rule in self.rules[name] for row in self.rows(rule.expansion)]
            self.define(label, at, rows, namespace)
            if self.gap and name in self.file.names:
                margins = [[*self.gap, *row, *self.gap] for row in rows]
                margins += [self.gap] * (name in self.optional)
                self.define(name, at, [[*r, tree.NotBefore(at, None)] for r in margins], self.main)
        start: tree.Expression = tree.RuleReference(0, "start")
        if "start" not in self.rules:
            start = tree.Unsupported(0, "there is no rule 'start'; --start picks another")
        return tree.SyntaxTree(self.main, self.definitions, start)

    def define(
        self, name: str, at: int, rows: Sequence[_Row], namespace: tree.Namespace
    ) -> tree.RuleReference:
        options = [tree.Concatenation(at, row) for row in rows]
        rule = tree.Definition(at, name, options, namespace, hidden=name[0] in "_<", on_demand=True)
        self.definitions.append(rule)
        return tree.RuleReference(at, name, namespace)

    def terminal(self, terminal: Any) -> tree.Expression:
        body, name = self.pattern(terminal, False), str(terminal.name)
        if name not in self.file.named_terminals:
            return body
        return self.define(name, body.offset, [[body]], self.main)

    def pattern(self, terminal: Any, longest: bool) -> tree.Expression:
        pattern, name = terminal.pattern, str(terminal.name)
        shown, at = name, self.file.offset_of(name)
        if name not in self.file.named_terminals or name.startswith("__"):
            shown = pattern.raw or pattern.to_regexp()
            at = max(self.source.text.find(shown), 0)
        if (
            pattern.type == "str"
            and pattern.value.isascii()
            and pattern.value
            and not pattern.flags
        ):
            return tree.Literal(at, pattern.value)
        try:
            rules = PatternRules(self.main, name, at, self.definitions)
            return rules.token(pattern.to_regexp(), longest=longest)
        except PatternError as error:
            return tree.Unsupported(at, f"{shown}: {error}")
        except RecursionError:
            return tree.Unsupported(at, f"{shown} nests too deeply")

    def find_optional(self) -> None:
        """The rules that can be empty."""
        while found := [
            name
            for name, rules in self.rules.items()
            if name not in self.optional
            and any(all(symbol.name in self.optional for symbol in r.expansion) for r in rules)
        ]:
            self.optional.update(found)

    def rows(self, symbols: Sequence[Any]) -> Iterator[_Row]:
        """With ignored text, a row for each symbol that can be the first one that is not empty."""
        names = [str(symbol.name) for symbol in symbols]
        if not self.gap:
            yield list(map(self.symbol, names))
            return
        later: list[tree.Expression] = []
        for name in names:
            spaced = tree.Concatenation(self.symbol(name).offset, [*self.gap, self.symbol(name)])
            is_optional = name in self.optional
            later.append(tree.Repeat(spaced.offset, spaced, 0, 1) if is_optional else spaced)
        for index, name in enumerate(names):
            self.size.add_item(self.symbol(name).offset, len(names) - index)
            self.size.end_choice(self.symbol(name).offset)
            yield [self.symbol(name), *later[index + 1 :]]
            if name not in self.optional:
                break

    def symbol(self, name: str) -> tree.Expression:
        message = f"{name} has no pattern; what a postlexer would add cannot be parsed"
        return self.symbols.get(name) or tree.Unsupported(self.file.offset_of(name), message)
