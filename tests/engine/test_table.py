"""The compiled table against the general parser, and when it is chosen."""

import json
import random
import sys
from array import array
from concurrent.futures import ThreadPoolExecutor
from itertools import compress, product
from pathlib import Path

import numpy as np
import pytest

from benchmarks import workloads
from parsegate.cli import main
from parsegate.parser import Parser, load, loads
from pysim.engine import Recogniser, choice, tables
from pysim.engine.table import batches, rows
from pysim.engine.table.lists import joined
from pysim.engine.tables import tables_for
from pysim.engine.threads import in_threads
from pysim.errors import ParsegateError
from pysim.grammar.captures import rule_paths
from pysim.grammar.sampling import Sampler
from pysim.grammar.sentences import BytePositions, encode, text_bytes
from pysim.text.decoding import is_utf8
from pysim.wire.protocol import Status

JSON = Path(__file__).parents[2] / "examples/json.abnf"
LANGUAGES = [JSON, *sorted(Path(__file__).parents[1].glob("arch/languages/*.gbnf"))]


def machine_of(parser):
    return tables_for(parser.grammar).machine(choice.MOST_BYTES_BEFORE_TABLE)


def general(parser, texts):
    return [Recogniser(parser.grammar).accepts(BytePositions(text)) for text in texts]


def assert_same_stop(parser, text):
    cursor = machine_of(parser).cursor()
    found = (cursor.feed(text), cursor.expected, cursor.could_end)
    assert found == Recogniser(parser.grammar).stop(BytePositions(text)), text


def mutated(rng, text):
    at = rng.randrange(len(text))
    return text[:at] + bytes([rng.randrange(256)])[: rng.randint(0, 1)] + text[at + 1 :]


def documents(count):
    rng = random.Random(0)

    def value(depth):
        if depth and rng.random() < 0.7:
            return rng.choice([list, lambda v: dict(enumerate(v))])(
                [value(depth - 1)] * rng.randint(1, 2)
            )
        return rng.choice([12, None, "".join(rng.choices("ab é日😀", k=rng.randrange(9)))])

    texts = (json.dumps(value(6), ensure_ascii=False).encode() for _ in range(count))
    return [mutated(rng, text) if rng.random() < 0.3 else text for text in texts]


@pytest.mark.parametrize("path", LANGUAGES, ids=lambda path: path.stem)
def test_the_table_stops_where_the_general_parser_does(path):
    parser = load(path)
    sampler = Sampler(parser.grammar, 40, 0)
    texts = [bytes(sampler.sentence()) for _ in range(20)]
    texts += [bytes(sampler.mutate(list(text))) for text in texts]
    for held in (1, 2, 4):
        machine_of(parser).table = rows.Table(machine_of(parser).table.tagged, held)
        for text in texts:
            assert_same_stop(parser, text)


def test_a_push_that_leads_back_to_its_own_row_is_no_run():
    parser = loads(
        's = ")" any [u t]\nt = "(" t ")" / "a"\nu = any *%x00-61\nany = %x20-7e', "abnf"
    )
    for text in product(b"()ab", repeat=5):
        assert_same_stop(parser, b")" + bytes(text))


def test_skipping_finds_every_fault_in_utf8_at_every_place():
    parser = load(JSON)
    edges = [0x1F, 0x22, 0x41, 0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0, 0xC1, 0xC2, 0xDF]
    edges += [0xE0, 0xE1, 0xED, 0xEF, 0xF0, 0xF1, 0xF4, 0xF5, 0xFF]
    rng = random.Random(0)
    for first in edges:
        for second in edges:
            for tail in (b"", b"\x80", b"\xbf\xbf"):
                before = "é".encode() * rng.randrange(20) + b"a" * rng.randrange(3)
                text = b'"' + before + bytes([first, second]) + tail + "日".encode() * 20 + b'"'
                assert_same_stop(parser, text)


