"""Plain rules from a syntax tree.

Symbols are numbered, and helpers named, in the order of the text. Build IDs depend on both.
"""

from __future__ import annotations

import dataclasses
from collections import defaultdict
from collections.abc import Generator, Sequence
from functools import cached_property
from typing import Any

from pysim.errors import Location, ParsegateError
from pysim.grammar.expressions import tree, utf8
from pysim.grammar.expressions.builder import NO_ORIGINS, Builder, Run
from pysim.grammar.expressions.linking import Linker, LinkError
from pysim.grammar.expressions.repeats import listed, repeat
from pysim.grammar.model import Alphabet, Grammar, Rule, Symbol
from pysim.grammar.source import suggest
from pysim.grammar.trimming import trimmed
from pysim.graphs import closure

_LONGEST_INLINED = 64  # a longer group becomes a helper, or deep nesting would copy it often
_CHARGED_AT_ONCE = 64  # symbols

_COMPOUND = (tree.Repeat, tree.Concatenation, tree.Choice)

_Choices = dict[Run, Location]
_Step = Generator[tree.Repeat | tree.Concatenation | tree.Choice, Any, Run]


def make_rules(
    *files: tree.SyntaxTree, starts: Sequence[str] = (), exclude: Sequence[tuple[str, str]] = ()
) -> Grammar:
    """The grammar of the first file, which may draw on the others."""
    return _RuleMaker(files).grammar(starts, exclude)


