import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import parsegate
from parsegate.hardware import design
from rtl_gen.arch.registry import ARCHITECTURES
from tests.arch.support import BRACKETS

ROOT = Path(__file__).parents[2]
FOLDERS = {each.design.split(".")[2] for each in ARCHITECTURES.values()}
MAY_NAME = {
    "rtl_gen/arch/registry.py": FOLDERS,
    "rtl_gen/bundle/manifest.py": {"dynamic"},  # a stored kind
    "rtl_gen/formal/claims.py": {"stream"},  # the word, for the input of a scan
    "rtl_gen/arch/stream/tagged.py": {"pushdown"},  # whose automaton it borrows
    # The dynamic core is a variant of the network, and these are the API of what only they can do.
    "rtl_gen/arch/dynamic": {"network"},
    "parsegate/__init__.py": {"dynamic"},
    "parsegate/dynamics.py": {"dynamic"},
    "parsegate/learning.py": {"dynamic"},
    "parsegate/tracing.py": {"dynamic", "network", "pushdown"},
    "parsegate/cli/trace.py": {"network", "pushdown"},
}


def architectures_named(source):
    """By a string, by `--arch NAME` or by importing their hardware."""
    names = set(re.findall(r"(?:--arch |rtl_gen\.arch\.|rtl_gen\.arch import )(\w+)", source))
    constants = {
        node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant)
    }
    return FOLDERS & (names | constants)


def test_no_other_source_file_names_an_architecture():
    paths = [
        path for top in ("parsegate", "pysim", "rtl_gen") for path in (ROOT / top).rglob("*.py")
    ]
    paths += [ROOT / "benchmarks" / name for name in ("builds.py", "measure.py", "__main__.py")]
    found = {}
    for path in paths:
        place = path.relative_to(ROOT)
        allowed = set(place.parts[2:3]) if place.parts[1] == "arch" else set()
        allowed |= {
            n for key, names in MAY_NAME.items() if place.is_relative_to(key) for n in names
        }
        if named := architectures_named(path.read_text(encoding="utf-8")) - allowed:
            found[str(place)] = named
    assert found == {}
    assert architectures_named('arch == "stream" or "try --arch folded"') == {"stream", "folded"}


def test_one_entry_in_the_registry_adds_an_architecture(monkeypatch, command):
    later = ARCHITECTURES["folded"]._replace(
        arch="later", preference=lambda grammar, options: 9 * (options.max_len == 7)
    )
    monkeypatch.setitem(ARCHITECTURES, "later", later)
    assert design(BRACKETS, max_len=7).options.arch == "later"
    assert design(BRACKETS, max_len=6).options.arch == "stream"
    assert "later" in parsegate.info(BRACKETS, max_len=6)["estimates"]
    assert command("parse", BRACKETS, "--arch", "later", "--text", "( )")[0] == 0
    with pytest.raises(parsegate.ParsegateError, match="--arch pushdown or --arch later, or a"):
        design(BRACKETS, arch="network", max_len=500)


def test_parsing_one_sentence_loads_neither_amaranth_nor_numpy():
    program = (
        "import sys; from parsegate.cli import main; status = main(sys.argv[1:]); "
        "sys.exit(status or 'amaranth' in sys.modules or 'numpy' in sys.modules)"
    )
    arguments = ["parse", BRACKETS, "--text", "( )"]
    assert subprocess.run([sys.executable, "-c", program, *arguments]).returncode == 0
