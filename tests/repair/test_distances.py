"""A slice of the sweep in benchmarks/repair.py, and the cases that random grammars lack."""

import pytest

import parsegate
from parsegate.hardware import design
from pysim.grammar.sentences import encode
from pysim.wire.requests import request_for
from rtl_gen.sim.exchange import simulate
from tests.arch.support import EXAMPLES, assert_equals_golden
from tests.repair.support import Trial

COMMANDS = EXAMPLES / "commands.gram"


def test_software_equals_brute_force():
    distances = {each for seed in range(30) for each in Trial(seed).in_software(2)}
    assert distances == {0, 1, 2, None}


@pytest.mark.parametrize(("seed", "limit"), [(0, 1), (3, 2)])
def test_cores_equal_brute_force(seed, limit):
    trial, expected = Trial(seed), {*range(limit + 1), None}
    assert set(trial.in_core(limit, "icarus", arch="stream")) == expected
    assert set(trial.in_core(limit, "icarus", report=["S", "A"])) == expected
    assert set(trial.in_scans(limit, "icarus")) == expected - {None}


@pytest.mark.parametrize(
    ("said", "meant", "edit"),
    [
        ("turn on uh the light", "turn on the light", ("delete", 2, "uh", None)),
        (
            "turn on the kitchn fan",
            "turn on the kitchen fan",
            ("substitute", 3, "kitchn", "kitchen"),
        ),
        ("dim the light twenty", "dim the light to twenty", ("insert", 3, None, "to")),
        ("on the light", "turn on the light", ("insert", 0, None, "turn")),
    ],
)
def test_a_command_comes_back_with_its_tree_and_slots(said, meant, edit):
    parser = parsegate.load(COMMANDS, repair=1)
    result, clean = parser.parse(said), parser.parse(meant)
    assert (result.repaired, result.edits, result.distance) == (meant, [edit], 1)
    assert (result.tree, result.spans_of("device")) == (clean.tree, clean.spans_of("device"))
    assert not result and not parser.accepts(said) and parser.accepts_many([said]) == [False]
    assert list(parser.statuses([said, meant])) == [result.status, parsegate.Status.ACCEPT]


def test_faults_far_from_where_they_show():
    parser = parsegate.load(EXAMPLES / "json.abnf", repair=2)
    numbers = ",".join(map(str, range(300)))
    assert parser.parse(f'{{"a":{numbers}]}}').edits == [("insert", 5, None, "[")]
    result = parser.parse(f'{{"a":{numbers}],"b" 1}}')
    assert result.distance == 2 and parser.accepts(result.repaired)
    assert parser.parse(f"[\1,{numbers},\1,{numbers},\1]").status is parsegate.Status.REJECT


def test_alternatives_are_free_and_kept():
    result = parsegate.load(COMMANDS, repair=1).parse(["turn", ["on", "off", "awn"], "uh", "fan"])
    assert (result.distance, result.repaired) == (1, "turn {on|off} fan")


@pytest.mark.parametrize("options", [{}, {"arch": "folded", "max_len": 9}])
def test_cores_over_bytes(options):
    date = parsegate.loads('date = 2DIGIT "-" 1*DIGIT ["T" 2ALPHA]', "abnf")
    hardware = design(date, repair=2, **options)
    assert hardware.options.max_len == options.get("max_len")  # a regular grammar stays so
    exchanges = assert_equals_golden(hardware, hardware.test_requests(60, seed=1), "icarus")
    assert {0, 1, 0x104, 0x204} <= {each.response[0] for each in exchanges}


def test_the_word_after_the_last_that_tdata_holds():
    grammar = parsegate.loads("S -> W W\nW -> " + " | ".join(f"'w{n}'" for n in range(255)))
    for arch in ("stream", "folded"):
        sentences = ["w254 what", "what ever"]
        found = parsegate.simulate(grammar, sentences, arch=arch, repair=1, engine="icarus")
        assert [each.status.label for each in found] == ["near-miss", "unknown-token"]


def test_a_search_with_a_mismatch_takes_a_base_a_clock():
    hardware = design(EXAMPLES / "hairpin.abnf", scan=True, max_len=16, repair=1)
    bases = "aagggcgcaaaagcgaccaa" * 10
    request = request_for(encode(hardware.grammar.alphabet, bases).sentence)
    (done,) = simulate(hardware, [request], "icarus")
    assert done.response == list(hardware.golden()(request)) and len(done.response) >= 10
    assert done.finished - done.started < len(bases) + hardware.latency + 10
