from amaranth.sim import Simulator

from pysim.wire.protocol import Status
from rtl_gen.board.leds import LEDS, StatusLeds

SECOND = 16


def lit_after(*clocks):
    """The LEDs that are lit after each clock, given the inputs that are not 0 during it."""
    dut, seen = StatusLeds(SECOND), []

    async def bench(ctx):
        for inputs in clocks:
            for name in dut.signature.members.keys() - {"lit"}:
                ctx.set(getattr(dut, name), inputs.get(name, 0))
            await ctx.tick()
            seen.append({name for bit, name in enumerate(LEDS) if ctx.get(dut.lit[bit])})

    simulator = Simulator(dut)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()
    return seen


def test_the_verdict_is_that_of_the_last_responses_first_word():
    accept, reject = ({"word": 1, "status": status} for status in (Status.ACCEPT, Status.REJECT))
    seen = lit_after({}, accept, reject | {"last": 1}, reject, {"restart": 1})
    assert seen == [set(), {"accepted"}, {"accepted"}, {"not accepted"}, set()]


def test_events_glow_for_a_second_or_two_and_then_ready_blinks():
    seen = lit_after({"damaged": 1, "heard": 1}, *[{}] * 4 * SECOND)
    assert seen[:SECOND] == [{"line fault", "ready"}] * SECOND
    later = seen[-SECOND:]
    assert (later.count(set()), later.count({"ready"})) == (SECOND // 2, SECOND // 2)
