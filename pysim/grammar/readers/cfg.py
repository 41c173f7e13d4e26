"""NLTK's grammar format: `S -> NP 'word' | VP`, with `[0.5]` after each choice in a PCFG."""

from __future__ import annotations

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence

from pysim.grammar.expressions import tree
from pysim.grammar.sentences import normal_word
from pysim.grammar.source import GrammarSource, check_size

NAME = r"[\w/][\w/^<>-]*"
PROBABILITY_TOLERANCE = 0.01  # NLTK's PCFG.EPSILON

_HEAD = re.compile(rf"({NAME})\s*->\s*")
_DIRECTIVE = re.compile(rf"%\s*start\s+({NAME})\s*(?:#.*)?")
_ITEM = re.compile(
    rf"""(?: (?P<name>{NAME}) | (?P<word>"[^"]*"|'[^']*') | (?P<bar>\|)
           | (?P<probability>\[[^\]]*\]) | (?P<comment>\#.*) | (?P<stray>.) )\s*""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"\s*(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?\s*")
_STRAY_HINTS = {
    **dict.fromkeys("'\"", "this quote is not closed on its line"),
    **dict.fromkeys("‘’“”", "words take straight quotes, ' or \""),
    "-": "unexpected '-'; each rule needs a line of its own, and words need quotes",
}


def _logical_lines(source: GrammarSource) -> Iterator[tuple[str, Sequence[int]]]:
    """Lines, joined where a backslash ends them, with each character's offset in the file."""
    pieces, offsets = [], array("i")
    for line, offset in zip(f"{source.text}\n".split("\n"), [*source.line_starts, 0], strict=True):
        text = line.strip()
        if text.startswith("#") or not (offsets or text.rstrip("\\")):
            continue
        offset += len(line) - len(line.lstrip())
        if text.endswith("\\"):
            pieces.append(text[:-1].rstrip() + " ")
            offsets.extend(range(offset, offset + len(pieces[-1])))
        else:
            last = range(offset, offset + len(text) + 1)
            yield "".join([*pieces, text]).rstrip(), offsets + array("i", last) if pieces else last
            pieces, offsets = [], array("i")


class CfgReader:
    UNSTATED_PROBABILITY: float | None = None

    def __init__(self, source: GrammarSource) -> None:
        self.source, self.error = source, source.error

    def read(self) -> tree.SyntaxTree:
        source, namespace = self.source, tree.Namespace(self.source)
        rules, start = [], None
        rule_count = symbol_uses = 0
        for text, place in _logical_lines(source):
            if head := _HEAD.match(text):
                options = self.choices(text, place, head.end())
                rules.append(tree.Definition(place[0], head[1], options, namespace))
                for option in options:
                    rule_count, symbol_uses = rule_count + 1, symbol_uses + len(option.items)
                    if problem := check_size(rule_count, symbol_uses):
                        raise source.error(problem, option.offset)
            elif directive := _DIRECTIVE.fullmatch(text):
                start = tree.RuleReference(place[directive.start(1)], directive[1])
            elif text.startswith("%"):
                raise source.error("the only directive is '%start SYMBOL'", place[0])
            elif name := re.match(rf"({NAME})\s*", text):
                raise source.error(f"expected '->' after {name[1]!r}", place[name.end()])
            else:
                message = f"expected a rule such as \"S -> NP 'word'\", found {text[:1]!r}"
                hint = "; to continue a rule, end the line before with '\\'"
                raise source.error(message + hint * (text[:1] in "|'\""), place[0])
        if not rules:
            raise source.error("the grammar has no rules", 0)
        if source.start is not None or start is None:
            start = tree.RuleReference(0, rules[0].name if source.start is None else source.start)
        return tree.SyntaxTree(namespace, rules, start, words=True, plain=True)

    def choices(self, text: str, place: Sequence[int], offset: int) -> list[tree.Concatenation]:
        items: list[tree.Expression] = []
        options = [tree.Concatenation(place[0], items, self.UNSTATED_PROBABILITY)]
        for item in _ITEM.finditer(text, offset):
            kind = item.lastgroup
            if kind == "name":
                items.append(tree.RuleReference(place[item.start()], item[kind]))
            elif kind == "word":
                items.append(tree.Literal(place[item.start()], normal_word(item[kind][1:-1])))
            elif kind == "bar":
                items = []
                options += [tree.Concatenation(place[item.end()], items, self.UNSTATED_PROBABILITY)]
            elif kind == "probability":
                options[-1].probability = self.probability(item[kind][1:-1], place[item.start()])
            elif kind == "stray":
                message = f"unexpected {item[kind]!r}; expected a symbol, a quoted word or '|'"
                raise self.error(_STRAY_HINTS.get(item[kind], message), place[item.start()])
        return options

    def probability(self, text: str, offset: int) -> float:
        if not _NUMBER.fullmatch(text):
            raise self.error("'[' and ']' may only hold a PCFG's probability", offset)
        if self.UNSTATED_PROBABILITY is None:
            raise self.error("a probability needs the suffix .pcfg, or --format pcfg", offset)
        if (value := float(text.strip())) > 1:
            raise self.error(f"the probability {value:g} is greater than 1", offset)
        return value


class PcfgReader(CfgReader):
    UNSTATED_PROBABILITY = 0.0

    def read(self) -> tree.SyntaxTree:
        syntax, totals = super().read(), defaultdict[str, float](float)
        for rule in syntax.definitions:
            for option in rule.options:
                totals[rule.name] += option.probability or 0
        for rule in syntax.definitions:
            if not 1 - PROBABILITY_TOLERANCE < totals[rule.name] < 1 + PROBABILITY_TOLERANCE:
                message = f"the probabilities of {rule.name!r} add up to {totals[rule.name]:g}"
                raise self.error(f"{message}, not 1", rule.offset)
        return syntax
