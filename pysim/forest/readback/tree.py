"""Reading one tree back. Among ambiguous readings, later symbols take as much as they can."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat, starmap
from typing import NamedTuple

from pysim.engine.columns import Begun, CallContext, Cause, Columns, Item, SharedColumn
from pysim.engine.trie import Memo
from pysim.forest.ranking import shown_root
from pysim.forest.readback.reader import Reader
from pysim.forest.tree import Tree

Event = tuple[str, int] | None
"""A subtree's end, with its label and a stand-in for its start; or None, for its start."""

_WITH_PARENT = -1
"""The subtree starts where its parent does. One event starts both, or else left recursion would
pile up tasks that never repeat."""

_AROUND_TOKEN, _ON_TOKEN = -2, -3
"""The subtree holds only the token before, in a further subtree or as its leaf. Most subtrees do.
It is built whole at once, and its leaf is the last thing to happen at that position."""

_BYTES = [bytes([byte]) for byte in range(256)]


class _Derive(NamedTuple):
    symbol: int
    context: CallContext | None  # None if the symbol derives nothing


@dataclass(slots=True, eq=False, repr=False)
class _Tasks:
    """A stack: symbols to derive, items to go on from, and None for the start of a subtree."""

    top: _Derive | Item | None
    below: _Tasks | None


class FirstTreeReader(Reader[_Tasks | None, Event]):
    def __init__(self, columns: Columns) -> None:
        super().__init__(columns)
        self._stacks: Memo[tuple[_Derive | Item | None, _Tasks | None], _Tasks] = Memo(
            lambda key: _Tasks(*key)
        )

    def tree(self, tokens: Sequence[int]) -> Tree:
        grammar = self.trie.grammar
        words = grammar.alphabet.words
        text = bytes(tokens) if words is None else b""
        leaves = words or _BYTES
        tree = top = Tree("", [], 0, 0)
        children, done = top.children, len(tokens)
        parents: list[Tree] = []
        blanks = starmap(object.__new__, repeat((Tree,)))  # far quicker than calls to `Tree`
        for position, events in self.events(tokens):
            if words:
                children += [words[token] for token in reversed(tokens[position:done])]
            elif position < done:
                children.append(text[position:done])
            done = position
            for event in events:
                if event is None:
                    while True:
                        children.reverse()
                        start, tree.start = tree.start, position
                        tree = parents.pop()
                        children = tree.children
                        if start != _WITH_PARENT:
                            break
                    continue
                subtree = next(blanks)
                children.append(subtree)
                subtree.label, start = event
                subtree.end = position
                if start == _ON_TOKEN:
                    subtree.start = done = position - 1
                    subtree.children = [leaves[tokens[done]]]
                    children = tree.children
                    break
                if start == _AROUND_TOKEN:
                    subtree.start = position - 1
                    subtree.children = children = []
                else:
                    parents.append(tree)
                    tree = subtree
                    tree.start = start
                    tree.children = children = []
        return shown_root(top.children[0], grammar.symbols[grammar.start].hidden)

    def whole(self, root: Begun) -> _Tasks:
        return self._pushed(None, _Derive(*root))

    def step(
        self, rest: _Tasks | None, column: SharedColumn
    ) -> tuple[_Tasks | None, tuple[Event, ...]]:
        trie = self.trie
        events: list[Event] = []
        while rest:
            self.columns.spend(1)  # which also ends the descent into a rule that derives itself
            task, rest = rest.top, rest.below
            if task is None:
                events.append(None)
            elif isinstance(task, _Derive):
                rest = self._derive(task, rest, column, events)
            else:
                dot, context = task
                cause = _best(column.causes[task])
                if cause.first:
                    rest = self._with_empty(rest, trie.parent[dot])
                else:
                    rest = self._pushed(rest, (trie.parent[dot], context))
                if not cause.empty and cause.context is None:
                    rest = _mark_one_token(rest, events)
                    break
                rest = self._pushed(rest, _Derive(trie.label[dot], cause.context))
        return rest, tuple(events)

    def _derive(
        self, task: _Derive, rest: _Tasks | None, column: SharedColumn, events: list[Event]
    ) -> _Tasks | None:
        trie = self.trie
        number, context = task
        symbol = trie.grammar.symbols[number]
        if not symbol.hidden or rest is None:
            with_parent = rest is not None and rest.top is None
            events.append((symbol.name, _WITH_PARENT if with_parent else 0))
            if not with_parent:
                rest = self._pushed(rest, None)
        if context is None:
            last = next(dot for dot in trie.after_empty(number) if dot in trie.rule)
            return self._with_empty(rest, last)
        items = [(dot, context) for dot in sorted(column.ended[number, context])]
        return self._pushed(rest, min(items, key=lambda item: _best(column.causes[item])[:2]))

    def _with_empty(self, rest: _Tasks | None, dot: int) -> _Tasks | None:
        """Add the symbols before a dot, as deriving nothing."""
        symbols = []
        while dot >= self.trie.size:
            symbols.append(self.trie.label[dot])
            dot = self.trie.parent[dot]
        for symbol in reversed(symbols):
            rest = self._pushed(rest, _Derive(symbol, None))
        return rest

    def _pushed(self, rest: _Tasks | None, task: _Derive | Item | None) -> _Tasks:
        return self._stacks[task, rest]


def _mark_one_token(rest: _Tasks | None, events: list[Event]) -> _Tasks | None:
    """Mark the subtrees that hold only the token just passed, and drop the task to start them."""
    mark = _ON_TOKEN
    for index, event in reversed(list(enumerate(events))):
        if event is None or rest is None or rest.top is not None:
            break
        label, start = event
        events[index], mark = (label, mark), _AROUND_TOKEN
        if start != _WITH_PARENT:
            rest = rest.below
            events.append(None)  # never read, but `MAX_EVENTS` bounds memory by the count
    return rest


def _best(causes: list[Cause]) -> Cause:
    return min(causes, key=lambda cause: cause[:2])
