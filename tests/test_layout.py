"""Imports go one way: parsegate, then rtl_gen, then pysim, which never imports Amaranth."""

import ast
from collections import defaultdict
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import parsegate

ROOT = Path(__file__).parent.parent
PROJECT_ONLY = {"tests", "tb", "benchmarks"}


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0]


@pytest.mark.parametrize(
    ("package", "forbidden"),
    [
        ("pysim", {"amaranth", "rtl_gen", "parsegate"}),
        ("rtl_gen", {"parsegate"}),
        ("parsegate", set()),
        ("examples", {"pysim", "rtl_gen"}),
    ],
)
def test_imports_go_one_way(package, forbidden):
    files = list((ROOT / package).rglob("*.py"))
    assert files
    for path in files:
        assert not (forbidden | PROJECT_ONLY | {"pickle"}) & set(imported_packages(path)), path


def test_the_oracle_shares_no_code_with_the_product():
    used = set(imported_packages(ROOT / "tests" / "oracle.py"))
    assert not used & {"parsegate", "pysim", "rtl_gen"}


def test_every_public_name_can_be_imported():
    assert all(getattr(parsegate, name) is not None for name in dir(parsegate))


@cache
def source():
    """The syntax tree of each module, by its dotted name. A package's ends in `.__init__`."""
    return {
        ".".join(path.relative_to(ROOT).with_suffix("").parts): ast.parse(path.read_bytes())
        for package in ("parsegate", "pysim", "rtl_gen")
        for path in sorted((ROOT / package).rglob("*.py"))
    }


def imported_modules(tree):
    """Every module of the source that a file imports, in functions and for types too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), "imports are absolute"
            for alias in node.names:
                name = f"{node.module}.{alias.name}" if hasattr(node, "module") else alias.name
                parent = name.rpartition(".")[0]
                spellings = (name, f"{name}.__init__", parent, f"{parent}.__init__")
                yield from [module for module in spellings if module in source()][:1]


def imports():
    return [(name, used) for name, tree in source().items() for used in imported_modules(tree)]


def cycle(edges):
    sorter = TopologicalSorter()
    for user, used in edges:
        if user != used:
            sorter.add(used, user)
    try:
        sorter.prepare()
    except CycleError as error:
        return error.args[1]
    return None


def siblings(*modules):
    """The two files or folders, side by side in one folder, that hold two modules."""
    paths = [module.split(".") for module in modules]
    depth = next((n for n, (a, b) in enumerate(zip(*paths, strict=False), 1) if a != b), None)
    return [".".join(path[:depth]) for path in paths]


def test_no_files_import_each_other():
    assert cycle(imports()) is None


def test_no_packages_import_each_other():
    """A folder counts as one with all that is in it, so each folder's contents form layers."""
    assert cycle(siblings(*edge) for edge in imports()) is None


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for module, tree in source().items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(module)
    assert {name: modules for name, modules in homes.items() if len(modules) > 1} == {}


def test_the_api_and_the_command_line_hold_no_algorithms():
    """They check arguments and hand over: no arrays, logic or chance, and no open-ended loops."""
    for path in (ROOT / "parsegate").rglob("*.py"):
        assert not {"amaranth", "numba", "numpy", "random"} & set(imported_packages(path)), path
        if path.parent.name != "cli":  # where a prompt and a progress line wait in loops
            nodes = ast.walk(ast.parse(path.read_bytes()))
            assert not any(isinstance(node, ast.While) for node in nodes), path


def test_cycles_are_seen_through_functions_types_and_folders():
    text = "if TYPE_CHECKING:\n from pysim import errors\ndef f():\n from pysim.forest import Tree"
    assert set(imported_modules(ast.parse(text))) == {"pysim.errors", "pysim.forest.__init__"}
    edges = [("p.a.x", "p.b.x"), ("p.b.y", "p.a.y")]
    assert cycle(edges) is None
    assert set(cycle(siblings(*edge) for edge in edges)) == {"p.a", "p.b"}
