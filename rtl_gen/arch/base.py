"""What all architectures for a grammar have in common."""

from __future__ import annotations

import dataclasses
from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from amaranth.lib import wiring

from pysim.engine import Recogniser
from pysim.errors import ParsegateError
from pysim.grammar import stored
from pysim.grammar.analysis import nullable, shortest_lengths
from pysim.grammar.captures import Field, rule_paths
from pysim.grammar.lowering.pipeline import Effect
from pysim.grammar.model import Grammar, Sentence, Span
from pysim.wire import requests as wire
from pysim.wire.bus import Bus
from pysim.wire.fields import MAX_CAPTURES
from pysim.wire.protocol import STATUS_BITS, Kind, Request, Response, Status, status_of
from pysim.wire.stimulus import varied_requests
from pysim.witnesses import missing_verdicts
from rtl_gen.arch.options import Options
from rtl_gen.arch.registry import Architecture, smaller_than, stored_as
from rtl_gen.design import Datasheet, Design
from rtl_gen.lib.estimate import Estimate
from rtl_gen.lib.lanes import Lanes
from rtl_gen.lib.streams import Core
from rtl_gen.packets.responses import WideResponses
from rtl_gen.packets.shell import NarrowParser, PacketShell
from rtl_gen.packets.verdicts import CellLane, WideVerdicts

_ONLY_A_STATUS = "The response is one word: the status."


class DecodedResponse(NamedTuple):
    """What a response says."""

    status: Status
    spans: set[Span] | None = None
    """Every span in a complete parse, if the core sends them."""
    slots: set[Span] | None = None
    """Those of the reported rules, if the core sends them."""
    fields: list[Field] | None = None
    position: int | None = None
    matched: int | None = None
    """A bit for each start rule."""


class TooLargeError(ParsegateError):
    pass


