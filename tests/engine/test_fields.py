"""`--capture`: which spans are fields."""

import pytest

import parsegate
from parsegate.parser import loads
from pysim.errors import ParsegateError


def fields(parser, sentence, *names):
    result = parser.parse(sentence)
    found = result.fields_of(*names)
    assert result.forest
    assert result.fields_of(*names) == found
    return [slot[:3] for slot in found]


def test_the_leftmost_then_the_longest_and_none_that_overlaps():
    parser = loads('s = 1*(word / " ")\nword = 1*ALPHA\n', "abnf")
    assert fields(parser, "ab cde", "word") == [("word", 0, 2), ("word", 3, 3)]
    assert fields(parser, "ab", "word", "S", "word") == [("word", 0, 2), ("s", 0, 2)]


def test_a_path_counts_what_one_parse_has_inside_the_parent():
    parser = loads("S -> A B | C\nA -> N\nB -> N\nC -> 'n' 'n'\nN -> 'n' | '(' N ')'")
    assert fields(parser, "n n", "B/N", "C/N") == [("B/N", 1, 1)]
    assert fields(parser, "n ( ( n ) )", "N/N", "S/B/N") == [("S/B/N", 1, 5), ("N/N", 2, 3)]


def test_a_slash_may_be_part_of_a_name():
    parser = loads("S -> S/NP NP\nS/NP -> NP 'v'\nNP -> 'n'")
    assert fields(parser, "n v n", "S/NP", "S/NP/NP") == [("S/NP", 0, 2), ("S/NP/NP", 0, 1)]
    with pytest.raises(ParsegateError, match="no rule 'VP'"):
        fields(parser, "n v n", "S/VP")


def test_json_has_fields_only_for_an_accepted_sentence():
    parser = loads('s = key "=" key\nkey = 1*(ALPHA / %xE9 / %x3042)\n', "abnf")
    assert parser.parse("é=b").to_json(capture=["key"])["fields"] == [
        {"rule": "key", "start": 0, "length": 2, "text": "é"},
        {"rule": "key", "start": 3, "length": 1, "text": "b"},
    ]
    assert parser.parse("a=").fields_of("key") == []


def test_a_settled_result_has_the_fields_of_its_one_tree():
    parser = loads("S -> A 'n' | 'n' A\nA -> N\nN -> 'n'")
    assert len(parser.parse("n n").fields_of("A/N")) == 2
    (result,) = parsegate.settle(parser, ["n n"], disambiguate=True, inhibition="ranked")
    assert [slot[:3] for slot in result.fields_of("A/N")] == [("A/N", 0, 1)]