@pytest.mark.parametrize("threads", [1, 3])
def test_batches_of_every_form_equal_the_general_parser(threads, monkeypatch):
    monkeypatch.setattr(batches, "PART_BYTES", 70_000)
    parser, texts = load(JSON, threads=threads), documents(1200)
    expected = general(parser, texts)
    assert 0.7 < sum(expected) / len(texts) < 0.9
    assert machine_of(parser)
    assert parser.accepts_many(texts) == expected
    lines = [text for text in texts if not set(text) & set(b"\0\n\r")] + [b""]
    expected = general(parser, lines)
    for _ in range(2):  # the second time, the lanes have their rows
        assert parser.accepts_many(lines) == expected
        assert parser.accepts_lines(b"\n".join(lines) + b"\n") == expected
    assert parser.accepts_lines(b"\r\n".join(lines[:-1])) == expected[:-1]
    odd = ['"é"', "\ud800", "1\0", b"1", [[0x31, 0x61]], encode(parser.grammar.alphabet, "[")]
    assert parser.accepts_many(odd * 10) == [True, False, False, True, True, False] * 10
    assert parser.accepts_many(odd[:3] * 20) == [True, False, False] * 20


@pytest.mark.parametrize(
    "texts",
    [
        ["ab", "", "c\0"],
        [b"ab", b"", b"\xff"],
        ["a", "é", "\ud800"],
        ["a" * 7, "b" * 7, "c" * 8],
        [b"a", bytearray(b"b"), b"c"],
        ("a", "b", "c"),
    ],
    ids=["ascii", "bytes", "other text", "no room", "bytearray", "tuple"],
)
def test_joining_gives_each_sentences_bytes_and_a_nul(texts):
    data = [text_bytes(text) if isinstance(text, str) else bytes(text) for text in texts]
    for part in (range(3), range(1, 3), range(1, 2)):
        assert joined(texts, part, 12).tobytes() == b"".join(data[i] + b"\0" for i in part)
    for odd in (None, 5, memoryview(b"a"), b"a" if isinstance(texts[0], str) else "a"):
        with pytest.raises(TypeError):
            joined([texts[0], odd], range(2), 12)


@pytest.mark.parametrize("has_table", [False, True])
def test_a_batch_takes_no_arrays_memory_for_its_bytes(has_table):
    class Overstated(bytes):
        def __len__(self):
            return 5000

    parser = load(JSON)
    assert not has_table or machine_of(parser)
    assert parser.accepts_many([b"1", array("i", b"1\0\0\0"), memoryview(b"2")]) == [True] * 3
    assert parser.accepts_many([Overstated(b"1\0"), Overstated(b"1"), b"1"]) == [False, True, True]
    with pytest.raises(ParsegateError, match="text, bytes or a list"):
        parser.accepts_many([np.array([49, 50]), b"1"])


def test_a_batch_leaves_no_utf8_copy_in_a_document():
    parser, text = load(JSON), '"' + "é" * 1000 + '"'
    size = sys.getsizeof(text)
    assert machine_of(parser) and parser.accepts_many([text]) == [True]
    assert sys.getsizeof(text) == size


def test_the_table_is_right_after_an_interrupt_in_learning(monkeypatch):
    def interrupt(*args):
        raise KeyboardInterrupt

    parser, texts = load(JSON), documents(20)
    machine = machine_of(parser)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(type(machine.table.tagged), "final_flags", interrupt)
        machine.accepts(b"[1]")
    assert machine.accepts(b"1") and not machine.accepts(b"[")
    assert list(map(machine.accepts, texts)) == general(parser, texts)


def test_the_length_limit_holds_in_a_batch():
    parser = load(JSON, max_len=3)
    assert machine_of(parser)
    expected = [Status.ACCEPT, Status.TOO_LONG, Status.REJECT, Status.TOO_LONG] * 20
    assert list(parser.statuses(["[1]", "[11]", "[1", '"é"'] * 20)) == expected


def test_a_sentence_that_is_too_long_is_not_read():
    parser, texts = load(JSON, max_len=5), [b"[" * 251_000, b"[1]", b"[22222]", b"3"]
    assert machine_of(parser)
    expected = [False, True, False, True]
    assert parser.accepts_many(texts) == parser.accepts_lines(b"\n".join(texts)) == expected
    assert parser.capture(texts, "number").spans.tolist() == [[1, 0, 1, 1], [3, 0, 0, 1]]


def test_after_an_interrupt_no_thread_begins_another_part(monkeypatch):
    class LatePool(ThreadPoolExecutor):
        """Its work starts only when the caller waits for it."""

        def submit(self, work, *args):
            self.shutdown = lambda wait: work(*args)

    def job(part):
        begun.append(part)
        if part == 0:
            raise KeyboardInterrupt

    begun = []
    monkeypatch.setattr("pysim.engine.threads.ThreadPoolExecutor", LatePool)
    with pytest.raises(KeyboardInterrupt):
        list(in_threads(job, range(100), 2))
    assert begun == [0]


