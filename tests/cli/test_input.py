"""What the commands make of users' bytes, and how results name their lines."""

import gzip
import json
from pathlib import Path

import pytest

import parsegate
from pysim.errors import ParsegateError
from pysim.text.decoding import as_utf8
from pysim.text.fasta import records_in

EXAMPLES = Path(__file__).parents[2] / "examples"
JSON = EXAMPLES / "json.abnf"
CAFE = "S -> 'café' 'noir'"
FASTA = b">one aa\r\nca \r\n;aa\r\nag\n\n>empty\n>two\na\n>two\naa"


@pytest.fixture
def file(tmp_path):
    def write(content, name="input.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def objects(out):
    return [json.loads(line) for line in out.splitlines()]


def cut(data, size):
    return [data[at : at + size] for at in range(0, len(data), size)]


@pytest.mark.parametrize("text", [b"\xff", b"caf\xe9", b"\xed\xa0\x80"])
@pytest.mark.parametrize("options", [[], ["--jsonl"], ["--arch", "folded"]])
def test_a_byte_grammar_sees_the_files_bytes(command, file, text, options):
    grammar = file('root ::= "<" [^>]* ">"', "g.gbnf")
    path = file((b'{"text": "<%s>"}' if "--jsonl" in options else b"<%s>") % text)
    status, out, _ = command("parse", grammar, path, *options)
    assert status == 1
    assert "which is not UTF-8" in out
    assert command("parse", grammar, path, "--encoding", "latin-1", *options)[0] == 0


@pytest.mark.parametrize("action", [["parse"], ["scan", "--max-len", 2]])
def test_a_file_has_one_encoding(command, file, action):
    def run(*encodings, options=()):
        path = file(b"".join("café noir\n".encode(each) for each in encodings))
        status, out, err = command(*action, file(CAFE, "g.cfg"), path, *options)
        return status, len(out.splitlines()), err.removeprefix(str(path))[:19]

    assert run("utf-8", "utf-8") == run("latin-1", "latin-1") == (0, 2, "")
    assert run("cp850", "cp850", options=["--encoding", "cp850"]) == (0, 2, "")
    assert run("utf-8", "latin-1", "utf-8") == (2, 1, ":2:4: the file mixe")
    assert run("latin-1", "utf-8") == (2, 1, ":2:4: the file mixe")


@pytest.mark.parametrize("size", [1, 2, 3, 100])
def test_decoding_does_not_depend_on_chunks(size):
    for encoding in ("utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-32"):
        data = "a\n€ é\n".encode(encoding)
        assert b"".join(as_utf8(cut(data, size), "f")).decode() == "a\n€ é\n"
    for data in (b"\xe9\n\xc3\xa9", b"\xc3\xa9\n\xe9"):
        with pytest.raises(ParsegateError, match=r"f:2:.: the file mixes"):
            list(as_utf8(cut(data, size), "f"))


def test_a_grammar_that_mixes_encodings_is_refused(file):
    with pytest.raises(ParsegateError, match=r"g\.cfg:2:7: the file mixes"):
        parsegate.load(file(b"S -> '\xc3\xa9'\nS -> '\xe8'", "g.cfg"))


@pytest.mark.parametrize("options", [[], ["--brief"], ["--count"], ["--arch", "folded"]])
def test_results_have_their_lines_and_spaces_are_bytes(command, file, options):
    path = file("1\n\n  \n2\n")
    found = objects(command("parse", JSON, "--json", *options, path)[1])
    assert [(each["line"], each["status"]) for each in found] == [
        (1, "accept"),
        (3, "reject"),
        (4, "accept"),
    ]


@pytest.mark.parametrize("size", [1, 2, 5, 100])
def test_fasta_does_not_depend_on_chunks(size):
    found = [(name, b"".join(bases)) for name, bases in records_in(cut(FASTA, size), "f")]
    assert found == [("one", b"caag"), ("two", b"a"), ("two", b"aa")]


@pytest.mark.parametrize(
    ("name", "text", "engine"),
    [
        ("g.abnf", 'r = "aa"', "model"),
        ("g.abnf", 'r = "aa"', "amaranth"),
        ("g.cfg", "S -> 'A' 'A'", "model"),
    ],
)
def test_each_fasta_record_is_a_stream(command, file, name, text, engine):
    grammar, path = file(text, name), file(gzip.compress(FASTA), "x.FA.gz")
    out = command("scan", grammar, path, "--max-len", 4, "--json", "--engine", engine)[1]
    assert objects(out) == [
        {"record": "one", "end": 3, "length": 2},
        {"record": "two", "end": 2, "length": 2},
    ]
    assert list(parsegate.scan_file(grammar, path, max_len=4)) == [
        (3, 2, "one", 0),
        (2, 2, "two", 0),
    ]


@pytest.mark.parametrize(
    ("data", "message"), [("\nacgu", ":2: expected a FASTA header"), (">a\nac\n61 gu", ":3: '6'")]
)
def test_bad_fasta_is_located(command, file, data, message):
    status, _, err = command("scan", EXAMPLES / "hairpin.abnf", file(data, "x.fa"), "--max-len", 20)
    assert status == 2
    assert message in err


def test_what_the_core_did_not_send_is_named(command, file):
    words = ["parse", file("S -> 'a' [1.0]", "g.pcfg"), file("a\na a\n"), "--trees", 1]
    found = objects(command(*words, "--engine", "amaranth", "--json")[1])
    assert [each["from_host"] for each in found] == [
        ["trees", "probability", "log_probability"],
        ["trees", "rejection"],
    ]
    assert "from the host, not the core: trees, rej" in command(*words, "--engine", "amaranth")[1]
    assert "from_host" not in command(*words, "--json")[1]


def test_a_core_may_send_part_of_a_field():
    result = parsegate.loads("S -> 'a'").parse("a a")
    result.on_core, result.sent = True, lambda: {"status", "rejection.position"}
    parts = ["rejection.found", "rejection.expected", "rejection.could_end"]
    assert result.to_json()["from_host"] == parts


@pytest.mark.parametrize(
    "words",
    [
        ["parse", "--lanes", 2],
        ["parse", "--lanes", 2, "--engine", "icarus"],
        ["parse", "--lanes", 2, "--arch", "stream"],
        ["parse", "--no-optimise"],
        ["parse", "--threads", 2, "--engine", "icarus"],
        ["parse", "--encoding", "latin-1"],
        ["scan", "--join-lines", "--max-len", 2],
    ],
)
def test_an_option_that_would_be_ignored_is_refused(command, file, words):
    status, out, err = command(*words, file(CAFE, "g.cfg"), "--text", "café noir")
    assert (status, out) == (2, "")
    assert words[1] in err


def test_an_alternative_of_several_words_is_refused():
    with pytest.raises(ParsegateError, match="'living room' is not one word"):
        parsegate.loads("S -> 'living' 'room' | 'hall'").parse([["living room", "bedroom"]])
    assert parsegate.loads("S -> 'living room'").accepts([["living room", "bedroom"]])


def test_results_come_before_a_located_error(command, file):
    path = file("[1]\n[2]\n" + "[" * 251_000 + "\n[3]\n")
    status, out, err = command("parse", JSON, path)
    assert (status, out) == (2, "accept: [1]\naccept: [2]\n")
    assert err.startswith(f"{path}:3:")


@pytest.mark.parametrize("options", [["--engine", "amaranth"], ["--disambiguate"]])
def test_a_core_gives_results_before_a_located_error(command, file, options):
    path = file("café noir\n".encode() + b"caf\xe9\n")
    status, out, err = command("parse", file(CAFE, "g.cfg"), path, "--json", *options)
    assert (status, [each["status"] for each in objects(out)]) == (2, ["accept"])
    assert err.startswith(f"{path}:2:4:")


def test_the_api_gives_results_before_an_error():
    results = parsegate.loads("S -> 'a'").parse_many(["a", "a a", [[]]])
    assert [bool(next(results)), bool(next(results))] == [True, False]
    with pytest.raises(ParsegateError, match="alternatives is empty"):
        next(results)


def test_a_rejection_names_bytes_plainly():
    result = parsegate.loads("a = HTAB / DIGIT / DQUOTE / %x01 / %x5C", "abnf").parse("\n")
    expected = '0x01, tab, \'"\', "0" to "9" or "\\"'
    assert result.reason == f"token 1 is line feed; expected {expected}"
    assert result.rejection.expected == ("\x01", "\t", '"', "0-9", "\\")