class GrammarDesign(Design):
    kind = "fanty"
    output_width = STATUS_BITS
    response_notes: Sequence[str] = (_ONLY_A_STATUS,)
    takes_alternatives = True
    """Whether a position may hold several tokens. Otherwise such a request is a BAD_COMMAND."""

    def __init__(self, grammar: Grammar, options: Options) -> None:
        self.grammar = grammar
        self.options = options
        self.input_width = wire.token_width(grammar.alphabet)
        self.bus = Bus.of(vars(options))
        if options.tagging and options.repair:
            raise ParsegateError("a core with --repair cannot also --capture or --locate")
        self.paths = rule_paths(grammar, options.capture)
        if len(self.paths) > MAX_CAPTURES:
            raise ParsegateError(
                f"a core takes up to {MAX_CAPTURES} of --capture, not {len(self.paths)}"
            )

    @abstractmethod
    def check_size(self) -> None:
        """Raise `too_large`, before much time or memory is spent, if the core cannot be built."""

    @abstractmethod
    def lane(self) -> Core:
        """A fresh core for one lane."""

    @abstractmethod
    def lane_patience(self) -> int:
        """`patience`, for one lane on the plain bus."""

    def estimate(self, family: str) -> Estimate:
        """One lane without the shell. It must work, roughly, for a core too large to build."""
        raise ParsegateError("a core with these options has no estimate")

    @property
    def sends_only_status(self) -> bool:
        return self.output_width == STATUS_BITS

    def verdict_cell(self) -> Any:
        """If the design `sends_only_status`: a fresh lane for a wide bus, with no handshake.

        It takes `token` and `last` while `valid`, with gaps anywhere or none. Exactly `latency`
        clocks after a last token it is `done`, with `accepted` and `overflow`. It never sees the
        empty sentence, and need not count `max_len`.
        """
        raise NotImplementedError

    def cell_estimate(self, family: str) -> Estimate:
        return self.estimate(family)

    def clocks(self, length: int) -> int:
        """What one lane takes for a sentence of this length, when they come back to back."""
        return length

    def span_bits(self, length: int) -> list[Span]:
        """If a bit for each span follows an ACCEPT, set where a parse has it: those spans."""
        return []

    @property
    def architecture(self) -> Architecture:
        found = stored_as(self.kind, vars(self.options))
        assert found
        return found

    @property
    def remarks(self) -> Sequence[str]:
        """What users should know about how the core had to be built."""
        return ()

    @property
    def effects(self) -> Sequence[Effect]:
        """What each pass of the lowering did."""
        return ()

    @property
    def output_bits(self) -> int:
        """How many bits of a response word ever vary."""
        return self.output_width

    def parser(self) -> Callable[[Sentence], Response]:
        """The golden response to a sentence of known tokens, not empty and not too long."""
        accepts = Recogniser(self.grammar).accepts
        return lambda sentence: [Status.ACCEPT if accepts(sentence) else Status.REJECT]

    def read(self, response: Response) -> DecodedResponse:
        return DecodedResponse(status_of(response))

    def tables(self) -> dict[str, list[str]]:
        return {"token": list(self.grammar.alphabet.words or ())}

    @property
    def max_len(self) -> int:
        if self.options.max_len is None:
            raise ParsegateError(f"the {self.options.arch} architecture needs --max-len")
        return self.options.max_len

    @property
    def proves_responses(self) -> bool:
        """Otherwise a proof covers only the handshake."""
        return self.architecture.proves_responses and self.bus.plain

    @property
    def max_depth(self) -> int | None:
        """The nesting that is sure to fit, if more can give OVERFLOW."""
        return None

    @property
    def every_bracket_is_a_level(self) -> bool:
        """Otherwise only recursion counts towards `max_depth`."""
        return False

    @cached_property
    def _sendable(self) -> Grammar:
        """The grammar, less the sentences that hold the bus's delimiter."""
        grammar, delimiter = self.grammar, self.bus.delimiter
        if delimiter is None:
            return grammar
        symbols = (
            symbol._replace(tokens=symbol.tokens - {delimiter}) if symbol.tokens else symbol
            for symbol in grammar.symbols
        )
        return dataclasses.replace(grammar, symbols=tuple(symbols))

    @cached_property
    def accepts_empty(self) -> bool:
        return self.grammar.start in nullable(self.grammar)

    @property
    def patience(self) -> int:  # type: ignore[override]
        return self.lane_patience() + self.bus.patience

    def check_accepts_something(self) -> None:
        """Refuse a core that could only reject, unless it can learn more rules."""
        if self.options.spare_rules:
            return
        start, limit, bus = self.grammar.symbols[self.grammar.start], self.options.max_len, self.bus

        def refusal(cause: str, condition: str = "") -> ParsegateError:
            message = f"{cause}, so {condition}its core would accept nothing"
            return ParsegateError(message, start.location)

        if self.grammar.start not in shortest_lengths(self.grammar):
            raise refusal(f"{start.name} derives no sentence")
        shortest = shortest_lengths(self._sendable).get(self.grammar.start)
        if shortest is None:
            raise refusal(
                f"the delimiter, {bus.delimiter:#04x}, is not parsed, but every sentence of "
                f"{start.name} holds it"
            )
        too_long = f"the shortest sentence of {start.name} has {shortest:,} tokens"
        if limit is not None and shortest > limit:
            raise refusal(too_long, f"with --max-len {limit:,} ")
        if bus.filter and bus.packet_bytes(shortest) > bus.capacity:
            raise refusal(too_long, f"with --buffer {bus.buffer:,} ")

    def too_large(self, size: int, limit: int, what: str) -> TooLargeError:
        advice = self.architecture.advice
        if others := smaller_than(self.architecture, self.options):
            advice = f"{' or '.join(others)}, or {advice}"
        return TooLargeError(
            f"too large to build: as {self.options.arch}, this grammar needs {size:,} {what}, and "
            f"the limit is {limit:,}; try {advice}. `parsegate info` compares the architectures"
        )

    def core(self) -> Core:
        lanes = [self.lane() for _ in range(self.options.lanes)]
        return Lanes(lanes) if len(lanes) > 1 else lanes[0]

    def shell(self) -> wiring.Component:
        bus = self.bus
        if bus.plain:
            return super().shell()
        if not bus.wide:
            return PacketShell(NarrowParser(self.core(), bus), bus)
        if not self.sends_only_status:
            return PacketShell(WideResponses(self.lane, self.output_width, bus), bus)
        return PacketShell(WideVerdicts(self._cell_lane, bus), bus)

    def _cell_lane(self) -> CellLane:
        return CellLane(self.verdict_cell(), self.bus, self.options.max_len, self.accepts_empty)

    def golden(self) -> Callable[[Request], Response]:
        parse = self.parser()

        def respond(request: Request) -> Response:
            status = self.early_status(request)
            return parse(wire.sentence_in(request)) if status is None else [status]

        return respond

    def early_status(self, request: Request) -> Status | None:
        if not self.takes_alternatives and any(beat.kind == Kind.ALTERNATIVE for beat in request):
            return Status.BAD_COMMAND
        alphabet, max_len = self.grammar.alphabet, self.options.max_len
        return wire.early_status(request, alphabet, max_len, self.accepts_empty)

    def test_requests(self, count: int, seed: int) -> list[Request]:
        return varied_requests(self.grammar, self.options.max_len, count, seed)

    def witnesses(self, requests: Sequence[Request]) -> list[Request]:
        return list(missing_verdicts(self._sendable, self.options.max_len, requests))

    def describe(self, request: Request) -> str:
        return wire.describe(self.grammar.alphabet, request)

    def datasheet(self) -> Datasheet:
        alphabet, options = self.grammar.alphabet, self.options
        unit = "bytes" if alphabet.words is None else "words"
        limit = f"up to {options.max_len} {unit}" if options.max_len else f"any number of {unit}"
        tokens = "one byte"
        if alphabet.words is not None:
            tokens = f"one word's token number; {alphabet.size} or more is an unknown word"
        alternative = "says that the next beat is another choice for the same position"
        if not self.takes_alternatives:
            alternative = "is not taken, and makes the request a BAD_COMMAND"
        beats = (
            f"Each beat of a request is {tokens}. TUSER = ALTERNATIVE {alternative}. "
            "A lone beat with TUSER = EMPTY is the empty sentence."
        )
        notes = [n for n in self.response_notes if not (self.bus.filter and n == _ONLY_A_STATUS)]
        return Datasheet(
            summary=f"{'Finds' if options.scan else 'Parses'} "
            f"{self.grammar.symbols[self.grammar.start].name}, of {limit}, "
            f"with the {options.arch} architecture.",
            protocol=[*([beats] if self.bus.plain else []), *notes],
            constants={"MAX_LEN": options.max_len} if options.max_len else {},
            tables=self.tables(),
        )

    def settings(self) -> dict[str, Any]:
        return self.options.stored()

    def files(self) -> dict[str, bytes]:
        return {stored.FILE_NAME: stored.dump_grammar(self.grammar)}
