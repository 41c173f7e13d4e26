"""Problems through the network in batches, or through a core at the far end of a carrier."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator

from pysim.batches import batched
from pysim.mdn.analysis import Analysis
from pysim.mdn.model import Model
from pysim.mdn.problem import Corrections, Problem, problems_of, solve
from pysim.mdn.sentences import JapaneseSentence, from_text
from pysim.mdn.wire import MdnWire
from pysim.wire.protocol import Carrier, Status, carried

BATCH = 256  # sentences at a time, unless each must be answered at once


def batches(
    texts: Iterable[str | JapaneseSentence], model: Model, corrections: Corrections, size: int
) -> Iterator[list[Problem]]:
    """The problems, at most `size` at a time. What precedes a bad text comes before its error."""
    sentences = (from_text(text) if isinstance(text, str) else text for text in texts)
    for some in batched(sentences, size):
        yield from problems_of(some, model, corrections)


def in_software(problems: Iterable[list[Problem]], *, fixed: bool) -> Iterator[Analysis]:
    return (Analysis(*each, fixed) for batch in problems for each in solve(batch, fixed=fixed))


def in_core(problems: Iterable[list[Problem]], wire: MdnWire, carry: Carrier) -> Iterator[Analysis]:
    """Settle each problem in the core, or in software if the core has too few nodes for it."""
    singly = itertools.chain.from_iterable(problems)
    for problem, response, cycles in carried(carry, singly, lambda each: wire.encode(each.network)):
        outcome = wire.decode(response, len(problem.network.nodes))
        if outcome is None:
            solved = next(solve([problem], fixed=True))
            yield Analysis(*solved, core_status=Status.OVERFLOW, cycles=cycles)
        elif problem.stranded(outcome):
            yield Analysis(*problem.search())
        else:
            yield Analysis(problem, outcome, core_status=Status.ACCEPT, cycles=cycles)
