import json
import os
import subprocess
import sys

import pytest

import parsegate
from rtl_gen.tools import run_tool
from tests.arch.support import ARITHMETIC, EXAMPLES, SELMAN_HIRST

AWKWARD_WORDS = ["*/", "/*", "`define", "a\\", "??/", "verilator lint_off", "é", "1", "%s", 'q"']


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("options", [["--arch", "network", "--max-len", "3"], ["--max-len", "12"]])
def test_the_same_input_gives_the_same_bytes(tmp_path, options):
    for run in ("1", "2"):
        (tmp_path / run).mkdir()
        (tmp_path / run / "json.abnf").write_bytes((EXAMPLES / "json.abnf").read_bytes())
        arguments = ["generate", tmp_path / run / "json.abnf", "-o", tmp_path / run / "out"]
        environment = {**os.environ, "PYTHONHASHSEED": run}
        subprocess.run(
            [sys.executable, "-m", "parsegate", *arguments, *options], env=environment, check=True
        )
    assert contents(tmp_path / "1/out") == contents(tmp_path / "2/out")
    assert not any(
        os.fsencode(sys.prefix) in data for data in contents(tmp_path / "1/out").values()
    )


def test_every_module_name_begins_with_the_bundles(tmp_path):
    bundle = parsegate.generate(ARITHMETIC, tmp_path, max_len=4, lanes=2, name="sums")
    lines = "".join(bundle.verilog().values()).splitlines()
    modules = [line.split()[1].partition("(")[0] for line in lines if line.startswith("module ")]
    assert len(modules) > 5
    assert all(name.startswith("sums") and name.isidentifier() for name in modules)


def test_users_words_stay_text_in_verilog_and_c(tmp_path):
    rule = " | ".join(f"'{word}'" for word in AWKWARD_WORDS)
    parser = parsegate.loads(f"endmodule -> a/b a/b\na/b -> {rule}")
    bundle = parsegate.generate(parser, tmp_path, arch="network", max_len=2, name="odd")
    run_tool("verilator", ["--lint-only", "-Wall", *bundle.manifest.sources], tmp_path)
    run_tool("iverilog", ["-g2005", "-o", "odd", *bundle.manifest.sources], tmp_path)
    assert "endmodule.1.2" in (tmp_path / "odd.v").read_text()

    (tmp_path / "main.c").write_text(
        '#include <stdio.h>\n#include "odd.h"\n'
        f"int main(void) {{ for (int n = 0; n < {len(AWKWARD_WORDS)}; n++) "
        "puts(odd_token_names[n]); return ODD_STATUS_REJECT; }\n"
    )
    run_tool("cc", ["-std=c99", "-Wall", "-Werror", "-o", "main", "main.c"], tmp_path)
    printed = subprocess.run([tmp_path / "main"], capture_output=True, check=True).stdout
    assert printed.decode().splitlines() == AWKWARD_WORDS


def test_a_bundle_is_replaced_but_users_files_are_not(tmp_path):
    parsegate.generate(SELMAN_HIRST, tmp_path / "a", name="first")
    (tmp_path / "a/notes.txt").write_text("mine")
    parsegate.generate(SELMAN_HIRST, tmp_path / "a", name="second")
    names = set(contents(tmp_path / "a"))
    assert {"notes.txt", "second.v"} <= names
    assert "first.v" not in names

    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(parsegate.ParsegateError, match=r"README\.md: already exists"):
        parsegate.generate(SELMAN_HIRST, tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["README.md", "a"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "upgrade Parsegate"),
        ({"kind": "os"}, "bad kind"),
        ({"name": "x; shell ls"}, "cannot name a module"),
        ({"files": ["../other"]}, "bad files"),
        ({"settings": {}}, "damaged settings"),
    ],
)
def test_a_damaged_manifest_is_named(command, tmp_path, change, message):
    parsegate.generate(SELMAN_HIRST, tmp_path)
    manifest = tmp_path / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    status, _, errors = command("verify", tmp_path)
    assert status == 2
    assert errors.startswith(str(manifest))
    assert message in errors
