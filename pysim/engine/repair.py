"""The fewest edits that make a sentence grammatical, and which they are.

The automaton reads the sentence once, with one state for each number of edits spent so far. That
state is the union of all that so many edits can lead to, so their combinations are never listed.
"""

from __future__ import annotations

import bisect
import difflib
import itertools
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from pysim.engine.automaton import DfaState, LazyDfa, Position
from pysim.engine.tables import tables_for
from pysim.errors import ParsegateError
from pysim.grammar.collector import collector_paused
from pysim.grammar.model import Grammar, Sentence

MAX_WORK = 10_000_000
_WORK_PER_TOKEN = 200
_NEARBY = 3  # most faults lie within so many tokens of where the sentence stops making sense
_TRIED_SINGLY = 32  # so far back, trying a last edit in each place costs less than the unions do
_BYTES = sorted(range(256), key=lambda b: (not bytes([b]).isalnum(), not 0x20 <= b < 0x7F, b))

Layer = list[DfaState]
"""One live state or none, and the automaton's first, which cannot be merged with another."""


class Change(NamedTuple):
    """At `position` of the input, `removed` tokens (0 or 1) give way to `token`, or to none."""

    position: int
    removed: int
    token: int | None


@lru_cache(maxsize=2)
def _automaton_of(grammar: Grammar) -> LazyDfa:
    """Not the parser's own, which would take this work as a reason to load another engine."""
    return LazyDfa(tables_for(grammar).trie)


