"""The forms in which the API takes a grammar."""

from __future__ import annotations

from parsegate.parser import Parser
from pysim.grammar.model import Grammar
from pysim.grammar.readers import read_grammar
from pysim.text.files import PathLike

GrammarLike = Parser | Grammar | PathLike
"""What `load` or `loads` returned, its `grammar`, or the path of a grammar file."""


def as_grammar(grammar: GrammarLike) -> Grammar:
    if isinstance(grammar, Parser):
        return grammar.grammar
    return grammar if isinstance(grammar, Grammar) else read_grammar(grammar)
