"""A grammar with a finite automaton running beside it (Bar-Hillel, Perles and Shamir, 1961).

A symbol is copied for each pair of states that the automaton has before and after it. As the
automaton is deterministic, each parse that it allows remains exactly one parse. A copy keeps its
original's name, so trees read the same.
"""

from __future__ import annotations

import dataclasses
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import Protocol

from pysim.automata.partition import representatives
from pysim.grammar.byte_classes import class_name
from pysim.grammar.model import Grammar, Rule, Symbol
from pysim.graphs import closure, set_bits

MAX_STEPS = 1_000_000

State = tuple[Hashable, ...]
IDLE: State = ()
"""A symbol that begins and ends in this state needs no copy."""

_Call = tuple[int, State]  # a symbol, and the state before it
_Copy = tuple[int, State, State]  # and the state after it
_Place = tuple[_Call, int, int, State]  # a rule of the call, a count of its symbols, and the state


class StepLimitError(Exception):
    pass


class Watcher(Protocol):
    """The automaton. Besides reading tokens, it may act where a symbol begins or ends."""

    def split(self, state: State, tokens: int) -> Iterable[tuple[int, State]]:
        """Those of `tokens` (a bit for each) that may come next, by the state they lead to."""

    def concerns(self, symbol: int) -> bool:
        """Whether this symbol, begun when idle, can be affected."""

    def narrow(self, state: State) -> State:
        """As much of the state as the next symbol needs to know."""

    def resume(self, state: State, end: State) -> State:
        """The whole state after a symbol that began in `narrow(state)` and came to `end`."""

    def enter(self, symbol: int, state: State) -> State: ...

    def leave(self, symbol: int, state: State) -> State | None:
        """None forbids the symbol to end here."""


