"""The Python API, and the agreement of its batch forms with its single ones."""

import gc
import itertools
import random
import weakref
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numba
import pytest

from benchmarks import workloads
from parsegate.parser import load, loads
from pysim.engine import automaton, choice, jit
from pysim.engine.tables import tables_for
from pysim.errors import ParsegateError
from pysim.grammar.sentences import encode
from pysim.results.rejection import Rejection
from pysim.results.result import Result, Slot
from pysim.wire.protocol import Status

SELMAN_HIRST = Path(__file__).parents[2] / "examples/selman_hirst.cfg"


@pytest.mark.parametrize(
    ("sentence", "status"),
    [
        ("noun verb", Status.ACCEPT),
        (b" noun\tverb\n", Status.ACCEPT),
        ("noun\N{NO-BREAK SPACE}verb", Status.ACCEPT),
        ("", Status.REJECT),
        ("verb verb", Status.REJECT),
        ("verb verb what", Status.UNKNOWN_TOKEN),
        ("noun verb det what", Status.TOO_LONG),
        (["noun", ["what", "verb"]], Status.ACCEPT),
        (["noun", ["what", "who"]], Status.UNKNOWN_TOKEN),
    ],
)
def test_statuses(sentence, status):
    parser = load(SELMAN_HIRST, max_len=3)
    assert parser.parse(sentence).status is status
    assert parser.accepts(sentence) == bool(parser.count(sentence)) == (status is Status.ACCEPT)
    assert list(parser.statuses([sentence] * 100)) == [status] * 100


def test_the_empty_sentence_is_legal():
    result = loads("S -> | 'a' S").parse("")
    assert (result.parses, str(result.tree)) == (1, "(S )")


def test_a_rejection_names_the_place_and_the_choices():
    result = load(SELMAN_HIRST).parse("det noun det")
    assert result.rejection == Rejection(2, "det", ("prep", "verb"), False)
    assert result.reason == 'token 3 is "det"; expected "prep" or "verb"'
    number = loads('root ::= [0-9]+ ("." [0-9]+)?', "gbnf")
    assert number.parse("12\xff").rejection == Rejection(2, "\\xc3", (".", "0-9"), True)
    assert number.parse("1.").reason == 'the input ends too soon; expected "0" to "9"'
    assert loads("S -> 'a' S").parse("a").reason == "the grammar has no sentences"


def test_unknown_words_are_named():
    result = load(SELMAN_HIRST).parse("cat verb dog cat")
    assert result.reason == 'unknown words "cat", "dog"'
    assert result.to_json(count=True) == {
        "status": "unknown-token",
        "parses": 0,
        "unknown": ["cat", "dog"],
    }


def test_spans_of_named_rules():
    result = load(SELMAN_HIRST).parse("noun verb noun prep noun")
    assert result.spans_of("PP") == [Slot("PP", 3, 2, "prep noun")]
    assert [slot[1:3] for slot in result.spans_of("NP")] == [(0, 1), (2, 3), (2, 1), (4, 1)]
    with pytest.raises(ParsegateError, match="no rule 'NPP'; did you mean"):
        result.spans_of("NPP")


def test_a_cores_own_spans_and_slots_are_what_is_shown():
    grammar = load(SELMAN_HIRST).grammar
    result = Result(
        grammar, "verb", Status.ACCEPT, spans=[], slots=[(grammar.start, 0, 1)], cycles=9
    )
    assert result.to_json(count=True) == {
        "status": "accept",
        "parses": 0,
        "slots": [{"rule": "S", "start": 0, "length": 1, "text": "verb"}],
        "cycles": 9,
    }


@pytest.mark.parametrize("max_len", [None, 4])
@pytest.mark.parametrize("threads", [1, 3])
def test_the_bulk_tokeniser_reads_awkward_text_as_the_plain_one_does(max_len, threads):
    known = [
        "a",
        "1234567",
        "12345678",
        "123456789",
        "1234567812345678",
        "café",
        "éééééé",
        "x\x01y",
    ]
    parser = loads(
        "S -> | W S W\nW -> " + " | ".join(f"'{word}'" for word in [*known, "new york"]),
        max_len=max_len,
        threads=threads,
    )
    odd = ["b", "123456781", "12345678123456789", "cafe\u0301", "ééééée\u0301", "é", "\0", "\x1c"]
    odd += ["new york", "\ud800", "unknownlongword\u3000a"]
    rng = random.Random(0)
    spaces = [" "] * 20 + ["\t", "  ", "\r", "\f", "\u3000", ""]
    sentences = [
        "".join(w + rng.choice(spaces) for w in rng.choices(known * 6 + odd, k=rng.randint(0, 6)))
        for _ in range(6000)
    ]
    sentences += ["a " * 200, "a " * 201]
    lists = [["a", "new york"], ["a", "a"], [["a", "b"], "a"], "a\na", b"a", b"caf\xe9 a"]
    encoded = [encode(parser.grammar.alphabet, each) for each in lists]
    for batch in (sentences, ["a\na", *sentences[:100]], (lists + encoded) * 10):
        plain = [s if s in encoded else encode(parser.grammar.alphabet, s) for s in batch]
        expected = [parser.parse(sentence).status for sentence in plain]
        assert len(set(expected)) >= 3 or batch is not sentences
        assert list(parser.statuses(batch)) == expected
        assert [parser.parse(sentence).status for sentence in batch] == expected


