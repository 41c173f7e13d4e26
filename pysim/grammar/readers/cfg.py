"""NLTK's grammar format: `S -> NP 'word' | VP`, with `[0.5]` after each choice in a PCFG."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from pysim.grammar.expressions import tree
from pysim.grammar.readers.size import TreeSize
from pysim.grammar.sentences import normal_word
from pysim.grammar.source import LETTER, GrammarSource

NAME = rf"(?![\^<>-])(?:{LETTER}++|[/^<>-])+"
PROBABILITY_TOLERANCE = 0.01  # NLTK's PCFG.EPSILON

_HEAD = re.compile(rf"({NAME})[\s\0]*->[\s\0]*")
_DIRECTIVE = rf"%[\s\0]*start[\s\0]+({NAME})[\s\0]*(?:#.*)?"
_ITEM = re.compile(
    rf"""(?: (?P<name>{NAME}+) | (?P<word>"[^"]*"|'[^']*') | (?P<bar>\|)
           | (?P<probability>\[[^\]]*\]) | (?P<comment>\#.*) | (?P<stray>.) )[\s\0]*+""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"\s*(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?\s*")
_STRAY_HINTS = {
    **dict.fromkeys("'\"", "this quote is not closed on its line"),
    **dict.fromkeys("‘’“”", "words take straight quotes, ' or \""),
    "-": "unexpected '-'; each rule needs a line of its own, and words need quotes",
}


def logical_lines(source: GrammarSource) -> Iterator[tuple[str, int]]:
    """Lines and their offsets, joined where a backslash ends them. NULs keep the text in place."""
    pieces: list[str] = []
    start = end = 0
    for line, offset in zip(f"{source.text}\n".split("\n"), [*source.line_starts, 0], strict=True):
        text = line.strip()
        if not (pieces or text.rstrip("\\")) or text[:1] == "#":
            continue
        offset += len(line) - len(line.lstrip())
        start, gap = (start, "\0" * (offset - end)) if pieces else (offset, "")
        if text[-1:] == "\\":
            text = text[:-1].rstrip() + " "
            pieces.append(gap + text)
            end = offset + len(text)
        else:
            yield "".join([*pieces, gap, text]).rstrip(" \0") if pieces else text, start
            pieces = []


class CfgReader:
    UNSTATED_PROBABILITY: float | None = None

    def __init__(self, source: GrammarSource) -> None:
        self.source, self.error = source, source.error
        self.size = TreeSize(source)
        self.probabilities: dict[str, float] = {}

    def read(self) -> tree.SyntaxTree:
        source, namespace = self.source, tree.Namespace(self.source)
        rules: list[tree.Definition] = []
        start = None
        for text, at in logical_lines(source):
            if head := _HEAD.match(text):
                options = self.choices(text, at, head.end())
                if rules and rules[-1].name == head[1]:
                    rules[-1].options += options
                else:
                    rules.append(tree.Definition(at, head[1], options, namespace))
            elif directive := re.fullmatch(_DIRECTIVE, text):
                start = tree.RuleReference(at + directive.start(1), directive[1])
            elif text.startswith("%"):
                raise source.error("the only directive is '%start SYMBOL'", at)
            elif name := re.match(rf"({NAME})[\s\0]*", text):
                raise source.error(f"expected '->' after {name[1]!r}", at + name.end())
            else:
                message = f"expected a rule such as \"S -> NP 'word'\", found {text[:1]!r}"
                hint = "; to continue a rule, end the line before with '\\'"
                raise source.error(message + hint * (text[:1] in "|'\""), at)
        if not rules:
            raise source.error("the grammar has no rules", 0)
        start = start or tree.RuleReference(0, rules[0].name)
        return tree.SyntaxTree(namespace, rules, start, words=True, plain=True)

    def choices(self, text: str, at: int, offset: int) -> list[tree.Concatenation]:
        items: list[tree.Expression] = []
        options = [tree.Concatenation(at, items, self.UNSTATED_PROBABILITY)]
        for item in _ITEM.finditer(text, offset):
            kind, offset = item.lastgroup, at + item.start()
            if kind == "name":
                items.append(tree.RuleReference(offset, item[kind]))
            elif kind == "word":
                word = item[kind][1:-1].replace("\0", "")
                items.append(tree.Literal(offset, word if word.isascii() else normal_word(word)))
            elif kind == "bar":
                self.size.end_choice(options[-1].offset, len(items))
                items = []
                options += [tree.Concatenation(at + item.end(), items, self.UNSTATED_PROBABILITY)]
            elif kind == "probability":
                if (number := item[kind]) not in self.probabilities:
                    self.probabilities[number] = self.probability(number, offset)
                options[-1].probability = self.probabilities[number]
            elif kind == "stray":
                message = f"unexpected {item[kind]!r}; expected a symbol, a quoted word or '|'"
                raise self.error(_STRAY_HINTS.get(item[kind], message), offset)
            if len(items) > self.size.most_in_choice:
                self.size.add_item(offset, len(items))  # which refuses them
        self.size.end_choice(options[-1].offset, len(items))
        return options

    def probability(self, text: str, offset: int) -> float:
        if not _NUMBER.fullmatch(text := text[1:-1].replace("\0", "")):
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
