"""The driver and the bridge, with a core that has wide words, long packets and state."""

import dataclasses
import itertools
import random

import pytest
import serial

from parsegate import ParsegateError
from parsegate.board import Noise, Port, VirtualBoard, connect
from pysim.wire import framing
from pysim.wire.framing import BUFFER_BYTES, FRAMES, Operation
from pysim.wire.protocol import Beat, Kind
from rtl_gen.bundle.writer import write_bundle
from rtl_gen.host.noise import FAULTS, LINE_FAULTS
from tests.boards.support import PATIENT, STALL, Ledger, port_served_by

LEDGER = Ledger()
BABBLE = random.Random(0)


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    return write_bundle(LEDGER, tmp_path_factory.mktemp("ledger"), name="host", reset="low")


@pytest.fixture(scope="module")
def shared_board(bundle):
    with VirtualBoard(bundle) as board:
        yield board


@pytest.fixture
def board(shared_board):
    shared_board.noise = None
    return shared_board


@pytest.fixture
def link(board):
    with connect(Port(board.port, timeout=PATIENT), LEDGER) as link:
        yield link


def total_on(link):
    [[word]] = link.exchange([[Beat(0)]])
    return word >> 8


def check(link, requests):
    golden = LEDGER.golden(total_on(link))
    assert list(link.exchange(requests)) == list(map(golden, requests))


def test_requests_and_responses_may_be_far_longer_than_the_buffers(link):
    long_request = list(itertools.chain.from_iterable(LEDGER.test_requests(600, 1)))
    long_response = [Beat(0x7E7DFF, Kind.ALTERNATIVE)] * 4
    assert 3 * len(long_request) > 4 * BUFFER_BYTES
    check(link, [long_request, long_response, *LEDGER.test_requests(300, 2), long_response])


def test_line_faults_never_make_a_command_run_twice(board, link):
    board.noise = Noise(0.002, seed=1)
    for seed in itertools.count():
        check(link, LEDGER.test_requests(100, seed))
        if board.noise.injected.total() >= 200:
            break
    assert set(board.noise.injected) == set(LINE_FAULTS)
    assert link.retries > 50


def test_plain_requests_are_sent_again_after_resets(board, link):
    board.noise = Noise(0.001, seed=2, kinds=FAULTS)
    for seed in itertools.count():
        check(link, LEDGER.test_requests(100, seed, kinds=[Kind.TOKEN, Kind.EMPTY]))
        if link.resets >= 3:
            break


def test_a_reset_after_a_command_is_an_error_and_stays_one(board, link):
    check(link, [[Beat(5, Kind.COMMAND)]])
    board.reset()
    for _ in range(2):
        with pytest.raises(ParsegateError, match="the board was reset"):
            total_on(link)


def test_a_board_that_is_reset_all_the_time_is_given_up(board, link):
    def reset_before_data(data, to_board):
        if to_board and data[1:2] == bytes([Operation.DATA]):
            board.reset()
        return data

    board.noise = type("Resetting", (), {"disturb": staticmethod(reset_before_data)})
    with pytest.raises(ParsegateError, match="keeps being reset"):
        total_on(link)


def test_a_later_host_restores_the_core_only_if_it_was_sent_commands(bundle):
    with VirtualBoard(bundle) as board:
        port = Port(board.port, timeout=PATIENT)

        def total(*more):
            answers = port.carry(LEDGER, [*more, [Beat(0)]], restoring=[[Beat(100, Kind.COMMAND)]])
            return list(answers)[-1][0][0] >> 8

        assert [total(), total([Beat(7, Kind.COMMAND)]), total()] == [0, 7, 107]


def test_exchanges_that_are_interleaved_or_dropped_get_their_own_responses(link):
    golden = LEDGER.golden(total_on(link))
    batches = [LEDGER.test_requests(200, seed, kinds=[Kind.TOKEN]) for seed in range(3)]
    dropped, first, second = map(link.exchange, batches)
    next(dropped)
    expected = zip(map(golden, batches[1]), map(golden, batches[2]), strict=True)
    assert list(zip(first, second, strict=True)) == list(expected)


