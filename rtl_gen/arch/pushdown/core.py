"""The cell behind a core's streams, where the response is one status."""

from __future__ import annotations

from amaranth import Module, Mux, Value

from pysim.wire.protocol import STATUS_BITS, Status
from rtl_gen.arch.pushdown.cell import PushdownCell
from rtl_gen.lib.intake import Intake
from rtl_gen.lib.result_queue import ResultQueue
from rtl_gen.lib.streams import Core
from rtl_gen.lib.words import delayed


class VerdictCore(Core):
    """One token a clock, with no gap between sentences.

    A status leaves `cell.latency` + 5 clocks after TLAST: 10 for all but the largest cells.
    """

    def __init__(self, cell: PushdownCell, intake: Intake) -> None:
        self._cell = cell
        self._intake = intake
        super().__init__(len(cell.token), STATUS_BITS)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        cell = self._cell
        status, _ = feed(m, cell, self._intake, self.i.payload, self.i.valid & self.i.ready)
        m.submodules.results = results = ResultQueue(len(status), cell.latency + 1)
        m.d.comb += [
            self.i.ready.eq(results.room),
            results.reserve.eq(cell.valid & cell.last),
            results.push.eq(delayed(m, cell.done, "push", reset=True)),
            results.entry.eq(delayed(m, status, "verdict")),
            results.o.ready.eq(self.o.ready),
            self.o.valid.eq(results.o.valid),
            self.o.payload.data.eq(results.o.payload),
            self.o.payload.last.eq(1),
        ]
        return m


def feed(
    m: Module, cell: PushdownCell, intake: Intake, beat: Value, take: Value
) -> tuple[Value, Value]:
    """Add both parts, and give them each beat taken.

    Returns, in step with the cell: the status so far, and whether the states no longer count.
    """
    m.submodules.cell = cell
    m.submodules.intake = intake
    m.d.comb += [
        intake.beat.eq(beat),
        intake.take.eq(take),
        cell.valid.eq(take),
        cell.token.eq(intake.beat.data),
        cell.last.eq(intake.beat.last),
    ]
    early = delayed(m, intake.status, "early", cell.latency - Intake.LATENCY)
    known = delayed(m, intake.known, "known", cell.latency - Intake.LATENCY)
    status = Mux(known, early, Mux(cell.overflow, Status.OVERFLOW, cell.accepted))
    return status, known | cell.overflow
