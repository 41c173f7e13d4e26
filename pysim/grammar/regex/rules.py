"""Patterns as expressions of the syntax tree."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable

from pysim.grammar.expressions import tree, utf8
from pysim.grammar.regex import parts
from pysim.grammar.regex.automaton import Automaton
from pysim.graphs import closure


class PatternRules:
    """Makes expressions at one place in a file, and adds to `definitions` those that they use."""

    def __init__(
        self, namespace: tree.Namespace, name: str, offset: int, definitions: list[tree.Definition]
    ) -> None:
        self._namespace, self._name, self._at = namespace, name, offset
        self._definitions = definitions

    def whole(self, pattern: str) -> tree.Expression:
        """What `re.fullmatch` accepts."""
        part = parts.without_outer_anchors(parts.parse(pattern))
        conditions = parts.LookAhead | parts.LookBehind | parts.AtomicGroup
        if not any(isinstance(each, conditions) for each in parts.walk(part)):
            return self._as_written(part)
        automaton = Automaton(part)
        return self._either(self._paths(automaton, 0, automaton.finals).values())

    def token(self, pattern: str, *, longest: bool = False) -> tree.Expression:
        """Any text that `re.match` takes whole; if `longest`, only where it would take no more."""
        part = parts.parse(pattern)
        if any(isinstance(each, parts.LookAhead) for each in parts.walk(part)):
            raise parts.PatternError("look-ahead, '$' and '\\b' are not supported in a terminal")
        automaton = Automaton(parts.AtomicGroup(part), is_token=True, beyond=longest)
        if 0 in automaton.finals:
            raise parts.PatternError("it matches the empty text, which no terminal may")
        ends = self._paths(automaton, 0, automaton.finals)
        for state, sequel in automaton.sequels.items():
            if state in ends and (spoilers := self._paths(automaton, sequel, automaton.spoilt)):
                guard = tree.NotBefore(self._at, self._either(spoilers.values()))
                ends[state] = self._row([ends[state], guard])
        return self._either(ends.values())

    def _as_written(self, part: parts.Part) -> tree.Expression:
        match part:
            case parts.Characters(ranges):
                return self._characters(ranges)
            case parts.Concat(items):
                return self._row(map(self._as_written, items))
            case parts.Alternation(items):
                return self._either(map(self._as_written, items))
            case parts.Repetition(item, least, most):
                return tree.Repeat(self._at, self._as_written(item), least, most)
        assert isinstance(part, parts.NamedGroup)
        options = [self._row([self._as_written(part.item)])]
        rule = tree.Definition(self._at, part.name, options, self._namespace)
        self._definitions.append(rule)
        return tree.RuleReference(self._at, part.name)

    def _paths(
        self, automaton: Automaton, entry: int, ends: Collection[int]
    ) -> dict[int, tree.Expression]:
        """For each of `ends`, the texts that lead there. Each state on the way is a helper."""
        into: dict[int, dict[int, list[utf8.Range]]] = defaultdict(lambda: defaultdict(list))
        reached = closure([entry], automaton.moves.__getitem__)
        for source in sorted(reached):
            for ranges, target in zip(automaton.classes, automaton.moves[source], strict=False):
                into[target][source] += ranges
        namespace = tree.Namespace(
            self._namespace.source, f"{self._name}<{len(self._definitions)}."
        )

        def after(state: int) -> list[list[tree.Expression]]:
            """No helper holds the empty text, so the entry stands both for that and for loops."""
            helper: tree.Expression = tree.RuleReference(self._at, f"{state}>", namespace)
            rows = [[helper]] if into[state] else []
            return [[], *rows] if state == entry else rows

        for state in sorted(closure(reached.intersection(ends), into.__getitem__)):
            options = [
                self._row([*before, self._characters(ranges)])
                for source, ranges in into[state].items()
                for before in after(source)
            ]
            rule = tree.Definition(self._at, f"{state}>", options, namespace, hidden=True)
            self._definitions.append(rule)
        found = sorted(reached.intersection(ends))
        return {state: self._either(map(self._row, after(state))) for state in found}

    def _characters(self, ranges: Iterable[utf8.Range]) -> tree.CharacterSets:
        merged = utf8.merge(ranges)
        return tree.CharacterSets(self._at, repr(merged), [merged])

    def _row(self, items: Iterable[tree.Expression]) -> tree.Concatenation:
        return tree.Concatenation(self._at, list(items))

    def _either(self, items: Iterable[tree.Expression]) -> tree.Choice:
        return tree.Choice(self._at, [self._row([item]) for item in items])
