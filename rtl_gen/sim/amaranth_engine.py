"""Driving a design in Amaranth's own simulator, which needs no outside tool."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from amaranth import Const
from amaranth.sim import Simulator, SimulatorContext

from pysim.wire.protocol import Request, Status
from rtl_gen.design import Design
from rtl_gen.shell import word_ports
from rtl_gen.sim.events import CoreHangError, Event, Started, VerdictEvent, WordEvent

CLOCK_PERIOD = 1e-8


def run(design: Design, requests: Iterable[Request], overlap: bool) -> Iterator[Event]:
    shell: Any = design.shell()
    events: list[Event] = []
    beats = (
        (beat, index == 0)
        for request in requests
        for index, beat in enumerate(design.bus.transfers(request))
    )
    word = shell.m_axis_tdata if design.bus.filter else word_ports(shell)
    sampled = [shell.s_axis_tready, shell.m_axis_tvalid, word, shell.m_axis_tlast]
    absent = {"m_axis_tkeep": 1, "verdict_valid": 0, "verdict_status": 0}
    sampled += [getattr(shell, name, Const(value)) for name, value in absent.items()]

    async def host(ctx: SimulatorContext) -> None:
        ctx.set(shell.m_axis_tready, 1)
        clock = quiet = owed = 0
        pending = next(beats, None)
        while pending or owed:
            offered = False
            if pending:
                beat, first = pending
                offered = overlap or not (first and owed)
                ctx.set(shell.s_axis_tdata, beat.data)
                ctx.set(shell.s_axis_tuser, int(beat.user))
                ctx.set(shell.s_axis_tlast, beat.last)
                if design.bus.wide:
                    ctx.set(shell.s_axis_tkeep, beat.keep)
            ctx.set(shell.s_axis_tvalid, offered)
            *_, ready, valid, data, ends, keep, judged, status = await ctx.tick().sample(*sampled)
            clock += 1
            quiet = 0 if valid or judged or (offered and ready) else quiet + 1
            if offered and ready:
                if first:
                    events.append(Started(clock))
                    owed += 1
                pending = next(beats, None)
            if judged:
                events.append(VerdictEvent(clock, status))
                owed -= status != Status.ACCEPT
            if valid:
                events.append(WordEvent(clock, data, bool(ends), keep))
                owed -= ends
            if quiet > design.patience:
                raise CoreHangError(f"no transfer for {quiet} clocks")

    simulator = Simulator(shell)
    simulator.add_clock(CLOCK_PERIOD)
    simulator.add_testbench(host)
    running = True
    while running:
        running = simulator.advance()
        yield from events
        events.clear()
