"""The golden verdict on one sentence, and the reason for a rejection."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from pysim.engine.automaton import DfaState, Position
from pysim.engine.tables import tables_for
from pysim.grammar.collector import collector_paused
from pysim.grammar.model import Grammar, Sentence
from pysim.grammar.sentences import BytePositions
from pysim.graphs import closure


class Stop(NamedTuple):
    """The longest part of a sentence that some sentence of the grammar begins with."""

    length: int
    expected: frozenset[int]  # the tokens that could come next
    could_end: bool


class Recogniser:
    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self._tables = tables_for(grammar)

    def accepts(self, sentence: Sentence) -> bool:
        return self._tables.automaton.run(_positions(sentence)).accepts

    @collector_paused()
    def stop(self, sentence: Sentence) -> Stop:
        state, length = self._tables.automaton.start, 0
        for position in _positions(sentence):
            if not (after := state[position]).items_:
                break
            state, length = after, length + 1
        return Stop(length, self.expected(state), state.accepts)

    def expected(self, state: DfaState) -> frozenset[int]:
        if state.expected is None:
            automaton, symbols = self._tables.automaton, self.grammar.symbols
            first = closure(automaton.awaited(state), automaton.trie.corners.__getitem__)
            state.expected = frozenset().union(*(symbols[s].tokens or () for s in first))
            with automaton.lock:
                automaton.spend(len(state.expected))
        return state.expected


def _positions(sentence: Sentence) -> Iterable[Position]:
    if isinstance(sentence, BytePositions):
        return sentence.data
    return [tokens[0] if len(tokens) == 1 else tuple(tokens) for tokens in sentence]
