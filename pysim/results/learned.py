"""A grammar learned from sentences, with what the network made of each."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from pysim.arch.dynamic.growing import credited, grown_by, with_rules
from pysim.engine import Recogniser
from pysim.errors import Diagnostic, Location, ParsegateError
from pysim.grammar.jsgf_writer import as_jsgf
from pysim.grammar.model import Grammar
from pysim.grammar.readers import FORMATS
from pysim.grammar.writer import grammar_to_text
from pysim.results.settled import Settled
from pysim.text.files import PathLike, check_not_input, write_whole

_JSGF = (".gram", ".jsgf")
_SUFFIXES = {".gram", *(f".{format}" for format in FORMATS)}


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
        write_whole(path, text)
        return warnings


def _is_jsgf(grammar: Grammar, path: PathLike) -> bool:
    suffix = Path(path).suffix.lower()
    if suffix not in _SUFFIXES:
        suffix = Path(grammar.symbols[grammar.start].location.file).suffix.lower()
    return suffix in _JSGF


def check_output(grammar: Grammar, path: PathLike, weighted: bool) -> None:
    """Refuse a file that would not read back as this grammar, or that the grammar came from."""
    wanted = [".pcfg"] if weighted else [".cfg", *_JSGF]
    cause = None
    if grammar.alphabet.words is None:
        cause = f"a grammar over bytes cannot be written as {wanted[0]}, whose tokens are words"
    elif Path(path).suffix.lower() in _SUFFIXES.difference(wanted):
        cause = f"the new grammar is written as {' or '.join(wanted[:2])}; give it that suffix"
    if cause:
        raise ParsegateError(cause, Location(str(path)))
    check_not_input(path, grammar.files)
