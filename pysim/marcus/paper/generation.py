"""Random sentences that a rule file accepts, with each word chosen as the rules ask for it."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence

from pysim.errors import ParsegateError
from pysim.marcus.paper.lexicon import Code, EnglishLexicon, WordReading
from pysim.marcus.paper.machine import (
    NOTHING,
    Configuration,
    Halt,
    Item,
    Limits,
    Machine,
    by_rules,
    run,
)
from pysim.marcus.paper.rules import PacketGrammar
from pysim.wire.protocol import Status

_MAX_WORDS = 16
_GUESSES = 400
_ATTEMPTS = 200
_BLANK = Code(0)

_Words = tuple[WordReading | None, ...]
"""The words chosen so far. None ends the sentence."""


def sentences(
    grammar: PacketGrammar, lexicon: EnglishLexicon, seed: int
) -> Iterator[list[WordReading]]:
    """Without end, grammatical sentences, as one reading for each word."""
    search = _Search(grammar, lexicon, random.Random(seed))
    while True:
        for _ in range(_ATTEMPTS):
            if (found := search.sentence()) is not None:
                yield found
                break
        else:
            raise ParsegateError(
                f"found no sentence of up to {_MAX_WORDS} words that the rules accept; "
                "check that the lexicon has the features that they test"
            )


class _Search:
    def __init__(
        self, grammar: PacketGrammar, lexicon: EnglishLexicon, chance: random.Random
    ) -> None:
        self.grammar, self.chance = grammar, chance
        self.odds: dict[WordReading | None, float] = {None: 2.0}
        self.odds.update((reading, count**0.5) for reading, count in lexicon.counts.items())
        self.guesses = 0

    def sentence(self) -> list[WordReading] | None:
        self.guesses = _GUESSES
        return self._extend(self._machine(()).start(), ())

    def _machine(self, words: _Words) -> Machine:
        def word(position: int) -> Code | None:
            if position >= len(words):
                return None if None in words else _BLANK
            return (reading := words[position]) and Code(reading.features)

        return Machine(self.grammar, word, Limits.for_length(_MAX_WORDS))

    def _extend(self, state: Configuration, words: _Words) -> list[WordReading] | None:
        """Fire rules until one depends on a word that is not chosen yet, then try each choice."""
        machine = self._machine(words)
        halted = None
        try:
            while (rule := self._settled_rule(state, len(words))) is not None:
                state = machine.fire(state, rule)
        except LookupError:
            return None
        except Halt as halt:
            halted = halt.status
        if None in words:
            found = [reading for reading in words if reading]
            return found if halted == Status.ACCEPT and self._accepted(found) else None
        choices = sorted(self.odds, key=lambda choice: self.chance.expovariate(self.odds[choice]))
        if halted is not None:
            # Most likely `stop` found the buffer full of words that are yet to be chosen.
            choices = [None, choices[0]]
        for reading in choices if len(words) < _MAX_WORDS else [None]:
            if not self.guesses:
                break
            self.guesses -= 1
            buffer = _with_word(state.buffer, len(words), reading)
            if longer := self._extend(state._replace(buffer=buffer), (*words, reading)):
                return longer
        return None

    def _accepted(self, words: Sequence[WordReading]) -> bool:
        codes = [Code(reading.features) for reading in words]
        return run(self.grammar, codes, by_rules(self.grammar)).status == Status.ACCEPT

    def _settled_rule(self, state: Configuration, chosen: int) -> int | None:
        """The rule that fires, or None if that depends on a word from position `chosen` on."""
        for number in self.grammar.active(state.top.packets):
            for template in self.grammar.rules[number].templates:
                for test, item in zip(template, state.buffer, strict=False):
                    if item.node % 2 and item.node > 2 * chosen:
                        return None
                    if not test.passes(item.code.sure):
                        break
                else:
                    return number
        raise LookupError("no rule applies")


def _with_word(
    buffer: Sequence[Item], position: int, reading: WordReading | None
) -> tuple[Item, ...]:
    node = 2 * position + 1
    if reading is None:
        return tuple(NOTHING if item.node % 2 and item.node >= node else item for item in buffer)
    return tuple(
        Item(node, Code(item.code.sure | reading.features)) if item.node == node else item
        for item in buffer
    )
