"""The tree of a text that only begins a sentence, such as the part before a fault."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from pysim.engine.recogniser import Recogniser
from pysim.forest import Forest, Tree, readback
from pysim.grammar.analysis import shortest_lengths
from pysim.grammar.model import Grammar, Rule, Sentence, Symbol

UNFINISHED = "\n"
"""Ends the label of a rule that has begun and not ended. No rule's own name holds one."""
_MOST_DOUBTED = 12  # rules; each costs a pass over its span


def partial_tree(grammar: Grammar, beginning: Sentence) -> Tree | None:
    """One reading of tokens that some longer sentence begins with."""
    opened = _beginnings(grammar)
    tree = readback.first_tree(opened, beginning) or next(Forest(opened, beginning).trees(), None)
    if tree:
        _drop_guesses(grammar, beginning, tree)
    return tree


def _drop_guesses(grammar: Grammar, beginning: Sentence, tree: Tree) -> None:
    """Leave a rule unfinished only if it accounts for every token that could come next.

    In RFC 8259, the space after a colon may begin an object, but nothing yet says that it does.
    """
    spine = [each for each in tree.subtrees() if each.label.endswith(UNFINISHED)]
    spine = [each for each in spine if each.start < each.end]
    expected = Recogniser(grammar).stop(beginning).expected
    for depth in range(len(spine) - 1, 0, -1)[:_MOST_DOUBTED]:
        inner, siblings = spine[depth], spine[depth - 1].children
        name = inner.label.removesuffix(UNFINISHED)
        stops = [
            Recogniser(dataclasses.replace(grammar, start=copy, starts=())).stop(
                beginning[inner.start :]
            )
            for copy in grammar.nonterminals
            if grammar.symbols[copy].name == name
        ]
        stops = [stop for stop in stops if stop.length == inner.end - inner.start]
        if any(stop.could_end for stop in stops):
            inner.label = name
        elif any(stop.expected >= expected for stop in stops):
            return
        else:
            place = next(n for n, child in enumerate(siblings) if child is inner)
            siblings[place : place + 1] = inner.children


def _beginnings(grammar: Grammar) -> Grammar:
    """Each nonterminal gets an unfinished twin, which derives what its rules can begin with."""
    productive = shortest_lengths(grammar)
    symbols = list(grammar.symbols)
    usable = [rule for rule in grammar.rules if all(part in productive for part in rule.rhs)]
    rules = [rule._replace(probability=None) for rule in usable]

    def add(symbol: Symbol) -> int:
        symbols.append(symbol)
        return len(symbols) - 1

    twins = {
        number: add(symbol._replace(name=symbol.name + UNFINISHED, rule=""))
        for number, symbol in enumerate(grammar.symbols)
        if symbol.tokens is None
    }
    for lhs, rhs, location, _ in usable:
        # A chain of helpers, one for each place in the rule, keeps the size linear.
        head = twins[lhs]
        for place, part in enumerate(rhs, 1):
            ways: list[Sequence[int]] = []
            if place < len(rhs):
                rest = add(Symbol(f"<rest{len(symbols)}>", location, hidden=True))
                ways += [[part], [part, rest]]
            ways += [[twins[part]]] if part in twins else []
            rules += [Rule(head, tuple(way), location) for way in ways]
            head = rest if place < len(rhs) else head
    return Grammar(tuple(symbols), tuple(rules), twins[grammar.start], grammar.alphabet)
