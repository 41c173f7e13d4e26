"""Commands lose no file, and end with a message and the documented status."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

import parsegate
from pysim.errors import ParsegateError

EXAMPLES = Path(__file__).parents[2] / "examples"
PARSEGATE = [sys.executable, "-m", "parsegate"]
GRAMMAR = "S -> 'a' S | 'a'\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("g.cfg").write_text(GRAMMAR)
    Path("link").symlink_to("g.cfg")
    Path("in").write_text("a a\n")
    Path("main.gram").write_text("#JSGF V1.0; grammar main; import <part.*>; public <s> = <p>;")
    Path("part.gram").write_text("#JSGF V1.0; grammar part; public <p> = a;")


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    "line",
    [
        "sample g.cfg -o g.cfg",
        "sample g.cfg -o link",
        "sample main.gram -o part.gram",
        "trace g.cfg --text a --html g.cfg",
        "trace g.cfg --text a --html new --vcd ./g.cfg",
        "trace g.cfg --text a --html new --vcd ./new",
        "learn g.cfg in -o in",
        "marcus parse in --html in",
        "marcus train --treebank in -o in",
        "marcus export rules --model in -o in",
        "mdn parse in --html in",
        "mdn train --treebank g.cfg --dev in -o in",
        "mdn export lexicon --lexicon in -o in",
    ],
)
def test_no_output_replaces_an_input_or_another_output(command, line):
    before = contents()
    status, _, err = command(*line.split())
    assert (status, contents()) == (2, before)
    assert "also an input" in err or "two outputs" in err


def test_the_api_does_not_write_over_an_input():
    found = parsegate.trace("g.cfg", "a")
    by_rules = parsegate.trace_rules("g.cfg", "a")
    for write in (found.write_html, found.write_vcd, by_rules.write_html):
        with pytest.raises(ParsegateError, match="also an input"):
            write("link")
    assert Path("g.cfg").read_text() == GRAMMAR


@pytest.mark.parametrize("line", ["learn g.cfg -o in", "trace g.cfg --html in"])
def test_no_output_replaces_standard_input(command, monkeypatch, line):
    before = contents()
    with Path("in").open() as file:
        monkeypatch.setattr("sys.stdin", file)
        status, _, err = command(*line.split())
    assert (status, contents()) == (2, before)
    assert "also an input" in err


def test_a_program_may_replace_a_file_that_another_call_has_read():
    assert list(parsegate.scan_file("g.cfg", "in", max_len=2))
    parsegate.trace("g.cfg", "a").write_vcd("in")
    assert "$timescale" in Path("in").read_text()


def test_a_later_job_may_replace_an_earlier_input(command):
    assert command("parse", "g.cfg", "in")[0] == command("sample", "g.cfg", "-o", "in")[0] == 0


@pytest.mark.parametrize("line", ["parse g.cfg in", "sample g.cfg -n 9999", "--help"])
@pytest.mark.parametrize(
    ("redirection", "message"),
    [("> /dev/full", "No space left"), (">&-", "output is closed"), ("> /dev/full 2>&1", "")],
)
def test_output_that_cannot_be_written(line, redirection, message):
    words = ["sh", "-c", f'"$@" {redirection}', "sh", *PARSEGATE, *line.split()]
    done = subprocess.run(words, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, bool(message))
    assert message in done.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_the_old_output(command, monkeypatch, number):
    def samples(*args, **options):
        yield "a"
        signal.raise_signal(number)

    monkeypatch.setattr("parsegate.cli.sample.sample", samples)
    before, handler = contents(), signal.signal(number, signal.default_int_handler)
    try:
        found = command("sample", "g.cfg", "-o", "in")
    finally:
        signal.signal(number, handler)
    assert (found, contents()) == ((128 + number, "", "parsegate: interrupted\n"), before)


@pytest.mark.parametrize(
    ("error", "message"), [(MemoryError, "out of memory"), (KeyError, "internal error")]
)
def test_a_crash_is_not_taken_for_a_rejection(command, monkeypatch, error, message):
    def fail(args):
        raise error

    monkeypatch.setattr("parsegate.cli.parse.run", fail)
    status, _, err = command("parse", "g.cfg", "in")
    assert (status, message in err) == (2, True)


@pytest.mark.parametrize(
    "line", ["parse g.cfg --json in", "parse --count g.cfg --brief in", "scan g.cfg --max-len 2 in"]
)
def test_options_may_stand_anywhere(command, line):
    status, out, _ = command(*line.split())
    assert (status, bool(out)) == (0, True)


def test_a_second_sentence_is_not_dropped(command, capfd):
    with pytest.raises(SystemExit, match="2"):
        command("parse", "g.cfg", "--text", "b", "--text", "a")
    assert "only once" in capfd.readouterr().err


def test_text_and_input_exclude_each_other(command):
    assert command("parse", "g.cfg", "--text", "a", "in")[:2] == (2, "")


@pytest.mark.parametrize("option", ["--trees=1", "--count", "--disambiguate"])
def test_empty_rules_that_double_forty_times_are_refused(command, option):
    rules = [f"A{n} -> A{n + 1} A{n + 1}" for n in range(40)]
    Path("g.cfg").write_text("\n".join([*rules, "A40 -> | B", "B ->"]))
    status, _, err = command("parse", "g.cfg", "--text", "", "--json", option)
    assert (status, "passes the limit" in err) == (2, True)
    assert command("parse", "g.cfg", "--text", "", "--brief")[0] == 0


@pytest.mark.parametrize("options", [[], ["--spare-rules", 2, "--max-len", 5]])
def test_a_lesson_is_kept_only_if_its_sentence_then_parses(command, options):
    lessons = ["hall the light on", "dim the light twenty percent", "turn the light to"]
    Path("in").write_text("\n".join(lessons))
    status, out, _ = command("learn", EXAMPLES / "commands.gram", "in", "-o", "new.cfg", *options)
    assert status == 1
    assert out.splitlines()[0] == "in:1: learned ('turn' | 'switch') -> room 'the'"
    assert out.splitlines()[1].startswith("in:2: nothing learned")
    assert "<" not in Path("new.cfg").read_text()
    found = parsegate.load("new.cfg").accepts_many([*lessons, "turn on the"])
    assert found == [True, False, True, False]


def test_a_mismatch_is_labelled_by_the_word_that_has_the_status(command):
    Path("fields.cfg").write_text("S -> 'a' X\nX -> 'b'")
    parsegate.generate("fields.cfg", "bundle", name="p", capture="X", sideband=True)
    top = Path("bundle/p.v")
    top.write_text(top.read_text().replace("(s_axis_tdata)", "(s_axis_tdata ^ 1)"))
    status, out, _ = command("verify", "bundle", "--cases", 4)
    assert status == 1
    assert "'a b', at full rate\n  expected 0x0 0xc01 0x301 (accept)\n" in out
    assert "got      0x1 0x0 0x0 (reject)" in out
