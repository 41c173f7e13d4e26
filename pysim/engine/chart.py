"""Earley's chart, which keeps the positions that the automaton forgets. Forests are read off it.

Only non-empty spans are entered; symbols that derive nothing are stepped over. Leo's shortcut
spares right recursion its quadratic cost: where one span can only end the next, and that the next,
the chart goes straight to the last, and fills in the others only if a parse needs them.
"""

from __future__ import annotations

from collections.abc import Container, Mapping

from pysim.engine.lookahead import Guide, Lookahead
from pysim.errors import ParsegateError
from pysim.grammar.model import Sentence, Span

Item = tuple[int, int]
"""A dot, and the position where its rule began."""

Begun = tuple[int, int]
"""A symbol and the position where it began."""

MAX_STEPS = 10_000_000
SHORTCUT_LENGTH = 16  # for shorter spans, looking for a shortcut costs more than it saves


class Chart:
    """Given `allowed`, no other span of a nonterminal is entered."""

    def __init__(
        self, guide: Guide, sentence: Sentence, allowed: Container[Span] | None = None
    ) -> None:
        self._guide, self._trie, self._allowed = guide, guide.trie, allowed
        self._root = (guide.trie.grammar.start, 0)
        aheads = guide.lookaheads(sentence)

        # By the position of the end. For an item: where the symbol before its dot began.
        self.splits: list[dict[Item, list[int]]] = [{}]
        self._ended: list[dict[Begun, list[int]]] = [{}]
        # By position, then by the symbol awaited: the items that it would move on, and the dots
        # after it in the rules that begin right there.
        self._waiting: list[tuple[Mapping[int, list[Item]], Mapping[int, list[int]]]] = [
            ({}, aheads[0].predictions[frozenset(self._root[:1])])
        ]
        self._tops: dict[Begun, Begun] = {}
        self._shortcuts: dict[tuple[Begun, int], list[Begun]] = {}  # by top and end

        steps = 0
        for end in range(1, len(aheads)):
            steps += self._add_column(end, aheads[end - 1].terminals, aheads[end])
            if steps > MAX_STEPS:
                raise ParsegateError(
                    f"the parse forest passes the limit of {MAX_STEPS:,} steps at token {end:,}; "
                    "the verdict alone has no such limit"
                )
            if not self._waiting[end][0]:
                break
        self.accepts = self._root[0] in self._trie.nullable
        if sentence:
            self.accepts = len(self._ended) > len(sentence) and self._root in self._ended[-1]

    def _add_column(self, end: int, terminals: frozenset[int], ahead: Lookahead) -> int:
        """Draw the consequences of one token. Returns the number of steps taken."""
        splits: dict[Item, list[int]] = {}
        ended: dict[Begun, list[int]] = {}
        awaiting: dict[int, list[Item]] = {}
        self.splits.append(splits)
        self._ended.append(ended)
        plans, owner = ahead.plans, self._trie.owner
        # Items that have moved over a symbol, with the position where that symbol began.
        agenda = [self._moved(terminal, end - 1, ahead.mask) for terminal in terminals]
        steps = 0
        for items, split in agenda:
            steps += len(items)
            for item in items:
                if item in splits:
                    splits[item].append(split)
                    continue
                splits[item] = [split]
                dot, start = item
                awaits, skips, ends = plans[dot]
                for symbol, after in awaits:
                    awaiting.setdefault(symbol, []).append((after, start))
                if skips:
                    agenda.append(([(after, start) for after in skips], end))
                if ends and (begun := self._end((owner[dot], start), dot, end)):
                    agenda.append(self._moved(*begun, ahead.mask))
        self._waiting.append((awaiting, ahead.predictions[frozenset(awaiting)]))
        return steps + 3 * len(splits)  # a new item takes the memory of several splits

    def _moved(self, symbol: int, start: int, mask: int) -> tuple[list[Item], int]:
        """The items that a symbol moves on, less those that the next token does not suit."""
        older, new = self._waiting[start]
        goes_on = self._guide.goes_on
        items = [(dot, start) for dot in new.get(symbol, ()) if goes_on[dot] & mask]
        if symbol in older:
            items += [item for item in older[symbol] if goes_on[item[0]] & mask]
        return items, start

    def _end(self, begun: Begun, dot: int, end: int) -> Begun | None:
        """Note that a rule has ended. Returns the span whose consequences are now due, if any."""
        ended = self._ended[end]
        if begun in ended:
            ended[begun].append(dot)
            return None
        if self._allowed is not None and (*begun, end - begun[1]) not in self._allowed:
            return None
        ended[begun] = [dot]
        if end - begun[1] < SHORTCUT_LENGTH or self._allowed is not None:
            return begun
        if (top := self._top(begun)) == begun:
            return begun
        self._shortcuts.setdefault((top, end), []).append(begun)
        if top in ended:
            return None
        ended[top] = []
        return top

    def _only_use(self, begun: Begun) -> Item | None:
        """The item that a symbol would move on, if there is just one and its rule then ends."""
        symbol, start = begun
        older, new = self._waiting[start]
        items, dots = older.get(symbol, []), new.get(symbol, [])
        if len(items) + len(dots) != 1 or begun == self._root:
            return None
        item = items[0] if items else (dots[0], start)
        return None if self._trie.edges[item[0]] else item

    def _top(self, begun: Begun) -> Begun:
        """The last span in the chain of those that this one can only end."""
        chain = []
        while begun not in self._tops and (item := self._only_use(begun)):
            chain.append(begun)
            begun = (self._trie.owner[item[0]], item[1])
        top = self._tops.get(begun, begun)
        self._tops.update(dict.fromkeys(chain, top))
        return top

    def last_dots(self, symbol: int, start: int, end: int) -> list[int]:
        """The last dots of the rules that derive a span. Ask for a span before those within it."""
        top, splits, ended = (symbol, start), self.splits[end], self._ended[end]
        filled = {top}
        for begun in self._shortcuts.pop((top, end), ()):
            while begun not in filled and (item := self._only_use(begun)):
                filled.add(begun)
                above = (self._trie.owner[item[0]], item[1])
                if item not in splits:
                    ended.setdefault(above, []).append(item[0])
                splits.setdefault(item, []).append(begun[1])
                begun = above
        return sorted(ended[top])
