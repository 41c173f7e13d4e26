"""Groups, options, repetitions and classes, against their definitions."""

import functools
import itertools
import random

import pytest

from parsegate.parser import loads
from pysim.grammar.expressions import repeats, utf8
from pysim.grammar.lengths import LengthGraph
from pysim.grammar.readers import grammar_from_text


def random_expression(rng, depth):
    """A letter, or (operator, ...). No part matches nothing twice over, so counts are finite."""
    if depth == 0 or rng.random() < 0.15:
        return rng.choice("ab")
    first, second = random_expression(rng, depth - 1), random_expression(rng, depth - 1)
    kind = rng.choice(["then", "or", "repeat"])
    if kind == "or":  # the two end differently: identical choices would count once
        return "or", ("then", first, "a"), rng.choice(["b", ("then", second, "b")])
    if kind == "then":
        return "then", first, second
    low = rng.randrange(3)
    high = rng.choice([None, low + rng.randrange(1, 5)])
    return "repeat", ("then", "a", first) if ways(first, "") else first, low, high


@functools.cache
def ways(expression, text):
    match expression:
        case "or", first, second:
            return ways(first, text) + ways(second, text)
        case "then", first, second:
            cuts = range(len(text) + 1)
            return sum(ways(first, text[:cut]) * ways(second, text[cut:]) for cut in cuts)
        case "repeat", body, low, high:
            if not text or high == 0:
                return int(not text and low == 0)
            rest = "repeat", body, max(low - 1, 0), high and high - 1
            cuts = range(1, len(text) + 1)
            return sum(ways(body, text[:cut]) * ways(rest, text[cut:]) for cut in cuts)
    return int(expression == text)


def spell(expression, format):
    match expression:
        case "or", first, second:
            bar = "/" if format == "abnf" else "|"
            return f"({spell(first, format)} {bar} {spell(second, format)})"
        case "then", first, second:
            return f"({spell(first, format)} {spell(second, format)})"
        case "repeat", body, low, high:
            body = spell(body, format)
            if format == "abnf":
                return f"({low}*{high or ''}{body})"
            if format == "gbnf":
                return f"({body}{{{low},{high or ''}}})"
            rest = f"{body}*" if high is None else f"[{body} " * (high - low) + "]" * (high - low)
            return f"({f'{body} ' * low}{rest})"
    return f'"{expression}"'


@pytest.mark.parametrize(
    ("format", "frame", "written_out"),
    [("abnf", "r = {}", 64), ("gbnf", "root ::= {}", 1), ("jsgf", "public <r> = {};", 64)],
)
def test_lowering_keeps_parse_counts(format, frame, written_out, monkeypatch):
    monkeypatch.setattr(repeats, "WRITTEN_OUT", written_out)
    texts = ["".join(t) for n in range(6) for t in itertools.product("ab", repeat=n)]
    counts = set()
    for seed in range(60):
        expression = random_expression(random.Random(seed), 3)
        parser = loads(frame.format(spell(expression, format)), format)
        for text in texts:
            count = parser.parse(" ".join(text) if format == "jsgf" else text).parses
            assert count == ways(expression, text), (expression, text)
            counts.add(count)
    assert {0, 1, 2, 3} <= counts


@pytest.mark.parametrize(("low", "high"), [(0, 64), (0, 65), (2, 200), (65, 65), (99, 230)])
def test_large_repetitions_are_exact_and_unambiguous(low, high):
    parser = loads(f'root ::= "ab"{{{low},{high}}}', "gbnf")
    mask = LengthGraph(parser.grammar, 600).masks[parser.grammar.start]
    assert mask == sum(1 << 2 * n for n in range(low, high + 1))
    assert {parser.parse("ab" * n).parses for n in (low, (low + high) // 2, high)} == {1}


def test_a_huge_repetition_stays_tiny():
    grammar = grammar_from_text("root ::= [0-7]{2,100000}", "gbnf")
    assert len(grammar.rules) < 80
    assert [grammar.symbols[t].name for t in grammar.terminals] == ["[0-7]"]


def test_one_byte_choices_become_one_terminal_unless_they_overlap():
    assert len(grammar_from_text('r = "+" / "-" / %x30-39', "abnf").terminals) == 1
    parser = loads("root ::= [a-c] | [c-e] | [x]", "gbnf")
    assert [parser.parse(text).parses for text in "acex"] == [1, 2, 1, 1]


def test_byte_patterns_hold_each_character_once_and_nothing_else():
    rng = random.Random(0)
    edges = [0, 0x7F, 0x80, 0x7FF, 0x800, 0xFFF, 0xD7FF, 0xDFFF, 0xFFFF, 0x3FFFF, 0x10FFFF]
    for _ in range(40):
        lows = [max(0, rng.choice(edges) - rng.choice([0, 1, 70, 4200])) for _ in range(3)]
        ranges = [(low, min(low + rng.choice([0, 1, 99, 4500]), 0x10FFFF)) for low in lows]
        codes = {code for low, high in ranges for code in range(low, high + 1)}
        expected = sorted(chr(code).encode() for code in codes if not 0xD800 <= code < 0xE000)
        found = [
            bytes(values)
            for pattern in utf8.byte_patterns(ranges)
            for values in itertools.product(
                *([b for b in range(256) if m >> b & 1] for m in pattern)
            )
        ]
        assert sorted(found) == expected


@pytest.mark.parametrize("rule", [".", "[^a]"])
def test_only_strict_utf8_is_a_character(rule):
    parser = loads(f"root ::= {rule}", "gbnf")
    assert all(map(parser.accepts, "\0\x7f\x80\u07ff\u0800\ud7ff\ue000\uffff\U00010000\U0010ffff"))
    bad = ["80", "c0af", "c2", "e09fbf", "eda080", "f08fbfbf", "f4908080", "f888808080", "ff"]
    assert not any(parser.accepts(bytes.fromhex(digits)) for digits in bad)
