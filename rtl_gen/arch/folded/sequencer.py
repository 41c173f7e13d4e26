"""The order of work: a sentence's tokens, then its splits, then its answer, one step a clock."""

from __future__ import annotations

from collections.abc import Callable

from amaranth import Const, Module, Mux, Signal, Value
from amaranth.hdl import ValueLike
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from pysim.arch.folded.chart import REUSE_DISTANCE, ChartPlan
from pysim.arch.folded.lexicon import NO_CLASS, TokenClasses
from rtl_gen.lib.intake import STATUS_SHAPE


def token_layout(lexicon: TokenClasses) -> data.StructLayout:
    """A beat as the intake leaves it, with its token's class."""
    return data.StructLayout(
        {"token_class": lexicon.class_bits, "closed": 1, "last": 1, "status": STATUS_SHAPE}
    )


def step_layout(chart: ChartPlan, lexicon: TokenClasses) -> data.StructLayout:
    """One clock's work. A row is a length less one."""
    position, row = range(chart.max_len + chart.ring), range(chart.max_len)
    return data.StructLayout(
        {
            "token_class": lexicon.class_bits,
            "split": 1,  # join the span at start, left_row to that at middle, right_row
            "start": position,
            "middle": position,
            "row": row,
            "left_row": row,
            "right_row": row,
            "more": 1,  # the next step adds to the same span
            "store_left": 1,
            "store_right": 1,
            "leads": 1,  # completes a span at start 0
            "answer": 1,  # the verdict is due, unless `status` overrules it
            "status": STATUS_SHAPE,
            "probe": 1,  # the split is of the whole ring, so its left part may be a slot
            "final": 1,  # the sentence's last step
        }
    )


class _Countdown:
    """A counter whose test for zero is a register, and so costs the next clock no time."""

    def __init__(self, m: Module, name: str, limit: int) -> None:
        self._m = m
        self.value = Signal(range(max(limit, 2)), name=name, reset_less=True)
        self.done = Signal(name=f"no_{name}", reset_less=True)

    def load(self, value: ValueLike) -> None:
        self._m.d.sync += [self.value.eq(value), self.done.eq(Value.cast(value) == 0)]

    def load_below(self, value: Value) -> None:
        self._m.d.sync += [self.value.eq(value - 1), self.done.eq(value == 1)]

    def count(self) -> None:
        self.load_below(self.value)


class _Cursor:
    """The split that is next, and the ways to move on. Each method adds to the current branch."""

    def __init__(self, m: Module, chart: ChartPlan, step: data.View) -> None:
        self._m, self._ring = m, chart.ring
        self.start = Signal.like(step.start, name="start")
        self.middle = Signal.like(step.start, name="middle", reset_less=True)
        self.seam = Signal.like(step.start, name="seam", reset_less=True)
        self.row = Signal.like(step.row, name="row")
        self.left_row = Signal.like(step.row, name="left_row", reset_less=True)
        self.first_span = Signal(name="first_span", init=1)
        self.second_span = Signal(name="second_span", reset_less=True)
        # What remains after this clock: of the span, of the row, and of the chart.
        self.splits, self.spans, self.rows = (
            _Countdown(m, name, chart.max_len + 1) for name in ("splits", "spans", "rows")
        )

    def rewind(self) -> None:
        self._m.d.sync += [
            self.start.eq(0),
            self.middle.eq(1),
            self.left_row.eq(0),
            self.first_span.eq(1),
            self.second_span.eq(0),
        ]

    def next_split(self) -> None:
        wraps = self.middle == self.seam if self._ring else 0
        self._m.d.sync += [
            self.left_row.eq(self.left_row + 1),
            self.middle.eq(Mux(wraps, 0, self.middle + 1)),
        ]
        self.splits.count()

    def next_start(self, *, wraps: ValueLike = 0) -> None:
        self._m.d.sync += [
            self.start.eq(self.start + 1),
            self.middle.eq(Mux(wraps, 0, self.start + 2)),
            self.left_row.eq(0),
            self.first_span.eq(0),
            self.second_span.eq(self.first_span),
        ]

    def next_span(self) -> None:
        self.next_start(wraps=self.spans.value == 1 if self._ring else 0)
        self.splits.load_below(self.row)
        self.spans.count()

    def next_row(self, seam: Value) -> None:
        self.rewind()
        self._m.d.sync += self.row.eq(self.row + 1)
        self.splits.load(self.row)
        self.rows.count()
        if self._ring:
            self.spans.load(seam)
        else:
            self.spans.load_below(self.rows.value)