def test_responses_that_are_owed_come_before_bad_input_is_reported(link):
    responses = link.exchange([[Beat(1)], [Beat(2)], [Beat(1 << 24)]])
    assert len([next(responses), next(responses)]) == 2
    with pytest.raises(ParsegateError, match="does not fit"):
        next(responses)


def test_a_core_that_hangs_is_reported_and_the_next_session_works(board, link):
    with pytest.raises(ParsegateError, match="stopped answering"):
        list(link.exchange([[Beat(STALL)], *LEDGER.test_requests(200, 3, kinds=[Kind.TOKEN])]))
    link.close()
    with connect(Port(board.port, timeout=PATIENT), LEDGER) as fresh:
        check(fresh, LEDGER.test_requests(5, 4))


def test_a_line_that_goes_dead_is_reported(board):
    with connect(Port(board.port, timeout=PATIENT), LEDGER) as link:
        link.timeout = 1
        board.noise = Noise(1, kinds=["drop"])
        with pytest.raises(ParsegateError, match="no sound reply for 1 s"):
            total_on(link)


def test_a_board_that_is_unplugged_is_reported(bundle):
    with VirtualBoard(bundle) as board:
        link = connect(Port(board.port, timeout=PATIENT), LEDGER)
    with link, pytest.raises(ParsegateError, match="the port failed"):
        total_on(link)


def test_the_board_refuses_what_would_overrun_it_or_comes_twice(board):
    with serial.Serial(board.port, timeout=PATIENT) as port:

        def ask(operation, session, payload=b""):
            port.write(framing.host_frame(operation, 9, session, payload=payload))
            [frame] = FRAMES.take(bytearray(port.read_until(bytes([FRAMES.end]))))
            reply = framing.read_reply(frame)
            return reply.operation, reply.accepted

        request = framing.request_bytes([Beat(1)], 24)
        assert ask(Operation.OPEN, 5) == (Operation.OPENED, 0)
        assert ask(Operation.DATA, 6, request) == (Operation.LOST, 0)
        assert ask(Operation.DATA, 5, bytes(BUFFER_BYTES - 3)) == (Operation.ANSWER, 0)
        assert ask(Operation.DATA, 5, request) == (Operation.ANSWER, 4)
        assert ask(Operation.DATA, 5, request) == (Operation.ANSWER, 4)


def test_a_port_serves_one_host_at_a_time(board, link):
    with pytest.raises(ParsegateError, match="another program is using this port"):
        connect(board.port, LEDGER)


def test_another_build_of_the_same_design_is_refused(bundle, board, tmp_path):
    other = write_bundle(LEDGER, tmp_path, name="other")
    port = Port(board.port, timeout=PATIENT)
    with pytest.raises(ParsegateError, match=f"{bundle.manifest.build_id}, not"):
        dataclasses.replace(port, bundle=other.folder).open(LEDGER)


@pytest.mark.parametrize(
    "answer",
    [lambda heard: b"", lambda heard: heard, lambda heard: BABBLE.randbytes(99)],
    ids=["silence", "echo", "babble"],
)
def test_a_port_with_no_board_is_reported(answer):
    with port_served_by(answer) as name, pytest.raises(ParsegateError, match="no Parsegate board"):
        connect(Port(name, timeout=0.3), LEDGER)


def test_what_is_not_a_serial_port_is_named_and_left_alone(tmp_path):
    (tmp_path / "notes").write_text("keep")
    with pytest.raises(ParsegateError, match="notes: cannot open as a serial port"):
        connect(tmp_path / "notes", LEDGER)
    with pytest.raises(ParsegateError, match="missing: no such port"):
        connect(tmp_path / "missing", LEDGER)
    assert (tmp_path / "notes").read_text() == "keep"
