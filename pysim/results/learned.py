"""Grammars learned from sentences, each with what the network made of them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pysim.arch.dynamic.growing import Preferences, with_rules
from pysim.arch.dynamic.learning import LearningNetwork
from pysim.arch.dynamic.parser import DynamicParser
from pysim.arch.dynamic.reading import TreeReader, rule_text
from pysim.arch.dynamic.settings import Dynamics
from pysim.errors import Location, ParsegateError
from pysim.grammar.analysis import nullable
from pysim.grammar.model import Grammar
from pysim.grammar.sentences import Encoded
from pysim.grammar.writer import grammar_to_text
from pysim.results.settled import Settled
from pysim.text.files import PathLike, write_whole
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

    def write(self, path: PathLike) -> None:
        check_output(self.grammar, path, self.grammar.weighted)
        write_whole(path, grammar_to_text(self.grammar))


def check_output(grammar: Grammar, path: PathLike, weighted: bool) -> None:
    """Refuse a file that would not read back as this grammar, or that the grammar came from."""
    target, source = Path(path), Path(grammar.symbols[grammar.start].location.file)
    wanted = ".pcfg" if weighted else ".cfg"
    cause = None
    if grammar.alphabet.words is None:
        cause = f"a grammar over bytes cannot be written as {wanted}, whose tokens are words"
    elif target.suffix.lower() in {".cfg", ".pcfg", ".abnf", ".gbnf", ".gram", ".jsgf"} - {wanted}:
        cause = f"the new grammar is written as {wanted}; give the file that suffix"
    elif target.exists() and source.exists() and target.samefile(source):
        cause = "this is the old grammar, whose comments would be lost; name a new file"
    if cause:
        raise ParsegateError(cause, Location(str(path)))


def learn_rules(
    grammar: Grammar, sentences: list[Encoded], max_len: int | None, dynamics: Dynamics
) -> Learned:
    reader, accepts_empty = TreeReader(grammar), grammar.start in nullable(grammar)
    requests = (request_for(each.sentence) for each in sentences)
    early = [early_status(each, grammar.alphabet, max_len, accepts_empty) for each in requests]
    lengths = [
        len(s.sentence) for s, status in zip(sentences, early, strict=True) if status is None
    ]
    network = LearningNetwork(grammar, max(lengths, default=1), dynamics)
    results = [
        Settled(reader, each, *network.teach(each.sentence))
        if status is None
        else Settled(reader, each, status, [], [])
        for each, status in zip(sentences, early, strict=True)
    ]
    return Learned.of(grammar, results)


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
