"""The core: it reads a request, runs the passes of every round, and sends the response."""

from __future__ import annotations

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import fifo

from pysim.mdn.network import MAX_ROUNDS, STEPS
from pysim.mdn.wire import OUTPUT_WIDTH, TRACE
from pysim.wire.protocol import Kind, Status
from rtl_gen.lib.intake import STATUS_SHAPE
from rtl_gen.lib.streams import Core
from rtl_gen.mdn.datapath import STEP_GAP, MdnDatapath, Pass
from rtl_gen.mdn.lane import LanePlan


class MdnCore(Core):
    """Speaks the protocol of `pysim.mdn.wire`, one request at a time.

    It takes a node a clock. A step over n nodes then takes n + 4 clocks, or longer when levels
    are being sent.
    """

    def __init__(self, plan: LanePlan) -> None:
        self.plan = plan
        super().__init__(plan.wire.input_width, OUTPUT_WIDTH)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        capacity = self.plan.wire.nodes
        m.submodules.datapath = path = MdnDatapath(self.plan)
        # Nothing stalls: a pass starts only when there is room for all that it may send.
        m.submodules.outbox = outbox = fifo.SyncFIFOBuffered(
            width=1 + len(path.level), depth=capacity + 3
        )
        m.d.comb += [
            Cat(self.o.payload.last, self.o.payload.data).eq(outbox.r_data),
            self.o.valid.eq(outbox.r_rdy),
            outbox.r_en.eq(self.o.ready),
        ]

        def send(word: Value, last: Value | int = 0) -> None:
            m.d.comb += [outbox.w_data.eq(Cat(Value.cast(last), word)), outbox.w_en.eq(1)]

        count = Signal(range(capacity + 1))
        status = Signal(STATUS_SHAPE, init=Status.ACCEPT)
        tracing = Signal()
        job = Signal(Pass)
        steps = Signal(range(STEPS + 1))
        rounds = Signal(range(MAX_ROUNDS + 1))
        conflict = Signal()
        gap = Signal(range(STEP_GAP))
        drained = Signal()
        m.d.sync += drained.eq((outbox.level == 0) & ~outbox.w_en)
        m.d.comb += [path.count.eq(count), path.last.eq(path.position == count - 1)]
        with m.If(path.conflict):
            m.d.sync += conflict.eq(1)
        with m.If(path.updated & tracing):
            send(path.level)
        with m.If(path.won):
            send(path.winner)

        with m.FSM():
            with m.State("clear"):
                m.d.comb += path.vacate.eq(1)
                m.d.sync += [count.eq(0), status.eq(Status.ACCEPT), tracing.eq(0)]
                m.d.sync += [job.eq(Pass.PRIME), steps.eq(0), rounds.eq(0)]
                m.next = "load"
            with m.State("load"):
                self._load(m, path, count, status, tracing)
                with m.If(self.i.valid & self.i.payload.last):
                    m.next = "status"
            with m.State("status"), m.If(drained):
                send(status, status != Status.ACCEPT)
                with m.If(status != Status.ACCEPT):
                    m.next = "clear"
                with m.Elif(count == 0):
                    m.next = "rounds"
                with m.Else():
                    m.next = "pass"
            with m.State("pass"):
                m.d.comb += path.job.eq(job)
                m.d.sync += [path.position.eq(Mux(path.last, 0, path.position + 1)), gap.eq(0)]
                with m.If(path.last):
                    m.next = "between"
                with m.Elif(job == Pass.CHOOSE):
                    m.next = "pause"
            with m.State("pause"):
                m.next = "pass"
            with m.State("between"):
                m.d.sync += gap.eq(gap + 1)
                overlaps = ((job == Pass.PRIME) | (job == Pass.STEP)) & ~tracing
                quiet = ~path.busy & (drained | ~tracing)
                with m.If(Mux(overlaps, gap == STEP_GAP - 1, quiet)):
                    self._next_pass(m, job, steps, rounds, conflict)
            with m.State("rounds"):
                send(rounds, Const(1))
                m.next = "clear"
        return m

    def _load(
        self, m: Module, path: MdnDatapath, count: Signal, status: Signal, tracing: Signal
    ) -> None:
        beat = self.i.payload
        m.d.comb += [self.i.ready.eq(1), path.beat.eq(beat.data)]
        with m.If(self.i.valid & (beat.kind != Kind.EMPTY)):
            with m.If((beat.kind == Kind.COMMAND) & (beat.data == TRACE)):
                m.d.sync += tracing.eq(1)
            with m.Elif(beat.kind != Kind.TOKEN):
                m.d.sync += status.eq(Status.BAD_COMMAND)
            with m.Elif(count != self.plan.wire.nodes):
                m.d.comb += path.load.eq(1)
                m.d.sync += count.eq(count + 1)
            with m.Elif(status == Status.ACCEPT):
                m.d.sync += status.eq(Status.OVERFLOW)

    @staticmethod
    def _next_pass(m: Module, job: Signal, steps: Signal, rounds: Signal, conflict: Signal) -> None:
        m.next = "pass"
        with m.If(job == Pass.CHOOSE):
            m.next = "rounds"
        with m.Elif(job == Pass.RANK):
            m.d.sync += job.eq(Pass.CHOOSE)
        with m.Elif((job == Pass.LAST_STEP) & (~conflict | (rounds == MAX_ROUNDS))):
            m.d.sync += job.eq(Pass.RANK)
        with m.Elif(steps == STEPS - 1):
            m.d.sync += [job.eq(Pass.LAST_STEP), steps.eq(0), rounds.eq(rounds + 1), conflict.eq(0)]
        with m.Else():
            m.d.sync += [job.eq(Pass.STEP), steps.eq(steps + 1)]
