"""Reading one tree back. Among ambiguous readings, later symbols take as much as they can."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pysim.engine.columns import Begun, CallContext, Cause, Columns, Item, SharedColumn
from pysim.engine.trie import Memo
from pysim.forest.ranking import shown_root
from pysim.forest.readback.reader import Reader
from pysim.forest.tree import Leaf, Tree

Event = tuple[Any, int]
"""A label, and one of the kinds below. All but the last are for a subtree that ends here."""

_PLAIN = 0
_WITH_PARENT = 1
"""It starts where its parent does. One event starts both, or else left recursion would pile up
tasks that never repeat."""
_EMPTY = 2
_ONE_TOKEN = 3
"""It holds only the token before, as most subtrees do, and is built whole at once. In place of its
label stands a pair: the label, and such a pair for the subtree inside, if any."""
_START = 4
_STARTING: Event = (None, _START)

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
        leaves: Sequence[Leaf] = words or _BYTES
        tree = top = Tree("", [], 0, 0)
        children, done = top.children, len(tokens)
        parents: list[Any] = []
        blank = object.__new__  # far quicker than a call to `Tree`
        for position, events in self.events(tokens):
            if position == done:
                position = done  # one number object serves all the subtrees that meet here
            elif words:
                children += [words[token] for token in reversed(tokens[position:done])]
            else:
                children.append(text[position:done])
            done = position
            for label, kind in events:
                if kind == _START:
                    while True:
                        if len(children) == 1:
                            tree.held = children[0]
                        else:
                            children.reverse()
                            tree.held = children
                        kind, tree.start = tree.start, position
                        tree = parents.pop()
                        children = tree.held
                        if kind != _WITH_PARENT:
                            break
                    continue
                subtree = blank(Tree)
                children.append(subtree)
                subtree.end = position
                if kind == _ONE_TOKEN:
                    subtree.start = done = position - 1
                    subtree.label, inner = label
                    while inner:
                        subtree.held = blank(Tree)
                        subtree = subtree.held
                        subtree.start, subtree.end = done, position
                        subtree.label, inner = inner
                    subtree.held = leaves[tokens[done]]
                    break
                if kind == _EMPTY:
                    subtree.label, subtree.start, subtree.held = label, position, None
                else:
                    parents.append(tree)
                    tree = subtree
                    tree.label, tree.start = label, kind
                    tree.held = children = []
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
                _add_start(events)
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
            events.append((symbol.name, _WITH_PARENT if with_parent else _PLAIN))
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


def _add_start(events: list[Event]) -> None:
    """A subtree that starts where it has just ended is empty, and needs no event to start it."""
    if events and events[-1][1] in (_PLAIN, _WITH_PARENT):
        label, kind = events[-1]
        events[-1] = (label, _EMPTY)
        if kind == _PLAIN:
            return
    events.append(_STARTING)


def _mark_one_token(rest: _Tasks | None, events: list[Event]) -> _Tasks | None:
    """Join the subtrees that hold only the token just passed, and drop the tasks to start them."""
    labels: Any = None
    count = len(events)
    while events and events[-1][1] in (_PLAIN, _WITH_PARENT) and rest and rest.top is None:
        label, kind = events.pop()
        labels = (label, labels)
        if kind == _PLAIN:
            rest = rest.below
    if labels:
        unread = [_STARTING] * (count - len(events))  # `MAX_EVENTS` bounds memory by the count
        events += [(labels, _ONE_TOKEN), *unread]
    return rest


def _best(causes: list[Cause]) -> Cause:
    return min(causes, key=lambda cause: cause[:2])
