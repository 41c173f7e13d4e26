"""Disambiguation and near misses, against the oracle."""

import pytest

from parsegate import Status, disambiguate, learn_preferences, loads, near_miss, settle, trace
from pysim.arch.dynamic import parser
from tests.dynamics.support import (
    SELMAN_HIRST,
    TABLE_2_SENTENCE,
    ambiguous_cases,
    assert_derives,
    grammar_of,
)
from tests.oracle import Oracle
from tests.random_grammars import random_grammar, random_sentences

ATTACHMENT = """
VP -> 'v' NP [{}] | VP PP [{}]
NP -> 'n' [0.7] | NP PP [0.3]
PP -> 'p' NP [1.0]
"""
LOW = "(VP v (NP (NP n) (PP p (NP n))))"
HIGH = "(VP (VP v (NP n)) (PP p (NP n)))"


def assert_is_one_whole_tree(found):
    """No unit is on but those of one tree: each nonterminal has one match unit, and one parent."""
    potentials = found.history.at(found.stable_after)
    on = [found.units[unit] for unit in found.history.active if potentials[unit] == 10]
    matches = [unit for unit in on if unit.kind == "match"]
    assert sorted(m.span for m in matches) == sorted(u.span for u in on if u.kind == "nonterminal")
    children = [found.units[child].name for match in matches for child in match.children]
    assert len(children) == len(set(children))
    symbols = {unit.name for unit in on if unit.kind in ("terminal", "nonterminal")}
    assert len(symbols - set(children)) == 1


def test_200_ambiguous_grammars_settle_on_one_tree_of_the_forest():
    for seed, (text, sentences) in enumerate(ambiguous_cases(200)):
        grammar, oracle = grammar_of(text), Oracle(text)
        for inhibition in ("mutual", "ranked"):
            options = {"inhibition": inhibition, "seed": seed, "fixed_point": seed % 4 > 0}
            results = list(settle(grammar, sentences, **options))
            for words, result in zip(sentences, results, strict=True):
                assert result.status is Status.ACCEPT
                assert_derives(oracle, result.tree, words)
                assert result.parses > 100 or str(result.tree) in oracle.trees(words)
            whole = trace(grammar, sentences[0], max_len=5, disambiguate=True, **options)
            assert_is_one_whole_tree(whole)
            assert whole.result.tree == results[0].tree


@pytest.mark.parametrize("inhibition", ["mutual", "ranked"])
def test_near_misses_change_no_verdict_and_damage_no_tree(inhibition):
    seen = set()
    for seed in range(60):
        text = random_grammar(seed)
        grammar, oracle = grammar_of(text), Oracle(text)
        tuning = {"inhibition": inhibition, "cutoff": [3, 3, 1, 6][seed % 4]}
        for words in filter(None, random_sentences(text, seed, count=8, max_len=5)):
            result = trace(grammar, words, near_miss=True, **tuning).result
            seen.add(result.status)
            assert bool(result) == oracle.accepts(words)
            assert bool(result.misfits) == (result.status is Status.NEAR_MISS)
            if result:
                assert result.tree == disambiguate(grammar, words, inhibition=inhibition).tree
            elif result.tree:
                assert result.tree == near_miss(grammar, words, **tuning).tree
                assert_derives(oracle, result.tree, words)
                blank = {m.start + n for m in result.misfits for n in range(m.length)}
                assert oracle.accepts(
                    [oracle.words if n in blank else w for n, w in enumerate(words)]
                )
    assert seen == {Status.ACCEPT, Status.NEAR_MISS, Status.REJECT}


def test_a_deep_parse_is_not_overtaken_by_a_near_miss():
    """The root is partially primed at step 7, and primed only at step 27."""
    found = trace(SELMAN_HIRST, "noun verb " + "adj " * 8 + "noun", near_miss=True)
    course = found.course("S.1.11")
    assert course.index(5) - next(step for step, level in enumerate(course) if level) > 5
    assert (found.result.status, found.result.misfits) == (Status.ACCEPT, [])


def test_a_near_miss_passes_through_a_unit_rule():
    result = near_miss(SELMAN_HIRST, "verb det prep noun")
    assert result.status is Status.NEAR_MISS
    assert str(result.tree).startswith("(S (VP")


def test_a_long_rule_that_lacks_one_word_is_never_primed():
    words = [f"w{n}" for n in range(30)]
    grammar = grammar_of("S -> " + " ".join(map(repr, words)))
    result = near_miss(grammar, [*words[:-1], "w0"])
    assert (result.status, result.misfits) == (Status.NEAR_MISS, [(29, 1, "w0", "w29")])


