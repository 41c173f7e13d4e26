"""What the next token allows, so that a chart holds only items that can go on."""

from __future__ import annotations

from typing import NamedTuple

from pysim.engine.trie import Memo, RuleTrie
from pysim.grammar.model import Sentence
from pysim.graphs import gather

MAX_CACHED = 200_000


class ItemActions(NamedTuple):
    """What an item does before a given token."""

    awaits: list[tuple[int, int]]  # (symbol, the dot after it)
    skips: list[int]  # dots past a symbol that derives nothing
    ends: bool


class Lookahead:
    """The part of the grammar that fits before the tokens at one position."""

    def __init__(self, guide: Guide, terminals: frozenset[int]) -> None:
        self.guide = guide
        self.terminals = terminals
        self.symbols = guide.trie.beginning_with(terminals)
        self.mask = sum(1 << guide.bit[terminal] for terminal in terminals) or 1
        guide.cached += len(self.symbols)
        self.plans = Memo(self._plan)
        self.predictions = Memo(self._predict)
        self._moves: dict[int, list[tuple[int, int]]] = {symbol: [] for symbol in self.symbols}
        for symbol in self.symbols:
            for dot in guide.trie.first_in[symbol]:
                self._moves[guide.trie.owner[dot]].append((symbol, dot))

    def _plan(self, dot: int) -> ItemActions:
        trie = self.guide.trie
        self.guide.cached += 1
        edges = trie.edges[dot]
        awaits = [(symbol, edges[symbol]) for symbol in edges.keys() & self.symbols]
        skips = [
            after for after in trie.skips.get(dot, ()) if self.guide.goes_on[after] & self.mask
        ]
        ends = dot in trie.rule and bool(self.guide.follow[trie.owner[dot]] & self.mask)
        return ItemActions(awaits, skips, ends)

    def _predict(self, awaited: frozenset[int]) -> dict[int, list[int]]:
        """For each symbol that can begin here, the dots after it in the rules that begin here."""
        dots: dict[int, list[int]] = {symbol: [] for symbol in awaited if symbol in self.symbols}
        agenda = list(dots)
        for owner in agenda:
            for symbol, dot in self._moves[owner]:
                if symbol not in dots:
                    dots[symbol] = []
                    agenda.append(symbol)
                dots[symbol].append(dot)
        self.guide.cached += len(dots)
        return dots


class Guide:
    """The lookaheads of one grammar, worked out as tokens turn up."""

    def __init__(self, trie: RuleTrie) -> None:
        self.trie = trie
        # Sets of terminals are bit masks, in which bit 0 is the end of the sentence.
        self.bit = {terminal: bit for bit, terminal in enumerate(trie.grammar.terminals, 1)}
        own = [1 << self.bit[s] if s in self.bit else 0 for s in range(trie.size)]
        self._first = gather(trie.corners, own)
        self._after_skip: dict[int, int] = {}  # what can begin the rest of a rule past a skip
        self.follow = self._follow_sets()
        self.goes_on = Memo(self._goes_on)
        self.cached = 0
        self._lookaheads: Memo[frozenset[int], Lookahead] = Memo(lambda ts: Lookahead(self, ts))
        self._by_tokens: Memo[tuple[int, ...], Lookahead] = Memo(
            lambda tokens: self._lookaheads[trie.terminals(tokens)]
        )

    def _follow_sets(self) -> list[int]:
        """For each nonterminal, the terminals that can come right after it."""
        trie, first = self.trie, self._first
        follow = [0] * trie.size
        follow[trie.grammar.start] = 1
        last_in: list[list[int]] = [[] for _ in range(trie.size)]
        upcoming: dict[int, int] = {}
        for dot in reversed(range(trie.size, len(trie.edges))):
            symbol, parent, mask = trie.label[dot], trie.parent[dot], upcoming.pop(dot, 0)
            if symbol not in self.bit:
                follow[symbol] |= mask
                if trie.can_end[dot]:
                    last_in[symbol].append(trie.owner[dot])
            if symbol in trie.nullable:
                self._after_skip[dot] = mask
            if parent >= trie.size:
                through = self._after_skip.get(dot, 0)
                upcoming[parent] = upcoming.get(parent, 0) | first[symbol] | through
        return gather(last_in, follow)

    def _goes_on(self, dot: int) -> int:
        """The terminals that can come right after a dot."""
        mask = self.follow[self.trie.owner[dot]] if self.trie.can_end[dot] else 0
        for symbol, after in self.trie.edges[dot].items():
            mask |= self._first[symbol] | self._after_skip.get(after, 0)
        return mask

    def lookaheads(self, sentence: Sentence) -> list[Lookahead]:
        """One for each position, and one for the end."""
        if self.cached > MAX_CACHED:
            self.cached = 0
            self._lookaheads.clear()
            self._by_tokens.clear()
        return [self._by_tokens[tuple(tokens)] for tokens in [*sentence, ()]]