class RepairSearch:
    def __init__(self, grammar: Grammar, sentence: Sentence) -> None:
        self._alphabet = alphabet = grammar.alphabet
        self._automaton = _automaton_of(grammar)
        self._any = tuple(range(alphabet.size))
        self._positions: list[Position] = [t[0] if len(t) == 1 else tuple(t) for t in sentence]
        self._unknown = [at for at, tokens in enumerate(sentence) if min(tokens) >= alphabet.size]
        self._places: dict[int, int | None] = {}
        self._allowance = MAX_WORK + _WORK_PER_TOKEN * len(sentence)

    @collector_paused()
    def distance(self, limit: int) -> int | None:
        """None if it is over `limit`."""
        trail = self._trail(self._automaton.start, 0)
        firsts = dict.fromkeys([max(len(trail) - 1 - _NEARBY, 0), 0])
        for count in range(len(self._unknown), limit + 1):
            if count == 1:
                if self._last_edit(trail, 0) is not None:
                    return count
                if len(trail) <= _TRIED_SINGLY:
                    continue
            if any(self._fits(trail[first], first, count) for first in firsts):
                return count
        return None

    @collector_paused()
    def changes(self, distance: int, spellings: Mapping[int, str]) -> list[Change]:
        """One repair of the least `distance`. `spellings` has the unknown words, by position.

        Each edit comes as late as it can. There, an unknown word is first respelt; then an
        insertion, which loses nothing, goes before a deletion, which invents nothing.
        """
        changes, state, at = [], self._automaton.start, 0
        for left in reversed(range(distance)):
            state, at = self._latest(state, at, left + 1)
            change = self._change(state, at, left, spellings.get(at))
            changes.append(change)
            state, at = state if change.token is None else state[change.token], at + change.removed
        return changes

    def _trail(self, state: DfaState, at: int) -> list[DfaState]:
        """The states from position `at` on, as far as the sentence leads without an edit."""
        trail = [state]
        for position in itertools.islice(self._positions, at, None):
            if not (state := state[position]).items_:
                break
            trail.append(state)
        return trail

    def _last_edit(self, trail: list[DfaState], first: int) -> int | None:
        """The latest position near the trail's end where one edit suffices."""
        if trail[0] is not self._automaton.start:
            return self._try_singly(trail, first)
        if first not in self._places:  # `distance` and `changes` both ask
            self._places[first] = self._try_singly(trail, first)
        return self._places[first]

    def _try_singly(self, trail: list[DfaState], first: int) -> int | None:
        if len(self._unknown) - bisect.bisect_left(self._unknown, first) > 1:
            return None
        for at, state in reversed(list(enumerate(trail, first))[-_TRIED_SINGLY:]):
            filled = state[self._any]
            if at == len(self._positions):
                fits = filled.accepts
            else:
                ways = self._merged([filled[self._positions[at]], filled, state])
                fits = any(self._fits(way, at + 1, 0) for way in ways)
            if fits:
                return at
        return None

    def _latest(self, state: DfaState, at: int, budget: int) -> tuple[DfaState, int]:
        """The last place where the first of `budget` edits can be."""
        trail = self._trail(state, at)
        if budget == 1 and (place := self._last_edit(trail, at)) is not None:
            return trail[place - at], place
        trail.reverse()
        stop = at + len(trail) - 1

        def suffices(back: int) -> bool:
            return self._fits(trail[back], stop - back, budget)

        low, high = 0, 0
        while high < len(trail) - 1 and not suffices(high):
            low, high = high + 1, min(2 * high + 1, len(trail) - 1)
        back = bisect.bisect_left(range(high), True, low, key=suffices)
        return trail[back], stop - back

    def _change(self, state: DfaState, at: int, left: int, spelling: str | None) -> Change:
        def fits(tokens: Sequence[int], removed: int) -> bool:
            return self._fits(state[tuple(tokens)], at + removed, left)

        def first_of(tokens: Sequence[int], removed: int) -> Change:
            """One of these fits. A run that fails is short, so few are tried at first."""
            size = 1
            while len(tokens) > 1:
                size = min(size, len(tokens) // 2)
                if fits(tokens[:size], removed):
                    tokens, size = tokens[:size], 1
                else:
                    tokens, size = tokens[size:], 4 * size
            return Change(at, removed, tokens[0])

        words = self._alphabet.words
        order = _BYTES if words is None else self._any
        if spelling and words:
            alike = difflib.get_close_matches(spelling.lower(), words, 8)
            if (tokens := [self._alphabet.numbers[word] for word in alike]) and fits(tokens, 1):
                return first_of(tokens, 1)
        if fits(self._any, 0):
            return first_of(order, 0)
        return Change(at, 1, None) if self._fits(state, at + 1, left) else first_of(order, 1)

    def _fits(self, state: DfaState, first: int, budget: int) -> bool:
        """Whether at most `budget` edits lead from `state`, at position `first`, to acceptance."""
        automaton, positions, end = self._automaton, self._positions, len(self._positions)
        layers: list[Layer] = [self._merged([state]), *([] for _ in range(budget))]
        for at in range(first, end + 1):
            # Each unknown word ahead will take an edit, so no reading may have spent those.
            spare = budget - len(self._unknown) + bisect.bisect_left(self._unknown, at)
            if spare < 0:
                return False
            if spare == budget and not any(layers[:-1]):
                return any(self._runs_through(each, at) for each in layers[-1])
            work = automaton.work
            for count in range(spare):
                inserted = [each[self._any] for each in layers[count]]
                layers[count + 1] = self._merged(layers[count + 1] + inserted)
            if at == end or not any(layers):
                break
            after = spare + self._is_unknown(at)
            earlier, layers = layers, [[] for _ in layers]
            for count in range(after + 1):
                reached = [each[positions[at]] for each in earlier[count]] if count <= spare else []
                for each in earlier[count - 1] if count else ():
                    reached += [each, each[self._any]]
                layers[count] = self._merged(reached)
            self._spend(automaton.work - work, at)
        return any(each.accepts for layer in layers for each in layer)

    def _is_unknown(self, at: int) -> bool:
        return bisect.bisect(self._unknown, at) > bisect.bisect_left(self._unknown, at)

    def _runs_through(self, state: DfaState, at: int) -> bool:
        for index in range(at, len(self._positions)):
            if not (state := state[self._positions[index]]).items_:
                return False
        return state.accepts

    def _merged(self, states: Layer) -> Layer:
        automaton = self._automaton
        live = [state for state in states if state.items_ and state is not automaton.start]
        if len(live) > 1:
            live = [automaton.union(live)]
        return [*live, automaton.start] if any(s is automaton.start for s in states) else live

    def _spend(self, work: int, at: int) -> None:
        self._allowance -= work
        if self._allowance < 0:
            raise ParsegateError(
                f"the search for a repair passes the limit of {MAX_WORK:,} steps at token "
                f"{at + 1:,}; try a smaller --repair"
            )
