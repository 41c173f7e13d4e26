"""Grammars learned from sentences, each with what the network made of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from pysim.arch.dynamic.growing import Preferences, with_rules
from pysim.arch.dynamic.learning import LearningNetwork
from pysim.arch.dynamic.parser import DynamicParser
from pysim.arch.dynamic.reading import TreeReader, rule_text
from pysim.arch.dynamic.settings import Dynamics
from pysim.engine.judge import Judge
from pysim.errors import Location, ParsegateError
from pysim.grammar.analysis import nullable
from pysim.grammar.model import Grammar
from pysim.grammar.sentences import Encoded
from pysim.grammar.writer import grammar_to_text
from pysim.results.settled import Settled
from pysim.text.files import IS_INPUT, PathLike, open_whole, same_file
from pysim.wire.protocol import Status
from pysim.wire.requests import early_status, request_for


@dataclass(frozen=True)
class Learned:
    grammar: Grammar
    """The grown grammar, which every function that takes a grammar will take."""
    results: list[Settled]
    """For each sentence, what the network made of it before learning from it."""

    @classmethod
    def of(cls, grammar: Grammar, results: list[Settled]) -> Learned:
        return cls(with_rules(grammar, [r for each in results for r in each.learned]), results)

    @property
    def rules(self) -> list[str]:
        """The new rules, in the order in which they were learned."""
        return [rule_text(self.grammar, r[:2]) for result in self.results for r in result.learned]

    @property
    def unparsed(self) -> list[Settled]:
        """The results of the sentences that the grown grammar still does not accept."""
        judge = Judge(self.grammar)
        doubtful = (result for result in self.results if not result)
        return [each for each in doubtful if judge.status(each.encoded) is not Status.ACCEPT]

    def write(self, path: PathLike) -> None:
        check_output(self.grammar, path, self.grammar.weighted)
        with open_whole(path, may_be_input=True) as file:  # as when an earlier result was loaded
            file.write(grammar_to_text(self.grammar).encode())


def check_output(grammar: Grammar, path: PathLike, weighted: bool) -> None:
    """Refuse a file that would not read back as this grammar, or that the grammar came from."""
    target, sources = Path(path), {symbol.location.file for symbol in grammar.symbols}
    wanted = ".pcfg" if weighted else ".cfg"
    cause = None
    if grammar.alphabet.words is None:
        cause = f"a grammar over bytes cannot be written as {wanted}, whose tokens are words"
    elif target.suffix.lower() in {".cfg", ".pcfg", ".abnf", ".gbnf", ".gram", ".jsgf"} - {wanted}:
        cause = f"the new grammar is written as {wanted}; give the file that suffix"
    elif any(same_file(target, source) for source in sources):
        cause = IS_INPUT
    if cause:
        raise ParsegateError(cause, Location(str(path)))


def sound_lessons(
    grammar: Grammar, sentences: list[Encoded], teach: Callable[[list[Encoded]], Iterable[Settled]]
) -> Learned:
    """Keep a sentence's lesson only if the sentence then parses. `teach` begins from `grammar`.

    A network fills the gaps that it can, even if others stay open. It cannot forget, so after such
    a lesson a new one is taught the lessons kept so far, and goes on from there.
    """
    results: list[Settled] = []
    while len(results) < len(sentences):
        kept = [result.encoded for result in results if result.learned]
        for result in islice(teach(kept + sentences[len(results) :]), len(kept), None):
            results.append(result)
            if result.learned:
                grown = Learned.of(grammar, results).grammar
                if Judge(grown).status(result.encoded) is not Status.ACCEPT:
                    result.learned, result.extra["learned"] = [], []
                    break
    return Learned.of(grammar, results)


def teach_model(
    grammar: Grammar, sentences: list[Encoded], max_len: int | None, dynamics: Dynamics
) -> Iterator[Settled]:
    reader, accepts_empty = TreeReader(grammar), grammar.start in nullable(grammar)
    requests = (request_for(each.sentence) for each in sentences)
    early = [early_status(each, grammar.alphabet, max_len, accepts_empty) for each in requests]
    lengths = [
        len(s.sentence) for s, status in zip(sentences, early, strict=True) if status is None
    ]
    network = LearningNetwork(grammar, max(lengths, default=1), dynamics)
    for each, status in zip(sentences, early, strict=True):
        if status is None:
            yield Settled(reader, each, *network.teach(each.sentence))
        else:
            yield Settled(reader, each, status, [], [])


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
