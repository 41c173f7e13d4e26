"""A grammar as a deterministic automaton that is built as it is walked, for checking cores.

This is a left-corner recogniser over the rules as they were read, with equal states shared. It uses
none of the lowering, so it cannot inherit a mistake from there. It is exact for any grammar. Its
states are finite where recursion is only to the left or only to the right; otherwise there are
more of them for each level of nesting.
"""

from __future__ import annotations

import functools
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from pysim.grammar.analysis import brackets_opened
from pysim.grammar.model import Grammar, Rule
from pysim.graphs import closure, components

DEAD = 0
"""The state with no reading left."""


class _Item(NamedTuple):
    """A rule read as far as `dot`, with which `goal` begins. After the goal comes state `then`."""

    rule: int
    dot: int
    goal: int
    then: int


_END = _Item(-1, 0, -1, DEAD)
_BRACKETS = -2  # counted like a symbol: the pairs that are open


class ReferenceAutomaton:
    """States are numbers. Each stands for a set of items that wait for a symbol, or for the end."""

    def __init__(self, grammar: Grammar, *, every_bracket: bool = False) -> None:
        self._grammar = grammar
        self._rules = [*grammar.rules, Rule(-1, (grammar.start,), grammar.symbols[0].location)]
        self._empty = empty_symbols(grammar)
        self._begun_by: dict[int, list[tuple[int, int]]] = defaultdict(list)
        corners: dict[int, set[int]] = defaultdict(set)
        for number, rule in enumerate(grammar.rules):
            for dot, symbol in enumerate(rule.rhs, 1):
                self._begun_by[symbol].append((number, dot))
                corners[rule.lhs].add(symbol)
                if symbol not in self._empty:
                    break
        self._stars = {
            s for s in self._empty if all(r.rhs[:1] in ((), (s,)) for r in grammar.rules_of[s])
        }
        groups = list(components([grammar.start], grammar.children))
        group_of = {symbol: number for number, group in enumerate(groups) for symbol in group}
        opened = brackets_opened(grammar) if every_bracket else [0] * len(grammar.symbols)

        def pairs_at_each_dot(rule: Rule) -> list[int]:
            embeds = int(group_of.get(rule.lhs, -1) in map(group_of.get, rule.rhs[1:-1]))
            counts = accumulate((opened[symbol] for symbol in rule.rhs), initial=0)
            return [max(embeds, count) for count in counts]

        self._pairs = list(map(pairs_at_each_dot, self._rules))
        self._recursive = {s for g in groups for s in g if len(g) > 1 or s in grammar.children(s)}
        self._below = functools.cache(lambda top: closure([top], corners.__getitem__))
        self._shifts = functools.cache(self._shifts_of)
        self._open = functools.cache(self._open_between)
        self._union = functools.cache(self._union_of)
        self._states: list[frozenset[_Item]] = []
        self._numbers: dict[frozenset[_Item], int] = {}
        self._nesting: list[Counter[int]] = []
        self.size = 0
        """The items of all states built so far, which time and memory grow with."""
        self._state([])
        end = self._state([_END])
        self.start = self._state(self._settled([_Item(len(grammar.rules), 0, -1, end)]))

    def accepts(self, state: int) -> bool:
        return _END in self._states[state]

    def nesting(self, state: int) -> int:
        """The most levels in any reading: open brackets, or times that a rule is inside itself.

        A pair of brackets is any rule that leads back to itself between its first and last symbols.
        With `every_bracket`, each `(`, `[` or `{` that a rule has left open is a level too.
        """
        return _levels(self._nesting[state])

    def nesting_at(self, state: int, token: int) -> int:
        """The same while this token is read, so that it counts the rules which the token ends."""
        deepest = self.nesting(self.successors(state)[token])
        for item in self._states[state] - {_END}:
            goal, then = self._call(item)
            for terminal in self._below(goal).intersection(self._grammar.terminals_of[token]):
                deepest = max(deepest, _levels(self._nesting[then] + self._open(goal, terminal)))
        return deepest

    def shortest(self, accepted: bool, max_len: int | None, max_size: int) -> list[int] | None:
        """A sentence with this verdict, not empty, unless none is found within the limits."""
        seen: dict[int, tuple[int, int]] = {}
        queue = deque([(self.start, 0)])
        while queue and self.size <= max_size:
            state, length = queue.popleft()
            for token, following in enumerate(self.successors(state) if length != max_len else ()):
                if self.accepts(following) == accepted:
                    tokens = [token]
                    for _ in range(length):
                        state, earlier = seen[state]
                        tokens.append(earlier)
                    return tokens[::-1]
                if following not in seen and following != self.start:
                    seen[following] = state, token
                    queue.append((following, length + 1))
        return None

    def successors(self, state: int) -> list[int]:
        """The next state for each token."""
        shifted: dict[int, set[_Item]] = defaultdict(set)
        for item in self._states[state] - {_END}:
            for terminal, items in self._shifts(item).items():
                shifted[terminal] |= items
        after = {
            terminals: self._state(item for t in terminals for item in shifted.get(t, ()))
            for terminals in dict.fromkeys(self._grammar.terminals_of)
        }
        return [after[terminals] for terminals in self._grammar.terminals_of]

    def _shifts_of(self, item: _Item) -> dict[int, set[_Item]]:
        goal, then = self._call(item)
        terminals = filter(self._grammar.is_terminal, self._below(goal))
        return {t: self._settled(self._after(t, goal, then)) for t in terminals}

    def _call(self, item: _Item) -> tuple[int, int]:
        """The symbol that an item waits for, and the state after that.

        Finished rules are not kept there, so recursion to the right makes no new states.
        """
        then = self._state(self._settled([item._replace(dot=item.dot + 1)]))
        return self._rules[item.rule].rhs[item.dot], then

    def _after(self, found: int, goal: int, then: int) -> list[_Item]:
        """How to go on when `goal` has begun with the symbol `found`."""
        items = [
            _Item(rule, dot, goal, then)
            for rule, dot in self._begun_by[found]
            if self._rules[rule].lhs in self._below(goal)
        ]
        return [*items, *self._states[then]] if found == goal else items

    def _settled(self, items: Iterable[_Item], *, enter_stars: bool = True) -> set[_Item]:
        """The items that wait, after finishing rules and passing over what may be empty.

        Waiting for a star is the same as having read some of it. Writing both as the latter keeps
        a list's first element from doubling the states at each level.
        """

        def waits(item: _Item) -> bool:
            rest = self._rules[item.rule].rhs[item.dot :]
            return bool(rest) and not (enter_stars and len(rest) == 1 and rest[0] in self._stars)

        def moves(item: _Item) -> list[_Item]:
            if item == _END:
                return []
            rule = self._rules[item.rule]
            if item.dot == len(rule.rhs):
                return self._after(rule.lhs, item.goal, item.then)
            if not waits(item):
                then = self._settled([item._replace(dot=item.dot + 1)], enter_stars=False)
                return self._after(rule.rhs[-1], rule.rhs[-1], self._state(then))
            skips = rule.rhs[item.dot] in self._empty
            return [item._replace(dot=item.dot + 1)] if skips else []

        return {item for item in closure(items, moves) if item == _END or waits(item)}

    def _state(self, items: Iterable[_Item]) -> int:
        """Readings that differ only in what follows become one item, so fewer states differ."""
        thens: dict[tuple[int, int, int], set[int]] = defaultdict(set)
        for item in items:
            thens[item[:3]].add(item.then)
        key = frozenset(_Item(*place, self._union(frozenset(t))) for place, t in thens.items())
        if key not in self._numbers:
            nesting: Counter[int] = Counter()
            for rule, dot, goal, then in key:
                pairs = Counter({_BRACKETS: self._pairs[rule][dot]})
                own = self._open(goal, self._rules[rule].lhs) + pairs
                nesting |= self._nesting[then] + own
            self.size += len(key)
            self._numbers[key] = len(self._states)
            self._states.append(key)
            self._nesting.append(nesting)
        return self._numbers[key]

    def _union_of(self, states: frozenset[int]) -> int:
        if len(states) == 1:
            return min(states)
        return self._state(item for state in states for item in self._states[state])

    def _open_between(self, goal: int, lhs: int) -> Counter[int]:
        """The recursive symbols that may be unfinished, from a goal down to its first rule."""
        return Counter(s for s in self._below(goal) & self._recursive if lhs in self._below(s))


def _levels(counts: Counter[int]) -> int:
    return max((count - (symbol != _BRACKETS) for symbol, count in counts.items()), default=0)


def empty_symbols(grammar: Grammar) -> set[int]:
    empty: set[int] = set()
    while more := {rule.lhs for rule in grammar.rules if empty.issuperset(rule.rhs)} - empty:
        empty |= more
    return empty