def test_the_first_written_rule_ranks_highest():
    assert str(disambiguate(grammar_of("S -> A | B\nA -> B\nB -> 'b'"), "b").tree) == "(S (B b))"
    ranked = disambiguate(grammar_of("S -> A | B\nA -> B\nB -> 'b'"), "b", inhibition="ranked")
    assert str(ranked.tree) == "(S (A (B b)))"


def test_a_unit_cycle_cannot_support_itself():
    grammar = grammar_of("S -> A | 'a'\nA -> S")
    assert str(disambiguate(grammar, "a", inhibition="ranked").tree) == "(S a)"


def test_the_seed_decides_contests():
    grammar = grammar_of("S -> S S | 'a'")
    assert len({str(disambiguate(grammar, "a a a", seed=seed).tree) for seed in range(9)}) == 2


@pytest.mark.parametrize("fixed_point", [False, True])
def test_a_contest_of_equal_weights_ends(fixed_point):
    grammar = grammar_of("S -> S S [0.5] | 'a' [0.5]", "pcfg")
    options = {"inhibition": "mutual", "fixed_point": fixed_point}
    assert_is_one_whole_tree(trace(grammar, "a " * 7, disambiguate=True, **options))


@pytest.mark.parametrize(("weights", "tree"), [((0.9, 0.1), LOW), ((0.4, 0.6), HIGH)])
def test_probabilities_rank_match_units(weights, tree):
    text = ATTACHMENT.format(*weights)
    result = disambiguate(grammar_of(text, "pcfg"), "v n p n")
    assert str(result.tree) == tree
    assert result.to_json()["probability"] == pytest.approx(Oracle(text).trees("v n p n")[tree])


def test_empty_rules_come_back_with_their_probabilities():
    text = "S -> A A A A A 'x' [1.0]\nA -> 'a' [0.5] | B [0.4] | [0.1]\nB -> [1.0]"
    result = disambiguate(grammar_of(text, "pcfg"), "a a x")
    assert result.probability == pytest.approx(Oracle(text).trees("a a x")[str(result.tree)])
    assert result.probability == pytest.approx(0.5**2 * 0.4**3)
    assert str(disambiguate(grammar_of("S -> A A\nA -> 'a' |"), "").tree) == "(S (A ) (A ))"


def test_preferences_follow_the_match_units_that_win():
    grammar = grammar_of("S -> N | V\nN -> 'fish' | 'cat'\nV -> 'fish' | 'run'")
    for common, rare, label in (("run", "cat", "V"), ("cat", "run", "N")):
        learned = learn_preferences(grammar, [common, rare, common, "fish"])
        assert str(learned.results[-1].tree) == f"(S ({label} fish))"
        assert str(disambiguate(learned.grammar, "fish").tree) == f"(S ({label} fish))"


def test_alternatives_at_a_position_are_resolved():
    result = disambiguate(SELMAN_HIRST, ["det", ["verb", "noun"], ["noun", "verb"]])
    assert result.tree.leaves() == ["det", "noun", "verb"]


def test_bytes_and_hidden_symbols_are_shown_as_the_parser_shows_them():
    json_like = loads('root ::= "[" (item ("," item)*)? "]"\nitem ::= [0-9]+ | root', format="gbnf")
    assert disambiguate(json_like, "[1,[],23]").tree == json_like.parse("[1,[],23]").tree
    (misfit,) = near_miss(json_like, "[1,2)").misfits
    assert misfit[:3] == (4, 1, ")")


def test_a_missing_group_is_named_by_its_choices():
    text = "#JSGF V1.0; grammar g; public <s> = go (left | right | <far> away); <far> = far;"
    assert near_miss(loads(text, format="jsgf"), "go go").misfits[0].expected == "far|left|right"


def test_statuses_that_need_no_network(monkeypatch):
    results = settle(SELMAN_HIRST, ["verb cat", "verb " * 5, ""], near_miss=True, max_len=4)
    assert [r.status.label for r in results] == ["unknown-token", "too-long", "reject"]
    monkeypatch.setattr(parser, "MAX_MATCHES", 10)
    assert disambiguate(SELMAN_HIRST, TABLE_2_SENTENCE).status is Status.TOO_LONG


def test_a_sentence_longer_than_any_network_keeps_its_verdict_if_nothing_competes():
    chain = loads("S -> S 'a' | 'b' | 'c' | C\nC -> 'c'")
    results = list(settle(chain, [first + " a" * 2000 for first in "bca"], near_miss=True))
    assert [result.status.label for result in results] == ["accept", "too-long", "too-long"]
    assert results[0].tree == chain.parse("b" + " a" * 2000).tree


def test_a_large_grammar_needs_only_the_units_of_its_parses(corpus):
    grammar = next((corpus / "atis").glob("*.cfg"))
    sentence = "i need a flight from charlotte to las vegas that makes a stop in saint louis ."
    result = disambiguate(grammar, sentence)
    assert result.parses > 1
    assert result.tree in list(result.forest.trees())
