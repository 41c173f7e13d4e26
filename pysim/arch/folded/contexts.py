"""Finding the spans in complete parses with the bottom-up pass alone.

Close the sentence into a ring, with one seam token between its last token and its first. What lies
around a span is then a span too: it begins after it, runs over the seam, and ends before it. For
each symbol A, a new symbol A' derives these contexts:

    S' -> seam          for the start symbol S
    B' -> C A'          for each rule A -> B C
    C' -> A' B
    B' -> A'            for each rule A -> B

A span of A is in a complete parse exactly when A' derives the rest of the ring.

Fanty finds these spans with a top-down pass instead. A ring has three times the splits and twice
the spans. Only symbols at or above a reported rule need a context.
"""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Sequence

from pysim.grammar.lowering.draft import Draft, Production
from pysim.grammar.model import Alphabet, Grammar
from pysim.graphs import closure


def seam_token(alphabet: Alphabet) -> int:
    """A number that is no token's."""
    return alphabet.size


def add_contexts(
    grammar: Grammar, reported: Sequence[Sequence[int]], root: int
) -> tuple[Grammar, tuple[int, ...]]:
    """The grammar over rings, and for each reported rule a new symbol, for parses from `root`.

    That has a rule `-> A A'` for each copy A. Rules must have one or two symbols.
    """
    parents: dict[int, list[int]] = defaultdict(list)
    below = closure([root], grammar.children)
    rules = [rule for rule in grammar.rules if rule.lhs in below]
    for rule in rules:
        for child in rule.rhs:
            parents[child].append(rule.lhs)
    draft = Draft(grammar)
    needed = closure([root, *itertools.chain(*reported)], parents.__getitem__)
    around = {symbol: draft.helper(symbol) for symbol in sorted(needed)}
    seam = draft.terminal(frozenset({seam_token(grammar.alphabet)}))

    productions: list[Production] = [(rule.lhs, rule.rhs) for rule in grammar.rules]
    productions.append((around[root], (seam,)))
    for lhs, rhs, *_ in rules:
        productions += [
            (around[child], (*rhs[index + 1 :], around[lhs], *rhs[:index]))
            for index, child in enumerate(rhs)
            if child in around
        ]
    slots = tuple(draft.helper(copies[0]) for copies in reported)
    for slot, copies in zip(slots, reported, strict=True):
        productions += [(slot, (symbol, around[symbol])) for symbol in copies]
    return draft.finish(productions), slots
