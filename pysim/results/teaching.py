"""Presenting sentences to the model of a network, so that it learns rules or preferences."""

from __future__ import annotations

import bisect
import dataclasses
import functools
from collections.abc import Callable, Iterable

from pysim.arch.dynamic.growing import Preferences, parses_with, with_rules
from pysim.arch.dynamic.learning import LearningNetwork
from pysim.arch.dynamic.parser import DynamicParser
from pysim.arch.dynamic.reading import TreeReader
from pysim.arch.dynamic.settings import Dynamics
from pysim.arch.network.size import network_size
from pysim.arch.network.units import MAX_LINKS, MAX_UNITS
from pysim.engine import Recogniser
from pysim.grammar.analysis import nullable
from pysim.grammar.model import Grammar
from pysim.grammar.sentences import Encoded
from pysim.results.learned import Learned
from pysim.results.settled import Settled
from pysim.wire.limits import MAX_LEN
from pysim.wire.protocol import Status
from pysim.wire.requests import early_status, request_for

_RULES_TO_LEARN = 16  # a network leaves room for the match units of so many


def teach_model(
    grammar: Grammar, sentences: list[Encoded], max_len: int | None, dynamics: Dynamics
) -> list[Settled]:
    """Keep a sentence's lesson only if the sentence then parses.

    A network fills the gaps that it can, even if others stay open, and it cannot forget. So it is
    asked for its lesson first, and taught only if that is sound.
    """
    reader, accepts_empty = TreeReader(grammar), grammar.start in nullable(grammar)
    accepts = Recogniser(grammar).accepts
    lengths = [len(each.sentence) for each in sentences if not accepts(each.sentence)]
    longest = longest_fitting(lengths, max_len, lambda n: _fits_the_model(grammar, n))
    network = LearningNetwork(grammar, longest, dynamics)

    @functools.lru_cache(maxsize=1)
    def parser_after(count: int) -> DynamicParser:
        """For a sentence that is longer than the network, but may have a parse."""
        grown = with_rules(grammar, network.learned[:count])
        return DynamicParser(grown, dataclasses.replace(dynamics, cutoff=None))

    results = []
    for each in sentences:
        early = early_status(request_for(each.sentence), grammar.alphabet, max_len, accepts_empty)
        if early is not None:
            result = Settled(reader, each, early, [], [])
        elif len(each.sentence) > longest:
            status, winners = parser_after(len(network.learned)).parse(each.sentence)
            result = Settled(reader, each, status or Status.TOO_LONG, winners, [])
        else:
            result = Settled(reader, each, *network.propose(each.sentence))
            if result.learned:
                if parses_with(grammar, [*network.learned, *result.learned], each.sentence):
                    network.teach(each.sentence)
                else:
                    result.discard()
        results.append(result)
    return results


def longest_fitting(lengths: Iterable[int], limit: int | None, fits: Callable[[int], bool]) -> int:
    """The greatest of these lengths for which a network is not too large, or else 1."""
    choices = sorted({length for length in lengths if 0 < length <= min(limit or MAX_LEN, MAX_LEN)})
    return [1, *choices][bisect.bisect(choices, False, key=lambda length: not fits(length))]


def _fits_the_model(grammar: Grammar, max_len: int) -> bool:
    size = network_size(grammar, max_len, everywhere=True)
    room = _RULES_TO_LEARN * max_len**3 // 6
    return size.units + room <= MAX_UNITS and size.links <= MAX_LINKS


def count_wins(
    grammar: Grammar, sentences: Iterable[Encoded], max_len: int | None, dynamics: Dynamics
) -> Learned:
    reader = TreeReader(grammar)
    preferences = Preferences(reader)
    parser = DynamicParser(grammar, dynamics, preferences.of_match)
    results = []
    for each in sentences:
        results.append(result := Settled(reader, each, *parser.parse(each.sentence, max_len)))
        preferences.note(result.parse.rules if result.parse else ())
    return Learned(preferences.grammar(), results)
