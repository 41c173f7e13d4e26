"""Turning the parts of a grammar that do not embed themselves into automata.

Appending one token to a span costs L gates, but joining two spans costs L * L / 2. So each
nonterminal becomes an automaton, recursion at either end of it becomes a loop, and it is then
copied into its callers. Only what still calls itself stays a nonterminal.
"""

from __future__ import annotations

import copy
import itertools
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache

from pysim.automata.nfa import ENTRY, Edge, Nfa
from pysim.automata.recursive import RecursiveNfa
from pysim.grammar.lowering.draft import Draft, Production
from pysim.grammar.model import Grammar
from pysim.graphs import closure, components, set_bits

# Copying can grow exponentially. These bounds lie beyond what would fit any FPGA.
MAX_EDGES = 60_000
_MAX_TOTAL_EDGES = 500_000
_MAX_EMBEDDINGS = 200
_EDGES_PER_JOIN = 32
_MAX_DETERMINISED = 2_000
_LONG_CHAIN = 12


class _TooLargeError(Exception):
    pass


def inline_automata(
    grammar: Grammar, max_states: int = MAX_EDGES, max_edges: int = MAX_EDGES
) -> Grammar | None:
    """Inline every automaton of up to `max_states`; None if any grows past `max_edges`."""
    inliner = _inlined(grammar, max_states, max_edges, frozenset())
    return inliner.grammar_of_rules() if inliner else None


def recursive_automata(grammar: Grammar, keep: Collection[int] = ()) -> RecursiveNfa | None:
    """The automata that are left once all that can be is inlined; None if they grow too large."""
    inliner = _inlined(grammar, MAX_EDGES, MAX_EDGES, frozenset(keep))
    try:
        # The copy has a budget of its own.
        return copy.copy(inliner).recursive_nfa() if inliner else None
    except _TooLargeError:
        return None


@lru_cache(maxsize=1)  # choosing an architecture inlines the grammar, and so does compiling it
def _inlined(
    grammar: Grammar, max_states: int, max_edges: int, keep: frozenset[int]
) -> _Inliner | None:
    try:
        return _Inliner(grammar, max_states, max_edges).inline(keep)
    except _TooLargeError:
        return None


