"""The parameters of a folded core, and its golden model."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from functools import cached_property

from pysim.arch.folded.cell import Cell
from pysim.arch.folded.chart import ChartPlan
from pysim.arch.folded.lexicon import TokenClasses
from pysim.arch.folded.lowering import Folded, fold
from pysim.arch.folded.slots import SlotFormat
from pysim.engine import Recogniser
from pysim.forest import Forest
from pysim.grammar.lowering.pipeline import Effect
from pysim.grammar.model import Grammar, Sentence
from pysim.grammar.names import rule_named
from pysim.wire import requests as wire
from pysim.wire.protocol import STATUS_CODE_BITS, Request, Response, Status, status_of
from pysim.wire.stimulus import varied_requests
from rtl_gen.arch.base import DecodedResponse, GrammarDesign
from rtl_gen.arch.folded.core import FoldedCore, Parts
from rtl_gen.arch.folded.estimate import lane_estimate
from rtl_gen.arch.options import Options
from rtl_gen.design import Datasheet
from rtl_gen.lib.estimate import Estimate
from rtl_gen.lib.streams import Core

MAX_PAIRS = 100_000
MAX_MEMORY_BITS = 1 << 24
"""Over four times the block RAM of the largest supported device."""

_LATENCY_BOUND = 64
_SHORT_TEST_LEN = 10
_TEST_CLOCKS_PER_CASE = 300


class FoldedDesign(GrammarDesign):
    def __init__(self, grammar: Grammar, options: Options) -> None:
        super().__init__(grammar, options)
        self.reported = tuple(dict.fromkeys(rule_named(grammar, name) for name in options.report))
        self.chart = ChartPlan(self.max_len, ring=bool(self.reported))
        self.slot_format = SlotFormat(self.reported, self.max_len)
        if self.reported:
            field = self.slot_format.field_bits
            self.output_width = self.slot_format.width
            self.response_notes = (
                "The response's first word is the status. If the sentence is accepted, a word "
                "follows for each span that a reported rule has in any complete parse, by start "
                f"and then by length. Its lowest {field} bits are the start, counted from 0, and "
                f"the next {field} are the length. Bit {2 * field} + n is set if rule n in the "
                "table of slots has this span.",
            )

    @cached_property
    def folded(self) -> Folded:
        return fold(self.grammar, self.max_len, self.reported, optimise=self.options.optimise)

    @cached_property
    def cell(self) -> Cell:
        return Cell(self.folded)

    @cached_property
    def lexicon(self) -> TokenClasses:
        known = self.grammar.alphabet.size
        return TokenClasses(self.folded.grammar.alphabet, self.cell.terminals, known)

    @property
    def _parts(self) -> Parts:
        return Parts(self.cell, self.chart, self.lexicon, self.slot_format)

    @property
    def effects(self) -> tuple[Effect, ...]:
        return self.folded.effects

    @property
    def output_bits(self) -> int:
        status = STATUS_CODE_BITS
        if not self.reported:
            return status
        field = self.max_len.bit_length()
        return max(status, field) + field + len(self.reported)

    def clocks(self, length: int) -> int:
        """Clocks for each sentence of this many tokens, when they come back to back."""
        return self.chart.clocks(length)

    def estimate(self, family: str) -> Estimate:
        return lane_estimate(self, self._parts, family)

    def check_size(self) -> None:
        cell = self.cell
        if cell.pair_count > MAX_PAIRS:
            raise self.too_large(cell.pair_count, MAX_PAIRS, "AND terms")
        bits = self.chart.depth * (len(cell.lefts) + len(cell.rights))
        bits += len(self.lexicon.terminals_of) * len(cell.terminals)
        if bits > MAX_MEMORY_BITS:
            raise self.too_large(bits, MAX_MEMORY_BITS, "bits of memory")

    def lane(self) -> Core:
        return FoldedCore(self, self._parts)

    def lane_patience(self) -> int:
        # With reports, a response ends only after its last probe.
        return self.clocks(self.max_len) + _LATENCY_BOUND

    def parser(self) -> Callable[[Sentence], Response]:
        if not self.reported:
            return super().parser()
        recogniser = Recogniser(self.grammar)

        def parse(sentence: Sentence) -> Response:
            if not recogniser.accepts(sentence):
                return [Status.REJECT]
            principals, spans = self.grammar.principals, Forest(self.grammar, sentence).spans
            words = self.slot_format.words((principals[s], start, n) for s, start, n in spans)
            return [Status.ACCEPT, *words]

        return parse

    def read(self, response: Response) -> DecodedResponse:
        slots = self.slot_format.spans(response[1:]) if self.reported else None
        return DecodedResponse(status_of(response), slots=slots)

    def test_requests(self, count: int, seed: int) -> list[Request]:
        """Time grows as the cube of the length, so only a few requests are long."""
        requests = super().test_requests(count, seed)
        short = varied_requests(self.grammar, min(self.max_len, _SHORT_TEST_LEN), count, seed)
        budget = self.clocks(self.max_len) + _TEST_CLOCKS_PER_CASE * count
        # The bench sends the first requests several times, so the last get the budget.
        for index in reversed(range(count)):
            length = len(wire.sentence_in(requests[index]))
            if _SHORT_TEST_LEN < length <= self.max_len:
                if self.clocks(length) <= budget:
                    budget -= self.clocks(length)
                else:
                    requests[index] = short[index][:_SHORT_TEST_LEN]
        return requests

    def tables(self) -> dict[str, list[str]]:
        names = [self.grammar.symbols[symbol].rule_name for symbol in self.reported]
        return super().tables() | {"slot": names}

    def datasheet(self) -> Datasheet:
        sheet = super().datasheet()
        if not self.reported:
            return sheet
        constants = {**sheet.constants, "SPAN_FIELD_BITS": self.slot_format.field_bits}
        return dataclasses.replace(sheet, constants=constants)
