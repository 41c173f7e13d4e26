"""The host's half of a hardware engine: it sends networks to a core and reads back the winners."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace

from pysim.mdn.analysis import Analysis
from pysim.mdn.problem import Corrections, Problem
from pysim.mdn.wire import Wire
from pysim.wire.protocol import Carrier, Status
from rtl_gen.design import Design
from rtl_gen.sim.exchange import simulate


def simulator(design: Design, engine: str) -> Carrier:
    # The status comes before the work is done, so the clocks run to the response's last word.
    return lambda requests: (
        (each.response, each.finished - each.started) for each in simulate(design, requests, engine)
    )


def analyse(
    problems: Iterable[Problem], corrections: Corrections, wire: Wire, carry: Carrier
) -> Iterator[Analysis]:
    """Settle each problem in the core, or in software if the core has too few nodes for it."""
    to_send, to_read = itertools.tee((each, each.corrected(corrections)) for each in problems)
    answers = carry(wire.encode(problem.network) for _, problem in to_send)
    for (response, cycles), (original, problem) in zip(answers, to_read, strict=True):
        outcome = wire.decode(response, len(problem.candidates))
        if outcome is None:
            analysis = Analysis.of(original, corrections)
            yield replace(analysis, core_status=Status.OVERFLOW, cycles=cycles)
        elif problem.stranded(outcome):
            # Only corrections and users' own complete exclusions can do this; software searches.
            yield Analysis.of(original, corrections)
        else:
            yield Analysis(original, problem, outcome, core_status=Status.ACCEPT, cycles=cycles)
