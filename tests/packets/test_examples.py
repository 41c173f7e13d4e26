"""The worked examples in examples/packets, made as the manual says, and simulated."""

import runpy

import serial

import parsegate
from parsegate.board import virtual_board
from rtl_gen.tools import find_tool, run, run_tool
from tests.arch.support import EXAMPLES

PACKETS = EXAMPLES / "packets"


def test_the_10g_filter_passes_only_json(command, tmp_path):
    grammar = [EXAMPLES / "json.abnf", "--with", PACKETS / "udp.abnf", "--start", "datagram"]
    bus = ["--width", "8", "--filter", "--offset", "42", "--user-bits", "4"]
    assert command("generate", *grammar, *bus, "--name", "udp_filter", "-o", tmp_path)[0] == 0
    run_tool("iverilog", [PACKETS / "udp_filter_tb.v", *tmp_path.glob("*.v")], tmp_path)
    assert run([find_tool("iverilog").with_name("vvp"), "a.out"], tmp_path).splitlines() == [
        'port 1: {"price": 101.25, "sizes": [5, 10]}',
        "port 3: [true]",
        "2 dropped",
    ]


def test_the_value_of_one_key_through_a_wide_bus():
    grammar = parsegate.load(EXAMPLES / "json.abnf", with_files=[PACKETS / "price.abnf"])
    texts = [
        '{"note": "\\"price\\": 1", "price": 101.25, "legs": [{"price" : -2e3 }], "prices": 7}',
        '{"price": 5}',
        '{"price": 6',
        '{"price": "7"}',
    ]
    results = list(parsegate.simulate(grammar, texts, engine="icarus", capture="price", width=4))
    assert [bool(result) for result in results] == [True, True, False, True]
    prices = [[field.text for field in each.fields_of("price")] for each in results if each]
    assert prices == [["101.25", "-2e3"], ["5"], []]


def test_gps_fields_from_a_raw_board(tmp_path):
    reader = runpy.run_path(str(PACKETS / "read_fixes.py"))
    options = {"capture": reader["CAPTURES"], "sideband": True, "delimiter": 0x0A}
    parsegate.generate(PACKETS / "nmea.abnf", tmp_path, device="icebreaker", **options)
    with (
        virtual_board(tmp_path, simulator="icarus", raw=True) as board,
        serial.Serial(board.port, timeout=600) as line,
    ):
        line.write(b",M,,*47\r\n$GPGGA,120000,4807.0,N,01131.0,E,1,08\r\n")
        line.write(b"$GNGGA,120001.50,3351.408,S,15112.918,E,1,11,0.9,25.4,M,22.1,M,,*5B\r\n")
        assert next(reader["fixes"](line)) == {
            "time": "120001.50",
            "latitude": "3351.408,S",
            "longitude": "15112.918,E",
            "satellites": "11",
        }
