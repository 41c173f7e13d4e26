"""Plain rules from a syntax tree.

Symbols are numbered, and helpers named, in the order of the text. Build IDs depend on both.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator
from typing import Any, cast

from pysim.errors import Location, ParsegateError
from pysim.grammar.expressions import tree, utf8
from pysim.grammar.expressions.builder import Builder, Run
from pysim.grammar.expressions.repeats import repeat
from pysim.grammar.model import Alphabet, Grammar, Rule, Symbol
from pysim.grammar.source import suggest

_LONGEST_INLINED = 64  # a longer group becomes a helper, or deep nesting would copy it often

_COMPOUND = (tree.Repeat, tree.Concatenation, tree.Choice)

_Choices = dict[Run, Location]
_Step = Generator[tree.Repeat | tree.Concatenation | tree.Choice, Any, Run]


def make_rules(syntax: tree.SyntaxTree, *, raw_bytes: bool = False) -> Grammar:
    """With `raw_bytes`, a character set holds bytes, not characters to be written as UTF-8."""
    return _RuleMaker(syntax, raw_bytes).grammar()


class _RuleMaker:
    def __init__(self, syntax: tree.SyntaxTree, raw_bytes: bool) -> None:
        self.syntax = syntax
        self.raw_bytes = raw_bytes
        self.namespace = syntax.main
        self.builder = Builder(syntax.main.source)
        self.names: defaultdict[tree.Namespace, dict[str, int]] = defaultdict(dict)
        self.own_rules: dict[int, None] = {}
        self.first_meanings: dict[int, set[Run]] = {}  # of the definitions made with `=`
        self.character_sets: dict[str, Run] = {}
        self.plain_rules: dict[tuple[int, Run], Rule] = {}

    def grammar(self) -> Grammar:
        syntax, builder = self.syntax, self.builder
        for name in syntax.declared:
            self.symbol(name, syntax.main)
        for definition in syntax.definitions:
            self.define(definition)
        self.namespace, builder.source = syntax.main, syntax.main.source
        start = self.atom(syntax.start)[0] if syntax.start else builder.guess_start(self.own_rules)
        own_names = (builder.symbols[symbol].name for symbol in self.own_rules)
        if (chosen := builder.source.start) is not None and start not in builder.choices:
            message = f"there is no rule {chosen!r} to start from{suggest(chosen, own_names)}"
            raise ParsegateError(message, Location(builder.source.name))
        if syntax.undefined and (missing := builder.first_undefined(start)):
            name, hint = syntax.undefined.format(missing.name), suggest(missing.name, own_names)
            raise ParsegateError(f"{name} is undefined{hint}", missing.location)
        if syntax.plain:
            rules, words = tuple(self.plain_rules.values()), tuple(builder.words)
            return Grammar(tuple(builder.symbols), rules, start, Alphabet(words))
        return builder.finish(start, self.own_rules, words=syntax.words)

    def symbol(self, name: str, namespace: tree.Namespace) -> int:
        names, key = self.names[namespace], name.lower() if namespace.ignore_case else name
        if key not in names:
            names[key] = self.builder.add(name)
        return names[key]

    def define(self, definition: tree.Definition) -> int:
        builder, namespace, sign = self.builder, definition.namespace, definition.sign
        self.namespace, builder.source = namespace, namespace.source
        builder.offset, name = definition.offset, namespace.prefix + definition.name
        lhs = self.symbol(definition.name, namespace)
        earlier, location = builder.symbols[lhs].location, builder.source.locate(builder.offset)
        if lhs not in builder.choices or sign == "::=":
            builder.symbols[lhs] = Symbol(name, location, None, definition.hidden)
        if namespace is self.syntax.main and not definition.built_in:
            self.own_rules[lhs] = None
        if self.syntax.plain:
            builder.choices[lhs] = {}
            self.add_plain_rules(lhs, definition)
            return lhs
        outer_name, builder.rule_name = builder.rule_name, definition.helper_name or name
        choices = self.expand(definition.options)
        builder.rule_name = outer_name
        if sign == "::=" and lhs in builder.choices:
            message = f"this replaces {name!r} of line {earlier.line}, as in llama.cpp"
            builder.note(lhs, message, location)
            builder.choices[lhs].clear()
        elif sign == "=" and self.first_meanings.setdefault(lhs, runs := set(choices)) != runs:
            # Files that join several RFCs do this. Taking both loses no sentence of either.
            message = f"{name!r} is also defined on line {earlier.line}; both count, as with '=/'"
            builder.note(lhs, message, location)
        builder.choices.setdefault(lhs, {}).update(choices)
        return lhs

    def add_plain_rules(self, lhs: int, definition: tree.Definition) -> None:
        """As in NLTK, rules keep the file's order, and of repeated ones the likeliest counts."""
        builder, rules, names = self.builder, self.plain_rules, self.names[self.namespace]
        for option in definition.options:
            rhs = []
            for item in cast("list[tree.Literal | tree.RuleReference]", option.items):
                known = builder.words if type(item) is tree.Literal else names
                rhs.append(known.get(item.text) or self.atom(item)[0])
            key, location = (lhs, tuple(rhs)), builder.source.locate(option.offset)
            rule = tuple.__new__(Rule, (*key, location, option.probability))
            if (rules.setdefault(key, rule).probability or 0) < (option.probability or 0):
                rules[key] = rule

    def expand(self, options: list[tree.Concatenation]) -> _Choices:
        """Each step yields a part and is sent its run, so that deep nesting never recurses."""
        choices: _Choices = {}
        steps, run = [self.add_options(options, choices)], None
        while steps:
            try:
                steps.append(self.compound(steps[-1].send(run)))
                run = None
            except StopIteration as done:
                steps.pop()
                run = done.value
        return choices

    def add_options(self, options: list[tree.Concatenation], choices: _Choices) -> _Step:
        builder = self.builder
        for option in options:
            run: list[int] = []
            for item in option.items:
                part = (yield item) if isinstance(item, _COMPOUND) else self.atom(item)
                builder.charge(0, len(part))
                run += part
            builder.charge(1, 0)
            choices.setdefault(tuple(run), builder.source.locate(option.offset))
        return ()

    def compound(self, node: tree.Repeat | tree.Concatenation | tree.Choice) -> _Step:
        builder = self.builder
        if isinstance(node, tree.Repeat):
            run = (yield node.item) if isinstance(node.item, _COMPOUND) else self.atom(node.item)
            builder.offset = node.offset
            return repeat(builder, run, node.least, node.most)
        choices: _Choices = {}
        options = node.options if isinstance(node, tree.Choice) else [node]
        yield from self.add_options(options, choices)
        builder.offset = node.offset
        run = builder.either(list(choices))
        is_long = isinstance(node, tree.Choice) and len(run) > _LONGEST_INLINED
        return (builder.helper([run]),) if is_long else run

    def atom(self, node: tree.Expression) -> Run:
        builder = self.builder
        builder.offset = node.offset
        if isinstance(node, tree.RuleReference):
            return (self.symbol(node.text, node.namespace or self.namespace),)
        if isinstance(node, tree.Literal):
            if self.syntax.words:
                return (builder.word(node.text),)
            return builder.string(node.text, node.ignore_case)
        if isinstance(node, tree.CharacterSets):
            if node.spelling not in self.character_sets:
                runs = map(self.character_set, map(utf8.merge, node.sets))
                self.character_sets[node.spelling] = tuple(s for run in runs for s in run)
            return self.character_sets[node.spelling]
        if isinstance(node, tree.Unsupported):
            return (builder.fault(node.message),)
        assert isinstance(node, tree.Definition)
        return (self.define(node),)

    def character_set(self, ranges: list[utf8.Range]) -> Run:
        builder = self.builder
        low, high = (ranges[0][0], ranges[-1][1]) if ranges else (0, 0)
        if not self.raw_bytes:
            if low > utf8.MAX_CODE_POINT:
                return (builder.fault(f"%x{low:X} is past the last character, %x10FFFF"),)
            return builder.characters(ranges)
        if high > 0xFF:
            return (builder.fault(f"%x{high:X} does not fit in a byte; leave out --bytes"),)
        return (builder.byte_class(sum(utf8.byte_mask(*each) for each in ranges)),)
