"""`--capture`: which spans are fields."""

import pytest

from parsegate.parser import loads
from pysim.errors import ParsegateError
from pysim.grammar.captures import path_name, rule_paths


def fields(parser, sentence, *names):
    paths = rule_paths(parser.grammar, names)
    found = parser.parse(sentence).forest.fields(paths)
    return [(path_name(parser.grammar, paths[path]), *where) for path, *where in found]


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
