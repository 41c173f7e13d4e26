"""Warnings about a grammar that is well formed, but probably not what its author meant."""

from __future__ import annotations

from collections.abc import Iterator, Set

from pysim.errors import Diagnostic
from pysim.grammar.analysis import productive, reachable
from pysim.grammar.collector import collector_paused
from pysim.grammar.model import Grammar

_NAMES_SHOWN = 5


@collector_paused()
def warnings(grammar: Grammar, *, unreachable: bool = True) -> list[Diagnostic]:
    """Undefined, unproductive and unreachable symbols, and words that text cannot hold.

    Turn `unreachable` off where the user chose the start rule, and so means to use only a part.
    A byte grammar, such as an RFC's, is often a library with many entry points. Only the part in
    use is checked, and one warning covers all the rest.
    """
    in_use = reachable(grammar)
    is_library = grammar.alphabet.words is None
    named = [n for n, s in enumerate(grammar.symbols) if not s.hidden and s.tokens is None]
    checked = [s for s in named if s in in_use] if is_library else named
    found = [*grammar.notes, *_undefined(grammar, checked), *_unproductive(grammar, checked)]
    found += _odd_words(grammar)
    found = list(dict.fromkeys(found))
    if unused := [s for s in named if s not in in_use and grammar.rules_of[s]]:
        rules_used = {grammar.principals[s] for s in in_use}
        unused = [s for s in unused if grammar.principals[s] not in rules_used]
    if unreachable and unused and is_library:
        found.append(_other_entry_points(grammar, unused, in_use))
    elif unreachable:
        problem = f"is unreachable from the start symbol {grammar.symbols[grammar.start].name!r}"
        found += [_warn(grammar, symbol, problem) for symbol in unused]
    return found


def _warn(grammar: Grammar, symbol: int, problem: str) -> Diagnostic:
    name, location, *_ = grammar.symbols[symbol]
    return Diagnostic(location, f"{name!r} {problem}")


def _undefined(grammar: Grammar, symbols: list[int]) -> Iterator[Diagnostic]:
    for symbol in symbols:
        if not grammar.rules_of[symbol]:
            yield _warn(grammar, symbol, "is undefined: it has no rule, so it matches nothing")


def _unproductive(grammar: Grammar, symbols: list[int]) -> Iterator[Diagnostic]:
    deriving = productive(grammar)
    for symbol in symbols:
        if grammar.rules_of[symbol] and symbol not in deriving:
            effect = ", so the grammar accepts nothing" if symbol == grammar.start else ""
            yield _warn(grammar, symbol, f"is unproductive: it derives no sentence{effect}")


def _odd_words(grammar: Grammar) -> Iterator[Diagnostic]:
    for symbol in grammar.terminals if grammar.alphabet.words else ():
        word = grammar.symbols[symbol].name
        if not word:
            yield _warn(grammar, symbol, "is an empty word; for an empty rule, write nothing")
        elif word.split() != [word]:
            yield _warn(
                grammar, symbol, "is one word with white space in it, which plain text never gives"
            )


def _other_entry_points(grammar: Grammar, unused: list[int], in_use: Set[int]) -> Diagnostic:
    others = (rule for rule in grammar.rules if rule.lhs not in in_use)
    used_by_others = {s for rule in others for s in rule.rhs if s != rule.lhs}
    entries = [s for s in unused if s not in used_by_others] or unused
    shown = entries[:_NAMES_SHOWN]
    names = ", ".join(repr(grammar.symbols[s].name) for s in shown)
    if len(unused) > len(shown):
        names += f" and {len(unused) - len(shown):,} more"
    start = grammar.symbols[grammar.start].name
    message = f"unreachable from the start rule {start!r}: {names}; --start picks another"
    return Diagnostic(grammar.symbols[entries[0]].location, message)
