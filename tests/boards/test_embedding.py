"""The examples of generated cores inside users' own designs."""

import runpy
import shutil
import sys

import pytest

import parsegate
from rtl_gen.tools import environment_for, find_tool, run, run_tool
from tests.boards.support import ROOT

EXAMPLES = ROOT / "examples"
SORTED = ["json", "hairpin", "neither", "json"]


@pytest.fixture(scope="module")
def sorter(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sorter")
    for name in ("sorter.v", "sorter_tb.v", "sorter.core"):
        shutil.copy(EXAMPLES / "embedding" / name, folder)
    parsegate.generate(EXAMPLES / "json.abnf", folder / "json", max_len=24)
    parsegate.generate(EXAMPLES / "hairpin.abnf", folder / "hairpin", max_len=24, reset="low")
    return folder


def fusesoc(folder, *arguments):
    environment = environment_for("iverilog")
    for kind in ("CACHE", "CONFIG", "DATA"):
        environment[f"XDG_{kind}_HOME"] = str(folder / kind)
    command = [find_tool("fusesoc"), "--cores-root", ".", "run", *arguments]
    return run(command, folder, environment=environment)


def test_a_component_inside_an_amaranth_design(capsys):
    runpy.run_path(str(EXAMPLES / "embedding/gatekeeper.py"), run_name="__main__")
    assert capsys.readouterr().out == "3 good, 2 bad\n"


def test_a_bundle_inside_a_litex_soc(tmp_path):
    command = [sys.executable, EXAMPLES / "embedding/litex_soc.py"]
    output = run(command, tmp_path, environment=environment_for("iverilog"))
    assert output.splitlines()[-1] == "2 good, 1 bad"


def test_two_bundles_side_by_side_in_plain_verilog(sorter):
    sources = [*sorter.glob("*.v"), *sorter.glob("json/*.v"), *sorter.glob("hairpin/*.v")]
    run_tool("iverilog", ["-o", "sorter", *sources], sorter)
    output = run([find_tool("iverilog").with_name("vvp"), "sorter"], sorter)
    assert [line for line in output.splitlines() if "$finish" not in line] == SORTED


def test_fusesoc_finds_both_bundles_and_lints_one(sorter):
    output = fusesoc(sorter, "--target", "sim", "sorter")
    assert [line for line in output.splitlines() if line in SORTED] == SORTED
    assert "verilator" in fusesoc(sorter, "--target", "lint", "parsegate:generated:json_parser")
