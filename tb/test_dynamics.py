"""The cores that disambiguate, find near misses and learn, against the fixed-point model."""

import random

import numpy as np
import pytest

from parsegate import Status, dynamics, learn, load, settle, trace
from pysim.arch.dynamic.settling import Settling
from pysim.arch.dynamic.templates import Command, command
from pysim.grammar.sentences import encode
from pysim.grammar.writer import grammar_to_text
from pysim.wire.protocol import status_of
from pysim.wire.requests import request_for
from rtl_gen.arch.dynamic.design import DynamicDesign
from rtl_gen.arch.dynamic.probe import watch_potentials
from rtl_gen.sim.exchange import simulate
from rtl_gen.sim.verify import run_bench
from tests.dynamics.support import SECTION_5_2, SELMAN_HIRST, TWO_GAPS, all_sentences, grammar_of
from tests.oracle import Oracle
from tests.random_grammars import random_grammar, random_sentences

MODES = [
    {"disambiguate": True},
    {"disambiguate": True, "inhibition": "ranked"},
    {"near_miss": True},
    {"near_miss": True, "inhibition": "mutual", "cutoff": 1.5},
]


def assert_same_at_every_clock(grammar, sentence, engine, **options):
    model, hardware = (trace(grammar, sentence, engine=e, **options) for e in ("model", engine))
    assert hardware.stable_after == model.stable_after
    for step in range(1, model.stable_after + 2):
        assert np.array_equal(hardware.history.at(step), model.history.at(step)), step


def assert_same_responses(design, requests):
    responses = [each.response for each in simulate(design, requests, "amaranth")]
    assert responses == list(map(design.golden(), requests))
    return responses


@pytest.mark.parametrize("engine", ["amaranth", "icarus"])
def test_table_3_and_a_contest_at_every_clock(engine):
    assert_same_at_every_clock(SELMAN_HIRST, "det det noun verb noun", engine, near_miss=True)
    pairs = grammar_of("S -> S S | S S S | 'a'")
    assert_same_at_every_clock(pairs, "a a a a a", engine, disambiguate=True, max_len=6)


def test_equal_weights_at_every_clock():
    grammar = grammar_of("S -> S S [0.1] | 'a' [0.9]", "pcfg")
    options = {"disambiguate": True, "inhibition": "mutual"}
    assert_same_at_every_clock(grammar, "a a a a a", "amaranth", **options)


@pytest.mark.parametrize("seed", range(12))
def test_random_grammars_at_every_clock_and_in_every_response(seed):
    text, options = random_grammar(seed), MODES[seed % len(MODES)]
    grammar = grammar_of(text)
    sentence = max(random_sentences(text, seed, max_len=4), key=len)
    assert_same_at_every_clock(grammar, sentence, "amaranth", max_len=4, **options)
    design = dynamics.design(grammar, max_len=4, **options)
    assert_same_responses(design, design.test_requests(24, seed))


@pytest.mark.parametrize("seed", range(4))
def test_spare_rules_at_every_clock_and_in_every_response(seed):
    text, rng = random_grammar(seed), random.Random(seed)
    design = dynamics.design(grammar_of(text), max_len=4, spare_rules=3)
    roles = design.roles
    binary = (rng.choice(roles.parents), tuple(rng.choices(roles.children, k=2)))
    held = [binary, None, (rng.choice(roles.parents), (rng.choice(roles.words),))]
    sentence = [[rng.randrange(design.grammar.alphabet.size)] for _ in range(4)]
    circuit = design.model().templates.circuit_for(held)
    model = list(Settling.of(design.network, circuit, sentence).run())
    watched = watch_potentials(design, sentence, len(model) + 1, "amaranth", held)
    assert np.array_equal(list(watched), [*model, model[-1]])
    assert_same_responses(design, design.test_requests(36, seed))


def test_several_rules_from_one_sentence_until_none_is_free():
    grammar = grammar_of(TWO_GAPS)
    results = settle(grammar, ["c x x a", "b x x c", "b x x a"], engine="amaranth", spare_rules=3)
    assert [(result.status, result.extra["learned"]) for result in results] == [
        (Status.NEAR_MISS, ["A -> 'c'", "B -> 'a'"]),
        (Status.OVERFLOW, []),  # half a lesson, which the host clears
        (Status.NEAR_MISS, ["A -> 'b'"]),
    ]


def test_after_learning_the_core_accepts_what_the_grown_grammar_does(tmp_path, monkeypatch):
    """In cocotb. The bench holds the core to the golden model, and that is held to the oracle."""
    grammar = load(SECTION_5_2).grammar
    grown = Oracle(grammar_to_text(learn(grammar, ["b c a b"]).grammar))
    sentences = [*all_sentences("abc", 4), *filter(grown.accepts, all_sentences("abc", 5))]
    lesson, *trials = (
        request_for(encode(grammar.alphabet, words).sentence) for words in ["b c a b", *sentences]
    )
    requests = [command(Command.READ), lesson, command(Command.LEARN, 0), *trials]
    monkeypatch.setattr(DynamicDesign, "test_requests", lambda *_: requests)

    bundle = dynamics.generate(grammar, tmp_path, max_len=5, spare_rules=1)
    statuses = [status_of(response) for response in map(bundle.design().golden(), requests)]
    assert [status is Status.ACCEPT for status in statuses[3:]] == list(
        map(grown.accepts, sentences)
    )
    verification = run_bench(bundle, "icarus", len(requests), seed=0)
    assert (verification.cases, verification.mismatches) == (len(requests), [])
