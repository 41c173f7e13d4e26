"""Grammars learned from sentences, each with what the network made of them."""

from __future__ import annotations

import bisect
import dataclasses
import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from pysim.arch.dynamic.growing import Preferences, credited, grown_by, parses_with, with_rules
from pysim.arch.dynamic.learning import LearningNetwork
from pysim.arch.dynamic.parser import DynamicParser
from pysim.arch.dynamic.reading import TreeReader
from pysim.arch.dynamic.settings import Dynamics
from pysim.arch.network.size import network_size
from pysim.arch.network.units import MAX_LINKS, MAX_UNITS
from pysim.engine import Recogniser
from pysim.errors import Diagnostic, Location, ParsegateError
from pysim.grammar.analysis import nullable
from pysim.grammar.jsgf_writer import as_jsgf
from pysim.grammar.model import Grammar
from pysim.grammar.readers import FORMATS
from pysim.grammar.sentences import Encoded
from pysim.grammar.writer import grammar_to_text
from pysim.results.settled import Settled
from pysim.text.files import IS_INPUT, PathLike, open_whole, same_file
from pysim.wire.limits import MAX_LEN
from pysim.wire.protocol import Status
from pysim.wire.requests import early_status, request_for

_JSGF = (".gram", ".jsgf")
_SUFFIXES = {".gram", *(f".{format}" for format in FORMATS)}
_RULES_TO_LEARN = 16  # a network leaves room for the match units of so many


@dataclass(frozen=True)
class Learned:
    grammar: Grammar
    """The grown grammar, which every function that takes a grammar will take."""
    results: list[Settled]
    """For each sentence, what the network made of it before learning from it."""

    @classmethod
    def of(cls, grammar: Grammar, results: list[Settled]) -> Learned:
        """The results may be those of `grammar` with more words."""
        seen = {rule[:2] for rule in grammar.rules}
        for result in filter(lambda result: result.learned, results):
            rules = {r[:2]: r for r in (credited(grammar, rule) for rule in result.learned)}
            result.keep([rule for production, rule in rules.items() if production not in seen])
            seen |= rules.keys()
        learned = [rule for each in results for rule in each.learned]
        return cls(grown_by(grammar, results[0].grammar, learned) if learned else grammar, results)

    @property
    def rules(self) -> list[str]:
        """The new rules, in the order in which they were learned."""
        return [rule for result in self.results for rule in result.extra.get("learned", ())]

    @property
    def unparsed(self) -> list[Settled]:
        """The results of the sentences that the grown grammar still does not accept."""
        doubtful = [result for result in self.results if not result]
        if not doubtful:
            return []
        learned = [rule for each in self.results for rule in each.learned]
        accepts = Recogniser(with_rules(doubtful[0].grammar, learned)).accepts
        return [each for each in doubtful if not accepts(each.encoded.sentence)]

    def write(self, path: PathLike) -> list[Diagnostic]:
        """In the format that the suffix names; with no such suffix, JSGF stays JSGF.

        Returns a warning for each file whose tags and weights the new JSGF lacks.
        """
        grammar = self.grammar
        check_output(grammar, path, grammar.weighted)
        if _is_jsgf(grammar, path) and not grammar.weighted:
            text, warnings = as_jsgf(grammar, grammar.rules[len(grammar.rules) - len(self.rules) :])
        else:
            text, warnings = grammar_to_text(grammar), []
        with open_whole(path, may_be_input=True) as file:  # as when an earlier result was loaded
            file.write(text.encode())
        return warnings


def _is_jsgf(grammar: Grammar, path: PathLike) -> bool:
    suffix = Path(path).suffix.lower()
    if suffix not in _SUFFIXES:
        suffix = Path(grammar.symbols[grammar.start].location.file).suffix.lower()
    return suffix in _JSGF


def check_output(grammar: Grammar, path: PathLike, weighted: bool) -> None:
    """Refuse a file that would not read back as this grammar, or that the grammar came from."""
    target, sources = Path(path), {symbol.location.file for symbol in grammar.symbols}
    wanted = [".pcfg"] if weighted else [".cfg", *_JSGF]
    cause = None
    if grammar.alphabet.words is None:
        cause = f"a grammar over bytes cannot be written as {wanted[0]}, whose tokens are words"
    elif target.suffix.lower() in _SUFFIXES.difference(wanted):
        cause = f"the new grammar is written as {' or '.join(wanted[:2])}; give it that suffix"
    elif any(same_file(target, source) for source in sources):
        cause = IS_INPUT
    if cause:
        raise ParsegateError(cause, Location(str(path)))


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
