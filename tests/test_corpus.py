"""A corpus that is there but incomplete fails the tests that read it."""

import os
import subprocess
import sys
from pathlib import Path

NAMES = (Path(__file__).parent / "corpus_files.txt").read_text().split()


def test_no_file_of_the_corpus_is_empty(corpus):
    assert all((corpus / name).stat().st_size for name in NAMES)


def test_a_missing_file_fails_and_is_named(tmp_path):
    for name in NAMES[1:]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("x")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", f"{__file__}::test_no_file_of_the_corpus_is_empty"],
        env={**os.environ, "PARSEGATE_CORPUS": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert f"lacks {NAMES[0]}" in done.stdout
