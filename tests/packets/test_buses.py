"""`--width`, `--filter`, `--offset` and `--delimiter`, against answers worked out here."""

import random
import re

import pytest

import parsegate
from parsegate import Status
from parsegate.hardware import design
from pysim.wire.protocol import Beat, Kind
from rtl_gen.flow.choice import Candidate
from rtl_gen.sim.exchange import simulate
from tests.arch.support import ARITHMETIC
from tests.arch.test_capture import PAIRS, abnf
from tests.packets.support import LIST, NEST, a_list, is_list


def run(hardware, packets, engine="icarus"):
    requests = [list(map(Beat, packet)) or [Beat(0, Kind.EMPTY)] for packet in packets]
    done = list(simulate(hardware, requests, engine, back_to_back=True))
    assert [each.response for each in done] == list(map(hardware.shell_golden(), requests))
    return done


def stalls(done, packets, width):
    beats = sum(-(-len(packet) // width) for packet in packets[:-1])
    return done[-1].started - done[0].started - beats


@pytest.mark.parametrize("width", [2, 5, 17])
def test_every_length_of_the_last_beat(width):
    packets = [b"", b"!", b"a"]
    for length in range(2, width + 3):
        packets += [a_list(length), a_list(length)[:-1] + b"b"]
    done = run(design(LIST, width=width, buffer=64), packets)
    assert [each.response for each in done] == [[is_list(packet)] for packet in packets]


def test_no_mix_stalls_while_the_buffer_holds_two_packets_a_lane():
    rng, longest = random.Random(1), 96
    lengths = [longest] * 40 + [4] * 300 + ([longest] * 3 + [2] * 100) * 3 + [longest, 4] * 20
    lengths += rng.choices([3, 8, longest], [8, 8, 1], k=400)
    packets = [a_list(length) if rng.random() < 0.7 else b"?" * length for length in lengths]
    done = run(design(LIST, width=4, filter=True, buffer=512), packets)
    assert [bytes(each.response) for each in done] == [
        b"\1" + packet if is_list(packet) else b"\0" for packet in packets
    ]
    assert stalls(done, packets, 4) == 0


def test_a_packet_longer_than_the_buffer_is_parsed_at_a_byte_a_clock():
    packets = [b"()", b"(" + b"()" * 1000 + b")", b"(", b"(" + b"()" * 200, b"(())"]
    done = run(design(NEST, width=4, buffer=64), packets)
    assert [each.response for each in done] == [[1], [1], [0], [0], [1]]
    assert 2000 < done[1].answered - done[1].started < 2150


@pytest.mark.parametrize("width", [1, 2])
def test_a_filter_passes_all_that_it_can_hold_and_no_more(width):
    most = 64 * width
    # The beginning of the third is valid and fills the buffer exactly.
    packets = [b"!", a_list(most), a_list(most) + b"?", a_list(5 * most), b"!", a_list(most + 1)]
    done = run(design(LIST, width=width, filter=True, buffer=64), packets, "amaranth")
    passed = [bytes(each.response[1:]) for each in done]
    assert [each.response[0] for each in done] == [1, 1, 2, 2, 1, Status.TOO_LONG]
    assert passed == [b"!", a_list(most), b"", b"", b"!", b""]


def test_parse_skips_the_header_and_explains_what_is_left():
    texts = ["?????ab,", "?????ab?", "?????", "??"]
    results = list(parsegate.simulate(LIST, texts, engine="icarus", width=2, offset=5))
    assert [bool(result) for result in results] == [True, False, True, True]
    assert results[1].rejection.position == next(LIST.parse_many(["ab?"])).rejection.position


@pytest.mark.parametrize(
    ("options", "header"),
    [
        ({"offset": 3, "delimiter": 10}, b"???"),
        ({"width": 4, "buffer": 64, "capture": "text", "sideband": True}, b""),
        ({"width": 2, "buffer": 64, "capture": "pair", "max_len": 8}, b""),
    ],
    ids=["header", "sideband", "stored"],
)
def test_the_estimated_clocks_are_those_simulated(options, header):
    hardware = design(abnf(PAIRS), **options)
    done = run(hardware, [header + b"a" * 8] * 20)
    assert done[-1].finished - done[-9].finished == 8 * Candidate(hardware, None).clocks(8)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("line = 1*DIGIT CRLF", {"delimiter": 10}, "0x0a, is not parsed, but every sentence"),
        ("line = LF / 3DIGIT", {"delimiter": 10, "max_len": 2}, "3 tokens, so with --max-len 2"),
        ("line = 60DIGIT", {"filter": True, "buffer": 64, "offset": 5}, "with --buffer 64"),
    ],
)
def test_a_bus_that_can_carry_no_sentence_is_refused(tmp_path, text, options, message):
    with pytest.raises(parsegate.ParsegateError, match=message):
        parsegate.generate(abnf(text), tmp_path, **options)


def test_the_bench_gets_an_accepted_packet_though_most_sentences_hold_the_delimiter():
    hardware = design(abnf('line = 1*DIGIT LF / 90"x"'), delimiter=10)
    responses = map(hardware.shell_golden(), hardware.shell_requests(20, seed=0))
    assert [Status.ACCEPT] in responses


def test_the_verilog_has_one_lane_and_the_header_describes_the_bus(tmp_path):
    options = {"width": 16, "filter": True, "offset": 42, "delimiter": 10, "buffer": 64}
    parsegate.generate(NEST, tmp_path, name="n", **options)
    modules = re.findall(r"^module (\w+)", (tmp_path / "n_core.v").read_text(), re.MULTILINE)
    assert [name for name in modules if name.endswith("_cell")] == ["n_core_each_lane_cell"]
    header = (tmp_path / "n.h").read_text()
    for constant in ["BYTES_PER_BEAT 16", "OFFSET 42", "DELIMITER 10", "MAX_PACKET_BYTES 1024"]:
        assert f"#define N_{constant}\n" in header


@pytest.mark.parametrize(
    ("grammar", "options", "message"),
    [
        (ARITHMETIC, {"width": 2}, "--width needs a grammar over bytes"),
        (LIST, {"width": 65}, "--width takes 1 to 64"),
        (LIST, {"width": 2, "arch": "folded", "max_len": 4}, "--width needs --arch"),
        (LIST, {"filter": True, "buffer": 100}, "power of two"),
        (LIST, {"filter": True, "buffer": 64, "offset": 64}, "skips all"),
        (LIST, {"filter": True, "capture": "item"}, "cannot send more than a verdict"),
        (LIST, {"buffer": 64}, "--buffer needs --filter or --width"),
        (LIST, {"user_bits": 8}, "--user-bits needs --filter"),
        (LIST, {"delimiter": 256}, "--delimiter takes 0 to 255"),
        (LIST, {"delimiter": ord(","), "width": 2}, "cannot hold the delimiter, 0x2c"),
    ],
)
def test_refusals(grammar, options, message):
    with pytest.raises(parsegate.ParsegateError, match=message):
        list(parsegate.simulate(grammar, ["a,"], engine="model", **options))
