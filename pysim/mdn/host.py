"""Problems through the network in batches, or through a core at the far end of a carrier."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from pysim.mdn.analysis import Analysis
from pysim.mdn.problem import Corrections, Problem
from pysim.mdn.wire import MdnWire
from pysim.wire.protocol import Carrier, Status, carried

_In = TypeVar("_In")
_Out = TypeVar("_Out")


def staged(stage: Callable[[_In], _Out], items: Iterable[_In], batch: int) -> Iterator[_Out]:
    """`map`, a batch at a time, so that one stage's tables stay in the processor's caches."""
    remaining = iter(items)
    while some := list(itertools.islice(remaining, max(1, batch))):
        yield from [stage(item) for item in some]


def analyse(
    problems: Iterable[Problem], corrections: Corrections, wire: MdnWire, carry: Carrier
) -> Iterator[Analysis]:
    """Settle each problem in the core, or in software if the core has too few nodes for it."""
    pairs = ((each, each.corrected(corrections)) for each in problems)
    answers = carried(carry, pairs, lambda pair: wire.encode(pair[1].network))
    for (original, problem), response, cycles in answers:
        outcome = wire.decode(response, len(problem.candidates))
        if outcome is None:
            analysis = Analysis.of(original, corrections)
            yield replace(analysis, core_status=Status.OVERFLOW, cycles=cycles)
        elif problem.stranded(outcome):
            # Only corrections and users' own complete exclusions can do this; software searches.
            yield Analysis.of(original, corrections)
        else:
            yield Analysis(original, problem, outcome, core_status=Status.ACCEPT, cycles=cycles)
