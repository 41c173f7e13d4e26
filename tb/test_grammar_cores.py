"""The exported Verilog under the bundle's cocotb bench, with gaps, back-pressure and resets."""

import json
import re
import subprocess
import sys

import pytest

import parsegate
from rtl_gen.tools import environment_for
from tests.arch.support import EXAMPLES


def test_the_bench_runs_on_its_own_from_a_folder_with_a_space(tmp_path):
    folder = tmp_path / "my core"
    parsegate.generate(EXAMPLES / "json.abnf", folder, max_len=8)
    environment = environment_for("iverilog")
    del environment["PYTEST_CURRENT_TEST"]
    done = subprocess.run([sys.executable, "bench.py"], cwd=folder, env=environment)
    assert done.returncode == 0
    assert "parsegate import" not in (folder / "bench.py").read_text()


@pytest.mark.parametrize(
    ("arch", "module", "gate", "broken"),
    [
        ("network", "units", " & ", " | "),
        ("stream", "column", " & ", " | "),
        ("stream", "responses", " | ", " & "),
        ("stream", "requests", "spare <= ", "spare <= ~"),
        ("stream", "column", " & ", " & 1'bx ^ "),
    ],
)
def test_a_broken_gate_makes_verify_exit_1(command, tmp_path, arch, module, gate, broken):
    parsegate.generate(
        parsegate.loads("S -> 'a' 'b' | S S"), tmp_path, arch=arch, max_len=4, name="p"
    )
    core = tmp_path / "p_core.v"
    text = core.read_text()
    start = re.search(rf"^module \w+_{module}\(", text, re.MULTILINE).start()
    core.write_text(text[:start] + text[start:].replace(gate, broken, 1))
    status, output, _ = command("verify", tmp_path, "--cases", 60, "--json")
    assert status == 1
    assert json.loads(output)["mismatches"] > 0
