"""What the parsers derive from a grammar, built when first needed and kept for reuse."""

from __future__ import annotations

import dataclasses
from collections import Counter
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from pysim.engine.automaton import LazyDfa
from pysim.engine.choice import CAPTURE_WEIGHT, bytes_before_table
from pysim.engine.lookahead import Guide
from pysim.engine.trie import RuleTrie
from pysim.errors import NeedsOtherCoreError
from pysim.grammar.captures import RulePath
from pysim.grammar.model import Grammar
from pysim.grammar.sentences import split_words, text_bytes

if TYPE_CHECKING:
    from pysim.engine.batch import BatchEngine
    from pysim.engine.table.machine import TableMachine
    from pysim.engine.tokeniser import Tokeniser

Paths = tuple[RulePath, ...]

UNDECIDED = 255  # in place of a status: the batch engine leaves this sentence to the automaton


class Tables:
    def __init__(self, grammar: Grammar) -> None:
        self.trie = RuleTrie(grammar)
        self.scan_work = self.scan_tokens = 0  # of all scanners: many short streams repay Numba too
        self.scan_pays = False
        self._bytes_given: Counter[Paths] = Counter()
        self._machines: dict[Paths, TableMachine | None] = {}

    @property
    def awaits_table(self) -> bool:
        return self.trie.grammar.alphabet.words is None and () not in self._machines

    def machine(self, more_bytes: int, paths: Paths = ()) -> TableMachine | None:
        """What runs the table, if there is one and the bytes so far repay compiling it.

        Given `paths`, it also finds their fields.
        """
        if paths not in self._machines and self.trie.grammar.alphabet.words is None:
            self._bytes_given[paths] += _weighted(more_bytes, paths)
            if self._bytes_given[paths] >= self._bytes_before_table:
                self._machines[paths] = _compiled(self.trie.grammar, paths)
        return self._machines.get(paths)

    def expect(self, size: int, paths: Paths = ()) -> None:
        """Compile the table now, if so many bytes to come would repay it by themselves."""
        if self.trie.grammar.alphabet.words is None and (
            _weighted(size, paths) >= self._bytes_before_table
        ):
            self.machine(size, paths)

    @cached_property
    def _bytes_before_table(self) -> int:
        return bytes_before_table(self.trie.grammar)

    @cached_property
    def automaton(self) -> LazyDfa:
        return LazyDfa(self.trie)

    @cached_property
    def guide(self) -> Guide:
        return Guide(self.trie)

    @cached_property
    def batch(self) -> BatchEngine:
        from pysim.engine.batch import BatchEngine  # slow, because of Numba

        return BatchEngine(self.trie)

    @cached_property
    def tokeniser(self) -> Tokeniser:
        from pysim.engine.tokeniser import Tokeniser

        return Tokeniser(self.word_numbers)

    @cached_property
    def word_numbers(self) -> dict[bytes, int]:
        """The words that text can spell, as UTF-8. One with a space in it needs a token list."""
        numbers = self.trie.grammar.alphabet.numbers
        return {text_bytes(w): number for w, number in numbers.items() if split_words(w) == [w]}


def _weighted(size: int, paths: Paths) -> int:
    return size * (CAPTURE_WEIGHT if paths else 1)


def _compiled(grammar: Grammar, paths: Paths) -> TableMachine | None:
    from pysim.grammar.lowering.tagging import to_tagged

    if grammar.starts:  # the table need not tell them apart
        grammar = dataclasses.replace(grammar, starts=())
    try:
        tagged = to_tagged(grammar, paths, storing=False)
    except NeedsOtherCoreError:
        return None
    from pysim.engine.table.kernels import MAX_PATHS
    from pysim.engine.table.machine import TableMachine
    from pysim.engine.table.rows import MAX_SYMBOLS

    fits = len(tagged.automaton.symbols) <= MAX_SYMBOLS and len(paths) <= MAX_PATHS
    return TableMachine(tagged) if fits else None


_in_use: WeakValueDictionary[Grammar, Tables] = WeakValueDictionary()


@lru_cache(maxsize=2)
def tables_for(grammar: Grammar) -> Tables:
    """A grammar's tables, which last while a parser holds them or they are among the latest."""
    if (tables := _in_use.get(grammar)) is None:
        tables = _in_use[grammar] = Tables(grammar)
    return tables
