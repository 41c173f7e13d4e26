"""Every place in a stream where something within K edits of a sentence ends."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from pysim.engine.scan import CHUNK_TOKENS, Scanner
from pysim.engine.tables import Tables, tables_for
from pysim.grammar.lowering.edits import with_edits
from pysim.grammar.model import Grammar
from pysim.grammar.trimming import trimmed

NearMatch = tuple[int, int, int]
"""An end, the length of the longest match there that has the least distance, and that distance."""


class NearScanner:
    """A `Scanner` for each distance. An unknown word must have the number `alphabet.size`."""

    def __init__(self, grammar: Grammar, max_len: int, limit: int) -> None:
        levels = tables_by_distance(grammar, limit)
        self._scanners = [Scanner(tables.trie.grammar, max_len) for tables in levels]

    def feed(self, tokens: Sequence[int]) -> list[NearMatch]:
        best: dict[int, NearMatch] = {}
        for distance, scanner in reversed(list(enumerate(self._scanners))):
            best |= {end: (end, length, distance) for end, length in scanner.feed(tokens)}
        return sorted(best.values())


def near_matches(
    grammar: Grammar, tokens: Iterable[int], max_len: int, limit: int
) -> Iterator[NearMatch]:
    scanner, stream = NearScanner(grammar, max_len, limit), iter(tokens)
    while chunk := list(itertools.islice(stream, CHUNK_TOKENS)):
        yield from scanner.feed(chunk)


@lru_cache(maxsize=1)
def tables_by_distance(grammar: Grammar, limit: int) -> list[Tables]:
    """Those of the grammar of each distance, held so that the records of a file share them."""
    edited = with_edits(grammar, limit).grammar
    parts = [dataclasses.replace(edited, start=start, starts=()) for start in edited.starts[1:]]
    return [tables_for(grammar), *(tables_for(trimmed(part, keep_words=True)) for part in parts)]
