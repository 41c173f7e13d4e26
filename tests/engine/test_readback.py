"""Trees and spans that are read back without a forest, against the forest."""

import gc
import itertools
import json
from pathlib import Path

import pytest

from benchmarks import workloads
from parsegate.parser import load, loads
from pysim.engine import chart
from pysim.forest import Forest, readback
from pysim.grammar.collector import collector_paused
from tests.random_grammars import random_grammar, random_sentences

JSON = Path(__file__).parents[2] / "examples/json.abnf"


def test_spans_and_trees_are_the_forests_on_random_grammars(monkeypatch):
    monkeypatch.setattr(readback, "LONG", 0)
    monkeypatch.setattr(readback, "WORK_IN_ADVANCE", 2000)
    spans_read = trees_read = 0
    for seed in range(100):
        text = random_grammar(seed)
        parser = loads(text)
        rules = parser.grammar.nonterminals
        paths = (*((rule,) for rule in rules), *itertools.product(rules[:2], rules[:3]))
        for result in filter(None, map(parser.parse, random_sentences(text, seed, count=8))):
            sentence = result.encoded.sentence
            forest = Forest(parser.grammar, sentence)
            if (spans := readback.path_spans(parser.grammar, sentence, paths)) is not None:
                spans_read += 1
                assert sorted(spans) == sorted(forest.path_spans(paths))
            if forest.count <= 50:
                trees_read += readback.first_tree(parser.grammar, sentence) is not None
                assert result.tree in list(forest.trees())
                assert sorted(map(str, result.trees())) == sorted(map(str, forest.trees()))
    assert min(spans_read, trees_read) > 200


def test_a_document_has_the_tree_that_the_forest_puts_first():
    result = load(JSON).parse(json.dumps(json.loads(workloads.json_text(1000)), indent=1))
    assert readback.first_tree(result.grammar, result.encoded.sentence) == result.forest.best[0]


@pytest.mark.parametrize(
    ("text", "unit", "rule"),
    [
        ("S -> S '+' T | T\nT -> 'n' | '(' S ')'", " + ( n + n )", "T"),
        ("S -> S W I | I\nI -> W 'n' W\nW -> | W '_'", " _ _ _ _ _ _ n", "I"),
    ],
)
def test_work_does_not_grow_with_a_sentence_that_repeats_itself(text, unit, rule):
    def work(repeats):
        result = loads(text).parse("n" + unit * repeats)
        assert result.tree.end == result.length
        assert len(result.spans_of(rule)) > repeats
        assert "forest" not in vars(result)
        return readback._readers_for(result.grammar).columns.work

    assert work(200) == work(400)


def test_the_charts_limit_does_not_bind_a_document(monkeypatch):
    result = load(JSON).parse(json.dumps([{"a": [1, "b"]}] * 2000, indent=4))
    monkeypatch.setattr(chart, "MAX_STEPS", 50_000)
    assert b"".join(result.tree.leaves()).decode() == result.text
    assert len(result.fields_of("string")) == 4000


def test_a_large_tree_leaves_the_callers_objects_to_the_collector():
    """Moved to the oldest generation each time, a caller's garbage would never be found."""
    parser, text = load(JSON), json.dumps(["abcdefghij"] * 4000)
    with collector_paused():
        young = [parser]
        assert parser.parse(text).tree
        assert any(each is young for each in gc.get_objects(generation=0))


def test_children_are_lists_that_may_be_changed():
    tree = load(JSON).parse(json.dumps(["a"] * 400)).tree
    shown, subtrees = str(tree), list(tree.subtrees())
    assert {0, 1, 3} <= {len(subtree.children) for subtree in subtrees}
    assert str(tree) == shown
    for subtree in subtrees:
        subtree.children.append("!")
    assert tree.leaves().count("!") == len(subtrees)


def test_the_forest_serves_a_sentence_that_never_repeats_itself():
    result = loads("S -> 'a' S | 'a'").parse("a " * 5000)
    assert readback.first_tree(result.grammar, result.encoded.sentence) is None
    assert len(list(result.tree.subtrees())) == 5000
    assert [slot[1:3] for slot in result.fields_of("S/S")] == [(1, 4999)]
