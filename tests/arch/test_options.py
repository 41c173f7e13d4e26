"""The keywords that programs give, which no argument parser has checked."""

import json
import shutil
import typing
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pytest

import parsegate
from parsegate import ParsegateError
from parsegate.hardware import design
from parsegate.keywords import CoreOptions, DynamicsOptions, Tuning
from rtl_gen.arch.options import DYNAMICS, TUNING, Options
from rtl_gen.bundle.identity import design_id
from rtl_gen.bundle.manifest import Bundle
from tests.arch.support import ARITHMETIC

SUM = "n + n"


def test_each_option_is_a_keyword_of_the_same_type():
    declared = {
        name: Sequence[str] if kind == tuple[str, ...] else kind
        for name, kind in typing.get_type_hints(Options).items()
    }
    assert typing.get_type_hints(CoreOptions) == declared
    assert Tuning.__optional_keys__ == set(TUNING)
    assert DynamicsOptions.__optional_keys__ == set(DYNAMICS) - {"spare_rules"}


def test_a_misspelt_keyword_gets_a_hint():
    with pytest.raises(TypeError, match="'maxlen'; did you mean 'max_len'"):
        parsegate.info(ARITHMETIC, maxlen=4)


def test_numpy_values_give_the_same_design():
    plain = design(ARITHMETIC, arch="folded", max_len=4, lanes=2, optimise=False)
    swept = design(
        ARITHMETIC, arch="folded", max_len=np.int64(4), lanes=np.uint8(2), optimise=np.False_
    )
    assert design_id(swept) == design_id(plain)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_len": "8"}, "max_len takes a whole number, not '8'"),
        ({"lanes": 2.0}, "lanes takes a whole number, not 2.0"),
        ({"delimiter": "\n"}, "delimiter takes a whole number"),
        ({"optimise": "no"}, "optimise takes True or False, not 'no'"),
        ({"capture": None}, "capture takes the names of rules, not None"),
        ({"report": [1]}, r"report takes the names of rules, not \[1\]"),
        ({"spare_rules": -1}, "--spare-rules takes 0 to 64, not -1"),
    ],
)
def test_a_value_of_the_wrong_kind_is_named(options, message):
    with pytest.raises(ParsegateError, match=message):
        parsegate.info(ARITHMETIC, **options)


def test_a_bad_value_in_a_manifest_is_located(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "stored/bundle-v1-stream", tmp_path / "b")
    fields = json.loads((folder / "manifest.json").read_text())
    fields["settings"]["lanes"] = "two"
    (folder / "manifest.json").write_text(json.dumps(fields))
    with pytest.raises(ParsegateError, match=r"manifest\.json: lanes takes a whole number"):
        Bundle.open(folder).design()


MANY = [parsegate.simulate, parsegate.settle, parsegate.learn, parsegate.learn_preferences]


@pytest.mark.parametrize("function", [*MANY, parsegate.trace, parsegate.trace_pushdown])
def test_a_limit_of_no_tokens_is_refused(function):
    with pytest.raises(ParsegateError, match="must be at least 1, not 0"):
        function(ARITHMETIC, [SUM] if function in MANY else SUM, max_len=0)


@pytest.mark.parametrize("function", [*MANY, lambda *both: parsegate.parse_on_board(*both, "p")])
def test_one_text_is_not_taken_for_many_sentences(function):
    with pytest.raises(ParsegateError, match="put it in a list"):
        function(ARITHMETIC, SUM)


@pytest.mark.parametrize("function", [parsegate.trace_rules, parsegate.trace_pushdown])
def test_one_name_is_not_taken_for_many_rules(function):
    grammar = parsegate.loads('list = item *("," item)\nitem = 1*%x61-7a\n', "abnf")
    one, listed = (list(function(grammar, "a,b", capture=c).lines()) for c in ("item", ["item"]))
    assert one == listed
    assert any("field item [2:3]: b" in line for line in one)


@pytest.mark.parametrize("function", [*MANY[:3], parsegate.trace])
def test_an_unknown_engine_is_refused_at_once(function):
    with pytest.raises(ParsegateError, match="no engine 'modle'; choose from model, "):
        function(ARITHMETIC, ["n"], engine="modle")


def test_a_port_does_not_silently_replace_an_engine(tmp_path):
    with pytest.raises(ParsegateError, match="give only one"):
        parsegate.settle(ARITHMETIC, [SUM], engine="icarus", port=tmp_path / "port", max_len=3)


def test_a_match_is_not_taken_for_a_verdict():
    with pytest.raises(ParsegateError, match="gives matches, not verdicts"):
        parsegate.simulate(ARITHMETIC, ["n +"], engine="model", scan=True, max_len=4)


@pytest.mark.parametrize("options", ["--arch folded", "--disambiguate --engine amaranth"])
def test_the_sentence_that_makes_a_core_too_large_is_located(command, tmp_path, options):
    (path := tmp_path / "in").write_text(f"n\n{'n + ' * 600}n\n")
    status, _, err = command("parse", ARITHMETIC, path, *options.split())
    assert status == 2
    assert err.startswith(f"{path}:2:1: without --max-len, the core must hold a sentence of 1,201")


@pytest.mark.parametrize("options", [{"sim": "ikarus"}, {"timeout": -1}])
def test_a_proof_checks_its_arguments_before_any_work(tmp_path, options):
    with pytest.raises(ParsegateError, match=r"no simulator|some seconds"):
        parsegate.verify(tmp_path, formal=True, **options)
