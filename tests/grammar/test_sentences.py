"""Sentence files, and the line reader and file writer under them."""

import gzip
import io
import json
import os
import sys
import tracemalloc

import pytest

from pysim.errors import Location, ParsegateError
from pysim.grammar.model import Alphabet
from pysim.grammar.sentences import encode, parse_record, read_sentences, record_of, to_value
from pysim.text import lines
from pysim.text.files import open_whole, write_whole

WORDS = Alphabet(("a", "é", "new york"))
BYTES = Alphabet(None)
TEXT = "a é\n\né b a\n"


@pytest.fixture
def saved(tmp_path):
    def save(data):
        (tmp_path / "input").write_bytes(data)
        return tmp_path / "input"

    return save


def tokens(alphabet, path, **options):
    return [[t for (t,) in found.sentence] for found in read_sentences(alphabet, path, **options)]


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-32"),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        TEXT.replace("\n", "\r").encode(),
        TEXT.rstrip().encode(),
        gzip.compress(TEXT.encode("utf-16"), mtime=0),
    ],
)
def test_the_way_a_file_is_saved_changes_nothing(data, saved, monkeypatch):
    path = saved(data)
    assert tokens(WORDS, path) == [[0, 1], [1, 3, 0]]
    assert [found.location.line for found in read_sentences(WORDS, path)] == [1, 3]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))
    assert list(map(bytes, tokens(BYTES, None))) == ["a é".encode(), "é b a".encode()]
    whole = b"".join(block.data for block in lines.read_blocks(path))
    for size in (1, 2, 3, 7):
        assert b"".join(b.data for b in lines.read_blocks(path, block_bytes=size)) == whole


@pytest.mark.parametrize("data", [b"", b"\xef\xbb\xbf", b"\xff\xfe", b"\r\n"])
def test_an_empty_file_has_no_sentence(data, saved):
    assert tokens(BYTES, saved(data)) == []


def test_a_byte_line_keeps_its_white_space(saved):
    line = " a\t\v\f\x1c\x85\u2028\rb ".encode()
    assert tokens(BYTES, saved(line + b"\r\n")) == [list(line)]


def test_raw_lines_are_not_decoded(saved):
    expected = [b"\xff\xfe\xe9\x00", b" "]
    assert list(map(bytes, tokens(BYTES, saved(b"\n".join(expected)), raw=True))) == expected


def test_words_are_split_at_any_space_and_accents_are_composed(saved):
    text = "a\u00a0e\u0301\u3000a"
    assert tokens(WORDS, saved(text.encode())) == tokens(WORDS, None, text=text) == [[0, 1, 0]]


def test_alternatives_and_unknown_words():
    found = encode(WORDS, ["new york", ["a", "x", "a"], "y"])
    assert found.sentence == [(2,), (0, 3), (3,)]
    assert found.unknown == ((1, "x"), (2, "y"))
    assert encode(BYTES, ["ab", ["c", 255]]).sentence == [(97,), (98,), (99, 255)]


@pytest.mark.parametrize(
    ("alphabet", "sentence"),
    [(WORDS, []), (WORDS, [0, 1]), (WORDS, [2, 0]), (BYTES, [10, 0]), (BYTES, [0xED, 0xA0, 0x80])],
)
def test_records_read_back(alphabet, sentence):
    value = parse_record(json.dumps(record_of(to_value(alphabet, sentence))), Location("f"))
    assert encode(alphabet, value).sentence == [(token,) for token in sentence]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "a"', "2:13: expected one JSON object a line"),
        ('{"words": []}', '2:1: expected an object with a string "text"'),
        ('{"hex": "5"}', "digit pairs"),
        ('{"tokens": "a"}', "must be a list"),
        ('{"tokens": [[]]}', "alternatives is empty"),
        ('{"tokens": [[["a"]]]}', "must be a string"),
        pytest.param("[" * 100_000, "2:1: the JSON nests too deeply", id="deep"),
    ],
)
def test_bad_records_are_located(line, message, saved):
    with pytest.raises(ParsegateError, match=message):
        tokens(WORDS, saved(f'{{"text": "a", "id": 1}}\n{line}\n'.encode()), jsonl=True)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (gzip.compress(b"a\n" * 99, mtime=0)[:-9], "input: cannot read"),
        ("a\né".encode("utf-16")[:-1], "input:2:1: not valid utf-16"),
        (b"a\na\0", "input:2:2: this is not text"),
    ],
)
def test_bad_files_are_named(data, message, saved):
    with pytest.raises(ParsegateError, match=message):
        tokens(WORDS, saved(data))


def test_a_named_encoding_is_strict_but_yields_to_a_mark(saved):
    for encoding in ("cp932", "utf-8-sig", "utf-16"):
        found = lines.read_lines(saved("a\n表\n".encode(encoding)), "cp932")
        assert [line for _, line in found] == ["a", "表"]
    path = saved("a\n表\n".encode("cp932"))
    with pytest.raises(ParsegateError, match="input:2:1: not valid utf-8"):
        list(lines.read_lines(path, "utf-8"))
    with pytest.raises(ParsegateError, match="unknown encoding 'hex'"):
        list(lines.read_lines(path, "hex"))


def test_the_line_limit(saved):
    longest = b"a\n" + b"a" * lines.MAX_LINE_BYTES
    assert len(list(lines.read_lines(saved(longest + b"\n")))) == 2
    with pytest.raises(ParsegateError, match="input:2:1: the line is longer than the limit"):
        list(lines.read_lines(saved(longest + b"a")))


def test_memory_does_not_grow_with_the_file(saved):
    path = saved(b"a b c d\n" * 4_000_000)
    tracemalloc.start()
    size = sum(len(block.data) for block in lines.read_blocks(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert size == 32_000_000
    assert peak < 10_000_000


def test_a_line_from_a_pipe_comes_before_the_pipe_closes(monkeypatch):
    reading, writing = os.pipe()
    with os.fdopen(reading) as stdin, os.fdopen(writing, "wb", buffering=0) as pipe:
        monkeypatch.setattr(sys, "stdin", stdin)
        pipe.write(b"a\n")
        assert next(lines.read_lines(None)) == (Location("<stdin>", 1, 1), "a")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out"
    write_whole(path, "old")
    path.chmod(0o600)
    with pytest.raises(KeyError), open_whole(path) as file:
        file.write(b"half")
        raise KeyError
    assert [p.read_text() for p in tmp_path.iterdir()] == ["old"]
    write_whole(path, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)
