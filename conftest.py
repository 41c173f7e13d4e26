import os
from pathlib import Path

import pytest
from hypothesis import settings

from parsegate.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus():
    """The folder of public grammars and treebanks, which is not part of the project."""
    if "PARSEGATE_CORPUS" not in os.environ:
        pytest.skip("PARSEGATE_CORPUS is not set")
    folder = Path(os.environ["PARSEGATE_CORPUS"])
    # Tests that search the corpus would otherwise pass on fewer files.
    names = (Path(__file__).parent / "tests/corpus_files.txt").read_text().split()
    if missing := [name for name in names if not (folder / name).is_file()]:
        pytest.fail(f"the corpus in {folder} lacks {', '.join(missing)}")
    return folder


@pytest.fixture
def command(capfd):
    """Runs `parsegate ARGS...` and returns its exit status, output and error output."""

    def run(*args):
        status = main([str(arg) for arg in args])
        return (status, *capfd.readouterr())

    return run
