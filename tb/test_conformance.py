"""What every architecture in the registry owes, alone and with each option that it takes.

The cocotb bench crosses gaps in the input with back-pressure, and resets the core under way.
"""

import functools

import pytest

import parsegate
from pysim.wire.bus import BUS_OPTIONS
from rtl_gen.arch.options import TAGGING, Options
from rtl_gen.arch.registry import ARCHITECTURES, stored_as
from rtl_gen.bundle.identity import design_id
from rtl_gen.bundle.manifest import Bundle
from rtl_gen.tools import run_tool
from tests.arch.support import ARITHMETIC, assert_equals_golden

SAMPLES = {
    "scan": {"scan": True},
    "max_depth": {"max_depth": 2, "max_len": None},
    "report": {"report": ["E"]},
    "repair": {"repair": 2},
    "lanes": {"lanes": 3, "max_len": 3},
    "optimise": {"optimise": False},
    "disambiguate": {"disambiguate": True},
    "near_miss": {"near_miss": True},
    "spare_rules": {"spare_rules": 2, "max_len": 3},
    "inhibition": {"inhibition": "ranked"},
    "cutoff": {"near_miss": True, "cutoff": 5.0},
    "seed": {"seed": 3},
}
# Not hardware; over bytes, in test_packets.py; for regular grammars, in test_fields.py.
TESTED_ELSEWHERE = {"fixed_point", *BUS_OPTIONS, *TAGGING}
EACH = pytest.mark.parametrize("name", ARCHITECTURES)
EACH_WITH_EACH_OPTION = pytest.mark.parametrize(
    ("name", "option"),
    [
        (name, option)
        for name, each in ARCHITECTURES.items()
        for option in (None, *each.takes)
        if option not in {*TESTED_ELSEWHERE, *each.chosen_by[:1]}
    ],
)


def options_for(name, option=None):
    architecture = ARCHITECTURES[name]
    options = {"arch": architecture.arch, "max_len": 5} | (SAMPLES[option] if option else {})
    if architecture.chosen_by and not options.keys() & architecture.chosen_by:
        options |= SAMPLES[architecture.chosen_by[0]]
    return options


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    """Those without an option have an active-low reset."""

    @functools.cache
    def generate(name, option):
        folder, reset = tmp_path_factory.mktemp(name), "high" if option else "low"
        return parsegate.generate(ARITHMETIC, folder, reset=reset, **options_for(name, option))

    return generate


@EACH_WITH_EACH_OPTION
def test_equals_the_golden_model_in_icarus(bundle, name, option):
    cases = 40 if option else 120
    found = parsegate.verify(bundle(name, option).folder, sim="icarus", cases=cases)
    requests = bundle(name, option).design().test_requests(cases, seed=1)
    assert len(requests) >= cases  # a core that learns is sent commands as well
    assert (found.cases, found.mismatches) == (len(requests), [])


@EACH
def test_equals_the_golden_model_in_verilator(bundle, name):
    found = parsegate.verify(bundle(name, None).folder, sim="verilator", cases=120)
    assert (found.cases, found.mismatches) == (120, [])


@EACH
def test_equals_the_golden_model_in_amaranth(bundle, name):
    design = bundle(name, None).design()
    assert_equals_golden(design, design.test_requests(20, seed=2))


@EACH_WITH_EACH_OPTION
def test_clean_under_verilators_lint(bundle, name, option):
    built = bundle(name, option)
    arguments = ["--lint-only", "-Wall", *built.manifest.sources]
    assert "%Warning" not in run_tool("verilator", arguments, built.folder)


@EACH_WITH_EACH_OPTION
def test_the_bundle_gives_back_its_design(bundle, name, option):
    opened = Bundle.open(bundle(name, option).folder)
    assert stored_as(opened.manifest.kind, opened.manifest.settings) is ARCHITECTURES[name]
    assert opened.manifest.build_id.startswith(design_id(opened.design()))


@EACH
def test_the_command_builds_what_the_api_does(bundle, command, tmp_path, name):
    arguments = Options(**options_for(name)).arguments()
    assert command("generate", ARITHMETIC, *arguments, "--reset", "low", "-o", tmp_path)[0] == 0
    assert Bundle.open(tmp_path).manifest.build_id == bundle(name, None).manifest.build_id


@EACH
def test_what_is_declared_provable_is_proved(bundle, name):
    architecture = ARCHITECTURES[name]
    proof = parsegate.verify(bundle(name, None).folder, formal=True, up_to=3, cases=1).proof
    claims = {finding.name for finding in proof.findings}
    assert proof.passed
    assert ("sentences" in claims) == architecture.proves_responses
    assert ("history" in claims) == architecture.proves_history


@EACH
def test_an_option_that_is_not_taken_is_refused(name):
    others = {
        option
        for each in ARCHITECTURES.values()
        if each.arch == ARCHITECTURES[name].arch
        for option in each.chosen_by
        if not ARCHITECTURES[name].chosen_by
    }
    for option in SAMPLES.keys() - {*ARCHITECTURES[name].takes, *others}:
        with pytest.raises(parsegate.ParsegateError, match=r"needs|cannot go with|only --arch"):
            parsegate.component(
                ARITHMETIC, **options_for(name), **{option: SAMPLES[option][option]}
            )
