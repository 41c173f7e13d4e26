"""One lane: intake, sequencer, datapath, and the response."""

from __future__ import annotations

from typing import NamedTuple

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, stream

from pysim.arch.folded.cell import Cell
from pysim.arch.folded.chart import ChartPlan
from pysim.arch.folded.lexicon import NO_CLASS, TokenClasses
from pysim.arch.folded.slots import SlotFormat
from pysim.wire.protocol import Kind, Status
from rtl_gen.arch.base import GrammarDesign
from rtl_gen.arch.folded.datapath import SYMBOLS, Datapath
from rtl_gen.arch.folded.sequencer import Sequencer, token_layout
from rtl_gen.lib.intake import Intake
from rtl_gen.lib.memories import look_up
from rtl_gen.lib.result_queue import ResultQueue
from rtl_gen.lib.streams import Core
from rtl_gen.lib.words import delayed

RESULT_LATENCY = SYMBOLS + 1


class Parts(NamedTuple):
    cell: Cell
    chart: ChartPlan
    lexicon: TokenClasses
    slot_format: SlotFormat


class FoldedCore(Core):
    """Parses one sentence at a time, while the next one's tokens wait in a short queue.

    It takes a token a clock, and then tries a split a clock: `ChartPlan.clocks(n)` for n tokens,
    about n**3 / 6, or three times that with reported rules. Without any, the latency from the
    first token to the status is 19 clocks more.
    """

    def __init__(self, design: GrammarDesign, parts: Parts) -> None:
        self._design, self._parts = design, parts
        super().__init__(design.input_width, design.output_width)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        design, (cell, chart, lexicon, slot_format) = self._design, self._parts
        m.submodules.sequencer = sequencer = Sequencer(chart, lexicon, self._parses)
        m.submodules.datapath = datapath = Datapath(cell, chart, lexicon)
        self._queue_tokens(m, sequencer.tokens)
        step, done = sequencer.step, datapath.done
        m.d.comb += datapath.step.eq(step)

        # The last span to be stored at start 0 is the whole sentence.
        accepted = Signal(len(datapath.roots), reset_less=True)
        with m.If(done.leads):
            m.d.sync += accepted.eq(datapath.roots)
        word = self._status_word(done.status, accepted)
        slots = self._slots(datapath.slots, accepted)
        if slot_format.reported:
            field = Const(0, slot_format.field_bits)
            length = (done.left_row + 1)[: design.max_len.bit_length()]
            slot = Cat(done.start | field, length | field, slots)
            word = Mux(done.answer, word, slot)
        entry = Cat(word, done.answer | slots.any(), done.final)

        m.submodules.results = results = ResultQueue(len(entry), RESULT_LATENCY + 1)
        due = step.answer | step.probe
        m.d.comb += [
            sequencer.room.eq(results.room),
            results.reserve.eq(sequencer.reserve),
            results.push.eq(delayed(m, due, "push", RESULT_LATENCY, reset=True)),
            results.entry.eq(delayed(m, entry, "entry")),
        ]
        if slot_format.reported:
            self._send_wanted(m, results.o)
        else:
            m.d.comb += [
                self.o.valid.eq(results.o.valid),
                self.o.payload.data.eq(results.o.payload[:-2]),
                self.o.payload.last.eq(1),
                results.o.ready.eq(self.o.ready),
            ]
        return m

    def _early_status(self, intake: Intake) -> Value:
        return intake.status

    def _parses(self, status: Value) -> Value:
        return status == Status.REJECT

    def _status_word(self, status: Value, roots: Value) -> Value:
        return Mux(self._parses(status) & roots, Status.ACCEPT, status)

    def _slots(self, slots: Value, roots: Value) -> Value:
        return slots

    def _queue_tokens(self, m: Module, tokens: stream.Interface) -> None:
        design, beat = self._design, self.i.payload
        alphabet, lexicon = design.grammar.alphabet, self._parts.lexicon
        m.submodules.intake = intake = Intake(alphabet, [], design.max_len, design.accepts_empty)
        layout = token_layout(lexicon)
        m.submodules.tokens = queue = ResultQueue(layout.size, Intake.LATENCY)

        is_token = beat.kind.matches(Kind.TOKEN, Kind.ALTERNATIVE)
        known = is_token & (beat.data < alphabet.size)
        other: Value = Const(NO_CLASS)
        if lexicon.unknown != NO_CLASS:
            other = Mux(delayed(m, is_token, "is_token", 3), lexicon.unknown, NO_CLASS)
        token = delayed(m, beat.data, "token")
        found = look_up(m, "classes", lexicon.class_of, token, lexicon.class_bits)
        token_class = Mux(delayed(m, known, "known", 3), delayed(m, found, "found"), other)
        entry = data.View(layout, queue.entry)
        m.d.comb += [
            self.i.ready.eq(queue.room),
            intake.beat.eq(beat),
            intake.take.eq(self.i.valid & queue.room),
            queue.reserve.eq(intake.take),
            queue.push.eq(intake.taken),
            entry.token_class.eq(delayed(m, token_class, "token_class", Intake.LATENCY - 3)),
            entry.closed.eq(intake.closed),
            entry.last.eq(intake.closed & intake.last),
            entry.status.eq(self._early_status(intake)),
            tokens.payload.eq(queue.o.payload),
            tokens.valid.eq(queue.o.valid),
            queue.o.ready.eq(tokens.ready),
        ]

    def _send_wanted(self, m: Module, entries: stream.Interface) -> None:
        """Drop the probes that found nothing. A word is held until it is known to be the last,
        or not to be.
        """
        word, wanted, final = entries.payload[:-2], entries.payload[-2], entries.payload[-1]
        held = Signal(len(word), reset_less=True)
        holding, closing = Signal(), Signal()
        m.d.comb += [
            self.o.payload.data.eq(held),
            self.o.payload.last.eq(closing),
            self.o.valid.eq(closing | (holding & entries.valid & wanted)),
            entries.ready.eq(self.o.ready | ~self.o.valid),
        ]
        with m.If(entries.valid & entries.ready):
            m.d.sync += [holding.eq(~final), closing.eq(final)]
            with m.If(wanted):
                m.d.sync += held.eq(word)
        with m.Elif(self.o.ready):
            m.d.sync += closing.eq(0)
