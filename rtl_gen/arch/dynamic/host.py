"""The host's side of a core with dynamics: its sentences, and its spare rules."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from pysim.arch.dynamic.growing import parses_with
from pysim.arch.dynamic.model import Answer
from pysim.arch.dynamic.reading import TreeReader, rule_text
from pysim.arch.dynamic.templates import Command, command, write_command
from pysim.errors import Location, ParsegateError
from pysim.grammar.model import Grammar
from pysim.grammar.sentences import Encoded, SentenceLike, encode
from pysim.grammar.stored import dump_grammar
from pysim.results.settled import Settled
from pysim.wire.protocol import Carrier, Request, Response, Status, carried
from pysim.wire.requests import request_for
from rtl_gen.arch.dynamic.design import DynamicDesign

Exchange = Callable[[list[Request]], Iterable[Response]]


class SpareRules:
    """A core's templates, reached through `exchange`: that of a board's link, or any other.

    Without one, they are those of the golden model. This is the core as it is: `parse` reports,
    and leaves in place, even a lesson after which its sentence does not parse.
    """

    def __init__(self, design: DynamicDesign, exchange: Exchange | None = None) -> None:
        if not design.spare_rules:
            raise ParsegateError("this core was generated without --spare-rules")
        self._design, self._model = design, design.model()
        self._reader = TreeReader(design.grammar)
        self._exchange: Exchange = exchange or (lambda asked: map(self._model.respond, asked))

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
        return self._model.read(response)

    def _symbol(self, name: str) -> int:
        grammar = self._design.grammar
        is_word = len(name) > 2 and name[0] == name[-1] and name[0] in "'\""
        for number in grammar.terminals if is_word else grammar.nonterminals:
            if grammar.symbols[number].name == (name[1:-1] if is_word else name):
                return number
        raise ParsegateError(f"the grammar has no {'word' if is_word else 'nonterminal'} {name}")


def as_requested(
    built: DynamicDesign,
    folder: Location,
    grammar: Grammar,
    max_len: int | None,
    learns: bool,
    options: Mapping[str, Any],
) -> DynamicDesign:
    """A bundle's design, if it is what was asked for, with the grammar's source positions."""
    dynamics = built.dynamics
    conflicts = {
        "from another grammar or start rule": dump_grammar(built.grammar) != dump_grammar(grammar),
        f"with --max-len {built.max_len}": max_len not in (None, built.max_len),
        "without --spare-rules": learns and not built.spare_rules,
        "without --near-miss": options.get("near_miss") and not dynamics.near_miss,
        f"with --cutoff {dynamics.cutoff}": options.get("cutoff") not in (None, dynamics.cutoff),
        f"with --inhibition {dynamics.inhibition}": options.get("inhibition")
        not in (None, dynamics.inhibition),
        f"with --seed {dynamics.seed}": options.get("seed", 0) not in (0, dynamics.seed),
        "in fixed point": not options.get("fixed_point", True),
    }
    for how in filter(conflicts.get, conflicts):
        raise ParsegateError(f"this bundle was generated {how}", folder)
    return DynamicDesign(grammar, built.max_len, dynamics, built.spare_rules)


def settle_on_core(
    hardware: DynamicDesign, sentences: Iterable[Encoded], carry: Carrier
) -> Iterator[Settled]:
    model, reader = hardware.model(), TreeReader(hardware.grammar)
    for sent, response, cycles in carried(
        carry, _requests(hardware, sentences), lambda t: t.request
    ):
        if sent.sentence is None:
            continue
        answer = model.read(response)
        learned = list(map(hardware.roles.rule, answer.learned)) if hardware.spare_rules else None
        result = Settled(reader, sent.sentence, answer.status, answer.winners, learned, cycles)
        if learned and sent.is_undone:
            result.discard()
        yield result


class _Sent(NamedTuple):
    request: Request
    sentence: Encoded | None = None
    is_undone: bool = False


def _requests(hardware: DynamicDesign, sentences: Iterable[Encoded]) -> Iterator[_Sent]:
    """The sentences, with commands that clear a lesson after which its sentence does not parse.

    Requests are sent ahead of their responses, so the golden model foretells each lesson.
    """
    model = hardware.model()
    for each in sentences:
        request, undone = request_for(each.sentence), []
        if hardware.spare_rules and (answer := model.read(model.respond(request))).learned:
            held = [hardware.roles.rule(rule) for rule in answer.templates if rule]
            if not parses_with(hardware.grammar, held, each.sentence):
                undone = [command(Command.CLEAR, answer.templates.index(r)) for r in answer.learned]
        yield _Sent(request, each, bool(undone))
        for clear in undone:
            model.respond(clear)
            yield _Sent(clear)
