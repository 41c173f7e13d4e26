"""No core passes by never accepting, or by always accepting."""

from pathlib import Path

import pytest

import parsegate
from parsegate import Status
from parsegate.hardware import design
from pysim.grammar.readers import grammar_from_text
from pysim.wire.protocol import status_of
from rtl_gen.bundle.manifest import Bundle
from tests.formal.mutants import with_one_verdict

LONG = 'a = 17"x"'
NESTED = 'a = "(" a ")" / "x"'
# The only sentence that is rejected is nine bytes of FF.
NEARLY_ALL = "a = 1*8b / 10*b / " + " / ".join(f"{n}b %x00-FE {8 - n}b" for n in range(9))
NEARLY_ALL += "\nb = %x00-FF"
CORES = {
    "long": (LONG, {}),
    "pushdown": (NESTED, {"max_depth": 2}),
    "scan": (NESTED, {"max_len": 3, "scan": True}),
    "dynamic": (NESTED, {"max_len": 3, "disambiguate": True}),
}


@pytest.mark.parametrize("name", CORES)
def test_both_fail_the_proof(tmp_path, monkeypatch, name):
    monkeypatch.setattr("parsegate.verification.DEFAULT_CASES", 1)
    text, options = CORES[name]
    bundle = parsegate.generate(grammar_from_text(text, "abnf"), tmp_path / "good", **options)
    for accepting in (False, True):
        broken = with_one_verdict(bundle, tmp_path / "bad", accepting)
        report = parsegate.verify(broken.folder, formal=True)
        assert report.mismatches
        assert bool(report.bench) == (name == "dynamic"), "only there must the bench find it"


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ('a = 500"x"', {}),
        ('a = *(100"x")', {}),
        ('a = "(" a ")" / 90"x"', {}),
        ('a = 200"x"', {"max_len": 60_000}),
        ('a = 40"x"', {"max_len": 40, "arch": "folded"}),
        (NEARLY_ALL, {}),
        (NEARLY_ALL, {"max_len": 9, "arch": "folded"}),
    ],
)
@pytest.mark.parametrize("count", [1, 30])
def test_the_bench_has_a_sentence_with_each_verdict(text, options, count):
    core = design(grammar_from_text(text, "abnf"), **options)
    sentences = [r for r in core.shell_requests(count, 1) if not any(kind for _, kind in r)]
    assert {Status.ACCEPT, Status.REJECT} <= set(map(status_of, map(core.golden(), sentences)))


def test_a_proof_of_rejections_alone_is_no_proof(command, tmp_path):
    bundle = parsegate.generate(grammar_from_text(LONG, "abnf"), tmp_path)
    status, out, _ = command("verify", bundle.folder, "--formal", "--up-to", 2, "--cases", 1)
    assert status == 1
    assert "none of them is accepted: the shortest that is has 17 tokens" in out


@pytest.mark.parametrize("name", ["marcus-parallel", "marcus-rules", "marcus-treebank", "mdn"])
def test_a_neural_bench_has_responses_that_accept_and_others(name):
    core = Bundle.open(Path(__file__).parents[1] / f"stored/bundle-v1-{name}").design()
    statuses = set(map(status_of, map(core.golden(), core.shell_requests(1, 1))))
    assert Status.ACCEPT in statuses
    assert statuses & {Status.REJECT, Status.TOO_LONG, Status.OVERFLOW}


@pytest.mark.parametrize("accepting", [False, True])
def test_both_fail_the_bench_of_a_neural_core(tmp_path, accepting):
    bundle = parsegate.mdn.generate(tmp_path / "good", "paper", nodes=4)
    broken = with_one_verdict(bundle, tmp_path / "bad", accepting, Status.OVERFLOW)
    assert parsegate.verify(broken.folder, cases=1).mismatches