class Sequencer(wiring.Component):
    """Issues `step`s to the schedule of `ChartPlan.clocks`.

    An answer or a probe waits for `room` in the queue of results, and `reserve`s its place.
    `parses` says whether a sentence with some early status is to be parsed. It takes one of
    `tokens` a clock while loading, and none until the sentence's last step. `step` is a register.
    """

    def __init__(
        self, chart: ChartPlan, lexicon: TokenClasses, parses: Callable[[Value], Value]
    ) -> None:
        self._chart, self._parses = chart, parses
        self._seam_class = lexicon.seam
        super().__init__(
            {
                "tokens": In(stream.Signature(token_layout(lexicon))),
                "room": In(1),
                "reserve": Out(1),
                "step": Out(step_layout(chart, lexicon)),
            }
        )
        self._status = Signal(STATUS_SHAPE, name="status", reset_less=True)
        self._last_token = Signal.like(self.step.row, name="last_token", reset_less=True)
        # The span of a step with a barrier must reach the chart before the next row begins.
        self._barrier = Signal(name="barrier")
        self._draining = Signal(REUSE_DISTANCE - 2, name="draining")

    def elaborate(self, platform: object) -> Module:
        m = Module()
        step, draining = self.step, self._draining
        at = _Cursor(m, self._chart, step)
        m.d.sync += [
            draining.eq(Mux(self._barrier, Const(-1, len(draining)), draining >> 1)),
            step.eq(0),
            step.token_class.eq(NO_CLASS),
            step.start.eq(at.start),
            step.middle.eq(at.middle),
            step.row.eq(at.row),
            step.left_row.eq(at.left_row),
            step.right_row.eq(at.splits.value),
            step.status.eq(self._status),
        ]
        with m.FSM():
            with m.State("LOAD"):
                self._load(m, at)
            with m.State("BEGIN"):
                self._begin(m, at)
            with m.State("DRAIN"), m.If(~draining[0]):
                m.next = "SPLIT"
            with m.State("SPLIT"):
                self._split(m, at)
            with m.State("ANSWER"):
                self._answer(m, at)
            if self._chart.ring:
                with m.State("PROBE"), m.If(self.room):
                    self._probe(m, at)
        return m

    def _store(self, m: Module, at: _Cursor, ends_row: Value) -> None:
        m.d.sync += [
            self.step.store_left.eq(~ends_row | self._chart.ring),
            self.step.store_right.eq(~at.first_span | self._chart.ring),
            self.step.leads.eq(at.first_span),
        ]

    def _load(self, m: Module, at: _Cursor) -> None:
        step, token = self.step, self.tokens.payload
        m.d.comb += [self.tokens.ready.eq(1), self._barrier.eq(1)]
        m.d.sync += [
            step.more.eq(step.more),
            self._status.eq(token.status),
            self._last_token.eq(at.start),
        ]
        at.rows.load(at.start)
        with m.If(self.tokens.valid):
            m.d.sync += [step.token_class.eq(token.token_class), step.more.eq(~token.closed)]
            with m.If(token.closed):
                self._store(m, at, token.last)
                at.next_start()
            with m.If(token.last):
                m.next = "BEGIN"

    def _begin(self, m: Module, at: _Cursor) -> None:
        if self._chart.ring:
            m.d.sync += [self.step.token_class.eq(self._seam_class), at.seam.eq(at.start)]
            m.d.comb += self._barrier.eq(1)
            self._store(m, at, Const(1))
        at.next_row(at.start)
        m.next = "DRAIN"
        with m.If(at.rows.done | ~self._parses(self._status)):
            m.next = "ANSWER"

    def _split(self, m: Module, at: _Cursor) -> None:
        m.d.sync += [self.step.split.eq(1), self.step.more.eq(~at.splits.done)]
        with m.If(~at.splits.done):
            at.next_split()
        with m.Else():
            self._store(m, at, at.spans.done)
            m.d.comb += self._barrier.eq(at.second_span | (at.spans.done & at.rows.done))
            with m.If(~at.spans.done):
                at.next_span()
            with m.Else():
                at.next_row(at.seam)
                with m.If(at.rows.done):
                    m.next = "ANSWER"
                with m.Elif(at.second_span | self._draining[0]):
                    m.next = "DRAIN"

    def _answer(self, m: Module, at: _Cursor) -> None:
        probing: Value = Const(0)
        if self._chart.ring:
            probing = self._parses(self._status)
            for counter in (at.splits, at.spans, at.rows):
                counter.load(self._last_token)
        at.rewind()
        m.d.sync += at.row.eq(0)
        with m.If(self.room & ~(probing & self._draining[0])):
            m.d.sync += [self.step.answer.eq(1), self.step.final.eq(~probing)]
            m.d.comb += self.reserve.eq(1)
            m.next = "LOAD"
            if self._chart.ring:
                with m.If(probing):
                    m.next = "PROBE"

    def _probe(self, m: Module, at: _Cursor) -> None:
        """Each span that leaves out the seam, with the rest of the ring as the right part.

        Here `rows` counts the spans at one start, and `spans` counts the starts.
        """
        step = self.step
        m.d.sync += [step.split.eq(1), step.probe.eq(1), step.final.eq(at.spans.done)]
        m.d.comb += self.reserve.eq(1)
        with m.If(~at.rows.done):
            at.next_split()
            at.rows.count()
        with m.Elif(~at.spans.done):
            at.next_start()
            at.splits.load(self._last_token)
            at.rows.load_below(at.spans.value)
            at.spans.count()
        with m.Else():
            at.rewind()
            m.next = "LOAD"