def test_bytes_go_to_the_network_when_the_automaton_keeps_missing(monkeypatch):
    monkeypatch.setattr(choice, "WORK_BEFORE_SWITCH", 100)
    monkeypatch.setattr(choice, "WORK_BEFORE_BATCH", 100)
    parser = loads(r'root ::= "a" root "a" | "b" root "b" | "c" root "c" | [abc\n]', "gbnf")
    rng = random.Random(0)
    words = [workloads.palindrome(rng, rng.randrange(1, 64)) for _ in range(2000)]
    texts = [text.replace(" ", "") for text in workloads.with_mistakes(rng, words)]
    texts += ["a\na", "a\nb"]
    expected = [text == text[::-1] for text in texts]
    assert parser.accepts_many(texts) == parser.accepts_many(texts[:-2]) + expected[-2:] == expected
    assert list(map(parser.accepts, texts)) == expected
    assert tables_for(parser.grammar).automaton.work < 200_000


def test_threads_may_share_a_parser(monkeypatch):
    monkeypatch.setattr(automaton, "MAX_STORED_ITEMS", 50)
    parser, rng = loads(workloads.PALINDROMES), random.Random(0)
    texts = workloads.with_mistakes(rng, [workloads.palindrome(rng, 71) for _ in range(200)])
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(parser.accepts, texts)) == [text == text[::-1] for text in texts]


def test_tables_last_as_long_as_their_parser():
    parsers = [loads("S -> 'a'") for _ in range(10)]
    first = [weakref.ref(tables_for(parser.grammar)) for parser in parsers]
    assert [tables_for(parser.grammar) for parser in parsers] == [each() for each in first]
    del parsers
    gc.collect()
    assert first[0]() is None


def test_batches_are_lazy_and_keep_their_order():
    parser = load(SELMAN_HIRST)
    endless = itertools.cycle(["verb", "noun", "what"])
    found = list(itertools.islice(parser.statuses(endless), 60_000))
    assert found == [Status.ACCEPT, Status.REJECT, Status.UNKNOWN_TOKEN] * 20_000
    assert next(parser.parse_many(itertools.repeat("verb"))).parses == 1
    assert parser.accepts_many([]) == []


def test_mistaken_arguments_are_named():
    parser = load(SELMAN_HIRST)
    with pytest.raises(ParsegateError, match="put it in a list"):
        parser.accepts_many("noun verb")
    with pytest.raises(ParsegateError, match="a sentence is text"):
        parser.accepts_many(iter(["verb", None]))
    with pytest.raises(ParsegateError, match="max_len"):
        parser.scan("verb")


def test_scan_takes_text_or_pieces():
    parser = load(SELMAN_HIRST)
    assert list(parser.scan("noun verb what verb", 5)) == [(2, 2), (4, 1)]
    assert list(parser.scan(["noun\n", "verb what\n", "verb"], 5)) == [(2, 2), (4, 1)]


def test_kernels_compile_where_no_cache_can_be_written(monkeypatch):
    monkeypatch.setattr(numba.core.caching.CacheImpl, "_locator_classes", [])
    assert jit.kernel(lambda x: x + 1)(1) == 2


def test_kernels_compile_again_where_the_cache_names_a_type_that_is_gone(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    for name in ("Old", "New"):
        pair = namedtuple(name, "left right", module=__name__)
        with monkeypatch.context() as version:
            version.setitem(globals(), name, pair)
            assert jit.kernel(lambda given: given.left + given.right)(pair(1, 2)) == 3


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_kernels_compile_again_where_the_cache_is_damaged(suffix, tmp_path, monkeypatch):
    def add_one(x):
        return x + 1

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    jit.kernel(add_one)(1)
    (path,) = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(path.read_bytes()[:40])
    assert jit.kernel(add_one)(1) == 2
    assert (again := jit.kernel(add_one))(1) == 2 and again.stats.cache_hits


def test_kernels_run_where_the_caches_disk_is_full(tmp_path, monkeypatch):
    def refuse(*args):
        raise OSError("No space left on device")

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(numba.core.caching.IndexDataCacheFile, "_open_for_write", refuse)
    assert jit.kernel(lambda x: x + 1)(1) == 2
