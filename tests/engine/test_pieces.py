"""A sentence in pieces: `feed` and `finish`, and `parse --whole`."""

import json
import random
import tracemalloc
from pathlib import Path

import pytest

from parsegate.cli import main, parse_whole
from parsegate.parser import load
from pysim.engine import tables
from pysim.errors import ParsegateError

EXAMPLES = Path(__file__).parents[2] / "examples"
JSON = EXAMPLES / "json.abnf"


def fed(parser, data, step):
    feed = parser.begin()
    for at in range(0, len(data), step):
        feed.feed(data[at : at + step])
    return feed.finish()


@pytest.mark.parametrize("bytes_before_table", [0, 50, 10**9])
def test_bytes_give_the_same_result_however_they_are_cut(bytes_before_table, monkeypatch):
    monkeypatch.setattr(tables, "bytes_before_table", lambda _: bytes_before_table)
    parser, other, rng = load(JSON), load(JSON), random.Random(0)
    good = json.dumps([[[[[[{"é": "日本語" * 15}]]]]], 1.5], ensure_ascii=False, indent=1).encode()
    texts = [good, b"", good[:-1], good + b"x"]
    texts += [good[:at] + b"\xe3" + good[at + 1 :] for at in rng.sample(range(len(good)), 30)]
    for text in texts:
        whole = other.parse(text)
        for step in (1, 7, 1000):
            result = fed(parser, text, step)
            assert (result.to_json(), result.reason) == (whole.to_json(), whole.reason)


@pytest.mark.parametrize(
    "text", ["noun verb", "det noun det", "", "verb verb café", "noun verb det adj noun", "noun"]
)
def test_words_may_be_cut_anywhere(text):
    parser = load(EXAMPLES / "selman_hirst.cfg", max_len=4)
    whole = parser.parse(text)
    for result in (fed(parser, text, 3), fed(parser, text.encode(), 1)):
        assert (result.to_json(), result.reason) == (whole.to_json(), whole.reason)


def test_no_piece_is_lost_if_another_thread_compiles_the_table_meanwhile(monkeypatch):
    parser = load(JSON)
    feed, shared = parser.begin(), tables.tables_for(parser.grammar)

    def just_too_soon(_):
        monkeypatch.undo()
        assert shared.machine(10**9)

    monkeypatch.setattr(shared, "machine", just_too_soon)
    assert all(map(feed.feed, ["[1", "]"]))
    assert feed.finish()


def test_feed_says_when_hope_is_gone_and_the_sentence_is_not_kept():
    feed = load(JSON).begin()
    assert [feed.feed(piece) for piece in ("[1", "]", "]", "")] == [True, True, False, False]
    assert feed.finish().rejection.position == 3
    with pytest.raises(ParsegateError, match="finished"):
        feed.feed("1")
    with pytest.raises(ParsegateError, match="not kept"):
        _ = fed(load(JSON), "1", 1).tree


def test_memory_does_not_grow_with_the_sentence():
    feed, piece = load(JSON).begin(), b'{"a": [1, 2]}, ' * 10_000
    assert all(map(feed.feed, [b"[", *[piece] * 10]))
    tracemalloc.start()
    assert all(map(feed.feed, [piece] * 100))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(piece)
    assert feed.feed("1]")
    assert feed.finish()


def test_a_whole_file_is_one_sentence(tmp_path, capsys, monkeypatch):
    def parse(*options):
        status = main(["parse", str(JSON), str(path), "--whole", *options])
        return status, *capsys.readouterr()

    path = tmp_path / "a.json"
    path.write_bytes(b'\xef\xbb\xbf[\r\n"a"]\r\n')
    assert parse() == (0, f"accept: {path}\n", "")
    assert parse("--capture", "string") == (0, f'accept: {path}\n  string [3:6]: "a"\n', "")
    path.write_bytes(b"[1,\n 2,\n  ]\n")
    assert json.loads(parse("--json")[1])["rejection"]["position"] == 10
    assert parse()[1].startswith(f"reject: {path}\n  {path}:3:3: token 11 is ")
    assert parse("--jsonl")[0] == 2
    monkeypatch.setattr(parse_whole, "MAX_LINE_BYTES", 5)
    assert parse()[0] == 1
    assert "limit of 5 bytes" in parse("--count")[2]


def test_a_fault_that_cannot_be_placed_is_not_put_on_the_first_line(command, tmp_path):
    path = tmp_path / "words"
    path.write_text("noun\nverb\nverb\n")
    out = command("parse", EXAMPLES / "selman_hirst.cfg", path, "--whole")[1]
    assert out.startswith(f"reject: {path}\n  token 3 is ")