class _Inliner:
    """A letter is a token's number, or, for a call, the alphabet's size plus the symbol's."""

    def __init__(self, grammar: Grammar, max_states: int, max_edges: int) -> None:
        self.grammar = grammar
        self.max_states = max_states
        self.max_edges = max_edges
        self.first_call = grammar.alphabet.size
        self.automata: dict[int, Nfa] = {}
        self.inlined: set[int] = set()
        self.chain_lengths: dict[int, int] = {}
        self.budget = _MAX_TOTAL_EDGES

    def inline(self, keep: Collection[int]) -> _Inliner:
        grammar = self.grammar
        roots = [grammar.start, *sorted(keep)]
        cycles = components(roots, lambda s: [c for c in grammar.children(s) if c not in keep])
        groups = [set(group) for group in cycles if not grammar.is_terminal(group[0])]
        for group in groups:
            inner = (s for lhs in group for rule in grammar.rules_of[lhs] for s in rule.rhs[1:-1])
            if sum(symbol in group for symbol in inner) > _MAX_EMBEDDINGS:
                raise _TooLargeError
        for group in groups:
            for symbol in sorted(group):
                automaton, postponed = self._from_rules(symbol), 0
                if group == {symbol} and symbol not in roots and self.max_states == MAX_EDGES:
                    postponed = self._chained_calls(symbol, automaton)
                self.automata[symbol] = self._expanded(symbol, automaton, postponed)
            if group.isdisjoint(keep):
                self._eliminate(group)
        return self

    def grammar_of_rules(self) -> Grammar:
        draft = Draft(self.grammar)
        kept = sorted(closure([self.grammar.start], self._callees))
        return draft.finish([rule for symbol in kept for rule in self._to_rules(draft, symbol)])

    def recursive_nfa(self) -> RecursiveNfa:
        start = self.grammar.start
        root = Nfa.build([(ENTRY, 1, self._label(start))], [1], [0, 1 << start])
        root = self._expanded(start, root)
        kept = closure(set_bits(root.letters >> self.first_call), self._callees)
        return RecursiveNfa(root, {s: self.automata[s] for s in sorted(kept)}, self.first_call)

    def _eliminate(self, group: set[int]) -> None:
        """Inline as many as possible of some symbols that call each other, least tangled first."""
        callees = {symbol: self._callees(symbol) & group for symbol in group}
        callers: dict[int, set[int]] = defaultdict(set)
        for symbol in group:
            for callee in callees[symbol]:
                callers[callee].add(symbol)

        def tangle(symbol: int) -> tuple[int, int]:
            return len(callers[symbol] - self.inlined) * len(callees[symbol]), -symbol

        waiting = set(group)
        while waiting:
            self._spend(len(waiting) // _EDGES_PER_JOIN)
            symbol = min(waiting, key=tangle)
            waiting.remove(symbol)
            automaton = self.automata[symbol] = self._looped(symbol)
            if symbol in self._callees(symbol) or len(automaton.states) > self.max_states:
                continue
            self.inlined.add(symbol)
            for caller in sorted(callers[symbol] - self.inlined):
                self.automata[caller] = self._expanded(caller, self.automata[caller])
                callees[caller] = self._callees(caller) & group
                for callee in callees[caller]:
                    callers[callee].add(caller)
        for symbol in sorted(group - self.inlined):
            self.automata[symbol] = self._looped(symbol)

    def _callees(self, symbol: int) -> set[int]:
        return set(set_bits(self.automata[symbol].letters >> self.first_call))

    def _label(self, symbol: int) -> int:
        tokens = self.grammar.symbols[symbol].tokens
        return 1 << self.first_call + symbol if tokens is None else sum(1 << t for t in tokens)

    def _from_rules(self, symbol: int) -> Nfa:
        final, fresh = 1, itertools.count(2)
        edges: list[Edge] = []
        for rule in self.grammar.rules_of[symbol]:
            self._spend(len(rule.rhs))
            path = [ENTRY, *itertools.islice(fresh, len(rule.rhs) - 1), final]
            edges += zip(path, path[1:], map(self._label, rule.rhs), strict=False)
        # Determinising first gives each optional part one copy, which keeps its own rule's name.
        return self._smallest(Nfa.build(edges, [final], [0] + [1 << symbol] * (next(fresh) - 1)))

    def _chained_calls(self, symbol: int, automaton: Nfa) -> int:
        """The calls that only end this symbol, and lead to a long chain of others that do so.

        Copying the rest of a chain into each link would take quadratic time and space, so these
        calls are left for whichever rule uses the chain.
        """
        last, other = 0, 0
        for _, target, label in automaton.edges:
            if automaton.successors[target]:
                other |= label
            else:
                last |= label
        if (last | other) & self._label(symbol):
            return 0
        lengths = {s: self.chain_lengths.get(s, 0) for s in set_bits(last >> self.first_call)}
        self.chain_lengths[symbol] = 1 + max(lengths.values(), default=0)
        return ~other & sum(self._label(s) for s in lengths if lengths[s] >= _LONG_CHAIN)

    def _expanded(self, caller: int, automaton: Nfa, postponed: int = 0) -> Nfa:
        """Replace calls of inlined symbols by copies, one for each state that they return to."""
        if not self._due(automaton.letters & ~postponed):
            return automaton
        while self._due(automaton.letters & ~postponed):
            edges: list[Edge] = []
            jumps = []
            copies: dict[tuple[int, int], int] = {}
            origins = list(automaton.origins)
            pending = list(automaton.edges)
            for source, target, label in pending:
                calls = self._due(label & ~postponed)
                edges.append((source, target, label & ~calls))
                for symbol in set_bits(calls >> self.first_call):
                    if (symbol, target) not in copies:
                        callee = self.automata[symbol]
                        base = copies[symbol, target] = len(origins)
                        for s, t, letters in callee.edges:
                            last = 0 if callee.successors[t] else self._due(letters)
                            edges.append((base + s, base + t, letters & ~last))
                            pending += [(base + s, target, last)] if last else []
                        jumps += [(base + final, target) for final in callee.finals]
                        # A copy of a helper is a part of its caller alone, not of all its users.
                        own = self.grammar.symbols[symbol].hidden << symbol
                        origins += [o ^ own | 1 << caller if o & own else o for o in callee.origins]
                        if len(edges) > self.max_edges:
                            raise _TooLargeError
                    jumps.append((source, copies[symbol, target]))
            automaton = Nfa.build(edges, automaton.finals, origins, jumps)
        return self._smallest(automaton)

    def _due(self, label: int) -> int:
        """Those letters that call an inlined symbol."""
        return sum(map(self._label, self.inlined.intersection(set_bits(label >> self.first_call))))

    def _looped(self, symbol: int) -> Nfa:
        """Turn a symbol's calls of itself at either end into loops.

        `A -> b | p A | A s | A i A` has the sentences `p* b s* (i p* b s*)*`: a leading call
        resumes from a final state, and a trailing one starts again.
        """
        automaton, call = self.automata[symbol], self._label(symbol)
        if not automaton.letters & call:
            return automaton
        restart, complete = len(automaton.states), len(automaton.states) + 1
        jumps = [(ENTRY, restart), *((final, complete) for final in automaton.finals)]
        edges = []
        for source, target, label in automaton.edges:
            leading, trailing = source == ENTRY, not automaton.successors[target]
            if label & call and (leading or trailing):
                jumps.append((complete, target) if leading else (source, restart))
                label &= ~call
            edges.append((restart if leading else source, target, label))
        return self._smallest(Nfa.build(edges, automaton.finals, [*automaton.origins, 0, 0], jumps))

    def _smallest(self, automaton: Nfa) -> Nfa:
        self._spend(len(automaton.edges))
        reduced = automaton.reduced()
        if reduced.deterministic or len(reduced.states) >= _MAX_DETERMINISED:
            return reduced
        deterministic = reduced.determinised()
        return min(reduced, deterministic.reduced(), key=self._cost) if deterministic else reduced

    def _cost(self, automaton: Nfa) -> int:
        joins = {
            (target, callee)
            for _, target, label in automaton.edges
            for callee in set_bits(label >> self.first_call)
        }
        return len(automaton.states) + len(automaton.edges) + _EDGES_PER_JOIN * len(joins)

    def _spend(self, edges: int) -> None:
        self.budget -= edges
        if self.budget < 0 or edges > self.max_edges:
            raise _TooLargeError

    def _to_rules(self, draft: Draft, symbol: int) -> Iterator[Production]:
        """Each state becomes a symbol that spans what leads from the entry to it."""
        automaton = self.automata[symbol]
        origins = [set_bits(mask) for mask in automaton.origins]
        helpers = {state: draft.helper(symbol, origins[state]) for state in automaton.states[1:]}
        for source, target, label in automaton.edges:
            before = () if source == ENTRY else (helpers[source],)
            if tokens := frozenset(set_bits(label & (1 << self.first_call) - 1)):
                yield helpers[target], (*before, draft.terminal(tokens))
            for callee in set_bits(label >> self.first_call):
                yield helpers[target], (*before, callee)
        yield from ((symbol, (helpers[final],)) for final in sorted(automaton.finals))
