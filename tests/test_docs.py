"""The manual's `console` and `python` blocks run as shown, and its links lead somewhere.

In expected output, `...` stands for any text. Blocks marked `sh` are too slow or need a board.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from itertools import pairwise
from pathlib import Path

import pytest

from benchmarks import figures
from parsegate.cli import COMMANDS, main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    found = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [text for kind, text in found if kind == language]


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "console") or blocks(page, "python")],
    ids=lambda page: page.name,
)
def test_examples_run_as_shown(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    options = {"cwd": tmp_path, "env": {**os.environ, "PATH": path, "LC_COLLATE": "C"}}
    options |= {"capture_output": True, "encoding": "utf-8", "stdin": subprocess.DEVNULL}
    for command, expected in COMMAND.findall("".join(blocks(page, "console"))):
        done = subprocess.run(["bash", "-c", f"exec 2>&1; {command}"], **options)
        pattern = ".*".join(map(re.escape, expected.strip().split("...")))
        assert re.fullmatch(pattern, done.stdout.strip(), re.DOTALL), f"{command}\n{done.stdout}"
    done = subprocess.run([sys.executable, "-c", "\n".join(blocks(page, "python"))], **options)
    assert done.returncode == 0, done.stderr


def sections(page):
    """The text under each heading, by its anchor."""
    _, *parts = re.split(r"^#+ (.*)", page.read_text(encoding="utf-8"), flags=re.MULTILINE)
    anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in parts[::2]]
    return dict(zip(anchors, parts[1::2], strict=True))


@pages
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in sections(target), f"{file}#{anchor}"


def test_the_options_that_the_manual_names_exist(capsys):
    def help_of(*words):
        with pytest.raises(SystemExit):
            main([*words, "--help"])
        return capsys.readouterr().out

    helps = "".join(map(help_of, COMMANDS))
    for name in ("marcus", "mdn"):
        actions = re.findall(r"^ {4}(\w+)", help_of(name), re.MULTILINE)
        helps += "".join(help_of(name, action) for action in actions)
    known = {"--lint-only", *OPTION.findall(helps)}  # the first is Verilator's
    for page in set(PAGES) - {figures.PAGE}:
        assert set(OPTION.findall(page.read_text(encoding="utf-8"))) - known == set(), page.name


def test_the_figures_page_is_current():
    written = figures.PAGE.read_text(encoding="utf-8")
    assert written == figures.page(), "run python -m benchmarks.figures"


def numbers(row):
    return re.findall(r"\d[\d,.]*", row.split("|", 2)[2])


def test_each_headline_row_is_part_of_a_row_of_the_table_that_it_links_to():
    tables = sections(figures.PAGE)
    lines = sections(ROOT / "README.md")["figures"].splitlines()
    headers = {above for above, line in pairwise(lines) if line.startswith("|-")}
    rows = [line for line in lines if line.startswith("| ") and line not in headers]
    assert len(rows) >= 5
    for row in rows:
        (anchor,) = re.findall(r"figures\.md#([^)]*)", row)
        measured = [iter(numbers(line)) for line in tables[anchor].splitlines() if "| " in line]
        assert any(all(number in rest for number in numbers(row)) for rest in measured), row


def test_the_table_of_papers_names_files_that_exist():
    rows = (ROOT / "docs/papers.md").read_text(encoding="utf-8").split("|---|\n")[-1].splitlines()
    assert len(rows) > 20
    for row in rows:
        for folder, cell in zip(("pysim", "rtl_gen", "tests"), row.split("|")[2:5], strict=True):
            for name in re.findall("`(.*?)`", cell):
                assert (ROOT / ("" if name.startswith("tb/") else folder) / name).exists(), name
