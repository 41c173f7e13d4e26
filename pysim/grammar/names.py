"""Finding a rule by the name that a user gives for it."""

from __future__ import annotations

from functools import lru_cache

from pysim.errors import ParsegateError
from pysim.grammar.model import Grammar
from pysim.grammar.source import suggest


@lru_cache(maxsize=64)
def rule_named(grammar: Grammar, name: str) -> int:
    """The principal of this rule, or of the only one that differs in case or `<brackets>`."""
    named = (s for s in grammar.nonterminals if not grammar.symbols[s].hidden)
    rules = [(grammar.symbols[s].rule_name, s) for s in named if grammar.principals[s] == s]
    found = [symbol for known, symbol in rules if known == name] or [
        symbol for known, symbol in rules if _folded(known) == _folded(name)
    ]
    if len(found) != 1:
        hint = suggest(name, (known for known, _ in rules))
        raise ParsegateError(f"the grammar has no rule {name!r}{hint}")
    return found[0]


def _folded(name: str) -> str:
    return name.strip("<>").lower()
