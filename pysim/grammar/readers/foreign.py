"""Naming the formats that have no reader, so that a user is not left with a syntax error."""

from __future__ import annotations

import re

_EBNF, _YACC, _XML = "EBNF or BNF", "yacc or Bison", "SRGS or other XML"
_BY_SUFFIX = {
    "g4": "ANTLR", "g": "ANTLR", "y": _YACC, "yy": _YACC, "ypp": _YACC, "l": "lex or flex",
    "ebnf": _EBNF, "bnf": _EBNF, "peg": "PEG", "pegjs": "PEG", "peggy": "PEG", "pest": "pest",
    "ne": "nearley", "jj": "JavaCC", "grxml": _XML, "xml": _XML, "mcfg": "multiple context-free",
}  # fmt: skip
_BY_TEXT = {
    "ANTLR": r"^(?:lexer |parser )?grammar \w++ *;(?s:.*?)^\w++\s*+:",
    _YACC: r"^%%[ \t]*$",
    _XML: r"\A\s*<(?:\?xml|grammar\s)",
    "SRGS": r"\A#ABNF ",
    "PEG": r"^\w++[ \t]*+<-",
    _EBNF: r"^[ \t]*+<[\w -]++>[ \t]*+::=",
}
_LOOKED_AT = 10_000  # characters


def foreign_format(text: str, suffix: str = "") -> str | None:
    """What a file seems to be. Ask only once reading it has failed."""
    head = text[:_LOOKED_AT]
    found = (name for name, mark in _BY_TEXT.items() if re.search(mark, head, re.MULTILINE))
    return _BY_SUFFIX.get(suffix) or next(found, None)
