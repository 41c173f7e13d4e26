"""Grammars and checks that the tests of the network and its cores share."""

from pathlib import Path

import nltk

import parsegate
from rtl_gen.sim.exchange import simulate
from tests.oracle import Oracle
from tests.random_grammars import random_grammar, random_sentences

EXAMPLES = Path(__file__).parents[2] / "examples"
SELMAN_HIRST = EXAMPLES / "selman_hirst.cfg"
ARITHMETIC = EXAMPLES / "arithmetic.cfg"
BRACKETS = EXAMPLES / "brackets.cfg"
MAX_LEN = 6


def assert_equals_golden(design, requests, engine="amaranth"):
    """Returns the exchanges."""
    exchanges = list(simulate(design, requests, engine, back_to_back=True))
    respond = design.golden()
    for request, exchange in zip(requests, exchanges, strict=True):
        assert exchange.response == list(respond(request)), design.describe(request)
    return exchanges


def nltk_accepts(text, words):
    grammar = nltk.CFG.fromstring(text)
    chart = nltk.BottomUpChartParser(grammar).chart_parse(words)
    edges = chart.select(start=0, end=len(words), lhs=grammar.start(), is_complete=True)
    return any(True for _ in edges)


def check_models(seed):
    """The oracle, NLTK and the network's golden model agree on a random grammar."""
    text = random_grammar(seed)
    oracle, parser = Oracle(text), parsegate.loads(text)
    sentences = random_sentences(text, seed, max_len=MAX_LEN)
    results = parsegate.simulate(parser, sentences, engine="model", arch="network", max_len=MAX_LEN)
    for words, result in zip(sentences, results, strict=True):
        assert bool(result) == oracle.accepts(words) == nltk_accepts(text, words), (text, words)
        assert_same_forest(result, oracle, words)
    return len(sentences)


def check_cores(seed):
    """Both cores, simulated, agree with the oracle on a random grammar."""
    text = random_grammar(seed)
    oracle, parser = Oracle(text), parsegate.loads(text)
    sentences = random_sentences(text, seed, max_len=MAX_LEN)
    # Each sentence again with a second choice at every position.
    sentences += [list(map(list, zip(s, reversed(s), strict=True))) for s in sentences[:4]]
    for options in ({"arch": "network"}, {"arch": "stream"}, {"optimise": False}):
        results = parsegate.simulate(parser, sentences, max_len=MAX_LEN, **options)
        for words, result in zip(sentences, results, strict=True):
            assert bool(result) == oracle.accepts(words), (text, words, options)
            if options.get("arch") == "network":
                assert_same_forest(result, oracle, words)
    return len(sentences)


def assert_same_forest(result, oracle, words):
    names = [result.grammar.symbols[symbol].name for symbol in result.grammar.nonterminals]
    spans = {(slot.rule, slot.start, slot.length) for slot in result.spans_of(*names)}
    assert spans == oracle.spans(words)
    if all(isinstance(word, str) for word in words):
        assert result.parses == oracle.count(words)