class Product:
    """What becomes of `roots`, each begun when idle."""

    def __init__(
        self, grammar: Grammar, watcher: Watcher, roots: Iterable[int], max_steps: int = MAX_STEPS
    ) -> None:
        self._grammar, self._watcher, self._budget = grammar, watcher, max_steps
        self.ends: dict[_Call, dict[State, list[_Place]]] = {}
        self._tokens: dict[_Copy, int] = {}
        self._ways: dict[_Place, list[tuple[_Place, _Copy]]] = {}
        self._waiting: dict[_Call, list[_Place]] = defaultdict(list)
        self._agenda: list[_Place] = []
        for root in roots:
            self._call((root, IDLE))
        while self._agenda:
            self._visit(self._agenda.pop())

    def _is_unchanged(self, symbol: int, state: State) -> bool:
        return state == IDLE and not self._watcher.concerns(symbol)

    def _call(self, call: _Call) -> dict[State, list[_Place]]:
        if call in self.ends:
            return self.ends[call]
        ends = self.ends[call] = {}
        symbol, state = call
        if self._is_unchanged(symbol, state):
            ends[IDLE] = []
        elif (tokens := self._grammar.symbols[symbol].tokens) is not None:
            for part, after in self._watcher.split(state, sum(1 << token for token in tokens)):
                ends[after], copy = [], (symbol, state, after)
                self._tokens[copy] = self._tokens.get(copy, 0) | part
        else:
            inner = self._watcher.enter(symbol, state)
            for index in range(len(self._grammar.rules_of[symbol])):
                self._reach((call, index, 0, inner))
        return ends

    def _reach(self, place: _Place) -> list[tuple[_Place, _Copy]]:
        self._budget -= 1
        if self._budget < 0:
            raise StepLimitError
        if place not in self._ways:
            self._ways[place] = []
            self._agenda.append(place)
        return self._ways[place]

    def _advance(self, place: _Place, copy: _Copy) -> None:
        call, index, done, state = place
        after = self._watcher.resume(state, copy[2])
        self._reach((call, index, done + 1, after)).append((place, copy))

    def _visit(self, place: _Place) -> None:
        call, index, done, state = place
        rhs = self._grammar.rules_of[call[0]][index].rhs
        if done < len(rhs):
            child = rhs[done], self._watcher.narrow(state)
            self._waiting[child].append(place)
            for end in self._call(child):
                self._advance(place, (*child, end))
        elif (after := self._watcher.leave(call[0], state)) is not None:
            if after not in self.ends[call]:
                self.ends[call][after] = []
                for caller in self._waiting[call]:
                    self._advance(caller, (*call, after))
            self.ends[call][after].append(place)

    def grammar(self) -> Grammar:
        """The symbols keep their numbers, and copies follow them."""
        old = self._grammar
        self._symbols = list(old.symbols)
        self._numbers: dict[_Copy | _Place, int] = {}
        self._originals: dict[int, int] = {}
        self._due: list[tuple[int, _Copy]] = []
        self._rules = {lhs: list(rules) for lhs, rules in enumerate(old.rules_of)}
        changed = [s for s, state in self.ends if state == IDLE and self._watcher.concerns(s)]
        self._due += [(symbol, (symbol, IDLE, IDLE)) for symbol in changed]
        for lhs, (symbol, before, after) in self._due:
            ends = self.ends[symbol, before].get(after, ())
            self._rules[lhs] = [
                old.rules_of[symbol][place[1]]._replace(lhs=lhs, rhs=self._row(place))
                for place in sorted(ends, key=lambda place: place[1])
            ]
        return dataclasses.replace(old, symbols=tuple(self._symbols), rules=self._merged())

    def _number(self, copy: _Copy) -> int:
        symbol, before, after = copy
        if before == after == IDLE:
            return symbol
        if copy not in self._numbers:
            made = self._grammar.symbols[symbol]
            if made.tokens is not None:
                tokens = list(set_bits(self._tokens[copy]))
                name = made.name if len(tokens) == len(made.tokens) else class_name(tokens)
                made = made._replace(name=name, tokens=frozenset(tokens))
            else:
                self._due.append((len(self._symbols), copy))
            self._numbers[copy] = self._add(made, symbol)
        return self._numbers[copy]

    def _add(self, symbol: Symbol, original: int) -> int:
        number = len(self._symbols)
        self._symbols.append(symbol)
        self._originals[number], self._rules[number] = original, []
        return number

    def _row(self, place: _Place) -> tuple[int, ...]:
        """The symbols that lead to a place. Where several ways do, a helper stands for them."""
        due: list[_Place] = []

        def row(at: _Place) -> tuple[int, ...]:
            symbols = []
            while len(self._ways[at]) == 1:
                ((at, copy),) = self._ways[at]
                symbols.append(self._number(copy))
            if self._ways[at]:
                if at not in self._numbers:
                    owner = self._symbols[at[0][0]]
                    helper = Symbol(f"{owner.name}<part>", owner.location, hidden=True)
                    self._numbers[at] = self._add(helper, -1 - at[0][0])
                    due.append(at)
                symbols.append(self._numbers[at])
            return tuple(reversed(symbols))

        result = row(place)
        for at in due:
            lhs, certain = self._numbers[at], 1.0 if self._grammar.weighted else None
            self._rules[lhs] = [
                Rule(lhs, (*row(earlier), self._number(copy)), self._symbols[lhs].location, certain)
                for earlier, copy in self._ways[at]
            ]
        return result

    def _merged(self) -> tuple[Rule, ...]:
        """The rules, once the copies of a symbol that came out alike have been made one."""
        users: dict[int, set[int]] = defaultdict(set)
        for lhs, rules in self._rules.items():
            for rule in rules:
                for child in rule.rhs:
                    users[child].add(lhs)

        def signature(symbol: int, block_of: Mapping[int, int]) -> Hashable:
            rows = (
                (tuple(map(block_of.__getitem__, rule.rhs)), rule.probability)
                for rule in self._rules[symbol]
            )
            original = self._originals.get(symbol, symbol)
            return original, self._symbols[symbol].tokens, frozenset(rows)

        chosen = representatives(self._rules, signature, users.__getitem__)
        rows = {
            lhs: [rule._replace(rhs=tuple(map(chosen.__getitem__, rule.rhs))) for rule in rules]
            for lhs, rules in self._rules.items()
            if chosen[lhs] == lhs
        }
        used = closure(
            range(len(self._grammar.symbols)), lambda s: (c for r in rows[s] for c in r.rhs)
        )
        return tuple(rule for lhs in sorted(used) for rule in rows[lhs])
