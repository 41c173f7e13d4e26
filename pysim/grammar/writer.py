"""A grammar as NLTK text: `.cfg`, or `.pcfg` if its rules have probabilities."""

from __future__ import annotations

import re
from decimal import Decimal

from pysim.errors import ParsegateError
from pysim.grammar.model import Grammar
from pysim.grammar.readers.cfg import NAME
from pysim.grammar.sentences import token_name


def grammar_to_text(grammar: Grammar) -> str:
    """One rule a line, in order. A `.cfg` or `.pcfg` grammar reads back the same.

    Others read back with the same sentences and parse counts. Their helpers become ordinary
    symbols, and each byte becomes a word, such as `a` or `\\x20`.
    """
    names = _symbol_names(grammar)

    def line(lhs: int, rhs: list[str], probability: float) -> str:
        # NLTK reads no exponent.
        weight = [f"[{Decimal(repr(probability)):f}]"] if grammar.weighted else []
        return " ".join([names[lhs], "->", *rhs, *weight]) + "\n"

    lines = [line(r.lhs, [names[s] for s in r.rhs], r.probability or 0.0) for r in grammar.rules]
    for terminal in grammar.terminals:
        tokens = sorted(grammar.symbols[terminal].tokens or ())
        if len(tokens) > 1:
            lines += [line(terminal, [_quoted(grammar, t)], 1 / len(tokens)) for t in tokens]
    if not grammar.rules or grammar.rules[0].lhs != grammar.start:
        lines.insert(0, f"%start {names[grammar.start]}\n")
    return "".join(lines)


def _symbol_names(grammar: Grammar) -> dict[int, str]:
    """Names that NLTK can read, all different. Those that are fit already stay as they are."""
    names: dict[int, str] = {}
    taken: set[str] = set()
    for number, symbol in enumerate(grammar.symbols):
        if symbol.tokens is not None and len(symbol.tokens) == 1:
            names[number] = _quoted(grammar, min(symbol.tokens))
        elif not symbol.hidden and re.fullmatch(NAME, symbol.name) and symbol.name not in taken:
            names[number] = symbol.name
            taken.add(symbol.name)
    for number, symbol in enumerate(grammar.symbols):
        if number not in names:
            name = re.sub(r"<(\d+)>$", r"_part\1", symbol.name) if symbol.hidden else symbol.name
            name = re.sub(r"[^\w/^<>-]|^[\^<>-]|^$", "_", name)
            while name in taken:
                name += f"^{number}"
            names[number] = name
            taken.add(name)
    return names


def _quoted(grammar: Grammar, token: int) -> str:
    word = token_name(grammar.alphabet, token)
    if grammar.alphabet.words is None and word == " ":
        word = "\\x20"
    if ("'" in word and '"' in word) or "\n" in word or "\r" in word:
        raise ParsegateError(f"NLTK's format has no way to quote the word {word!r}")
    return f'"{word}"' if "'" in word else f"'{word}'"
