import json
import os
import re
import subprocess
from math import inf
from pathlib import Path
from types import SimpleNamespace

import pytest

import parsegate
from parsegate import ParsegateError, Status
from pysim.grammar.readers import grammar_from_text
from pysim.grammar.stored import dump_grammar
from rtl_gen.formal import prove
from rtl_gen.formal.checker import Checker
from tests.formal.mutants import edited, mutant, rewired

EXAMPLES = Path(__file__).parents[2] / "examples"
BRACKETS = EXAMPLES / "brackets.cfg"
AWKWARD = "S -> A S 'b' | S | A A\nA -> | 'a' | S 'c' A"
EVERY_CLAIM = [
    "handshake",
    "sentences",
    "framing",
    "too-long",
    "traffic",
    "history",
    "alternatives",
]


@pytest.fixture(scope="module")
def stream(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a folder") / "with spaces"
    return parsegate.generate(BRACKETS, folder, max_len=6, arch="stream", name="top")


def outcomes(folder, **options):
    report = parsegate.verify(folder, formal=True, **options)
    return report, {finding.name: finding.outcome for finding in report.proof.findings}


@pytest.mark.parametrize(
    ("grammar", "options", "left_out"),
    [
        (EXAMPLES / "selman_hirst.cfg", {"max_len": 12, "optimise": False}, []),
        (AWKWARD, {"max_len": 4, "arch": "network", "reset": "low"}, []),
        (AWKWARD, {"max_len": 4, "arch": "folded"}, ["history"]),
        (BRACKETS, {"max_len": 4, "arch": "network", "lanes": 3}, ["history"]),
        (BRACKETS, {"max_len": 4, "scan": True}, ["history", "too-long"]),
    ],
)
def test_good_cores_are_proved(tmp_path, grammar, options, left_out):
    if isinstance(grammar, str):
        grammar = grammar_from_text(grammar, "cfg")
    parsegate.generate(grammar, tmp_path, name="top", **options)
    report, found = outcomes(tmp_path)
    assert found == {name: "proved" for name in EVERY_CLAIM if name not in left_out}
    assert report.passed
    assert (bool(report.bench), report.mismatches) == ("scan" in options, [])
    assert all(finding.cases for finding in report.proof.findings)


def test_a_proof_that_stops_short_says_so_and_runs_the_bench(command, tmp_path):
    parsegate.generate(EXAMPLES / "selman_hirst.cfg", tmp_path, arch="stream")
    status, out, _ = command("verify", tmp_path, "--formal", "--up-to", 5)
    assert status == 0
    assert "proved    sentences: every sentence of 1 to 5 tokens" in out
    assert "not covered: sentences of more than 5 tokens" in out
    assert "200 cases in icarus, 0 mismatches\nproved only for sentences of up to 5 tokens" in out


def test_a_neural_bundle_gets_the_handshake_proof_and_the_bench(command, tmp_path, monkeypatch):
    monkeypatch.setattr("parsegate.verification.DEFAULT_CASES", 3)
    parsegate.mdn.generate(tmp_path, "paper", nodes=4)
    status, out, _ = command("verify", tmp_path, "--formal", "--json")
    fields = json.loads(out)
    assert (status, fields["mismatches"], fields["proof"]) == (0, 0, "proved")
    assert [claim["name"] for claim in fields["claims"]] == ["handshake"]
    assert fields["cases"] > fields["claims"][0]["cases"]
    assert fields["not_covered"] == ["what the responses say"]
    assert fields["stops_short"] == "the handshake"


def test_the_one_sentence_on_which_grammar_and_verilog_differ_is_printed(command, tmp_path):
    text = (EXAMPLES / "selman_hirst.cfg").read_text()
    needle = "prep det verb adj noun prep prep det adj verb det noun"
    rule = "S -> " + " ".join(map(repr, needle.split()))
    parsegate.generate(grammar_from_text(text, "cfg"), tmp_path, max_len=12, name="top")
    (tmp_path / "grammar.json").write_bytes(dump_grammar(grammar_from_text(text + rule, "cfg")))
    status, out, _ = command("verify", tmp_path, "--formal")
    assert status == 1
    assert f"'{needle}', after a reset\n  expected 0x1 (accept)\n  got      0x0 (reject)" in out


def test_one_unknown_token_taken_for_a_word_is_found(command, stream, tmp_path):
    logic = "assign word = s_axis_tdata == 173 ? 0 : s_axis_tdata;"
    folder = rewired(stream, tmp_path, logic, s_axis_tdata="word").folder
    status, out, _ = command("verify", folder, "--formal", "--json")
    fields = json.loads(out)
    assert (status, fields["mismatches"], fields["proof"]) == (1, 1, "failed")
    assert fields["first"][0]["beats"] == [[173, 0]]
    assert fields["first"][0]["expected"] == [Status.UNKNOWN_TOKEN]


@pytest.mark.parametrize(
    ("logic", "connections", "claim", "got"),
    [
        ("assign flag = 0;", {"s_axis_tvalid": "flag"}, "sentences", None),
        ("assign m_axis_tlast = 0;", {"m_axis_tlast": "flag"}, "sentences", None),
        ("", {"s_axis_tuser": "s_axis_tuser & 1"}, "framing", ...),
        (
            "assign m_axis_tdata = word == 2 ? 0 : word;",
            {"m_axis_tdata": "word"},
            "too-long",
            [Status.REJECT],
        ),
        (
            "reg gap; always @(posedge clk) gap <= ~s_axis_tvalid & ~rst & count != 0;",
            {"s_axis_tdata": "s_axis_tdata ^ gap"},
            "traffic",
            ...,
        ),
    ],
)
def test_each_claim_can_fail(stream, tmp_path, logic, connections, claim, got):
    report, found = outcomes(rewired(stream, tmp_path, logic, **connections).folder)
    assert [name for name, outcome in found.items() if outcome == "failed"] == [claim]
    assert not report.passed
    assert got in (..., report.mismatches[0].got)


def test_a_fault_in_the_thousandth_response_is_not_proved_away(stream, tmp_path):
    logic = "assign m_axis_tdata = word ^ (count == 1000);"
    report, found = outcomes(rewired(stream, tmp_path, logic, m_axis_tdata="word").folder)
    assert (found["history"], report.passed) == ("unproved", False)


@pytest.mark.parametrize(
    "source", ["reg stale = 0; always @(posedge clk) stale <= stale;", "wire stale = 1'bx;"]
)
def test_neither_initial_values_nor_x_are_trusted(stream, tmp_path, source):
    folder = rewired(stream, tmp_path, source, s_axis_tdata="s_axis_tdata ^ {stale, 7'h0}").folder
    (found,) = outcomes(folder)[0].mismatches
    assert "left from before the reset" in found.traffic


@pytest.mark.parametrize(
    ("logic", "connections", "rule"),
    [
        ("assign m_axis_tvalid = 0;", {"m_axis_tvalid": "flag"}, "can be high"),
        ("", {"m_axis_tready": "1'b1"}, "stays so until its word is taken.*hold still"),
        ("assign m_axis_tvalid = flag & m_axis_tready;", {"m_axis_tvalid": "flag"}, "same clock"),
        ("", {"rst": "1'b0"}, "tvalid is low after a clock of reset.*tready is low"),
    ],
)
def test_each_handshake_rule_can_fail(stream, tmp_path, logic, connections, rule):
    report, found = outcomes(rewired(stream, tmp_path, logic, **connections).folder, up_to=1)
    assert (found["handshake"], report.passed) == ("failed", False)
    assert re.search(rule, report.proof.findings[0].note)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: text.replace(".clk(clk)", ".clk(~clk)"), "rising edge of clk"),
        (lambda text: text.replace("endmodule", ""), "Yosys cannot read"),
        (lambda text: text.replace("m_axis_tlast,", "renamed,", 1), "no port m_axis_tlast"),
    ],
)
def test_verilog_that_cannot_be_modelled_is_refused(stream, tmp_path, edit, message):
    with pytest.raises(ParsegateError, match=message):
        outcomes(edited(stream, tmp_path, edit, top=True).folder)


