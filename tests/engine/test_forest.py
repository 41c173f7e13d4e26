import math
import random
import re

import nltk
import pytest

from parsegate.parser import loads
from pysim.engine import automaton, chart
from pysim.errors import ParsegateError
from pysim.forest import Forest
from tests.oracle import Oracle
from tests.random_grammars import random_grammar, random_sentences

SUMS = "E -> E '+' E | 'n'"


def test_counts_are_exact_big_integers():
    operators = 60
    catalan = math.comb(2 * operators, operators) // (operators + 1)
    assert loads(SUMS).parse("n" + " + n" * operators).parses == catalan > 2**100


def test_trees_of_a_huge_forest_come_on_demand():
    trees = list(loads(SUMS).parse("n" + " + n" * 40).trees(5))
    assert len(set(map(str, trees))) == 5


def test_every_tree_of_an_infinite_forest_comes_in_its_turn():
    trees = map(str, loads("S -> A A\nA -> A | 'a'").parse("a a").trees(30))
    depths = {tuple(side.count("(A") for side in tree.split("a")[:2]) for tree in trees}
    assert {(1, 1), (1, 4), (4, 1), (3, 3)} <= depths


def weighted(text, rng):
    lines = []
    for line in text.splitlines():
        lhs, sides = line.split(" -> ")
        weights = [rng.randint(1, 9) for _ in sides.split("|")]
        pairs = zip(sides.split("|"), weights, strict=True)
        lines.append(f"{lhs} -> " + "|".join(f"{s} [{w / sum(weights)}]" for s, w in pairs))
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(60))
def test_trees_come_from_most_to_least_probable(seed):
    text = weighted(random_grammar(seed), random.Random(seed))
    parser, oracle = loads(text, "pcfg"), Oracle(text)
    for words in random_sentences(text, seed, count=6, max_len=3):
        result = parser.parse(words)
        assert bool(result) == oracle.accepts(words)
        if not result or (result.parses == math.inf and len(words) > 1):
            continue
        expected = oracle.trees(words)
        assert result.probability == pytest.approx(max(expected.values()), rel=1e-9, abs=0)
        assert math.exp(result.forest.log_probability) == pytest.approx(result.probability)
        found = [p for _, (_, p) in zip(range(40), result.forest.scored_trees(), strict=False)]
        assert found == pytest.approx(sorted(found, reverse=True), rel=1e-9, abs=0)
        if result.parses < math.inf:
            best = sorted(expected.values(), reverse=True)[:40]
            assert found == pytest.approx(best, rel=1e-9, abs=0)


def test_the_best_tree_is_found_where_its_probability_underflows():
    text = "S -> A [0.5] | B [0.5]\nA -> A 'x' [0.01] | 'x' [0.99]\nB -> B 'x' [0.02] | 'x' [0.98]"
    result = loads(text, "pcfg").parse("x " * 400)
    assert result.probability == 0
    assert result.tree.children[0].label == "B"
    assert result.forest.log_probability == pytest.approx(math.log(0.49) + 399 * math.log(0.02))


def test_trees_from_spans_use_those_spans_alone():
    grammar = loads(SUMS).grammar
    sentence = [[grammar.alphabet.numbers[word]] for word in ["n", "+", "n", "+", "n"]]
    spans = Forest(grammar, sentence).spans
    some = Forest(grammar, sentence, spans - {(grammar.start, 0, 3)})
    assert list(map(str, some.trees())) == ["(E (E n) + (E (E n) + (E n)))"]
    assert not Forest(grammar, sentence, spans - {(grammar.start, 0, 5)})
    assert not Forest(grammar, sentence, spans - {(grammar.start, 2, 1)})


def test_helpers_are_spliced_out_and_bytes_are_joined():
    parser = loads('root ::= word ("," word)* end\nword ::= [a-zé"]+\nend ::= "."?', "gbnf")
    tree = parser.parse('café,a"b').tree
    assert str(tree) == r'(root (word "café") "," (word "a\"b") (end ))'
    assert [(t.start, t.end) for t in tree.subtrees()] == [(0, 9), (0, 5), (6, 9), (9, 9)]
    assert tree.to_nltk().leaves() == ["café", ",", 'a"b']


def test_brackets_in_words_cannot_be_taken_for_structure():
    tree = loads("E -> '(' E ')' | 'n'").parse("( n )").tree
    assert nltk.Tree.fromstring(str(tree)).leaves() == ["-LRB-", "n", "-RRB-"]
    assert tree.to_nltk().leaves() == ["(", "n", ")"]


def test_a_choice_among_public_rules_is_not_shown():
    parser = loads("#JSGF V1.0;\ngrammar g;\npublic <a> = yes;\npublic <b> = no;", "jsgf")
    assert re.fullmatch(r"\(\S*b\S* no\)", str(parser.parse("no").tree))


@pytest.mark.parametrize(
    ("grammar", "sentence"),
    [
        ("S -> 'a' S 'b' | 'c'", "a " * 5000 + "c" + " b" * 5000),
        ("S -> 'a' S | 'c'", "a " * 5000 + "c"),
        ("T -> S 'a' 'b'\nS -> 'a' S | 'a'", "a " * 5002 + "b"),
        ("S -> S 'a' | 'c'", "c" + " a" * 5000),
    ],
    ids=["nested", "right", "right, past one token of lookahead", "left"],
)
def test_deep_trees_take_linear_work_and_no_recursion(grammar, sentence, monkeypatch):
    monkeypatch.setattr(chart, "MAX_STEPS", 400_000)
    result = loads(grammar).parse(sentence)
    assert result.parses == 1
    assert str(result.tree).count("(S") == 5001
    assert result.tree == next(result.trees())
    assert result.tree.to_nltk().label() == grammar[0]


def test_limits_are_errors(monkeypatch):
    monkeypatch.setattr(chart, "MAX_STEPS", 1000)
    monkeypatch.setattr(automaton, "MAX_DEPTH", 1000)
    result = loads(SUMS).parse("n" + " + n" * 2000)
    assert result
    with pytest.raises(ParsegateError, match="limit of 1,000 steps"):
        next(result.trees())
    with pytest.raises(ParsegateError, match="more than 1,000 rules deep"):
        loads("S -> 'a' S 'b' | 'c'").parse("a " * 2000)
