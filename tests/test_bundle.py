import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import parsegate
from rtl_gen.bundle.edits import edited_files
from rtl_gen.bundle.escape import identifiers
from rtl_gen.bundle.manifest import Bundle
from rtl_gen.tools import run_tool
from tests.arch.support import ARITHMETIC, EXAMPLES, SELMAN_HIRST

AWKWARD_WORDS = ["*/", "/*", "`define", "a\\", "??/", "verilator lint_off", "é", "1", "%s", 'q"']
AWKWARD_WORDS += ["a_b", "A_B", "a-b"]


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
    bundle = parsegate.generate(
        ARITHMETIC, tmp_path, arch="network", max_len=4, lanes=2, name="sums"
    )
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
        ({"version": 99}, "upgrade Parsegate"),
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


@pytest.mark.parametrize("version", [1, 2])
def test_edits_are_lost_only_by_force(command, tmp_path, version):
    folder = tmp_path / "bundle"
    generate = ("generate", SELMAN_HIRST, "-o", folder)
    if version == 1:
        shutil.copytree(Path(__file__).parent / "stored/bundle-v1-unlimited", folder)
    else:
        command(*generate)
    bundle = Bundle.open(folder)
    for path in (folder / name for name in bundle.manifest.files):
        written = path.read_bytes()
        path.write_bytes(written.replace(b"\n", b"\r\n"))
        assert edited_files(bundle) == []
        path.write_bytes(written.replace(b"e", b"E", 1))
        assert path.name in edited_files(bundle)
        path.write_bytes(written)

    with (folder / bundle.manifest.sources[0]).open("a") as top:
        top.write("// mine\n")
    before = contents(folder)
    status, _, error = command(*generate, "--name", "other")
    assert (status, contents(folder)) == (2, before)
    assert f"lose edits to {bundle.manifest.sources[0]}; " in error
    assert command(*generate, "--force")[0] == 0
    assert edited_files(Bundle.open(folder)) == []


def test_c_names_stay_near_the_users_and_distinct():
    names = ["request-target", "a.b", "a_b", "a_b_1", "+", "é", "4", "a_b", "A.1.2"]
    expected = ["request_target", "a_b_1_1", "a_b", "a_b_1", "4", "5", "6", "a_b_7", "A_1_2"]
    assert identifiers(names) == expected


@pytest.mark.parametrize("options", ["", "--arch network", "--arch folded", "--scan"])
def test_a_core_that_would_accept_nothing_is_refused(command, tmp_path, options):
    (tmp_path / "a.abnf").write_text('a = 17"x"\n')
    arguments = (tmp_path / "a.abnf", "--max-len", 16, *options.split(), "-o", tmp_path / "out")
    status, _, error = command("generate", *arguments)
    assert (status, (tmp_path / "out").exists()) == (2, False)
    assert "a.abnf:1:1: the shortest sentence of a has 17 tokens" in error


def test_only_a_core_that_learns_may_begin_by_accepting_nothing(tmp_path):
    parser = parsegate.loads("S -> A A A\nA -> 'a'")
    with pytest.raises(parsegate.ParsegateError, match="has 3 tokens"):
        parsegate.generate(parser, tmp_path, max_len=2, near_miss=True)
    with pytest.raises(parsegate.ParsegateError, match="derives no sentence"):
        parsegate.component(parsegate.loads("S -> S 'a'"), max_len=4)
    parsegate.hardware.design(parser, max_len=2, spare_rules=1).check_accepts_something()


def test_a_core_too_large_for_its_board_is_said_to_be(command, tmp_path):
    generate = ("generate", SELMAN_HIRST, "--arch", "folded", "-o", tmp_path)
    assert command(*generate, "--board", "icebreaker", "--max-len", 8)[::2] == (0, "")
    status, _, error = command(*generate, "--board", "icebreaker", "--max-len", 400)
    assert status == 0
    assert "not expected to fit icebreaker: it needs about" in error


def test_a_limit_on_address_space_changes_nothing(tmp_path):
    parsegate.generate(SELMAN_HIRST, tmp_path / "free")
    limited = ["sh", "-c", 'ulimit -v 4000000 && exec "$@"', "sh", sys.executable]
    generate = ["-m", "parsegate", "generate", SELMAN_HIRST, "-o", tmp_path / "limited"]
    subprocess.run([*limited, *generate], check=True)
    assert contents(tmp_path / "limited") == contents(tmp_path / "free")
