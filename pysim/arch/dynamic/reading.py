"""From the match units that are on to a tree in the user's own rules."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from pysim.arch.dynamic.circuit import Match
from pysim.arch.dynamic.ranking import Production
from pysim.forest import Tree
from pysim.forest.ranking import shown_root
from pysim.forest.tree import most_nodes, too_many_nodes
from pysim.grammar.model import Grammar, Rule, Sentence, Span
from pysim.grammar.sentences import token_name
from pysim.graphs import closure

GAP_MARK = "?"
_NAMES_SHOWN = 8
_GROUP_DEPTH = 2


class SettledTree(NamedTuple):
    tree: Tree
    """What was expected but not found is a node such as `(?adj det)`, over the tokens there."""
    gaps: list[Span]
    """Each symbol that was expected but not found, from left to right."""
    spans: list[Span]
    """The nonterminals that are on."""
    rules: list[Rule]
    """The user's rules, each as often as the tree uses it."""


def rule_text(grammar: Grammar, production: Production) -> str:
    """As in a `.cfg` file: `NP -> 'det' NP2`. A helper is spelled out: `('turn' | 'switch')`."""

    def spelled(symbol: int, depth: int = _GROUP_DEPTH) -> str:
        name, _, _, hidden, *_ = grammar.symbols[symbol]
        if grammar.is_terminal(symbol) or not hidden:
            return repr(name) if grammar.is_terminal(symbol) else name
        if not depth:
            return "..."
        rules = grammar.rules_of[symbol]
        choices = [" ".join(spelled(s, depth - 1) for s in r.rhs) for r in rules[:_NAMES_SHOWN]]
        text = " | ".join([*filter(None, choices), *["..."] * (len(rules) > _NAMES_SHOWN)])
        return f"({text})" if all(choices) else f"[{text}]"

    lhs, rhs = production
    return " ".join([spelled(lhs), "->", *map(spelled, rhs)])


