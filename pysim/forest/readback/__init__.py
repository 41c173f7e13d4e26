"""One tree, or the spans of some rules, without building the forest.

The work is one look-up for each token where a sentence repeats itself, as documents do, however
ambiguous its white space. Where it does not, these functions give None, and the forest must serve.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeVar

from pysim.engine import automaton, chart
from pysim.engine.tables import tables_for
from pysim.engine.trie import Memo
from pysim.forest.tree import Tree
from pysim.grammar.captures import Field, RulePath
from pysim.grammar.collector import collector_paused
from pysim.grammar.model import Grammar, Sentence
from pysim.grammar.sentences import plain_tokens

T = TypeVar("T")

LONG = 1_000  # tokens
LONGEST = 32_000_000
# What may be spent on learning, in items. The chart takes about ten for each token.
WORK_PER_TOKEN = 2
WORK_IN_ADVANCE = 50_000  # for a grammar's first sentence, and for each long one


def first_tree(grammar: Grammar, sentence: Sentence) -> Tree | None:
    """A tree of an accepted sentence. Short ones are left to the forest, which ranks trees."""
    if grammar.weighted or len(sentence) < LONG:
        return None
    return _read(grammar, sentence, lambda readers, tokens: readers.tree.tree(tokens))


def path_spans(
    grammar: Grammar, sentence: Sentence, paths: tuple[RulePath, ...]
) -> list[Field] | None:
    """What `Forest.path_spans` gives for an accepted sentence."""
    return _read(grammar, sentence, lambda readers, tokens: readers.spans[paths].spans(tokens))


class _Readers:
    def __init__(self, grammar: Grammar) -> None:
        # A command on one short sentence needs none of these.
        from pysim.engine.columns import Columns
        from pysim.forest.readback.spans import SpanReader
        from pysim.forest.readback.tree import FirstTreeReader

        self.columns = columns = Columns(tables_for(grammar).guide)
        self.tree = FirstTreeReader(columns)
        self.spans: Memo[tuple[RulePath, ...], SpanReader] = Memo(
            lambda paths: SpanReader(columns, paths)
        )
        columns.allowance = WORK_IN_ADVANCE


_readers_for = lru_cache(maxsize=2)(_Readers)


@collector_paused()
def _read(
    grammar: Grammar, sentence: Sentence, job: Callable[[_Readers, Sequence[int]], T]
) -> T | None:
    from pysim.engine.columns import TooVariedError

    if not 0 < len(sentence) <= LONGEST or (tokens := plain_tokens(sentence)) is None:
        return None
    readers = _readers_for(grammar)
    columns = readers.columns
    saved = WORK_IN_ADVANCE if len(tokens) >= LONG else min(columns.allowance, WORK_IN_ADVANCE)
    columns.allowance = min(saved + WORK_PER_TOKEN * len(tokens), chart.MAX_STEPS)
    if columns.allowance <= 0:
        return None
    try:
        return job(readers, tokens)
    except TooVariedError:
        return None
    finally:
        if columns.work > automaton.MAX_STORED_ITEMS:
            _readers_for.cache_clear()
