"""The worked examples in examples/packets, made as docs/examples.md says, and simulated."""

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
