"""How well a network has learned its rules."""

from __future__ import annotations

from itertools import islice

from pysim.marcus.paper import generation
from pysim.marcus.paper.lexicon import Code, Token
from pysim.marcus.paper.model import PaperModel
from pysim.marcus.paper.result import Parse


def agreement(model: PaperModel, *, count: int = 1000, seed: int = 1) -> float:
    """The percentage of `count` random grammatical sentences on which the fixed-point network
    makes the rule-based parser's every move."""
    same = 0
    for readings in islice(generation.sentences(model.grammar, model.lexicon, seed), count):
        tokens = [Token("", Code(reading.features), [reading]) for reading in readings]
        same += Parse.of(model, tokens, "fixed").rules == Parse.of(model, tokens, "rules").rules
    return 100 * same / count
