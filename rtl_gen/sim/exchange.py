"""Sending requests through a simulated design, shell included, and counting the clocks."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pysim.errors import check_choice
from pysim.wire.bus import Bus
from pysim.wire.protocol import Request, Status
from rtl_gen.design import Design
from rtl_gen.sim import SIMULATORS, amaranth_engine, verilog_engine
from rtl_gen.sim.events import Event, Started, VerdictEvent


class Exchange(NamedTuple):
    """A response, with the clocks at which its request began, and it began and ended."""

    response: list[int]
    started: int
    answered: int
    finished: int


def simulate(
    design: Design, requests: Iterable[Request], engine: str, *, back_to_back: bool | None = None
) -> Iterator[Exchange]:
    """The design's response to each request, from reset.

    Unless `back_to_back`, each request waits for the response before it, so that its clocks hold
    no time spent queueing. By default only pipelined designs are fed back to back.
    """
    check_choice("simulator", engine, SIMULATORS)
    overlap = design.pipelined if back_to_back is None else back_to_back
    if engine == "amaranth":
        return _exchanges(amaranth_engine.run(design, requests, overlap), design.bus)
    return _exchanges(verilog_engine.run(design, requests, overlap, engine), design.bus)


def _exchanges(events: Iterable[Event], bus: Bus) -> Iterator[Exchange]:
    starts: deque[int] = deque()
    words: list[int] = []
    answered = 0
    for event in events:
        if isinstance(event, Started):
            starts.append(event.clock)
            continue
        if not words:
            answered = event.clock
        if isinstance(event, VerdictEvent):
            words.append(event.status)
            ends = event.status != Status.ACCEPT
        else:
            words += bus.kept(event.data, event.keep) if bus.filter else [event.data]
            ends = event.last
        if ends:
            yield Exchange(words, starts.popleft(), answered, event.clock)
            words = []
