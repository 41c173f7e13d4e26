"""Which of several start rules match a sentence."""

from __future__ import annotations

import dataclasses
from functools import lru_cache

from pysim.engine.recogniser import Recogniser
from pysim.grammar.model import Grammar, Sentence


def starts_matched(grammar: Grammar, sentence: Sentence) -> list[int]:
    """Those of `grammar.starts` that derive an accepted sentence, or else the only start."""
    if not grammar.starts:
        return [grammar.start]
    return [start for start, each in _recognisers(grammar).items() if each.accepts(sentence)]


@lru_cache(maxsize=4)
def _recognisers(grammar: Grammar) -> dict[int, Recogniser]:
    return {s: Recogniser(dataclasses.replace(grammar, start=s, starts=())) for s in grammar.starts}
