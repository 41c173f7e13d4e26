"""The cores that send fields, under the bench's gaps, back-pressure and resets."""

import pytest

import parsegate
from rtl_gen.tools import run_tool
from tests.arch.test_capture import HEADERS, LATE, abnf

CASES = {
    "words": (abnf(HEADERS), {"capture": ["name", "value"], "locate": True, "max_len": 12}),
    "sideband": (abnf(HEADERS), {"capture": "value", "sideband": True, "max_len": 12}),
    "stored": (abnf(LATE), {"capture": ["left", "right"], "max_len": 6, "max_depth": 1}),
    "folded": (abnf(LATE), {"capture": "left", "max_len": 5, "arch": "folded"}),
}


@pytest.mark.parametrize("name", CASES)
def test_the_bench_and_the_lint_pass(name, tmp_path, recwarn):
    grammar, options = CASES[name]
    bundle = parsegate.generate(grammar, tmp_path, **options)
    assert bool(recwarn) == (name in ("stored", "folded"))
    assert parsegate.verify(tmp_path, sim="icarus", cases=24).mismatches == []
    lint = run_tool("verilator", ["--lint-only", "-Wall", *bundle.manifest.sources], tmp_path)
    assert "%Warning" not in lint


def test_the_proof_covers_the_handshake(tmp_path):
    grammar, options = CASES["sideband"]
    parsegate.generate(grammar, tmp_path, **options)
    proof = parsegate.verify(tmp_path, formal=True, cases=1).proof
    assert proof.passed
    assert [finding.name for finding in proof.findings] == ["handshake"]
