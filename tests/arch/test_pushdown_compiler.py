"""The automaton with one stack has exactly the grammar's language, or the grammar is refused."""

import itertools
import json
from pathlib import Path

import pytest

import parsegate
from pysim.automata.pushdown import StackOp
from pysim.grammar.lowering.pipeline import lower
from pysim.grammar.lowering.pushdown import NoPushdownError, to_pushdown
from pysim.grammar.sampling import Sampler
from tests.oracle import Oracle
from tests.random_grammars import bracketed_grammar, random_grammar

LANGUAGES = Path(__file__).parent / "languages"


def assert_agrees_with_the_oracle(text, max_len):
    grammar, oracle = parsegate.loads(text).grammar, Oracle(text)
    automaton, words = to_pushdown(grammar), grammar.alphabet.words
    sampler = Sampler(grammar, 14, seed=0)
    samples = [sampler.sentence() or [] for _ in range(8)]
    short = (itertools.product(range(len(words)), repeat=n) for n in range(max_len + 1))
    for tokens in itertools.chain(*short, samples, map(sampler.mutate, filter(None, samples))):
        assert automaton.accepts(tokens) == oracle.accepts([words[t] for t in tokens]), tokens


@pytest.mark.parametrize(
    "text",
    [
        "E -> E '+' E | '(' E ')' | 'n'",
        "S -> S S | '(' S ')' |",
        "S -> 'a' S 'b' |",
        "S -> 'a' S 'c' | T\nT -> 'b' T 'c' |",
        # A call that the caller's ending could absorb.
        "E -> T | E '+' T\nT -> '-' E | 'n'",
        # Two rules that begin with each other.
        "A -> B 'x' | '(' A ')' | 'x'\nB -> A ')' | '(' B 'x' 'x'",
        # One reading lies outside all recursion, beside one that is nested.
        "S -> N | 'a' R 'c'\nN -> 'a' N 'b' | 'c'\nR -> 'a' R | 'b' R |",
        # Two calls of one rule, a token apart, that must not share their returns.
        "S -> X 'c' | 'a' X 'b'\nX -> 'a' 'a' X 'b' | 'a' 'c' | 'c'",
    ],
)
def test_awkward_recursion_is_exact(text):
    assert_agrees_with_the_oracle(text, 5)


@pytest.mark.parametrize("make", [random_grammar, bracketed_grammar])
def test_random_grammars_are_exact_or_refused(make):
    taken = 0
    for seed in range(14):
        try:
            assert_agrees_with_the_oracle(make(seed), 2)
            taken += 1
        except NoPushdownError as refusal:
            assert refusal.location.line
    assert taken >= 3


@pytest.mark.parametrize("name", ["c_subset.gbnf", "graph_query.gbnf", "molecule.gbnf"])
def test_languages_with_several_kinds_of_recursion(name):
    parser = parsegate.load(LANGUAGES / name)
    automaton, sampler = to_pushdown(parser.grammar), Sampler(parser.grammar, 60, seed=0)
    verdicts = set()
    for sentence in (sampler.sentence() for _ in range(40)):
        for tokens in (sentence, sampler.mutate(sentence or [0])):
            verdicts.add(verdict := automaton.accepts(tokens))
            assert verdict == (parser.parse(bytes(tokens)).parses != 0), bytes(tokens)
    assert verdicts == {True, False}


def test_json_needs_one_entry_a_level_and_no_term_that_waits_for_the_stack(corpus):
    automaton = to_pushdown(parsegate.load(corpus / "abnf/rfc8259_json.abnf").grammar)
    assert not automaton.holds
    assert all(term.op is None for _, _, term in automaton.terms())
    deepest = max(len(stack) for _, stack in automaton.run(b' [ {"a" : ' * 32 + b"1"))
    assert deepest == automaton.capacity(64)
    for case in map(json.loads, (corpus / "jsontestsuite/cases.jsonl").open()):
        assert automaton.accepts(bytes.fromhex(case["hex"])) == case["expected"], case


def test_entries_that_no_reading_needs_do_not_count_as_depth():
    text = "S -> L | L S\nL -> N ';' | R ';'\nN -> '(' N ')' | 'x'\nR -> '(' R | '('"
    grammar = parsegate.loads(text).grammar
    automaton = to_pushdown(grammar)
    tokens = [grammar.alphabet.numbers[word] for word in "((;" * 50]
    assert automaton.abandons
    assert automaton.accepts(tokens)
    assert max(len(stack) for _, stack in automaton.run(tokens)) == 2


def test_a_regular_grammar_has_no_stack_however_many_sets_its_states_make():
    automaton = to_pushdown(parsegate.loads('root ::= [ab]* "a" [ab]{40}', "gbnf").grammar)
    assert automaton.capacity(64) == 0
    assert automaton.step(1, ord("a"), 0).op == StackOp.KEEP
    assert automaton.accepts(b"ba" + b"b" * 40)
    assert not automaton.accepts(b"ab" + b"b" * 40)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("T -> 'x' P\nP -> 'a' P 'a' | 'b' P 'b' |", r":2:1: .* in 'P': after 'x( [ab]){4,9}'"),
        ("S -> 'if' S | 'if' S 'else' S | 'x'", r":1:1: .* in 'S': after 'if if if"),
    ],
)
def test_a_refusal_names_the_rule_an_input_and_the_way_out(text, message):
    with pytest.raises(NoPushdownError, match=message + r".*--max-len"):
        to_pushdown(parsegate.loads(text).grammar)


def test_a_dangling_else_is_blamed_and_not_the_expression_inside_it():
    text = (LANGUAGES / "c_subset.gbnf").read_text().replace('block (ws "else"', 'stmt (ws "else"')
    with pytest.raises(NoPushdownError, match=r"in 'stmt': after '.*if\(.\)if\(.\)"):
        to_pushdown(parsegate.loads(text, "gbnf").grammar)


def test_a_chain_of_rules_is_as_regular_as_a_repeat():
    def record(tail):
        return "record = OCTET (" + " / ".join(f"%d{n} {tail(n)}" for n in range(1, 256)) + ")\n"

    chain = record("r{}".format) + "r1 = OCTET\n"
    chain += "".join(f"r{n} = OCTET r{n - 1}\n" for n in range(2, 256))
    chained, repeated = (
        parsegate.loads(text, "abnf").grammar for text in (chain, record("{}OCTET".format))
    )
    assert lower(chained, None).terms == lower(repeated, None).terms
    assert to_pushdown(chained).accepts(bytes([7, 200, *range(200)]))
    assert not to_pushdown(chained).accepts(bytes([7, 200, *range(199)]))
