"""The quick path: a deterministic automaton for any grammar, built as far as the input leads.

A state is an Earley column with the positions taken out. Where Earley's item says "began at token
7", ours points to a `CallFrame`, which says what may come after the rule. Equal frames are one
object, so equal columns are one state, and a step taken before costs one dictionary look-up.
A frame also holds whatever follows the rules that end along with its own, so right recursion
stays as shallow as left recursion.
"""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem
from typing import NamedTuple

from pysim.engine.trie import Memo, RuleTrie
from pysim.errors import ParsegateError
from pysim.grammar.collector import collector_paused
from pysim.graphs import closure

Position = int | tuple[int, ...]
"""A token, or the alternatives at one position."""

MAX_DEPTH = 250_000
MAX_STORED_ITEMS = 400_000  # about 60 MB; past this, what was learned is dropped and relearned


@dataclass(slots=True, eq=False, repr=False)
class CallFrame:
    """What may follow the nonterminals of one family that begin at some token."""

    entries: Mapping[int, frozenset[Item]]  # by nonterminal; the family's left recursion is implied
    covers: tuple[CallFrame, ...]  # older frames that allow nothing that this one does not
    depth: int
    exits: dict[int, frozenset[Item]] = field(default_factory=dict)  # with that recursion spelt out


Item = tuple[int, CallFrame]
"""A dot that has symbols after it, and the frame of its rule."""

END: Item = (-1, CallFrame({}, (), 0))


class Prediction(NamedTuple):
    """The part of the grammar that can begin with the tokens at one position."""

    moves: Mapping[int, list[tuple[int, int]]]  # by dot: (symbol, the dot after it)
    # Outermost first: a family's members, and the moves that lead from their starts out of it.
    families: list[tuple[list[int], list[tuple[int, int]]]]


class DfaState(dict[Position | frozenset[int], "DfaState"]):
    """`state[position]` is the next state. Any but the first is dead if it has no items."""

    __slots__ = ("accepts", "automaton", "expected", "items_")

    def __init__(self, automaton: LazyDfa, items: frozenset[Item]) -> None:
        self.automaton = automaton
        self.items_ = items
        self.accepts = END in items
        self.expected: frozenset[int] | None = None  # the tokens that lead on, once asked for

    def __missing__(self, position: Position) -> DfaState:
        automaton = self.automaton
        terminals = automaton.terminals[position]
        with automaton.lock:
            if (state := self.get(terminals)) is None:  # many bytes match the same terminals
                state = self[terminals] = automaton.step(self, terminals)
            self[position] = state
            automaton.spend(1)
        return state


