"""The user's own rules over a text, as far as the text can be read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

from pysim.forest.partial import UNFINISHED, partial_tree
from pysim.forest.tree import Tree
from pysim.grammar.model import Grammar
from pysim.graphs import closure
from pysim.pages.text import text_page
from pysim.results.result import Result
from pysim.results.text_trace import TextTrace
from pysim.wire.protocol import Status

_TEXT_SHOWN = 60
_MAX_INDENT = 40


class RuleSpan(NamedTuple):
    rule: str
    start: int
    end: int
    parent: int
    """Its place in `RuleTrace.spans`, or -1."""
    unfinished: bool
    """Whether the fault came before the rule's end."""


class RuleTrace(TextTrace):
    """One reading of the text or, if that is rejected, of the part before the fault."""

    def __init__(self, result: Result, capture: Sequence[str] = ()) -> None:
        self.result = result
        self.fields = result.fields_of(*capture)

    @cached_property
    def spans(self) -> list[RuleSpan]:
        """Those that are not empty, in reading order and parents first."""
        spans: list[RuleSpan] = []
        path = [-1]
        for part in tree.walk() if (tree := self._tree()) else ():
            if part is None:
                path.pop()
            elif isinstance(part, Tree):
                if part.start < part.end:
                    name = part.label.removesuffix(UNFINISHED)
                    spans.append(RuleSpan(name, part.start, part.end, path[-1], name != part.label))
                path.append(len(spans) - 1)
        return spans

    def _tree(self) -> Tree | None:
        result, rejection = self.result, self.result.rejection
        if not rejection:
            return result.tree
        before = result.encoded._replace(sentence=result.encoded.sentence[: rejection.position])
        if rejection.could_end:
            return Result(result.grammar, before, Status.ACCEPT).tree
        return partial_tree(result.grammar, before.sentence)

    def lines(self) -> Iterator[str]:
        """An outline without the rules of single tokens, and then the verdict."""
        result, classes = self.result, _token_classes(self.result.grammar)
        depths = {-1: -1}
        for place, (rule, start, end, parent, unfinished) in enumerate(self.spans):
            depth = depths[place] = depths[parent] + 1
            if rule not in classes or parent < 0:
                text = result.text_of(start, min(end - start, _TEXT_SHOWN))
                notes = "..." * (end - start > _TEXT_SHOWN) + " (unfinished)" * unfinished
                yield f"{'  ' * min(depth, _MAX_INDENT)}{rule} [{start}:{end}]: {text}{notes}"
        for field in self.fields:
            yield f"field {field.rule} [{field.start}:{field.start + field.length}]: {field.text}"
        yield self.verdict

    def to_html(self, step: int | None = None) -> str:
        """It opens at token `step`, counted from 1; by default, at the fault."""
        result, grammar = self.result, self.result.grammar
        fault = result.rejection.position if result.rejection else None
        places = {symbol.name: symbol.location for symbol in grammar.symbols if not symbol.tokens}
        places |= {grammar.symbols[rule.lhs].name: rule.location for rule in grammar.rules[::-1]}
        names = dict.fromkeys(span.rule for span in self.spans)
        numbers, classes = {name: n for n, name in enumerate(names)}, _token_classes(grammar)
        data = self._text_data(fault) | {
            "rules": [
                {
                    "name": name,
                    "source": f"{PurePath(places[name].file).name}:{places[name].line}",
                    "isClass": name in classes,
                }
                for name in names
            ],
            "nodes": [(numbers[rule], *map(int, rest)) for rule, *rest in self.spans],
            "fields": [field[:3] for field in self.fields],
        }
        steps = max(result.length, (fault or 0) + 1)
        start = (fault or 0) if step is None else min(max(step - 1, 0), steps - 1)
        return text_page("rules_page.js", self._title, data, steps, start)


def _token_classes(grammar: Grammar) -> set[str]:
    """The rules that only ever match one token, such as DIGIT."""
    sequences = {rule.lhs for rule in grammar.rules if len(rule.rhs) != 1}
    longer = closure(sequences, grammar.parents_of.__getitem__)
    names = {grammar.symbols[symbol].name for symbol in longer}
    return {grammar.symbols[symbol].name for symbol in grammar.nonterminals} - names
