"""`parsegate parse` and `parsegate scan`, as users run them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

GRAMMAR = Path(__file__).parents[2] / "examples/selman_hirst.cfg"
PARSEGATE = [sys.executable, "-m", "parsegate"]
LINES = "noun verb\n\n \t\nverb  verb\nnoun cat\nverb noun prep noun prep noun\n"


def objects(out):
    return [json.loads(line) for line in out.splitlines()]


@pytest.fixture
def file(tmp_path):
    def write(content, name="input.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def test_one_sentence_shows_its_tree(command):
    status, out, _ = command("parse", GRAMMAR, "--text", "noun verb", "--report", "VP")
    assert status == 0
    assert out == "accept: noun verb\n  (S (NP (NP2 noun)) (VP verb))\n  VP [1:2]: verb\n"


def test_a_file_gets_a_result_a_line_and_reasons_with_line_numbers(command, file):
    path = file(LINES)
    status, out, _ = command("parse", GRAMMAR, path, "--max-len", 5)
    assert status == 1
    assert out.splitlines() == [
        "accept: noun verb",
        "reject: verb verb",
        f'  {path}:4: token 2 is "verb"; expected "adj", "det", "noun", "prep" or the end',
        "unknown-token: noun cat",
        f'  {path}:5: unknown word "cat"',
        "too-long: verb noun prep noun prep noun",
        f"  {path}:6: 6 words, past the length limit",
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_json(command, file, encoding, line_end):
    path = file(LINES.strip().replace("\n", line_end).encode(encoding))
    found = objects(command("parse", GRAMMAR, path, "--json", "--count", "--trees", 2)[1])
    assert [(each["status"], each["parses"], len(each["trees"])) for each in found] == [
        ("accept", 1, 1),
        ("reject", 0, 0),
        ("unknown-token", 0, 0),
        ("accept", 5, 2),
    ]
    brief = objects(command("parse", GRAMMAR, path, "--json", "--brief")[1])
    assert brief == [{"status": each["status"], "line": each["line"]} for each in found]
    assert [each["line"] for each in found] == [1, 4, 5, 6]


def test_a_bad_line_is_located_after_the_results_before_it(command, file):
    path = file('{"tokens": ["noun", ["verb", "noun"]]}\n{"text": ""}\n{"text": 3}\n')
    status, out, err = command("parse", GRAMMAR, path, "--jsonl", "--json")
    assert [each["status"] for each in objects(out)] == ["accept", "reject"]
    assert status == 2
    assert err.startswith(f"{path}:3:")


def test_a_misspelt_report_fails_before_any_output(command, file):
    status, out, err = command("parse", GRAMMAR, file("noun\n"), "--report", "VPP")
    assert (status, out) == (2, "")
    assert "no rule 'VPP'" in err


def test_a_count_may_have_thousands_of_digits(command, file):
    names = [f"W{n}" for n in range(10)]
    text = f"S -> S W | W\nW -> {' | '.join(names)}\n" + "".join(f"{n} -> 'a'\n" for n in names)
    _, out, _ = command("parse", file(text, "g.cfg"), "--text", "a " * 4400, "--count", "--json")
    assert '"parses": 1' + "0" * 4400 + "}" in out


def test_control_characters_do_not_reach_the_terminal(command, file):
    grammar = file("root ::= .+", "g.gbnf")
    assert command("parse", grammar, file("a\x1b[2J\n"))[1] == "accept: a\\x1b[2J\n"


def test_one_sentence_imports_nothing_slow(file):
    grammar = file("S -> 'verb' | 'café'", "g.cfg")
    script = (
        "import sys; from parsegate.cli import main;"
        f"main(['parse', {str(grammar)!r}, '--text', 'verb', '--count']);"
        "slow = {'numpy', 'numba', 'amaranth', 'nltk', 'bs4'};"
        "sys.exit(' '.join(slow & set(sys.modules)) or None)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("args", "line", "answer"),
    [
        (["parse"], "verb", {"status": "accept", "line": 1}),
        (["parse", "--jsonl"], '{"text": "verb"}', {"status": "accept", "line": 1}),
        (["scan", "--max-len", "3"], "noun verb", {"end": 2, "length": 2}),
    ],
)
def test_a_pipe_is_answered_before_it_closes(args, line, answer):
    words = [*PARSEGATE, args[0], GRAMMAR, *args[1:], "--json"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        print(line, file=run.stdin, flush=True)
        assert json.loads(run.stdout.readline()) == answer


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_scan_runs_over_line_ends_and_counts_unknown_words(command, file, encoding):
    path = file("cat noun\r\nverb cat\n\nverb".encode(encoding))
    status, out, _ = command("scan", GRAMMAR, path, "--max-len", 4, "--json")
    assert (status, objects(out)) == (0, [{"end": 3, "length": 2}, {"end": 5, "length": 1}])


def test_scan_keeps_or_joins_the_line_ends_of_bytes(command, file):
    grammar, path = file('root ::= "(" root? ")"', "g.gbnf"), file("x((\r\n))()")
    assert command("scan", grammar, path, "--max-len", 8)[1] == "[7:9] length 2\n"
    out = command("scan", grammar, path, "--max-len", 8, "--join-lines")[1]
    assert out == "[2:4] length 2\n[1:5] length 4\n[5:7] length 2\n"


def test_scan_does_not_split_a_word_between_blocks(command, file):
    path = file(" " * (2**20 - 2) + "verb")
    assert command("scan", GRAMMAR, path, "--max-len", 2)[1] == "[0:1] length 1\n"