class LazyDfa:
    def __init__(self, trie: RuleTrie) -> None:
        self.trie = trie
        self.lock = threading.Lock()  # held while learning; what is learned can be read freely
        self.work = 0  # items built so far: a measure of the time spent outside the tables
        self._forget_at = MAX_STORED_ITEMS
        self._states: dict[frozenset[Item], DfaState] = {}
        self._frames: dict[frozenset[tuple[int, frozenset[Item]]], CallFrame] = {}
        self.terminals: Memo[Position, frozenset[int]] = Memo(
            lambda position: trie.terminals(position if isinstance(position, tuple) else [position])
        )
        self._lookaheads = Memo(self._lookahead)
        self._recursions = Memo(self._recursion)

        # The first state awaits the start symbol, which no item can say, so `step` knows of it.
        self.start = DfaState(self, frozenset([END] if trie.grammar.start in trie.nullable else []))

    @collector_paused()
    def run(self, positions: Iterable[Position]) -> DfaState:
        return reduce(getitem, positions, self.start)

    def explore(self, work: int) -> None:
        """Learn the states nearest the start. A small grammar may have no others."""
        limit, states, seen = self.work + work, [self.start], set()
        for state in states:
            for token in range(self.trie.grammar.alphabet.size):
                if self.work > limit:
                    return
                if id(after := state[token]) not in seen:
                    seen.add(id(after))
                    states.append(after)

    def awaited(self, state: DfaState) -> set[int]:
        """The symbols that can begin at the next token, without those that they begin with."""
        if state is self.start:
            return {self.trie.grammar.start}
        return {symbol for dot, _ in self._ready(state) for symbol in self.trie.edges[dot]}

    def _ready(self, state: DfaState) -> Iterable[Item]:
        """A state's items, and those that they reach over symbols that derive nothing."""
        items, skips = state.items_ - {END}, self.trie.skips
        if not skips:
            return items
        return closure(items, lambda item: [(dot, item[1]) for dot in skips.get(item[0], ())])

    def step(self, state: DfaState, terminals: frozenset[int]) -> DfaState:
        """Work out a transition: hand what may follow each symbol down to the terminals."""
        ahead = self._lookaheads[terminals]
        follows: defaultdict[int, set[Item]] = defaultdict(set)
        if state is self.start:
            follows[self.trie.grammar.start].add(END)
        else:
            for dot, frame in self._ready(state):
                if moves := ahead.moves[dot]:
                    self._hand_down(moves, frame, follows)
        for members, moves in ahead.families:
            if len(members) > 1:
                entries = {s: frozenset(follows[s]) for s in follows.keys() & members}
            elif members[0] in follows:  # most families have one member
                entries = {members[0]: frozenset(follows[members[0]])}
            else:
                continue
            if entries:
                self._hand_down(moves, self._frame(entries), follows)
        items = _simplified(frozenset().union(*map(follows.__getitem__, terminals)))
        self.spend(len(state.items_) + len(follows) + 4)
        return self._state(items)

    def union(self, states: Iterable[DfaState]) -> DfaState:
        """The state that allows whatever any of these does. None may be the first."""
        items = _simplified(frozenset().union(*(state.items_ for state in states)))
        with self.lock:
            self.spend(1 + len(items) * (items not in self._states))
            return self._state(items)

    def _state(self, items: frozenset[Item]) -> DfaState:
        if items not in self._states:
            self._states[items] = DfaState(self, items)
        return self._states[items]

    def spend(self, items: int) -> None:
        self.work += items
        if self.work > self._forget_at:
            self._forget_at = self.work + MAX_STORED_ITEMS
            for state in [self.start, *self._states.values()]:
                state.clear()
            for frame in self._frames.values():
                frame.exits.clear()  # breaks the cycles, so that memory is freed at once
            self._states, self._frames = {}, {}
            self._lookaheads.clear()
            self.terminals.clear()

    def _hand_down(
        self, moves: list[tuple[int, int]], frame: CallFrame, follows: dict[int, set[Item]]
    ) -> None:
        edges, can_end, owner = self.trie.edges, self.trie.can_end, self.trie.owner
        for symbol, dot in moves:
            if edges[dot]:
                follows[symbol].add((dot, frame))
            if can_end[dot]:
                follows[symbol] |= frame.exits.get(owner[dot]) or self._exits(frame, owner[dot])

    def _exits(self, frame: CallFrame, symbol: int) -> frozenset[Item]:
        """All the items that hold once `symbol`, begun in `frame`, has ended."""
        if (exits := frame.exits.get(symbol)) is None:
            ended, dots = self._recursions[symbol]
            outer = [frame.entries[each] for each in ended if each in frame.entries]
            if len(outer) == 1 and not dots:
                exits = outer[0]
            else:
                exits = frozenset([(dot, frame) for dot in dots]).union(*outer)
                self.work += len(exits)
            frame.exits[symbol] = exits
        return exits

    def _recursion(self, symbol: int) -> tuple[set[int], set[int]]:
        """Within its family: the symbols that end when this one does, and the dots then reached."""
        trie, family, owner = self.trie, self.trie.family, self.trie.owner
        dots: list[int] = []

        def ended_with(each: int) -> list[int]:
            inner = [d for d in trie.first_in[each] if family[owner[d]] == family[symbol]]
            dots.extend(inner)
            return [owner[dot] for dot in inner if trie.can_end[dot]]

        return closure([symbol], ended_with), {dot for dot in dots if trie.edges[dot]}

    def _frame(self, entries: dict[int, frozenset[Item]]) -> CallFrame:
        """The one frame for these entries, less those that add nothing.

        With `E -> E '+' E`, an operand may be followed by the `+` of every open sum. The
        innermost allows all that the others do, so dropping them keeps long sums in one state.
        """
        written = frozenset(entries.items())
        if frame := self._frames.get(written):
            return frame
        outer = {frame for items in entries.values() for _, frame in items}
        if (depth := 1 + max([older.depth for older in outer])) > MAX_DEPTH:
            raise too_deep()
        covered = {
            older
            for older in outer
            if older.entries
            and older.entries.keys() <= entries.keys()
            and all(items <= entries[symbol] for symbol, items in older.entries.items())
        }
        needed = {}
        for symbol, items in entries.items():
            self.work += len(items) + 2
            dots = self._recursions[symbol][1]
            if dots and covered:
                items = frozenset(i for i in items if i[0] not in dots or i[1] not in covered)
            needed[symbol] = _simplified(items)
        # A frame covers only older ones, or two items could each be dropped for the other.
        frame = CallFrame(needed, tuple(covered), depth)
        if needed != entries:
            frame = self._frames.setdefault(frozenset(needed.items()), frame)
        self._frames[written] = frame
        return frame

    def _lookahead(self, terminals: frozenset[int]) -> Prediction:
        trie = self.trie
        symbols = trie.beginning_with(terminals)
        self.work += len(symbols)
        families: dict[int, tuple[list[int], list[tuple[int, int]]]] = {}
        for symbol in symbols - terminals:
            families.setdefault(trie.family[symbol], ([], []))[0].append(symbol)
        for symbol in symbols:
            for dot in trie.first_in[symbol]:
                if (family := trie.family[trie.owner[dot]]) != trie.family[symbol]:
                    families[family][1].append((symbol, dot))
        moves: Memo[int, list[tuple[int, int]]] = Memo(
            lambda dot: [(s, trie.edges[dot][s]) for s in trie.edges[dot].keys() & symbols]
        )
        return Prediction(moves, [families[family] for family in sorted(families)])


def too_deep() -> ParsegateError:
    return ParsegateError(f"the sentence nests more than {MAX_DEPTH:,} rules deep")


def _simplified(items: frozenset[Item]) -> frozenset[Item]:
    """Drop each item whose frame is covered by that of another at the same dot."""
    spare = {(dot, older) for dot, frame in items for older in frame.covers}
    return items - spare if spare else items
