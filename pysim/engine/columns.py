"""Earley's chart without positions, so that a long sentence repeats a few columns.

Where the chart's item says "began at token 7", this one points to a `CallContext`: the items that
awaited its rule there. Equal contexts are one object, and so are equal columns. Unlike the states
of `automaton`, a column keeps how each item came about, so that parses can be read back from the
end: Fanty's priming and turning on, with one look-up for each step that was taken before.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, groupby
from typing import Any, NamedTuple

from pysim.engine.lookahead import Guide, Lookahead

look_up: Any = dict.__getitem__  # it heeds `__missing__`, and is quicker than `[]` on a subclass

_END = -1  # in place of a token


class TooVariedError(Exception):
    """The sentence does not repeat itself enough, so the chart is the quicker way."""


@dataclass(slots=True, eq=False, repr=False)
class CallContext:
    """What the nonterminals of one family move on when they end."""

    moves: dict[int, list[Move]]
    depth: int  # greater than that of any other context in `moves`


Item = tuple[int, CallContext]
"""A dot, and the context of its rule."""

Begun = tuple[int, CallContext]
"""A symbol, and the context in which it began."""

Move = tuple[int, CallContext, bool]
"""The item after a symbol, and whether that symbol holds the first token of the rule."""


class Cause(NamedTuple):
    """How an item got past the symbol before its dot."""

    empty: bool  # the symbol derived nothing
    first: bool  # it holds the rule's first token, so all before it derived nothing
    context: CallContext | None  # in which it began; None for a terminal


_EMPTY = Cause(True, False, None)


class SharedColumn(dict[int | frozenset[int], "SharedColumn"]):
    """The items at one position, given the token there. `column[next token]` is the next column."""

    __slots__ = ("causes", "ended", "learner", "scanned")
    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__

    def __init__(self, learner: Columns) -> None:
        self.learner = learner
        self.causes: dict[Item, list[Cause]] = {}
        self.ended: dict[Begun, list[int]] = {}  # the last dots of the rules that end here
        self.scanned: tuple[Move, ...] | None = None  # over the token; None before the sentence

    def __missing__(self, token: int) -> SharedColumn:
        column = self[token] = self.learner.column(self.scanned, token)
        return column


class Columns:
    """The columns of one grammar, as far as sentences have led. Threads may share them."""

    def __init__(self, guide: Guide) -> None:
        self.guide, self.trie = guide, guide.trie
        self.work = 0  # items built so far, here and by those who read back
        self.allowance = 0  # how many more may be
        self._before = SharedColumn(self)
        self._columns: dict[tuple[tuple[Move, ...] | None, frozenset[int]], SharedColumn] = {}
        self._contexts: dict[tuple[tuple[int, tuple[Move, ...]], ...], CallContext] = {}

    def spend(self, work: int) -> None:
        self.work += work
        self.allowance -= work
        if self.allowance < 0:
            raise TooVariedError

    def run(self, tokens: Sequence[int]) -> tuple[list[SharedColumn], Begun]:
        """A column for each position, the end included, and the start symbol as it began."""
        columns = list(accumulate(chain(tokens, [_END]), look_up, initial=self._before))
        del columns[0]
        start = self.trie.grammar.start
        return columns, next(b for b in columns[-1].ended if b[0] == start and not b[1].depth)

    def column(self, scanned: tuple[Move, ...] | None, token: int) -> SharedColumn:
        ahead = self.guide.lookaheads([] if token == _END else [(token,)])[0]
        self.spend(1)
        if (column := self._columns.get((scanned, ahead.terminals))) is None:
            column = SharedColumn(self)
            awaited: dict[int, list[Move]] = {self.trie.grammar.start: []}
            if scanned is not None:
                awaited = self._complete(column, scanned, ahead)
            column.scanned = self._predict(awaited, ahead)
            column = self._columns.setdefault((scanned, ahead.terminals), column)
        return column

    def _complete(
        self, column: SharedColumn, scanned: Sequence[Move], ahead: Lookahead
    ) -> dict[int, list[Move]]:
        """Draw the consequences of the last token. Returns the moves that await each symbol."""
        causes, ended, goes_on = column.causes, column.ended, self.guide.goes_on
        awaited: dict[int, list[Move]] = {}
        agenda = [((dot, context), Cause(False, first, None)) for dot, context, first in scanned]
        for item, cause in agenda:
            dot, context = item
            if item in causes:
                causes[item].append(cause)
            elif goes_on[dot] & ahead.mask:
                causes[item] = [cause]
                awaits, skips, ends = ahead.plans[dot]
                for symbol, after in awaits:
                    awaited.setdefault(symbol, []).append((after, context, False))
                agenda += [((after, context), _EMPTY) for after in skips]
                if ends:
                    symbol = self.trie.owner[dot]
                    dots = ended.setdefault((symbol, context), [])
                    dots.append(dot)
                    if len(dots) == 1:
                        agenda += [
                            ((after, outer), Cause(False, first, context))
                            for after, outer, first in context.moves[symbol]
                        ]
        self.spend(len(agenda))
        return awaited

    def _predict(self, awaited: dict[int, list[Move]], ahead: Lookahead) -> tuple[Move, ...]:
        """Give a context to each family that can begin here, and so come to the terminals."""
        family, owner = self.trie.family, self.trie.owner
        predicted = ahead.predictions[frozenset(awaited)]
        contexts: dict[int, CallContext] = {}
        scanned: list[Move] = []
        for number, members in groupby(sorted((family[s], s) for s in predicted), lambda p: p[0]):
            entries = []
            for _, symbol in members:
                outer = [dot for dot in sorted(predicted[symbol]) if family[owner[dot]] != number]
                moves = [(dot, contexts[family[owner[dot]]], True) for dot in outer]
                entries.append((symbol, (*awaited.get(symbol, ()), *moves)))
                self.spend(len(entries[-1][1]))
            if symbol in ahead.terminals:
                scanned += entries[0][1]
            else:
                contexts[number] = self._context(tuple(entries))
        return tuple(scanned)

    def _context(self, entries: tuple[tuple[int, tuple[Move, ...]], ...]) -> CallContext:
        """The one context for these moves from outside a family. Its left recursion is added."""
        if context := self._contexts.get(entries):
            return context
        family, owner = self.trie.family, self.trie.owner
        depths = [outer.depth for _, moves in entries for _, outer, _ in moves]
        context = CallContext({}, 1 + max(depths, default=-1))
        self.spend(context.depth // 64)  # nesting that keeps growing never repeats: give up soon
        for symbol, moves in entries:
            inner = [d for d in self.trie.first_in[symbol] if family[owner[d]] == family[symbol]]
            context.moves[symbol] = [*moves, *((dot, context, True) for dot in inner)]
        return self._contexts.setdefault(entries, context)
