"""The latencies that the components' docstrings state."""

import pytest
from amaranth.sim import Simulator

import parsegate
from parsegate.hardware import design
from pysim.grammar.sentences import encode
from pysim.wire.requests import request_for
from rtl_gen.lib.fifo import Fifo, Ram
from rtl_gen.lib.result_queue import ResultQueue
from rtl_gen.lib.sender import Sender
from rtl_gen.sim.exchange import simulate

LIST = 'list = item *("," item)\nitem = %x30-39 / "(" list ")"\n'
SENTENCE = "1,(2)"
LAST = len(SENTENCE) - 1
SHELL = 2


@pytest.mark.parametrize(
    ("options", "clocks"),
    [
        ({"arch": "folded", "max_len": 6}, lambda core: core.clocks(len(SENTENCE)) + 19),
        ({"arch": "folded", "max_len": 6, "lanes": 2}, lambda core: core.clocks(LAST + 1) + 19 + 2),
        ({"max_len": 6}, lambda core: LAST + core.latency + 4),
        ({"max_len": 6, "scan": True}, lambda core: core.latency + 5),  # the first digit matches
        ({}, lambda core: LAST + 10),
        ({"locate": True}, lambda core: LAST + core.latency + 1 + 9),
        ({"capture": "list/list", "sideband": True}, lambda core: core.latency + 1 + 5),
    ],
)
def test_from_a_cores_first_beat_to_its_first_word(options, clocks):
    core = design(parsegate.loads(LIST, "abnf"), **options)
    request = request_for(encode(core.grammar.alphabet, SENTENCE).sentence)
    (exchange,) = simulate(core, [request], "amaranth")
    assert exchange.answered - exchange.started == clocks(core) + SHELL


@pytest.mark.parametrize(
    ("make", "pulsed", "clocks"),
    [
        (lambda: ResultQueue(8, 0), lambda part: part.push, 4),
        (lambda: Fifo(8, 64), lambda part: part.i.valid, Ram.latency_for(64) + 3),
        (lambda: Fifo(8, 4096), lambda part: part.i.valid, Ram.latency_for(4096) + 3),
        (lambda: Sender([1], 8), lambda part: part.start, 2),
    ],
)
def test_from_a_pulse_to_the_output(make, pulsed, clocks):
    part, valid = make(), []

    async def bench(ctx):
        await ctx.tick().repeat(2)
        for clock in range(10):
            ctx.set(pulsed(part), clock == 0)
            valid.append(ctx.get(part.o.valid))
            await ctx.tick()

    simulator = Simulator(part)
    simulator.add_clock(1e-8)
    simulator.add_testbench(bench)
    simulator.run()
    assert valid.index(1) == clocks