def test_a_full_table_is_dropped_in_mid_sentence_and_among_threads(monkeypatch):
    monkeypatch.setattr(rows, "MAX_ROWS", 10)
    parser, texts = load(JSON), documents(60)
    machine = machine_of(parser)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(machine.accepts, texts)) == general(parser, texts)
    assert machine.overflowed


def test_nesting_has_the_general_parsers_limit():
    machine = machine_of(load(JSON))
    assert machine.accepts(b'[{"a":' * 50_000 + b"1" + b"}]" * 50_000)
    assert not machine.accepts(b'[{"a":' * 50_000 + b"1" + b"}]" * 49_999 + b"]}")
    with pytest.raises(ParsegateError, match="250,000 rules deep"):
        machine.accepts(b"[" * 251_000)


def test_the_table_waits_for_enough_bytes_and_a_grammar_that_has_one():
    parser, text = load(JSON), " " * 350_000 + "1"
    for waits in (True, True, False):
        assert parser.accepts(text)
        assert tables_for(parser.grammar).awaits_table == waits
    assert machine_of(loads('root ::= "a" root "a" | "b" root "b" | ""', "gbnf")) is None
    assert machine_of(loads(workloads.ARITHMETIC)) is None


def test_a_file_of_known_size_gets_the_table_at_once_or_counts_only_as_it_is_read():
    tables = tables_for(grammar := load(JSON).grammar)
    for _ in range(2):
        tables.expect(choice.bytes_before_table(grammar) - 1)
    assert tables.awaits_table
    tables.expect(choice.bytes_before_table(grammar))
    assert tables.machine(0)


@pytest.mark.parametrize("in_pieces", [False, True])
def test_deep_nesting_goes_to_the_table_in_mid_sentence(in_pieces, monkeypatch):
    monkeypatch.setattr(choice, "BYTES_TO_LOAD", 1_000_000)
    parser, text = Parser(load(JSON).grammar, one_off=True), "[" * 20_000 + "]" * 20_000
    feed = parser.begin()
    assert feed.feed(text) and feed.finish() if in_pieces else parser.accepts(text)
    assert not tables_for(parser.grammar).awaits_table
    assert tables_for(parser.grammar).automaton.work < 300_000


@pytest.mark.parametrize(
    "rules", [["string"], ["member/string", "number", "object/array/number", "document"]]
)
def test_one_pass_finds_the_fields_of_all_parses(rules, monkeypatch):
    monkeypatch.setattr(batches, "PART_BYTES", 5000)
    parser, texts = load(JSON, max_len=400), [*documents(150), b"12", b'"%s"' % ("é".encode() * 99)]
    expected = [parser.parse(text).fields_of(*rules) for text in texts]
    assert list(parser.capture(texts[:5], *rules)) == expected[:5]
    paths = rule_paths(parser.grammar, rules)
    assert not tables_for(parser.grammar).machine(0, paths)
    assert tables_for(parser.grammar).machine(choice.MOST_BYTES_BEFORE_TABLE, paths)
    captures = parser.capture(iter(texts), *rules)
    assert list(captures) == expected
    assert [captures[index] for index in range(-len(texts), 0)] == expected
    assert captures.texts == [slot.text for slots in expected for slot in slots]
    for kept in (bytes.isascii, is_utf8):  # text is cut where it stands, or else encoded
        decoded = [text.decode() for text in texts if kept(text)]
        assert list(parser.capture(decoded, *rules)) == list(compress(expected, map(kept, texts)))
    assert captures.accepted == list(map(parser.accepts, texts))
    assert len(captures.spans) == sum(map(len, expected)) > 100
    assert [parser.parse(text).fields_of(*rules) for text in texts] == expected


@pytest.mark.parametrize("options", [[], ["--json"], ["--brief"], ["--json", "--brief"]])
def test_the_command_prints_the_same_fields_from_the_table(options, tmp_path, capsys, monkeypatch):
    path = tmp_path / "lines"
    path.write_bytes(b"\n".join([*documents(30), b"", b'["\\t",\t1]']))
    outputs = []
    for size in (10**9, 0):
        monkeypatch.setattr(tables, "bytes_before_table", lambda _, size=size: size)
        rules = ["--capture", "string", "--capture", "number"]
        assert main(["parse", str(JSON), str(path), *rules, *options]) == 1
        outputs.append(capsys.readouterr().out)
    assert outputs[0] == outputs[1]
    assert outputs[0].count("number") > 10
