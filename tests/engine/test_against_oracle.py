"""Every method of the software parser against the oracle, on seeded random grammars."""

import itertools
import math
import random

import nltk
import numpy as np
import pytest

from pysim.engine import (
    Recogniser,
    Scanner,
    automaton,
    batch,
    chart,
    choice,
    longest_matches,
    sparse,
)
from pysim.engine.tables import tables_for
from pysim.forest import Forest
from pysim.grammar import analysis
from pysim.grammar.readers import grammar_from_text
from tests.oracle import Oracle
from tests.random_grammars import random_grammar, random_sentences

SEEDS = range(200)


def numbered(grammar, words):
    numbers = grammar.alphabet.numbers
    return [[numbers[w] for w in ([each] if isinstance(each, str) else each)] for each in words]


def named(grammar, spans):
    return {(grammar.symbols[s].name, *where) for s, *where in spans if not grammar.is_terminal(s)}


def case(seed):
    text = random_grammar(seed)
    return text, grammar_from_text(text), Oracle(text)


def test_random_grammars_give_every_kind_of_answer():
    counts = [
        Oracle(text).count(sentence)
        for text in map(random_grammar, range(40))
        for sentence in random_sentences(text)
    ]
    assert counts.count(0) > 100
    assert counts.count(1) > 50
    assert counts.count(math.inf) > 20
    assert sum(1 < count < math.inf for count in counts) > 20


@pytest.mark.parametrize("seed", SEEDS)
def test_verdicts_counts_spans_and_trees_equal_the_oracles(seed):
    text, grammar, oracle = case(seed)
    recogniser = Recogniser(grammar)
    outside = nltk.BottomUpChartParser(nltk.CFG.fromstring(text))
    for words in random_sentences(text, seed, count=8):
        sentence, count = numbered(grammar, words), oracle.count(words)
        forest = Forest(grammar, sentence)
        assert recogniser.accepts(sentence) == bool(forest) == (count > 0)
        whole = outside.chart_parse(words).select(start=0, end=len(words), is_complete=True)
        assert any(edge.lhs() == outside.grammar().start() for edge in whole) == (count > 0)
        assert forest.count == count
        spans = forest.spans
        assert named(grammar, spans) == oracle.spans(words)
        assert Forest(grammar, sentence, spans).count == count
        trees = list(forest.trees(50))
        assert len(set(map(str, trees))) == min(count, 50)
        assert all(tree.leaves() == words for tree in trees)
        if count <= 50:
            assert set(map(str, trees)) == set(oracle.trees(words))


@pytest.mark.parametrize("seed", SEEDS[:60])
def test_alternatives_at_a_position(seed):
    text, grammar, oracle = case(seed)
    rng = random.Random(seed)
    for words in random_sentences(text, seed, count=4, max_len=4):
        choices = [[word, rng.choice(oracle.words)] for word in words]
        sentence, count = numbered(grammar, choices), oracle.count(choices)
        assert Recogniser(grammar).accepts(sentence) == (count > 0)
        assert Forest(grammar, sentence).count == count


@pytest.mark.parametrize("seed", SEEDS)
def test_the_three_methods_agree_on_longer_sentences(seed):
    text, grammar, _ = case(seed)
    sentences = [numbered(grammar, w) for w in random_sentences(text, count=20, max_len=14)]
    lengths = np.array([len(sentence) for sentence in sentences], np.int64)
    tokens = np.array([token for sentence in sentences for (token,) in sentence], np.uint32)
    verdicts = tables_for(grammar).batch.accepts(tokens, lengths.cumsum() - lengths, lengths)
    assert verdicts.tolist() == [Recogniser(grammar).accepts(sentence) for sentence in sentences]
    assert verdicts.tolist() == [bool(Forest(grammar, sentence)) for sentence in sentences]
    for sentence, verdict in zip(sentences, verdicts, strict=True):
        if sentence:
            assert tables_for(grammar).batch.accepts_one([t for (t,) in sentence]) == verdict