class TreeReader:
    """A network has no empty rules; this puts back what `remove_empty_rules` took out."""

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self._sources: dict[Production, tuple[Rule, tuple[bool, ...]] | None] = {}

    def read(self, sentence: Sentence, winners: Iterable[Match]) -> SettledTree:
        """No winners at all give the tree of the empty sentence."""
        grammar = self.grammar
        chosen = {match.span: match for match in winners}
        top = Tree("", [], 0, 0)
        gaps: list[Span] = []
        spans: list[Span] = []
        rules: list[Rule] = []
        stack: list[tuple[Span, Tree]] = [((grammar.start, 0, len(sentence)), top)]
        most = most_nodes(len(chosen))
        while stack:
            if len(rules) > most:
                raise too_many_nodes(most)
            span, parent = stack.pop()
            symbol, start, length = span
            name, _, tokens, hidden, *_ = grammar.symbols[symbol]
            if tokens and (found := [token for token in sentence[start] if token in tokens]):
                self._add_leaf(parent, found[0])
            elif length and span not in chosen:
                gaps.append(span)
                name = self.expectation(symbol, length)
                parent.children.append(gap := Tree(GAP_MARK + name, [], start, start + length))
                for choices in sentence[start : start + length]:
                    self._add_leaf(gap, min(choices))
            else:
                rule, parts = self._expansion(span, chosen)
                rules.append(rule)
                spans += [span] * bool(length)
                if not hidden or parent is top:
                    parent.children.append(node := Tree(name, [], start, start + length))
                    parent = node
                stack += [(part, parent) for part in reversed(parts)]
        root = shown_root(top.children[0], grammar.symbols[grammar.start].hidden)
        return SettledTree(root, gaps, spans, rules)

    def expectation(self, symbol: int, length: int) -> str:
        """A symbol's name. A hidden one is known by what it can begin with: `turn|switch`."""
        symbols, rules_of = self.grammar.symbols, self.grammar.rules_of

        def beginnings(symbol: int) -> Iterator[int]:
            for rule in rules_of[symbol] if symbols[symbol].hidden else ():
                for son in rule.rhs:
                    yield son
                    if son not in self._empty:
                        break

        found = sorted(closure([symbol], beginnings))
        names = list(dict.fromkeys(symbols[s].name for s in found if not symbols[s].hidden))
        longer = length > 1 and any(
            len(rule.rhs) > 1 for s in found if symbols[s].hidden for rule in rules_of[s]
        )
        cut = longer or len(names) > _NAMES_SHOWN
        return "|".join(names[:_NAMES_SHOWN] or [symbols[symbol].name]) + "..." * cut

    def source(self, production: Production) -> tuple[Rule, tuple[bool, ...]] | None:
        """The user's likeliest rule behind one of the network's, and which symbols that keeps."""
        if production not in self._sources:
            lhs, rhs = production
            rules = self.grammar.rules_of[lhs] if lhs < len(self.grammar.symbols) else ()
            found = [(rule, kept) for rule in rules if (kept := self._kept(rule.rhs, rhs))]
            self._sources[production] = min(found, key=self._cost, default=None)
        return self._sources[production]

    def _expansion(self, span: Span, chosen: dict[Span, Match]) -> tuple[Rule, list[Span]]:
        symbol, start, length = span
        if not length:
            rule = self._empty[symbol][1]
            return rule, [(part, start, 0) for part in rule.rhs]
        present = list(chosen[span].parts)
        # A long rule may have been cut up, with its leading parts under a helper.
        while present[0][0] >= len(self.grammar.symbols) and present[0] in chosen:
            present[:1] = chosen[present[0]].parts
        source = self.source((symbol, tuple(part[0] for part in present)))
        if source is None:  # a learned rule, or one whose helper is the gap
            return chosen[span].rule, [self._blame(part, symbol) for part in present]
        parts, remaining = [], iter(present)
        for part, kept in zip(source[0].rhs, source[1], strict=True):
            parts.append(next(remaining) if kept else (part, start, 0))
            start += parts[-1][2]
        return source[0], parts

    def _blame(self, part: Span, parent: int) -> Span:
        """The user knows nothing of helpers, so a missing one is put down to its parent."""
        return part if part[0] < len(self.grammar.symbols) else (parent, *part[1:])

    def _kept(self, written: Sequence[int], rhs: Sequence[int]) -> tuple[bool, ...] | None:
        """Which of `written` make up `rhs`, if all the others can be empty."""
        ways: dict[int, tuple[bool, ...]] = {0: ()}  # by how much of `rhs` they have used
        for symbol in written:
            skipping = {n: (*way, False) for n, way in ways.items() if symbol in self._empty}
            keeping = {
                n + 1: (*way, True) for n, way in ways.items() if n < len(rhs) and rhs[n] == symbol
            }
            if not (ways := keeping | skipping):
                break
        return ways.get(len(rhs))

    def _cost(self, source: tuple[Rule, tuple[bool, ...]]) -> tuple[float, int]:
        rule, kept = source
        dropped = [symbol for symbol, keep in zip(rule.rhs, kept, strict=True) if not keep]
        return _surprise(rule) + sum(self._empty[symbol][0] for symbol in dropped), len(dropped)

    @cached_property
    def _empty(self) -> dict[int, tuple[float, Rule]]:
        """For each symbol that can be empty, the least cost of that, and the rule to begin with."""
        best: dict[int, tuple[float, Rule]] = {}
        while better := list(self._improvements(best)):
            for cost, rule in sorted(better, key=lambda entry: -entry[0]):
                best[rule.lhs] = cost, rule
        return best

    def _improvements(self, best: dict[int, tuple[float, Rule]]) -> Iterator[tuple[float, Rule]]:
        for rule in reversed(self.grammar.rules):
            if all(symbol in best for symbol in rule.rhs):
                cost = _surprise(rule) + sum(best[symbol][0] for symbol in rule.rhs)
                if rule.lhs not in best or cost < best[rule.lhs][0]:
                    yield cost, rule

    def _add_leaf(self, tree: Tree, token: int) -> None:
        if self.grammar.alphabet.words is not None:
            tree.children.append(token_name(self.grammar.alphabet, token))
        elif tree.children and isinstance(run := tree.children[-1], bytes):
            tree.children[-1] = run + bytes([token])
        else:
            tree.children.append(bytes([token]))


def _surprise(rule: Rule) -> float:
    return 0.0 if rule.probability is None else -math.log(max(rule.probability, 1e-300))
