"""The stream core, and its golden model."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from amaranth import Module, Mux, Value

from pysim.arch.stream.column import Column, Unit
from pysim.arch.stream.schedule import Schedule, schedule
from pysim.grammar.lowering.pipeline import Effect, Lowered, lower
from pysim.grammar.state_names import StateName
from pysim.wire.limits import span_limit
from pysim.wire.protocol import STATUS_CODE_BITS, Status
from rtl_gen.arch.base import GrammarDesign
from rtl_gen.arch.stream.cell import ColumnCell
from rtl_gen.arch.stream.estimate import column_estimate, column_estimate_by_terms
from rtl_gen.arch.stream.pipeline import ColumnPipeline, input_classes, named_states
from rtl_gen.lib.estimate import Estimate, intake_estimate, queue_estimate, registers
from rtl_gen.lib.intake import Intake
from rtl_gen.lib.result_queue import ResultQueue
from rtl_gen.lib.streams import Core
from rtl_gen.lib.words import delayed

MAX_TERMS = 150_000


class StreamDesign(GrammarDesign):
    pipelined = True

    @cached_property
    def lowered(self) -> Lowered:
        options = self.options
        return lower(
            self.grammar,
            span_limit(options.max_len),
            anchored=not options.scan,
            optimise=options.optimise,
        )

    @cached_property
    def column(self) -> Column:
        return Column(self.lowered, self.options.max_len)

    @cached_property
    def plan(self) -> Schedule:
        self.check_size()
        return schedule(self.column, self.outputs())

    def outputs(self) -> list[Unit]:
        return [self.column.verdict]

    def check_size(self) -> None:
        if self.lowered.terms > MAX_TERMS:
            raise self.too_large(self.lowered.terms, MAX_TERMS, "AND terms")

    @property
    def latency(self) -> int:
        """Clocks from taking a token until its result is pushed into the queue."""
        return Intake.LATENCY + len(self.plan.stages) + 1

    def lane_patience(self) -> int:
        return 2 * self.latency + 32

    @property
    def effects(self) -> Sequence[Effect]:
        return self.lowered.effects

    @property
    def output_bits(self) -> int:
        return STATUS_CODE_BITS

    def estimate(self, family: str) -> Estimate:
        if self.lowered.terms > MAX_TERMS:
            return self.cell_estimate(family)
        return self.cell_estimate(family) + self._results_estimate(family)

    def _results_estimate(self, family: str) -> Estimate:
        """The flags and the status that go along with each token, and the queue behind them."""
        carried = len(self.plan.stages) * (self.output_bits + 2)
        return registers(carried, family) + queue_estimate(self.output_bits, self.latency, family)

    def states(self) -> list[StateName]:
        return list(named_states(self.plan, self.lowered.grammar).values())

    def pipeline(self) -> ColumnPipeline:
        max_len = None if self.options.scan else self.options.max_len
        return ColumnPipeline(self.plan, self.lowered.grammar, max_len, self.accepts_empty)

    def verdict_cell(self) -> ColumnCell:
        return ColumnCell(ColumnPipeline(self.plan, self.lowered.grammar, None, False))

    def cell_estimate(self, family: str) -> Estimate:
        if self.lowered.terms > MAX_TERMS:
            return column_estimate_by_terms(self.lowered.terms, family)
        classes = list(input_classes(self.plan, self.lowered.grammar).values())
        intake = intake_estimate(self.grammar.alphabet, classes, self.options.max_len)
        return intake + column_estimate(self.plan, family)

    def lane(self) -> Core:
        return StreamCore(self)


class StreamCore(Core):
    """One token a clock, with no gap between sentences, whatever their lengths.

    A verdict depends on its own sentence's tokens alone, so nothing needs clearing between two. A
    status leaves `StreamDesign.latency` + 4 clocks after TLAST.
    """

    def __init__(self, design: StreamDesign) -> None:
        self._design = design
        super().__init__(design.input_width, design.output_width)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.column = column = self._design.pipeline()
        intake, stages = column.intake, len(column.occupied)
        verdict = self._verdict(m, column)
        m.submodules.results = results = ResultQueue(len(verdict), self._design.latency)
        last = delayed(m, intake.last, "last", stages)
        m.d.comb += [
            self.i.ready.eq(results.room),
            intake.beat.eq(self.i.payload),
            intake.take.eq(self.i.valid & results.room),
            results.reserve.eq(intake.take & self.i.payload.last),
            results.push.eq(delayed(m, column.occupied[-1] & last, "push", reset=True)),
            results.entry.eq(delayed(m, verdict, "verdict")),
            results.o.ready.eq(self.o.ready),
            self.o.valid.eq(results.o.valid),
            self.o.payload.data.eq(self._word(results.o.payload)),
            self.o.payload.last.eq(1),
        ]
        return m

    def _verdict(self, m: Module, column: ColumnPipeline) -> Value:
        """What is queued for a sentence, at the clock when its last token is in the last stage."""
        status = delayed(m, column.intake.status, "status", len(column.occupied))
        return Mux((status == Status.REJECT) & column.outputs[0], Status.ACCEPT, status)

    def _word(self, verdict: Value) -> Value:
        return verdict
