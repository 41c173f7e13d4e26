"""Building the grammar that a pass returns."""

from __future__ import annotations

import dataclasses
from collections import defaultdict
from collections.abc import Iterable

from pysim.grammar.model import Grammar, Rule, Symbol
from pysim.graphs import closure

Production = tuple[int, tuple[int, ...]]


def with_origins(grammar: Grammar) -> Grammar:
    """Let each named rule stand for itself, and a reader's helper for the rules that use it."""
    hidden = {s for s in grammar.nonterminals if grammar.symbols[s].hidden} - {grammar.start}
    origins: dict[int, set[int]] = defaultdict(set)
    for named in set(grammar.nonterminals) - hidden:
        for part in closure([named], lambda symbol: hidden.intersection(grammar.children(symbol))):
            origins[part].add(grammar.principals[named])
    symbols = (s._replace(origins=frozenset(origins[n])) for n, s in enumerate(grammar.symbols))
    return dataclasses.replace(grammar, symbols=tuple(symbols))


class Draft:
    """A grammar's symbols, to which more can be added, and new rules over them."""

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.symbols = list(grammar.symbols)
        self._terminals = {grammar.symbols[t].tokens: t for t in reversed(grammar.terminals)}
        self._location = grammar.symbols[grammar.start].location
        self._sources: dict[int, set[int]] = defaultdict(set)

    def helper(self, owner: int, sources: Iterable[int] = ()) -> int:
        """A new hidden nonterminal, named after `owner`. It stands for `sources`, or else that."""
        name = self.symbols[owner].name.partition("~")[0]
        self.symbols.append(Symbol(f"{name}~{len(self.symbols)}", self._location, hidden=True))
        return self.inherit(len(self.symbols) - 1, *(sources or [owner]))

    def inherit(self, heir: int, *sources: int) -> int:
        """Let `heir` also stand for the user's rules that `sources` stand for, and return it."""
        self._sources[heir].update(sources)
        return heir

    def terminal(self, tokens: frozenset[int]) -> int:
        """The one terminal that matches exactly these tokens."""
        if tokens not in self._terminals:
            self._terminals[tokens] = len(self.symbols)
            self.symbols.append(Symbol(f"class~{len(self.symbols)}", self._location, tokens))
        return self._terminals[tokens]

    def finish(self, productions: Iterable[Production]) -> Grammar:
        rules = tuple(
            Rule(lhs, rhs, self.symbols[lhs].location)
            for lhs, rhs in dict.fromkeys(productions)
            if rhs != (lhs,)
        )
        symbols = list(self.symbols)
        for heir in self._sources.keys() & {s for rule in rules for s in (rule.lhs, *rule.rhs)}:
            origins = (self.symbols[s].origins for s in closure([heir], self._sources.__getitem__))
            symbols[heir] = symbols[heir]._replace(origins=frozenset().union(*origins))
        return dataclasses.replace(self.grammar, symbols=tuple(symbols), rules=rules)