@pytest.mark.parametrize("seed", SEEDS)
def test_shortcuts_change_no_forest(seed, monkeypatch):
    text, grammar, _ = case(seed)
    for words in random_sentences(text, seed, max_len=12):
        found = set()
        for length in (0, 3, math.inf):
            monkeypatch.setattr(chart, "SHORTCUT_LENGTH", length)
            forest = Forest(grammar, numbered(grammar, words))
            found.add((forest.count, forest.spans, str(forest.best)))
        assert len(found) == 1


@pytest.mark.parametrize("seed", SEEDS[:60])
def test_a_rejection_stops_where_no_sentence_goes_on(seed):
    """With a wildcard after it, a prefix is possible if some length of the rest is accepted."""
    text, grammar, oracle = case(seed)
    recogniser, anything = Recogniser(grammar), list(range(grammar.alphabet.size))

    def possible(prefix):
        return any(Forest(grammar, prefix + [anything] * rest) for rest in range(40))

    for words in random_sentences(text, seed, count=2, max_len=3):
        sentence = numbered(grammar, words)
        length, expected, could_end = recogniser.stop(sentence)
        prefix = sentence[:length]
        assert expected == {token for token in anything if possible([*prefix, [token]])}
        assert could_end == oracle.accepts(words[:length])
        assert length == len(words) or sentence[length][0] not in expected


@pytest.mark.parametrize("seed", SEEDS[:60])
@pytest.mark.parametrize("work_before_batch", [-1, 30, math.inf])
def test_scan_equals_the_oracle_however_the_stream_is_cut(seed, work_before_batch, monkeypatch):
    monkeypatch.setattr(choice, "WORK_BEFORE_SCAN", work_before_batch)
    text, grammar, oracle = case(seed)
    rng = random.Random(seed)
    words = list(itertools.chain(*random_sentences(text, seed, count=5), ["?"]))
    words += words[:4]
    tokens = [grammar.alphabet.numbers.get(word, grammar.alphabet.size) for word in words]
    max_len = rng.randint(1, 6)
    expected = oracle.longest_matches(words, max_len)
    assert list(longest_matches(grammar, tokens, max_len)) == expected
    scanner, step = Scanner(grammar, max_len), rng.randint(1, 7)
    pieces = [scanner.feed(tokens[at : at + step]) for at in range(0, len(tokens), step)]
    assert list(itertools.chain(*pieces)) == expected


def test_both_scanners_agree_on_a_long_stream(monkeypatch):
    grammar = grammar_from_text("S -> 'a' S 'a' | 'b' S 'b' | 'a' 'b' 'a'")
    tokens = random.Random(0).choices([0, 1], k=100_000)
    found = []
    for work in (-1, math.inf):
        monkeypatch.setattr(choice, "WORK_BEFORE_SCAN", work)
        found.append(list(longest_matches(grammar, tokens, 7)))
    assert found[0] == found[1]
    assert {length for _, length in found[0]} == {3, 5, 7}


@pytest.mark.parametrize("seed", SEEDS[:24])
def test_long_matches_are_found_by_every_way_of_scanning(seed, monkeypatch):
    """A short limit first, and then the full one, the sparse kernel, or the automaton again."""
    text, grammar, _ = case(seed)
    rng = random.Random(seed)
    words = rng.choices(
        random_sentences(text, seed, count=8, max_len=10) + [["?"]] * (seed % 2), k=60
    )
    tokens = [
        grammar.alphabet.numbers.get(w, grammar.alphabet.size) for w in itertools.chain(*words)
    ]
    max_len = rng.choice([9, 64, 70, 130] if seed % 3 else [9])
    tables = tables_for(grammar)
    found, _ = tables.batch.longest_matches(tokens, max_len)
    expected = [(end, length) for end, length in enumerate(found.tolist(), 1) if length]
    tables.scan_pays, tables.scan_work = True, 10**9
    monkeypatch.setattr(choice, "FIRST_SCAN_LIMIT", 6)
    monkeypatch.setattr(batch.BatchEngine, "can_scan", lambda _, limit: limit < 7 or seed % 4 == 1)
    monkeypatch.setattr(sparse, "MIN_RING_WORDS", 8)
    monkeypatch.setattr(sparse, "MAX_RING_WORDS", 1 << 20 if seed % 3 else 64)
    scanner = Scanner(grammar, max_len)
    pieces = [scanner.feed(tokens[at : at + 11]) for at in range(0, len(tokens), 11)]
    assert list(itertools.chain(*pieces)) == expected


