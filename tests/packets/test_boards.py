"""Packet buses behind the host driver, and boards that hear raw bytes."""

import pytest
import serial
from amaranth import Module
from amaranth.lib import wiring
from amaranth.sim import Simulator

import parsegate
from parsegate.board import Port, connect, virtual_board
from parsegate.hardware import design
from pysim.wire.bus import Bus
from pysim.wire.protocol import Status
from rtl_gen.board import raw
from rtl_gen.board.plan import RawInput, board_job
from rtl_gen.board.platforms import find_board
from tests.packets.support import LIST


@pytest.mark.parametrize(
    "options",
    [
        {"width": 3, "filter": True, "buffer": 64},
        {"width": 2, "delimiter": 10, "buffer": 64},
        {"offset": 2},
    ],
    ids=str,
)
def test_the_host_driver_gets_the_golden_responses(tmp_path, options):
    hardware = parsegate.generate(LIST, tmp_path, **options).design()
    requests = hardware.shell_requests(8, seed=3)
    with (
        virtual_board(tmp_path, simulator="icarus") as board,
        connect(Port(board.port, timeout=600), tmp_path) as link,
    ):
        assert list(link.exchange(requests)) == list(map(hardware.shell_golden(), requests))


def test_a_raw_filter_sends_on_the_good_lines(tmp_path):
    parsegate.generate(LIST, tmp_path, filter=True, buffer=64, delimiter=10)
    good = b"ab,c,\n\n!\n"
    with (
        virtual_board(tmp_path, simulator="icarus", raw=True) as board,
        serial.Serial(board.port, timeout=600) as line,
    ):
        line.write(b"ab,c,\nab\n\n" + b"a," * 40 + b"\n!\n")
        assert line.read(len(good)) == good


def test_raw_needs_a_delimiter(tmp_path):
    parsegate.generate(LIST, tmp_path)
    with pytest.raises(parsegate.ParsegateError, match="--raw needs a bundle generated with"):
        parsegate.build(tmp_path, board="icebreaker", raw=True)


def statuses_heard(frames, tx_clocks_per_bit):
    """`frames` are ten bits each, at four clocks a bit."""
    m = Module()
    m.submodules.bridge = bridge = raw.RawBridge(Bus(delimiter=10), 8, 4, tx_clocks_per_bit)
    m.submodules.core = core = design(LIST).core()
    wiring.connect(m, bridge.requests, core.i)
    wiring.connect(m, core.o, bridge.responses)
    heard = []

    async def send(ctx):
        for bit in [1, *(frame >> n & 1 for frame in frames for n in range(11))]:
            ctx.set(bridge.rx, bit)
            await ctx.tick().repeat(4)
        await ctx.tick().repeat(300 * tx_clocks_per_bit)

    async def hear(ctx):
        while True:
            await ctx.negedge(bridge.tx)
            await ctx.tick().repeat(tx_clocks_per_bit // 2)
            byte = 0
            for bit in range(9):
                await ctx.tick().repeat(tx_clocks_per_bit)
                byte |= ctx.get(bridge.tx) << bit
            heard.append(byte & 0xFF)

    simulator = Simulator(m)
    simulator.add_clock(1e-8)
    simulator.add_testbench(send)
    simulator.add_testbench(hear, background=True)
    simulator.run()
    assert set(heard[1::2]) == {0xC0}
    return heard[::2]


def framed(text, stop_bit=1):
    return [0x400 | stop_bit << 9 | byte << 1 for byte in text]


def test_a_line_with_a_bad_stop_bit_is_not_accepted():
    frames = framed(b"a,\na") + framed(b"?", stop_bit=0) + framed(b",\nb,\n?\n")
    assert statuses_heard(frames, 4) == [1, Status.OVERFLOW, 1, 0]


def test_a_line_that_lost_bytes_to_a_full_queue_is_not_accepted(monkeypatch):
    monkeypatch.setattr(raw, "QUEUE_BYTES", 8)
    # Any of these may be valid once it has lost some bytes.
    statuses = statuses_heard(framed(b"?a,\n" * 25), 16)
    assert set(statuses) == {Status.REJECT, Status.OVERFLOW}


def test_the_raw_input_goes_on_the_pin_that_is_asked_for(tmp_path):
    bundle = parsegate.generate(LIST, tmp_path, delimiter=10)

    def job(pin):
        return board_job(bundle, find_board("icebreaker"), 12, None, RawInput(pin, 9600))

    assert "set_io raw_rx_0__io 4\n" in "".join(job("pmod_0:1").constraints.values())
    for pin, message in [("pmod_9:1", "nonexistent connector pin"), ("4; 5", "is not a pin")]:
        with pytest.raises(parsegate.ParsegateError, match=message):
            job(pin)