class _RuleMaker:
    def __init__(self, files: Sequence[tree.SyntaxTree]) -> None:
        self.files, self.syntax = files, files[0]
        self.plain = all(file.plain for file in files)
        self.needs_linking = len(files) > 1 or not self.plain
        self.namespace = self.syntax.main
        self.within: tree.Definition | None = None
        self.builder = Builder(self.namespace.source)
        self.symbols: dict[tuple[tree.Namespace, str], int] = {}
        self.spellings: defaultdict[tree.Namespace, dict[str, int]] = defaultdict(dict)
        self.own_rules: dict[int, None] = {}
        self.first_meanings: dict[int, _Choices] = {}  # of the definitions made with `=`
        self.rivals: list[tuple[int, str, Location, _Choices, _Choices]] = []
        self.has_repeats = False
        self.guards: dict[int, Run | None] = {}
        self.guard_of: dict[Run | None, int] = {}
        self.character_sets: dict[tuple[tree.Namespace, str], Run] = {}
        self.plain_rules: dict[tuple[int, Run], Rule] = {}

    @cached_property
    def linker(self) -> Linker:
        return Linker(self.files)

    def grammar(self, names: Sequence[str], exclude: Sequence[tuple[str, str]]) -> Grammar:
        syntax, builder = self.syntax, self.builder
        for name in syntax.declared:
            self.symbol(name, syntax.main)
        for file in self.files:
            for definition in file.definitions:
                if not self.needs_linking or self.linker.is_needed(definition):
                    self.define(definition)
        self.namespace, builder.source = syntax.main, syntax.main.source
        starts = list(dict.fromkeys(self.named(name, "to start from") for name in names))
        start = self.start(starts)
        pairs = [(self.named(a, "to narrow"), self.named(b, "to exclude")) for a, b in exclude]
        roots = [start, *(without for _, without in pairs)]
        self.check_defined(roots)
        notes = (
            *(note for file in self.files for note in file.notes),
            *builder.check_in_use(roots),
        )
        rules = tuple(self.plain_rules.values()) if self.plain else builder.rules()
        alphabet = Alphabet(tuple(builder.words) if syntax.words else None)
        several = tuple(starts) if len(starts) > 1 else ()
        grammar = Grammar(tuple(builder.symbols), rules, start, alphabet, notes, several)
        if self.rivals:
            grammar = self.without_rivals(grammar, roots)
        if self.guards:
            from pysim.grammar.guards import apply_guards

            grammar = apply_guards(grammar, self.guards, roots)
        if pairs:
            return self.excluded(grammar, pairs)
        return trimmed(grammar, self.own_rules) if self.needs_linking else grammar

    def named(self, name: str, purpose: str) -> int:
        rule = self.linker.named(name, purpose)
        return self.symbol(rule.name, rule.namespace)

    def start(self, starts: list[int]) -> int:
        builder, default = self.builder, self.syntax.start
        if not starts:
            return self.atom(default)[0] if default else builder.guess_start(self.own_rules)
        if len(starts) == 1:
            return starts[0]
        builder.offset = 0
        top = builder.add("|".join(builder.symbols[s].name for s in starts), hidden=True)
        builder.choices[top] = dict.fromkeys(((s,) for s in starts), builder.location)
        certain = 1.0 if any(rule.probability for rule in self.plain_rules.values()) else None
        self.plain_rules |= {
            (top, (s,)): Rule(top, (s,), builder.location, certain) for s in starts
        }
        return top

    def check_defined(self, roots: list[int]) -> None:
        form, builder = self.syntax.undefined, self.builder
        if form and (missing := builder.first_undefined(roots)):
            hint = suggest(missing.name, (builder.symbols[s].name for s in self.own_rules))
            raise ParsegateError(
                f"{form.format(missing.name)} is undefined{hint}", missing.location
            )

    def without_rivals(self, grammar: Grammar, roots: list[int]) -> Grammar:
        from pysim.grammar.expressions.rivals import Rival, settle  # rarely needed

        in_use, notes = self.builder.reached_from(roots), list(grammar.notes)
        for rival in map(Rival._make, self.rivals):
            if rival.symbol in in_use:
                self.builder.check_in_use(symbol for run in rival.later for symbol in run)
                notes += settle(grammar, rival, is_joined=self.has_repeats)
        return dataclasses.replace(grammar, notes=tuple(notes))

    def excluded(self, grammar: Grammar, pairs: list[tuple[int, int]]) -> Grammar:
        from pysim.grammar.exclusion import Exclusion, exclude

        in_use = closure([grammar.start], grammar.children)
        rules_used = {grammar.principals[symbol] for symbol in in_use}
        spent = closure((without for _, without in pairs), grammar.children) - in_use
        for rule, _ in pairs:
            if grammar.principals[rule] not in rules_used | spent:
                name, location, *_ = grammar.symbols[rule]
                message = f"--exclude would do nothing: the start rule does not lead to {name!r}"
                raise ParsegateError(message, location)
        narrowed = exclude(grammar, map(Exclusion._make, pairs))
        # A word stays known even if no sentence has it any more.
        words = in_use & set(self.builder.words.values())
        return trimmed(narrowed, self.own_rules.keys() - spent | words)

    def symbol(self, name: str, namespace: tree.Namespace) -> int:
        spellings = self.spellings[namespace]
        if name not in spellings:
            try:
                owner = self.linker.owner(name, namespace) if self.needs_linking else None
            except LinkError as error:
                if self.plain:
                    raise ParsegateError(str(error), self.builder.location) from None
                return self.builder.fault(str(error))
            home, known = (owner.namespace, owner.name) if owner else (namespace, name)
            if (key := (home, home.key(known))) not in self.symbols:
                self.symbols[key] = self.builder.add(name)
            spellings[name] = self.symbols[key]
        return spellings[name]

    def define(self, definition: tree.Definition) -> int:
        builder, namespace, sign = self.builder, definition.namespace, definition.sign
        self.namespace, builder.source = namespace, namespace.source
        builder.offset = definition.offset
        name = self.linker.shown(definition) if self.needs_linking else definition.name
        lhs = self.symbol(definition.name, namespace)
        earlier, location = builder.symbols[lhs].location, builder.source.locate(builder.offset)
        if lhs not in builder.choices or sign == "::=":
            fields = (name, location, None, definition.hidden, NO_ORIGINS, definition.rule)
            builder.symbols[lhs] = tuple.__new__(Symbol, fields)
        if namespace is self.syntax.main and not (definition.built_in or definition.on_demand):
            self.own_rules[lhs] = None
        if self.plain:
            builder.choices[lhs] = {}
            self.add_plain_rules(lhs, definition)
            return lhs
        outer = builder.rule_name, self.within
        builder.rule_name, self.within = definition.helper_name or name, definition
        choices = self.expand(definition.options)
        builder.rule_name, self.within = outer
        if sign == "::=" and lhs in builder.choices:
            message = f"this replaces {name!r} of line {earlier.line}, as in llama.cpp"
            builder.note(lhs, message, location)
            builder.choices[lhs].clear()
        elif sign == "=" and (first := self.first_meanings.setdefault(lhs, choices)) is not choices:
            if first.keys() == choices.keys():
                self.has_repeats = True
            else:
                self.rivals.append((lhs, name, location, first, choices))
                return lhs
        builder.choices.setdefault(lhs, {}).update(choices)
        return lhs

    def add_plain_rules(self, lhs: int, definition: tree.Definition) -> None:
        """As in NLTK, rules keep the file's order, and of repeated ones the likeliest counts."""
        builder, rules, locate = self.builder, self.plain_rules, self.builder.source.locate
        words, names = builder.words, self.spellings[self.namespace]
        for option in definition.options:
            rhs = []
            item: Any
            for item in option.items:
                if type(item) is tree.Literal:
                    if (symbol := words.get(item.text)) is None:
                        builder.offset = item.offset
                        symbol = builder.word(item.text)
                elif item.namespace or (symbol := names.get(item.text)) is None:
                    builder.offset = item.offset
                    symbol = self.symbol(item.text, item.namespace or self.namespace)
                rhs.append(symbol)
            run, probability = tuple(rhs), option.probability
            rule = tuple.__new__(Rule, (lhs, run, locate(option.offset), probability))
            first = rules.setdefault((lhs, run), rule)
            if probability and (first.probability or 0) < probability:
                rules[lhs, run] = rule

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
        builder, names = self.builder, self.spellings[self.namespace]
        for option in options:
            run: list[int] = []
            charged = 0
            for item in option.items:
                if type(item) is tree.RuleReference and item.text in names and not item.namespace:
                    run.append(names[item.text])
                    continue
                if type(item) is tree.Repeat and not item.gap:  # the commonest, without a step
                    inner = item.item
                    part = (yield inner) if isinstance(inner, _COMPOUND) else self.atom(inner)
                    builder.offset = item.offset
                    part = repeat(builder, part, item.least, item.most)
                else:
                    part = (yield item) if isinstance(item, _COMPOUND) else self.atom(item)
                run += part
                if len(run) - charged > _CHARGED_AT_ONCE:
                    builder.charge(0, len(run) - charged)
                    charged = len(run)
            builder.charge(1, len(run) - charged)
            choices.setdefault(tuple(run), builder.source.locate(option.offset))
        return ()

    def compound(self, node: tree.Repeat | tree.Concatenation | tree.Choice) -> _Step:
        builder = self.builder
        if isinstance(node, tree.Repeat):
            run = (yield node.item) if isinstance(node.item, _COMPOUND) else self.atom(node.item)
            if isinstance(node.gap, _COMPOUND):
                gap = yield node.gap
                builder.offset = node.offset
                return listed(builder, run, gap, node.least, node.most)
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
            if (key := (self.namespace, node.spelling)) not in self.character_sets:
                runs = map(self.character_set, map(utf8.merge, node.sets))
                self.character_sets[key] = tuple(s for run in runs for s in run)
            return self.character_sets[key]
        if isinstance(node, tree.NotBefore):
            return (self.guard(node),)
        if isinstance(node, tree.Prose):
            return (self.prose(node),)
        if isinstance(node, tree.Unsupported):
            return (builder.fault(node.message),)
        assert isinstance(node, tree.Definition)
        return (self.define(node),)

    def guard(self, node: tree.NotBefore) -> int:
        builder = self.builder
        run = next(iter(self.expand([tree.Concatenation(0, [node.item])]))) if node.item else None
        if run not in self.guard_of:
            symbol = self.guard_of[run] = builder.add(f"<guard{len(self.guards)}>", hidden=True)
            builder.choices[symbol], self.guards[symbol] = {(): builder.location}, run
        return self.guard_of[run]

    def prose(self, node: tree.Prose) -> int:
        assert self.within
        try:
            rule = self.linker.meaning(node, self.within)
        except LinkError as error:
            return self.builder.fault(str(error))
        return self.symbol(rule.name, rule.namespace)

    def character_set(self, ranges: list[utf8.Range]) -> Run:
        builder = self.builder
        low, high = (ranges[0][0], ranges[-1][1]) if ranges else (0, 0)
        if not self.namespace.raw_bytes:
            if low > utf8.MAX_CODE_POINT:
                return (builder.fault(f"%x{low:X} is past the last character, %x10FFFF"),)
            return builder.characters(ranges)
        if high > 0xFF:
            return (builder.fault(f"%x{high:X} does not fit in a byte; leave out --bytes"),)
        return (builder.byte_class(sum(utf8.byte_mask(*each) for each in ranges)),)