def test_a_scan_may_leave_the_sparse_kernel_and_return(monkeypatch):
    grammar = grammar_from_text('s = "(" *s ")"', "abnf")
    monkeypatch.setattr(batch.BatchEngine, "can_scan", lambda *_: False)
    monkeypatch.setattr(Scanner, "_steps_per_token", lambda _: 1000)
    scanner, found = Scanner(grammar, 9), []
    for piece, pays in [(b"((", True), (b")", False), (b")", True)]:
        monkeypatch.setattr(scanner, "_kernels_pay", lambda _, pays=pays: pays)
        found += scanner.feed(piece)
    assert found == [(3, 2), (4, 4)]


@pytest.mark.parametrize(
    "text",
    [
        's = "a" s "u" / "u" s "a" / "g" s "c" / "gc" 3*ALPHA "gc"',
        's = "a" 62ALPHA t / "c" 63ALPHA t "u"\nt = "g" / ("a" / "c" / "u") t',
        's = ("a" / "cg") s / 2("g" / "u") *("a" / "c") ["u" s]',
    ],
)
def test_shifts_equal_the_network_and_take_few_steps(text):
    engine = tables_for(grammar_from_text(text + "\n", "abnf")).batch
    tokens = random.Random(0).choices(b"acgu", k=3000)
    for max_len in (63, 64, 65, 200):
        expected, _ = engine.longest_matches(tokens, max_len)
        found = sparse.SparseScanner(engine.joins, max_len, 10**6).longest([], tokens)
        assert found.tolist() == expected.tolist()
    assert expected.any()
    assert sparse.SparseScanner(engine.joins, 2048, 500).longest([], tokens * 3) is not None


@pytest.mark.parametrize("seed", SEEDS[:30])
def test_forgetting_in_mid_sentence_changes_no_verdict(seed, monkeypatch):
    monkeypatch.setattr(automaton, "MAX_STORED_ITEMS", 20)
    text, grammar, oracle = case(seed)
    for words in random_sentences(text, seed):
        assert Recogniser(grammar).accepts(numbered(grammar, words)) == oracle.accepts(words)


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        ("S -> 'a' S | 'a'", "a"),
        ("S -> S 'a' | 'a'", "a"),
        ("S -> S S | 'a'", "a"),
        ("S -> S '+' S | S '*' S | 'a'", "+ a * a"),
        ("S -> 'a' | 'a' S W\nW -> | 'w' W", "a"),
        ("S -> 'a' | 'a' S | 'a' S 'else' S", "a"),
    ],
)
def test_the_automatons_work_is_linear(text, unit):
    def work(repeats):
        grammar = grammar_from_text(text)
        assert Recogniser(grammar).accepts(numbered(grammar, ["a", *unit.split() * repeats]))
        return tables_for(grammar).automaton.work

    assert work(1000) <= 11 * work(100)


@pytest.mark.parametrize("sweeps", [1, 12])
def test_sweeps_find_the_symbols_that_have_a_shortest_sentence(sweeps, monkeypatch):
    monkeypatch.setattr(analysis, "_SWEEPS", sweeps)
    for seed in SEEDS:
        grammar = grammar_from_text(case(seed)[0] + "\nDead -> Dead 'a'")
        assert analysis.productive(grammar) == analysis.shortest_lengths(grammar).keys()
