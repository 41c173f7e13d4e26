"""The size of a network, found without building it (section 2.3)."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from pysim.grammar.empty_rules import remove_empty_rules
from pysim.grammar.lengths import possible_lengths
from pysim.grammar.model import Grammar
from pysim.graphs import set_bits
from pysim.wire.limits import check_max_len


class NetworkSize(NamedTuple):
    terminal_units: int
    nonterminal_units: int
    match_units: int
    links: int
    """Each joins a match unit to its parent or to a child, in both directions."""

    @property
    def units(self) -> int:
        return self.terminal_units + self.nonterminal_units + self.match_units


def unit_lengths(grammar: Grammar, max_len: int, everywhere: bool) -> list[int]:
    """The lengths at which each symbol has units: those it can span, or, `everywhere`, all."""
    lengths = possible_lengths(grammar, max_len)
    if everywhere:
        for symbol in grammar.nonterminals:
            lengths[symbol] = (2 << max_len) - 2
    return lengths


def network_size(grammar: Grammar, max_len: int, *, everywhere: bool = False) -> NetworkSize:
    """Count units as the paper does."""
    check_max_len(max_len)
    grammar = remove_empty_rules(grammar)
    lengths = unit_lengths(grammar, max_len, everywhere)
    # Many rules differ only in their symbols' names, not in the lengths that those can span.
    shapes = Counter(tuple(sorted(lengths[s] for s in rule.rhs)) for rule in grammar.rules)
    matches = {shape: count * _placements(shape, max_len) for shape, count in shapes.items()}
    spans = Counter(lengths[symbol] for symbol in grammar.nonterminals)
    return NetworkSize(
        terminal_units=max_len * sum(1 for terminal in grammar.terminals if lengths[terminal]),
        nonterminal_units=sum(n * _placements((mask,), max_len) for mask, n in spans.items()),
        match_units=sum(matches.values()),
        links=sum(count * (len(shape) + 1) for shape, count in matches.items()),
    )


def _placements(parts: tuple[int, ...], max_len: int) -> int:
    """In how many ways parts with these possible lengths fit, in a row, within `max_len`."""
    if len(parts) > max_len:
        return 0
    # Multiplies the parts' generating polynomials, each packed into one integer.
    digit = min(max_len, len(parts) * max_len.bit_length()) + 1
    product = 1
    for part in parts:
        product *= sum(1 << digit * length for length in set_bits(part))
        product &= (1 << digit * (max_len + 1)) - 1
    return sum(
        (product >> digit * length & (1 << digit) - 1) * (max_len - length + 1)
        for length in range(1, max_len + 1)
    )
