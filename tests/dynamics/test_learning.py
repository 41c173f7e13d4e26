"""Local, global and deferred learning, and the spare rules that stand for them on a chip."""

import pytest

from parsegate import ParsegateError, SpareRules, Status, learn, load, loads, trace
from parsegate.dynamics import design
from pysim.arch.dynamic.circuit import Match
from pysim.arch.dynamic.growing import with_rules
from pysim.arch.dynamic.learning import LearningNetwork
from pysim.arch.dynamic.settings import Dynamics
from pysim.grammar.sentences import encode
from pysim.grammar.writer import grammar_to_text
from tests.dynamics.support import SECTION_5_2, SELMAN_HIRST, TWO_GAPS, all_sentences, grammar_of
from tests.oracle import Oracle
from tests.random_grammars import random_grammar, random_sentences

DYNAMICS = Dynamics("ranked", 3)


def tokens(learner, sentence):
    return encode(learner.network.grammar.alphabet, sentence).sentence


def accepts(learner, sentence):
    return learner.parse(tokens(learner, sentence)).status is Status.ACCEPT


def recruits(learner):
    return [unit.match for unit in learner.added if unit.match]


def test_after_learning_the_network_accepts_what_the_grown_grammar_does():
    rules = 0
    for seed in range(40):
        text = random_grammar(seed)
        grammar, words = grammar_of(text), Oracle(text).words
        sentences = list(filter(None, random_sentences(text, seed, count=8, max_len=4)))
        learner = LearningNetwork(grammar, 4, DYNAMICS)
        for sentence in sentences:
            if learner.teach(tokens(learner, sentence)).rules:
                assert not Oracle(text).accepts(sentence)
        rules += len(learner.learned)
        assert len(recruits(learner)) == len(set(recruits(learner)))

        grown = Oracle(grammar_to_text(with_rules(grammar, learner.learned)))
        for sentence in sentences + all_sentences(words, 4)[seed % 7 :: 7]:
            assert accepts(learner, sentence) == grown.accepts(sentence)
        on_chip = map(SpareRules(design(grammar, max_len=4, spare_rules=32)).parse, sentences)
        assert [rule for result in on_chip for rule in result.learned] == learner.learned
        kept = learn(grammar, sentences, max_len=4)
        assert kept.rules == learn(grammar, sentences, max_len=4, spare_rules=32).rules
        assert not any(result.learned for result in kept.unparsed)
    assert rules > 40


def test_every_position_gets_one_match_unit_however_often_a_rule_is_rehearsed():
    learner = LearningNetwork(load(SECTION_5_2).grammar, 6, DYNAMICS)
    learner.teach(tokens(learner, "b c a b"))
    learner.rehearse(30)
    places = [(match.start, match.division) for match in recruits(learner)]
    everywhere = [(s, (j, k)) for s in range(6) for j in range(1, 6) for k in range(1, 7 - s - j)]
    assert sorted(places) == everywhere


def test_two_rules_from_one_sentence_are_spread_only_later():
    learner = LearningNetwork(grammar_of(TWO_GAPS + "S -> 'x' S"), 5, DYNAMICS)
    assert len(learner.learn_locally(tokens(learner, "c x x a")).rules) == 2
    learner.learn_globally()
    assert len(recruits(learner)) == 2  # the two production units silenced each other
    assert accepts(learner, "c x x a")
    assert not accepts(learner, "x c x x a")
    learner.catch_up()
    assert accepts(learner, "x c x x a")


def test_a_trace_shows_the_rehearsals():
    found = trace(grammar_of(TWO_GAPS), "c x x a", learn=True)
    phases = ["parse", "local", "deferred", "global", "deferred", "global", "again"]
    assert list(found.phases.values()) == phases
    assert found.to_json()["learned"] == ["A -> 'c'", "B -> 'a'"]


@pytest.mark.parametrize("victim", ["learned", "written"])
def test_rehearsal_replaces_a_dead_match_unit(victim):
    grammar = load(SECTION_5_2).grammar
    learner = LearningNetwork(grammar, 4, DYNAMICS)
    (rule,) = learner.teach(tokens(learner, "b c a b")).rules
    dead = Match(rule, 0, (2, 1)) if victim == "learned" else Match(grammar.rules[1], 0, (1, 1))
    before = recruits(learner)
    learner.kill(dead)
    assert not accepts(learner, "b c a b")
    learner.rehearse(60)
    assert accepts(learner, "b c a b")
    assert recruits(learner) == [*before, dead]
    assert learner.learned == [rule]


def test_nothing_is_learned_from_a_gap_with_two_readings_in_one_division():
    grammar = grammar_of("S -> A 'x'\nA -> 'a'\nB -> 'b'\nC -> 'b'")
    found = trace(grammar, "b b x", learn=True)
    assert (found.result.status, found.result.learned) == (Status.NEAR_MISS, [])
    assert max(found.course("learn A.1.2")) == 15
    assert found.course("learn A.1.2")[-1] == found.course("A.1.2")[-1] == 0


def test_a_missing_word_teaches_the_nonterminal_above_it():
    learned = learn(SELMAN_HIRST, ["det det noun verb noun"] * 2)
    assert learned.rules == ["NP2 -> 'det' NP2"]
    assert [result.status for result in learned.results] == [Status.NEAR_MISS, Status.ACCEPT]


def test_a_pcfg_makes_room_for_a_new_rule(tmp_path):
    text = "S -> A B [1.0]\nA -> 'a' [1.0]\nB -> 'b' [0.75] | 'c' [0.25]"
    learn(loads(text, format="pcfg"), ["a a"]).write(tmp_path / "grown.pcfg")
    grown = load(tmp_path / "grown.pcfg")
    assert [grown.parse(s).probability for s in ("a a", "a b")] == pytest.approx([1 / 3, 1 / 2])


def test_the_host_writes_reads_and_clears_spare_rules():
    rules = SpareRules(design(SECTION_5_2, max_len=5, spare_rules=2))
    assert rules.parse("b c a b").to_json()["learned"] == ["A -> B A"]
    rules.write("A", "B", "A")
    rules.write("C", "'a'")
    assert rules.read() == ["A -> B A", "C -> 'a'"]
    with pytest.raises(ParsegateError, match="no spare rule is free"):
        rules.write("B", "'c'")
    assert rules.parse("c b").status is Status.OVERFLOW
    rules.clear(0)
    rules.set_learning(False)
    assert (rules.parse("b c a b").status, rules.read()) == (Status.NEAR_MISS, [None, "C -> 'a'"])
    rules.clear()
    assert rules.read() == [None, None]
    for bad in (("A", "B"), ("A", "B", "B", "B"), ("A", "'z'"), ("'a'", "'b'")):
        with pytest.raises(ParsegateError):
            rules.write(*bad)