def test_counterexamples_to_mutants_are_wrong_by_the_golden_model(stream, tmp_path):
    respond, found = stream.design().golden(), []
    for seed in range(4):
        found += outcomes(mutant(stream, tmp_path, seed)[0].folder)[0].mismatches
    assert found
    for mismatch in found:
        assert mismatch.expected == (respond(mismatch.beats) if mismatch.beats else [])
        assert mismatch.got != mismatch.expected


def test_running_out_of_time_is_unproved(command, stream, monkeypatch):
    def slow_checker(*arguments):
        checker = Checker(*arguments)
        monkeypatch.setattr("rtl_gen.formal.deadline.time", SimpleNamespace(monotonic=lambda: inf))
        return checker

    monkeypatch.setattr(prove, "Checker", slow_checker)
    status, out, _ = command("verify", stream.folder, "--formal", "--timeout", 9999)
    assert status == 1
    assert "unproved  sentences" in out
    assert "out of time after 9999 s" in out


@pytest.mark.parametrize(
    ("stop", "status"), [(KeyboardInterrupt(), 130), (subprocess.TimeoutExpired("yosys", 1), 1)]
)
def test_yosys_leaves_no_folder_when_it_is_stopped(
    command, stream, tmp_path, monkeypatch, stop, status
):
    def killed_yosys(*_, env=os.environ, **__):
        Path(env["TMPDIR"], "yowasp_folder").mkdir()
        raise stop

    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(subprocess, "run", killed_yosys)
    monkeypatch.setattr("parsegate.verification.run_bench", lambda *_: None)
    assert command("verify", stream.folder, "--formal")[0] == status
    assert not list(tmp_path.iterdir())


def test_too_much_memory_is_unproved(stream, monkeypatch):
    monkeypatch.setattr(prove, "MAX_MEMORY_BITS", 1)
    report, found = outcomes(stream.folder)
    assert (found["handshake"], found["sentences"], report.passed) == ("proved", "unproved", False)
    assert "bits of memory" in report.proof.findings[1].note


def test_proof_options_need_formal(command, stream):
    status, _, error = command("verify", stream.folder, "--timeout", 5)
    assert (status, "add --formal" in error) == (2, True)
