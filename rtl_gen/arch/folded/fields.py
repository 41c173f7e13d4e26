"""`--capture` for any grammar: the folded core reports every span, and the fields are picked."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, wiring

from pysim.arch.folded.paths import rule_for, with_path_rules
from pysim.arch.folded.slots import SlotFormat
from pysim.engine import Recogniser
from pysim.errors import ParsegateError
from pysim.forest import Forest
from pysim.grammar.model import Grammar, Sentence
from pysim.wire.fields import FIELD_WORD, LENGTH_SHIFT, START_SHIFT, FieldWords
from pysim.wire.protocol import STATUS_BITS, Request, Response, Status
from rtl_gen.arch.fields import FieldsDesign
from rtl_gen.arch.folded.design import FoldedDesign
from rtl_gen.arch.options import Options
from rtl_gen.lib.estimate import Estimate
from rtl_gen.lib.intake import STATUS_SHAPE
from rtl_gen.lib.streams import Core, SkidBuffer
from rtl_gen.lib.words import any_of, lowest_bit, selected


def from_options(grammar: Grammar, options: Options) -> FoldedDesign | FoldedFieldsDesign:
    return (FoldedFieldsDesign if options.capture else FoldedDesign)(grammar, options)


class FoldedFieldsDesign(FieldsDesign):
    def __init__(self, grammar: Grammar, options: Options) -> None:
        if options.report:
            raise ParsegateError("a core cannot both --capture and --report")
        super().__init__(grammar, options)
        self.words = FieldWords(len(self.paths), locate=False, starts=0)
        report = tuple(map(rule_for, range(len(self.paths))))
        self._spans = FoldedDesign(
            with_path_rules(grammar, self.paths),
            dataclasses.replace(options, capture=(), report=report),
        )

    @property
    def remarks(self) -> Sequence[str]:
        clocks = self.clocks(self.max_len)
        return [f"the folded core stores each packet, and takes {clocks:,} clocks for the longest"]

    def check_size(self) -> None:
        self._spans.check_size()

    def clocks(self, length: int) -> int:
        return self._spans.clocks(length)

    def lane_patience(self) -> int:
        return 2 * self._spans.lane_patience()

    @property
    def output_bits(self) -> int:
        return STATUS_BITS + 2 * self.max_len.bit_length()

    def estimate(self, family: str) -> Estimate:
        bits, paths = self.max_len.bit_length(), len(self.paths)
        picker = Estimate(
            lut=(3 * paths + 4) * bits + 20, ff=(2 * paths + 5) * bits + 3 * paths + 10
        )
        return self._spans.estimate(family) + picker

    def parser(self) -> Callable[[Sentence], Response]:
        accepts = Recogniser(self.grammar).accepts

        def parse(sentence: Sentence) -> Response:
            if not accepts(sentence):
                return [Status.REJECT]
            fields = Forest(self.grammar, sentence).fields(self.paths)
            fields.sort(key=lambda field: (field[1], field[0]))
            return [*map(FieldWords.word_for, fields), Status.ACCEPT]

        return parse

    def test_requests(self, count: int, seed: int) -> list[Request]:
        return self._spans.test_requests(count, seed)

    def lane(self) -> Core:
        return FieldPicker(
            self._spans.lane(), self._spans.slot_format, self.max_len, self.output_width
        )


class FieldPicker(Core):
    """Keeps the leftmost and longest of a core's spans, which come by start and then by length.

    It takes a span a clock, and one clock more for each word that it sends.
    """

    def __init__(self, spans: Core, slots: SlotFormat, max_len: int, output_width: int) -> None:
        self._spans, self._slots, self._bits = spans, slots, max_len.bit_length()
        super().__init__(spans.input_width, output_width)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.spans = self._spans
        m.submodules.buffer = buffer = SkidBuffer(self._spans.o.payload.shape())
        wiring.connect(m, wiring.flipped(self.i), self._spans.i)
        wiring.connect(m, self._spans.o, buffer.i)
        word, paths, field = buffer.o.payload, len(self._slots.reported), self._slots.field_bits
        start, length = word.data[: self._bits], word.data[field:][: self._bits]

        status, at = Signal(STATUS_SHAPE), Signal(self._bits)
        begun, closing, owed = Signal(), Signal(), Signal(paths)
        lengths = Signal(data.ArrayLayout(self._bits, paths))
        free_from = Signal.like(lengths)
        chosen = lowest_bit(owed)
        chosen_length = any_of([Mux(chosen[n], lengths[n], 0) for n in range(paths)])
        with m.If(owed.any() & (closing | (buffer.o.valid & (start != at)))):
            kind = selected(chosen, [FIELD_WORD | n for n in range(paths)])
            sent = kind | at.shift_left(START_SHIFT) | chosen_length.shift_left(LENGTH_SHIFT)
            m.d.comb += [self.o.valid.eq(1), self.o.payload.data.eq(sent)]
            for n in range(paths):
                with m.If(self.o.ready & chosen[n]):
                    m.d.sync += [owed[n].eq(0), free_from[n].eq(at + lengths[n])]
        with m.Elif(closing):
            m.d.comb += [
                self.o.valid.eq(1),
                self.o.payload.data.eq(status),
                self.o.payload.last.eq(1),
            ]
            with m.If(self.o.ready):
                m.d.sync += Cat(closing, begun, free_from).eq(0)
        with m.Elif(buffer.o.valid):
            m.d.comb += buffer.o.ready.eq(1)
            m.d.sync += [closing.eq(word.last), begun.eq(1), at.eq(start)]
            with m.If(~begun):
                m.d.sync += status.eq(word.data)
            for n in range(paths):
                with m.If(begun & word.data[2 * field + n] & (start >= free_from[n])):
                    m.d.sync += [owed[n].eq(1), lengths[n].eq(length)]
        return m
