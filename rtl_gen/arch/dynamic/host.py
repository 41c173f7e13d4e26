"""Writing, reading back and clearing the spare rules of a core."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from pysim.arch.dynamic.chip import Answer
from pysim.arch.dynamic.reading import TreeReader, rule_text
from pysim.arch.dynamic.templates import Command, command, write_command
from pysim.errors import ParsegateError
from pysim.grammar.sentences import SentenceLike, encode
from pysim.results.settled import Settled
from pysim.wire.protocol import Request, Response, Status
from pysim.wire.requests import request_for
from rtl_gen.arch.dynamic.design import DynamicDesign

Exchange = Callable[[list[Request]], Iterable[Response]]


class SpareRules:
    """A core's templates, reached through `exchange`: that of a board's link, or any other.

    Without one, they are those of the golden model.
    """

    def __init__(self, design: DynamicDesign, exchange: Exchange | None = None) -> None:
        if not design.spare_rules:
            raise ParsegateError("this core was generated without --spare-rules")
        self._design, self._chip = design, design.chip()
        self._reader = TreeReader(design.grammar)
        self._exchange: Exchange = exchange or (lambda asked: map(self._chip.respond, asked))

    def read(self) -> list[str | None]:
        """What each template holds; None if it is free."""
        held = self._ask(command(Command.READ)).templates
        return [rule and rule_text(self._design.grammar, rule) for rule in held]

    def write(self, lhs: str, *rhs: str) -> None:
        """Add a rule of two symbols or one word. A word stands in quotes: `write("B", "'a'")`."""
        rule = self._symbol(lhs), tuple(map(self._symbol, rhs))
        if not self._design.roles.allow(rule):
            raise ParsegateError("a spare rule has one word, or two symbols that cannot be empty")
        if self._ask(write_command(rule)).status is Status.OVERFLOW:
            raise ParsegateError("no spare rule is free")

    def clear(self, template: int | None = None) -> None:
        """Free one template, counted from 0, or all."""
        if template is not None and not 0 <= template < self._design.spare_rules:
            raise ParsegateError(f"there are {self._design.spare_rules} spare rules, from 0")
        self._ask(
            command(Command.CLEAR_ALL) if template is None else command(Command.CLEAR, template)
        )

    def set_learning(self, learning: bool) -> None:
        """Whether the core learns from near misses by itself, as it does from reset."""
        self._ask(command(Command.LEARN, learning))

    def parse(self, sentence: SentenceLike) -> Settled:
        encoded = encode(self._design.grammar.alphabet, sentence)
        answer = self._ask(request_for(encoded.sentence))
        learned = list(map(self._design.roles.rule, answer.learned))
        return Settled(self._reader, encoded, answer.status, answer.winners, learned)

    def _ask(self, request: Request) -> Answer:
        (response,) = self._exchange([request])
        return self._chip.read(response)

    def _symbol(self, name: str) -> int:
        grammar = self._design.grammar
        is_word = len(name) > 2 and name[0] == name[-1] and name[0] in "'\""
        for number in grammar.terminals if is_word else grammar.nonterminals:
            if grammar.symbols[number].name == (name[1:-1] if is_word else name):
                return number
        raise ParsegateError(f"the grammar has no {'word' if is_word else 'nonterminal'} {name}")
