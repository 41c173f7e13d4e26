"""Fanty's network of terminal, nonterminal and match units (section 2.2).

Units come in rows: one symbol or production instance, at every start position that leaves it
room. All units of a row are wired alike, so links are kept by row and spread out to units on
demand.
"""

from __future__ import annotations

import enum
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pysim.arch.network.size import network_size, unit_lengths
from pysim.errors import ParsegateError
from pysim.grammar.empty_rules import remove_empty_rules
from pysim.grammar.model import Grammar, Rule, Sentence, Span
from pysim.graphs import set_bits

MAX_UNITS = 2_000_000
MAX_LINKS = 5 * MAX_UNITS
Indices = NDArray[np.int64]
Flags = NDArray[np.bool_]


class UnitKind(enum.IntEnum):
    TERMINAL = 0
    NONTERMINAL = 1
    MATCH = 2
    END_MARKER = 3


class Row(NamedTuple):
    """The units `first + start`, for each start below `width`."""

    kind: UnitKind
    symbol: int
    """For a match row, its rule's left side; for the end markers, -1."""
    length: int
    first: int
    width: int
    rule: Rule | None = None
    division: tuple[int, ...] = ()
    """For a match row, the length of each symbol on its rule's right side."""


class Links(NamedTuple):
    """`lower[i]` feeds the bottom site of `upper[i]`, which feeds the top site of `lower[i]`."""

    lower: Indices
    upper: Indices


@dataclass(frozen=True, eq=False)
class Network:
    grammar: Grammar
    """The user's grammar without its empty rules; symbols keep their numbers."""
    max_len: int
    rows: tuple[Row, ...]

    @cached_property
    def size(self) -> int:
        return self.rows[-1].first + self.rows[-1].width

    @property
    def end_markers(self) -> Row:
        """The unit at start n marks the end of a sentence of n tokens."""
        return self.rows[0]

    @cached_property
    def symbol_rows(self) -> dict[tuple[int, int], Row]:
        """The terminal and nonterminal rows, by symbol and length."""
        kinds = (UnitKind.TERMINAL, UnitKind.NONTERMINAL)
        return {(row.symbol, row.length): row for row in self.rows if row.kind in kinds}

    @cached_property
    def row_of(self) -> Indices:
        """For each unit, the index of its row."""
        return np.repeat(np.arange(len(self.rows)), [row.width for row in self.rows])

    @cached_property
    def kinds(self) -> Indices:
        return np.array([row.kind for row in self.rows])[self.row_of]

    @cached_property
    def links(self) -> Links:
        bundles = []
        for row in self.rows:
            if row.rule is None:
                continue
            bundles.append((row.first, self.symbol_rows[row.symbol, row.length].first, row.width))
            offset = 0
            for child in zip(row.rule.rhs, row.division, strict=True):
                bundles.append((self.symbol_rows[child].first + offset, row.first, row.width))
                offset += child[1]
        lower, upper, widths = np.array(bundles, dtype=np.int64).reshape(-1, 3).T
        return Links(runs(lower, widths), runs(upper, widths))

    @cached_property
    def end_links(self) -> Links:
        """From each end marker (upper) to the top site of the root that ends there (lower)."""
        roots = [row for (s, _), row in self.symbol_rows.items() if s == self.grammar.start]
        return Links(
            np.array([row.first for row in roots], dtype=np.int64),
            np.array([self.end_markers.first + row.length for row in roots], dtype=np.int64),
        )

    def span(self, unit: int) -> Span:
        row = self.rows[self.row_of[unit]]
        return row.symbol, int(unit) - row.first, row.length

    def name(self, unit: int) -> str:
        """The paper's name: `NP.4.3` begins at the fourth token and spans three."""
        row = self.rows[self.row_of[unit]]
        position = unit - row.first + 1
        if row.kind == UnitKind.END_MARKER:
            return f"$.{position}"
        symbols = self.grammar.symbols
        name = f"{symbols[row.symbol].name}.{position}"
        if row.kind == UnitKind.TERMINAL:
            return name
        if row.rule is None:
            return f"{name}.{row.length}"
        children = []
        for symbol, length in zip(row.rule.rhs, row.division, strict=True):
            children.append(self.name(self.symbol_rows[symbol, length].first + position - 1))
            position += length
        return f"{name}.{row.length} -> {' '.join(children)}"

    def stimulus(self, sentence: Sentence) -> Flags:
        """The units that are primed from outside: the sentence's terminals and its end marker."""
        if len(sentence) > self.max_len:
            raise ParsegateError(
                f"the sentence has {len(sentence)} tokens, but the length limit is {self.max_len}"
            )
        primed = np.zeros(self.size, dtype=np.bool_)
        primed[self.end_markers.first + len(sentence)] = True
        for start, tokens in enumerate(sentence):
            for token in tokens:
                if token < self.grammar.alphabet.size:
                    for terminal in self.grammar.terminals_of[token]:
                        primed[self.symbol_rows[terminal, 1].first + start] = True
        return primed


