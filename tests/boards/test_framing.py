import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pysim.errors import ParsegateError
from pysim.wire import framing
from pysim.wire.framing import FRAMES, RESPONSES, Operation
from pysim.wire.protocol import Beat, Kind

SPECIAL = st.lists(st.sampled_from(b"\x7e\x7d\x5e\x5d\xc0\xdb\xe0\xfb\x00")).map(bytes)
ANSWER = bytes.fromhex("82 07 01c0 0300 0300")


@given(st.sampled_from([FRAMES, RESPONSES]), st.lists(SPECIAL), st.integers(1, 9))
def test_packets_survive_stuffing_however_the_stream_is_cut(delimiting, packets, step):
    sent = b"".join(map(delimiting.wrap, packets))
    heard, found = bytearray(), []
    for at in range(0, len(sent), step):
        heard += sent[at : at + step]
        found += delimiting.take(heard)
    assert (found, heard) == (packets, b"")


def test_the_frame_in_the_manual():
    payload = framing.request_bytes([Beat(4), Beat(0x7E)], 8)
    frame = framing.host_frame(Operation.DATA, 7, 0x1234, payload=payload)
    assert frame.hex(" ") == "7e 02 07 34 12 00 00 00 00 ff 81 04 7d 5e bf eb d8 b0 7e"


def test_runs_split_at_each_change_of_kind_and_after_32_beats():
    request = [*[Beat(0x0102)] * 33, Beat(3, Kind.COMMAND)]
    assert framing.request_bytes(request, 16) == b"\x1f" + b"\2\1" * 32 + b"\0\2\1" + b"\xe0\3\0"


@pytest.mark.parametrize("request_", [[], [Beat(256)], [Beat(-1)], [(0, 4)]])
def test_what_no_core_can_take_is_refused(request_):
    with pytest.raises(ParsegateError):
        framing.request_bytes(request_, 8)


def test_every_flipped_bit_spoils_a_reply():
    frame = ANSWER + zlib.crc32(ANSWER).to_bytes(4, "little")
    assert framing.read_reply(frame) == (Operation.ANSWER, 7, b"\x01\xc0", 3, 3)
    number = int.from_bytes(frame)
    for bit in range(8 * len(frame)):
        assert framing.read_reply((number ^ 1 << bit).to_bytes(len(frame))) is None
