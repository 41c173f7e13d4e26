"""Grammar files in, the one grammar form out.

Each format has a reader here, imported only when needed: `AbnfReader(source).read()` gives a tree.
"""

from __future__ import annotations

import importlib
from pathlib import Path

from pysim.errors import Location, ParsegateError
from pysim.grammar.collector import collector_paused
from pysim.grammar.expressions.rules import make_rules
from pysim.grammar.model import Grammar
from pysim.grammar.source import GrammarSource, read_source
from pysim.text.files import PathLike

FORMATS = ("cfg", "pcfg", "abnf", "gbnf", "jsgf")
_ALIASES = {"gram": "jsgf"}


def read_grammar(
    path: PathLike, *, format: str | None = None, start: str | None = None, raw_bytes: bool = False
) -> Grammar:
    """Read a grammar file. Its suffix gives the format, unless `format` does.

    `start` names the start rule. With `raw_bytes`, an ABNF value means one byte, not the UTF-8
    form of a character.
    """
    text = read_source(path)
    if format is None:
        format = Path(str(path).lower().removesuffix(".gz")).suffix[1:]
        if format not in (*FORMATS, *_ALIASES):
            raise ParsegateError(
                f"the suffix does not tell the format; give --format {'|'.join(FORMATS)}",
                Location(str(path)),
            )
    return grammar_from_text(text, format, name=str(path), start=start, raw_bytes=raw_bytes)


@collector_paused()
def grammar_from_text(
    text: str,
    format: str = "cfg",
    *,
    name: str = "<grammar>",
    start: str | None = None,
    raw_bytes: bool = False,
) -> Grammar:
    """Read a grammar from a string. Messages call it `name`."""
    format = _ALIASES.get(format, format)
    if format not in FORMATS:
        raise ParsegateError(f"unknown grammar format {format!r}; use {', '.join(FORMATS)}")
    if raw_bytes and format != "abnf":
        raise ParsegateError("--bytes applies only to ABNF grammars", Location(name))
    module = importlib.import_module(f"{__name__}.{'cfg' if format == 'pcfg' else format}")
    reader = getattr(module, f"{format.title()}Reader")(GrammarSource(text, name, start))
    return make_rules(reader.read(), raw_bytes=raw_bytes)