def runs(firsts: Sequence[int] | Indices, widths: Indices) -> Indices:
    """Each of `firsts`, followed by the numbers after it, to a run of its width."""
    offsets = np.asarray(firsts, np.int64) - (widths.cumsum() - widths)
    return np.asarray(np.repeat(offsets, widths) + np.arange(widths.sum()))


def build_network(grammar: Grammar, max_len: int, *, everywhere: bool = False) -> Network:
    """The network for sentences of up to `max_len` tokens.

    Rules are built as written, however long. Unit cycles need no special care, since activity only
    ever rises. Only empty rules are rewritten.
    """
    size = network_size(grammar, max_len, everywhere=everywhere)
    if size.units > MAX_UNITS or size.links > MAX_LINKS:
        raise ParsegateError(
            f"the network would have {size.units:,} units and {size.links:,} links, past the limit "
            f"of {MAX_UNITS:,} and {MAX_LINKS:,}; try a smaller --max-len"
        )
    grammar = remove_empty_rules(grammar)
    lengths = unit_lengths(grammar, max_len, everywhere)
    rows = [Row(UnitKind.END_MARKER, -1, 1, 0, max_len + 1)]

    def add(kind: UnitKind, symbol: int, parts: tuple[int, ...], rule: Rule | None = None) -> None:
        first, length = rows[-1].first + rows[-1].width, sum(parts)
        division = parts if rule else ()
        rows.append(Row(kind, symbol, length, first, max_len - length + 1, rule, division))

    for length in range(1, max_len + 1):
        for symbol in (*grammar.terminals, *grammar.nonterminals):
            if lengths[symbol] >> length & 1:
                kind = UnitKind.TERMINAL if grammar.is_terminal(symbol) else UnitKind.NONTERMINAL
                add(kind, symbol, (length,))
    for rule in grammar.rules:
        for division in divisions([lengths[symbol] for symbol in rule.rhs], max_len):
            add(UnitKind.MATCH, rule.lhs, division, rule)
    return Network(grammar, max_len, tuple(rows))


def divisions(parts: Sequence[int], max_len: int) -> Iterator[tuple[int, ...]]:
    """Every choice of one possible length for each part, with a sum of at most `max_len`."""
    if not all(parts):
        return
    shortest = [next(set_bits(part)) for part in parts]
    stack: list[tuple[tuple[int, ...], int]] = [((), max_len - sum(shortest))]
    while stack:
        chosen, slack = stack.pop()
        index = len(chosen)
        if slack >= 0 and index == len(parts):
            yield chosen
        elif slack >= 0:
            longest = shortest[index] + slack
            options = set_bits(parts[index] & (2 << longest) - 1)
            stack += [((*chosen, n), longest - n) for n in reversed(list(options))]
