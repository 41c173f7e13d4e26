import json

import pytest

from rtl_gen.arch.registry import arch_names
from tests.arch.support import ARITHMETIC, BRACKETS, EXAMPLES, SELMAN_HIRST

AMBIGUOUS = "noun verb det noun prep noun"


@pytest.mark.parametrize("engine", ["amaranth", "icarus"])
@pytest.mark.parametrize("arch", [*arch_names(), "auto"])
def test_parse_gives_every_status(command, tmp_path, arch, engine):
    lines = [AMBIGUOUS, "det verb", "verb " * 7, "noun sleeps", "verb"]
    (tmp_path / "in.txt").write_text("\n".join(lines))
    options = ["--engine", engine, "--arch", arch, "--max-len", 6, "--count", "--json"]
    status, output, _ = command("parse", SELMAN_HIRST, tmp_path / "in.txt", *options)
    rows = [json.loads(line) for line in output.splitlines()]
    assert status == 1
    assert [(row["status"], row["parses"]) for row in rows] == [
        ("accept", 2),
        ("reject", 0),
        ("too-long", 0),
        ("unknown-token", 0),
        ("accept", 1),
    ]
    assert all(row["cycles"] > len(line.split()) for row, line in zip(rows, lines, strict=True))


def test_the_network_resolves_alternatives(command):
    text = json.dumps({"tokens": ["noun", ["noun", "verb"], ["verb", "noun"]]})
    options = ["--engine", "amaranth", "--arch", "network", "--trees", 5, "--json", "--jsonl"]
    status, output, _ = command("parse", SELMAN_HIRST, "--text", text, *options)
    assert status == 0
    assert json.loads(output)["trees"] == ["(S (NP (NP2 noun)) (VP verb (NP (NP2 noun))))"]


def test_trace_at_a_step_and_as_a_waveform(command, tmp_path):
    options = ["--max-len", 4, "--step", 6, "--vcd", tmp_path / "t.vcd", "--json"]
    _, output, _ = command("trace", SELMAN_HIRST, "--text", "verb", *options)
    found = json.loads(output)
    assert (set(found["primed"]), found["on"]) == ({"VP.1.1", "S.1.1"}, ["S.1.1"])
    assert found["stable_after"] == 10
    assert "VP_1_1" in (tmp_path / "t.vcd").read_text()


def test_info_counts_and_estimates(command):
    _, output, _ = command("info", SELMAN_HIRST, "--max-len", 15, "--json")
    found = json.loads(output)
    assert (found["nonterminal_units"], found["match_units"]) == (585, 2160)
    estimates = found["estimates"]
    assert set(estimates) == {"network", "stream", "folded", "pushdown"}
    assert "icebreaker" in estimates["stream"]["boards"]
    assert "icebreaker" not in estimates["network"]["boards"]
    assert "automata" in command("info", SELMAN_HIRST)[1]


@pytest.mark.parametrize(("device", "arch"), [("ecp5-85k-6", "stream"), ("icebreaker", "pushdown")])
def test_auto_takes_the_fastest_that_fits(command, tmp_path, device, arch):
    options = ["--max-len", 28, "--arch", "auto", "--device", device, "-o", tmp_path, "--json"]
    _, output, _ = command("generate", EXAMPLES / "json.abnf", *options)
    assert json.loads(output)["settings"]["arch"] == arch


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([ARITHMETIC, "--arch", "network", "--max-len", 200], "units, and the limit is 100,000"),
        ([EXAMPLES / "json.abnf", "--max-len", 1000], "try --arch folded"),
        ([ARITHMETIC, "--arch", "stream", "--max-len", 2000], "of at most 1,024"),
        ([SELMAN_HIRST, "--max-len", 10**9], "from 1 to 65,535"),
        ([BRACKETS, "--arch", "stream"], "needs --max-len"),
        ([SELMAN_HIRST, "--arch", "network"], "needs --max-len"),
        ([SELMAN_HIRST, "--scan"], "--scan needs"),
        ([SELMAN_HIRST, "--arch", "stream", "--report", "NP"], "needs --arch folded"),
        ([SELMAN_HIRST, "--max-len", 4, "--report", "NX"], "no rule 'NX'"),
        ([SELMAN_HIRST, "--name", "module"], "Verilog keyword"),
        ([SELMAN_HIRST, "--name", "a; b"], "cannot name a module"),
        ([SELMAN_HIRST, "--device", "z80"], "no device 'z80'"),
    ],
)
def test_generate_refuses_and_writes_nothing(command, tmp_path, arguments, message):
    status, _, errors = command("generate", *arguments, "-o", tmp_path / "out")
    assert status == 2
    assert message in errors
    assert not (tmp_path / "out").exists()


def test_atis_is_refused_as_a_network(command, corpus, tmp_path):
    options = ["--arch", "network", "--max-len", 22, "-o", tmp_path]
    status, _, errors = command("generate", corpus / "atis/atis.cfg", *options)
    assert status == 2
    assert "units" in errors
    assert "--arch folded" in errors
