"""Bundles on a packet bus, in the cocotb bench: gaps, back-pressure, resets and any TKEEP."""

import pytest

import parsegate
from rtl_gen.bundle.identity import design_id
from rtl_gen.bundle.manifest import Bundle
from rtl_gen.packets import responses
from rtl_gen.tools import run_tool
from tests.packets.support import LIST, NEST

BUSES = {
    "wide": (NEST, {"width": 2, "buffer": 64, "max_depth": 3, "max_len": 30}),
    "wide filter": (LIST, {"width": 3, "filter": True, "buffer": 64, "offset": 4, "user_bits": 5}),
    "wide lines": (LIST, {"width": 4, "filter": True, "buffer": 64, "delimiter": 0}),
    "wide fields": (LIST, {"width": 3, "buffer": 64, "capture": "item", "locate": True}),
    "lines": (NEST, {"delimiter": 0x0A, "offset": 1, "reset": "low"}),
}


@pytest.mark.parametrize("bus", BUSES)
def test_equals_the_golden_model_and_is_clean(tmp_path, monkeypatch, bus):
    monkeypatch.setattr(responses, "QUEUE_DEPTH", 32)  # so that lanes often miss their turns
    grammar, options = BUSES[bus]
    built = parsegate.generate(grammar, tmp_path, **options)
    found = parsegate.verify(tmp_path, cases=20)
    assert (found.cases, found.mismatches) == (20, [])
    arguments = ["--lint-only", "-Wall", *built.manifest.sources]
    assert "%Warning" not in run_tool("verilator", arguments, tmp_path)
    assert built.manifest.build_id.startswith(design_id(Bundle.open(tmp_path).design()))


def test_the_bench_sees_a_wrong_sideband_and_a_wrong_count(tmp_path):
    built = parsegate.generate(LIST, tmp_path, filter=True, buffer=64)
    top = tmp_path / built.manifest.sources[0]
    text = top.read_text().replace("(s_axis_tuser)", "(~s_axis_tuser)")
    text = text.replace("(oversize_count)", "()")
    top.write_text(text.replace("endmodule", "assign oversize_count = 0;\nendmodule"))
    wrong = {mismatch.request for mismatch in parsegate.verify(tmp_path, cases=12).mismatches}
    assert wrong == {"the TUSER of each byte", "oversize_count"}


def test_the_handshake_is_proved_and_the_rest_is_benched(tmp_path):
    parsegate.generate(NEST, tmp_path, width=2, filter=True, buffer=64, delimiter=0x0A)
    found = parsegate.verify(tmp_path, formal=True, cases=2)
    assert found.passed
    assert found.bench.cases == 2
    assert [finding.name for finding in found.proof.findings] == ["handshake"]
