"""Driving a design in Amaranth's own simulator, which needs no outside tool."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from amaranth.sim import Simulator, SimulatorContext

from pysim.wire.protocol import Request
from rtl_gen.design import Design
from rtl_gen.shell import Shell
from rtl_gen.sim.events import CoreHangError, Event, Started, WordEvent

CLOCK_PERIOD = 1e-8


def run(design: Design, requests: Iterable[Request], overlap: bool) -> Iterator[Event]:
    shell = Shell(design.core())
    events: list[Event] = []
    beats = (
        (beat, index == 0, index == len(request) - 1)
        for request in requests
        for index, beat in enumerate(request)
    )
    sampled = (shell.s_axis_tready, shell.m_axis_tvalid, shell.m_axis_tdata, shell.m_axis_tlast)

    async def host(ctx: SimulatorContext) -> None:
        ctx.set(shell.m_axis_tready, 1)
        clock = quiet = owed = 0
        pending = next(beats, None)
        while pending or owed:
            offered = False
            if pending:
                beat, first, last = pending
                offered = overlap or not (first and owed)
                ctx.set(shell.s_axis_tdata, beat.data)
                ctx.set(shell.s_axis_tuser, int(beat.kind))
                ctx.set(shell.s_axis_tlast, last)
            ctx.set(shell.s_axis_tvalid, offered)
            *_, ready, valid, data, ends = await ctx.tick().sample(*sampled)
            clock += 1
            quiet = 0 if valid or (offered and ready) else quiet + 1
            if offered and ready:
                if first:
                    events.append(Started(clock))
                    owed += 1
                pending = next(beats, None)
            if valid:
                events.append(WordEvent(clock, data, bool(ends)))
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
