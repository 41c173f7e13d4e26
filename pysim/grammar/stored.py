"""A grammar as a bundle stores it: versioned JSON that keeps every symbol and token number."""

from __future__ import annotations

import json
from typing import Any

from pysim.errors import Location, ParsegateError
from pysim.grammar.model import Alphabet, Grammar, Rule, Symbol
from pysim.text.files import PathLike, read_text

FILE_NAME = "grammar.json"
FORMAT = "parsegate-grammar"
VERSIONS = (1, 2)  # 2 adds `starts` and `copies`
_MAX_BYTES = 1 << 28


def dump_grammar(grammar: Grammar) -> bytes:
    """Source positions are left out, so that the bytes do not depend on where the file lay."""
    fields: dict[str, Any] = {
        "format": FORMAT,
        "version": 1,
        "words": grammar.alphabet.words,
        "start": grammar.start,
        "symbols": [
            [symbol.name, None if symbol.tokens is None else sorted(symbol.tokens), symbol.hidden]
            for symbol in grammar.symbols
        ],
        "rules": [[rule.lhs, rule.rhs, rule.probability] for rule in grammar.rules],
    }
    copies = [[number, symbol.rule] for number, symbol in enumerate(grammar.symbols) if symbol.rule]
    if grammar.starts or copies:  # all others stay at version 1, on which their build IDs rest
        fields |= {"version": 2, "starts": grammar.starts, "copies": copies}
    return json.dumps(fields, separators=(",", ":")).encode() + b"\n"


def load_grammar(path: PathLike) -> Grammar:
    location = Location(str(path))
    try:
        fields = json.loads(read_text(path, max_bytes=_MAX_BYTES))
        if fields["format"] != FORMAT or fields["version"] not in VERSIONS:
            raise ParsegateError("this grammar format is not known; upgrade Parsegate", location)
        return _grammar(fields, location)
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise ParsegateError(f"damaged grammar: {error}", location) from None


def _grammar(fields: dict[str, Any], location: Location) -> Grammar:
    alphabet = Alphabet(None if fields["words"] is None else tuple(map(str, fields["words"])))
    copies, starts = dict(fields.get("copies", ())), tuple(fields.get("starts", ()))
    symbols = tuple(
        Symbol(
            str(name),
            location,
            None if tokens is None else frozenset(tokens),
            bool(hidden),
            rule=str(copies.get(number, "")),
        )
        for number, (name, tokens, hidden) in enumerate(fields["symbols"])
    )
    rules = tuple(Rule(lhs, tuple(rhs), location, chance) for lhs, rhs, chance in fields["rules"])
    used = [fields["start"], *(symbol for rule in rules for symbol in (rule.lhs, *rule.rhs))]
    tokens = [token for symbol in symbols for token in symbol.tokens or ()]
    for numbers, count in (([*used, *starts], len(symbols)), (tokens, alphabet.size)):
        if not all(type(number) is int and 0 <= number < count for number in numbers):
            raise ValueError("a symbol or token number is out of range")
    return Grammar(symbols, rules, fields["start"], alphabet, starts=starts)
