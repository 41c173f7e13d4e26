"""The grammar of all that lies within K edits of a grammar's sentences (Aho and Peterson, 1972).

Each symbol A gets a copy A_k for k = 1..K, which derives what k edits make of A's sentences. With
`?` for any token, and `A+` for A followed by inserted tokens:

    A+_k -> A_k | A+_(k-1) ?
    A_k  -> B+_i C_(k-i)                             for A -> B C
    A_k  -> B+_k t | B+_(k-1) ? | B+_(k-1)           for A -> B t: kept, replaced or left out

The start symbol's copies are the new grammar's start rules, so the first that matches is the
distance. A terminal on the right stays one, so a finite automaton stays one too.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from typing import NamedTuple

from pysim.grammar.analysis import nullable, shortest_lengths
from pysim.grammar.empty_rules import remove_empty_rules
from pysim.grammar.lowering.draft import Draft, Production
from pysim.grammar.lowering.passes import prune, share_prefixes
from pysim.grammar.model import Alphabet, Grammar


class Edited(NamedTuple):
    grammar: Grammar
    """It has no empty rule, and `starts[k]` derives what k edits give. Over words, its alphabet
    ends with one more, which stands for all unknown words."""
    copies: dict[int, list[int]]
    """For each nonterminal of the source, itself and its copy for each number of edits."""


def distance_of_empty(grammar: Grammar, limit: int) -> int | None:
    """No rule spans nothing, so this one distance is worked out beforehand."""
    shortest = shortest_lengths(grammar).get(grammar.start)
    return shortest if shortest is not None and shortest <= limit else None


def with_edits(
    grammar: Grammar, limit: int, *, accepts_empty: bool = False, tight: bool = True
) -> Edited:
    """`accepts_empty` restores the empty sentence, if an earlier pass has taken it away.

    If `tight`, an inserted token belongs to the lowest rule that holds both of its neighbours, so
    that spans mean something. Otherwise any rule may begin with some, which saves a join.
    """
    accepts_empty |= grammar.start in nullable(grammar)
    binary = share_prefixes(prune(remove_empty_rules(grammar)))
    if (words := grammar.alphabet.words) is not None:
        binary = dataclasses.replace(binary, alphabet=Alphabet((*words, "<unknown>")))
    return _Editor(binary, limit, tight).edited(accepts_empty)


class _Editor:
    def __init__(self, grammar: Grammar, limit: int, tight: bool) -> None:
        self._grammar, self._tight = grammar, tight
        self._counts = range(limit + 1)
        self._draft = Draft(grammar)
        self._any = self._draft.terminal(frozenset(range(grammar.alphabet.size)))
        self._nothing = self._draft.helper(grammar.start)
        self._productions: list[Production] = [(self._nothing, ())]
        self._copies: dict[int, list[int]] = {}
        self._padded: dict[int, list[int]] = {}

    def edited(self, accepts_empty: bool) -> Edited:
        grammar, draft = self._grammar, self._draft
        for lhs, rhs, *_ in grammar.rules:
            self._productions.append((lhs, rhs))
            for count in self._counts[1:]:
                copy = self._copies_of(lhs)[count]
                self._productions += [(copy, side) for side in self._sides(rhs, count)]

        starts = tuple(draft.helper(grammar.start) for _ in self._counts)
        whole, noise = self._padding(grammar.start), self._padding(self._nothing)
        for count, start in enumerate(starts):
            leads = range(count + 1 if self._tight else 1)
            self._productions += [(start, (noise[n], whole[count - n])) for n in leads]
            self._productions += [(start, (noise[count],))] * accepts_empty
        top = draft.helper(grammar.start)
        finished = draft.finish([*self._productions, *((top, (start,)) for start in starts)])
        finished = dataclasses.replace(finished, start=top, starts=starts)
        copies = {s: self._copies.get(s, [s] * len(starts)) for s in grammar.nonterminals}
        return Edited(prune(remove_empty_rules(finished)), copies)

    def _sides(self, rhs: tuple[int, ...], count: int) -> Iterator[tuple[int, ...]]:
        """The right sides that exactly `count` edits make of one with one or two symbols."""
        last = rhs[-1]
        if not self._grammar.is_terminal(last):
            if len(rhs) == 1:
                yield (self._copies_of(last)[count],)
            else:
                lefts, rights = self._padding(rhs[0]), self._copies_of(last)
                yield from ((lefts[n], rights[count - n]) for n in range(count + 1))
        else:
            if len(rhs) == 2:
                before = self._padding(rhs[0])
            else:
                before = (self._copies_of if self._tight else self._padding)(self._nothing)
            yield from ((before[count], last), (before[count - 1], self._any), (before[count - 1],))

    def _copies_of(self, symbol: int) -> list[int]:
        if symbol not in self._copies:
            copies = [symbol, *(self._draft.helper(symbol) for _ in self._counts[1:])]
            self._copies[symbol] = copies
            if self._draft.symbols[symbol].tokens is not None:
                for count in self._counts[1:]:
                    self._productions += [(copies[count], s) for s in self._sides((symbol,), count)]
        return self._copies[symbol]

    def _padding(self, symbol: int) -> list[int]:
        """For each number of edits, the symbol with any tokens that are inserted after it."""
        if symbol not in self._padded:
            padded = self._padded[symbol] = [symbol]
            for copy in self._copies_of(symbol)[1:]:
                helper = self._draft.helper(symbol)
                self._productions += [(helper, (copy,)), (helper, (padded[-1], self._any))]
                padded.append(helper)
        return self._padded[symbol]
