"""A failed run, in the user's terms."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from pysim.wire.protocol import Beat, Kind
from rtl_gen.design import Design
from rtl_gen.formal.checker import CaseRun, Checker
from rtl_gen.formal.graph import number
from rtl_gen.formal.host import Case, SymbolicExchange
from rtl_gen.lib.streams import KIND_BITS
from rtl_gen.sim.verify import Mismatch

_WITH_NOISE = ", for some values left from before the reset, on the idle input bus, or in an `x`"


@dataclass(frozen=True)
class Counterexample(Mismatch):
    beats: list[Beat]
    earlier: list[list[Beat]]
    """The requests that were sent before it, since the reset."""


def counterexample(design: Design, checker: Checker, case: Case, run: CaseRun) -> Counterexample:
    """From a run of `case` that began at reset and failed."""
    if (plain := checker.without_noise(case, run)).failed:
        return first_mismatch(design, plain)
    return first_mismatch(design, run, _WITH_NOISE)


def first_mismatch(design: Design, run: CaseRun, circumstance: str = "") -> Counterexample:
    heard = iter(run.host.heard)
    earlier: list[list[Beat]] = []

    def found(beats: list[Beat], expected: list[int], got: list[int] | None) -> Counterexample:
        traffic = run.case.traffic
        if earlier:
            traffic += f", behind {design.describe(earlier[-1])!r}"
        request = design.describe(beats) if beats else "no request"
        return Counterexample(request, traffic + circumstance, expected, got, beats, earlier)

    for exchange in run.case.exchanges:
        expected = [number(word[1:]) for word in exchange.words if word[0]]
        if (got := _next_response(heard, exchange.whole)) != expected:
            return found(_request(exchange), expected, got)
        earlier.append(_request(exchange))
    return found([], [], [data for data, _ in heard] or None)


def _request(exchange: SymbolicExchange) -> list[Beat]:
    return [Beat(number(b[:-KIND_BITS]), Kind(number(b[-KIND_BITS:]))) for b in exchange.beats]


def _next_response(heard: Iterator[tuple[int, int]], whole: bool) -> list[int] | None:
    words = []
    for data, last in heard:
        words.append(data)
        if last or not whole:
            return words
    return None
