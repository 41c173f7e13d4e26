"""The proof with no bound on length, and its reference."""

import functools
import itertools
import json

import pytest

import parsegate
from parsegate import Status
from parsegate.hardware import design
from pysim.grammar.lowering.pushdown import compile_pushdown
from pysim.grammar.readers import grammar_from_text
from pysim.grammar.stored import dump_grammar
from pysim.reference import ReferenceAutomaton
from rtl_gen.arch.pushdown.design import PushdownDesign
from rtl_gen.formal import exploration
from rtl_gen.formal.counterexample import Counterexample
from rtl_gen.formal.deadline import Deadline, InconclusiveError
from rtl_gen.formal.draining import DrainedCore
from rtl_gen.formal.netlist import read_netlist
from rtl_gen.formal.unbounded import prove_every_length
from tests.formal.mutants import rewired
from tests.oracle import Oracle
from tests.random_grammars import random_grammar

NESTED = "S -> '(' S ')' | '[' S ']' | 'a'"


@pytest.fixture(scope="module")
def nested(tmp_path_factory):
    grammar = grammar_from_text(NESTED, "cfg")
    return parsegate.generate(grammar, tmp_path_factory.mktemp("nested"), max_depth=2, name="top")


def attempt(bundle, claimed=None):
    netlist = read_netlist(bundle, Deadline(10**6))
    return prove_every_length(claimed or bundle.design(), netlist, Deadline(10**6), lambda _: None)


@pytest.mark.parametrize("seed", range(40))
def test_the_reference_agrees_with_the_oracle(seed):
    text = random_grammar(seed)
    grammar, oracle = grammar_from_text(text, "cfg"), Oracle(text)
    reference, words = ReferenceAutomaton(grammar), grammar.alphabet.words
    for length in range(5 if len(words) < 4 else 4):
        for tokens in itertools.product(range(len(words)), repeat=length):
            state = reference.start
            for token in tokens:
                state = reference.successors(state)[token]
            assert reference.accepts(state) == oracle.accepts([words[token] for token in tokens])


def test_a_stack_is_proved_for_every_length(command, nested):
    status, out, _ = command("verify", nested.folder, "--formal")
    assert status == 0
    assert "proved    sentences: every sentence of any length" in out
    assert "OVERFLOW only beyond 2 levels of nesting" in out
    assert out.splitlines()[-1].startswith("proved: ")


def test_a_stack_of_one_level_is_proved_and_each_token_needs_its_own_right_to_overflow(
    tmp_path, monkeypatch
):
    grammar = grammar_from_text('root ::= [([] root ")" | "a"', "gbnf")
    bundle = parsegate.generate(grammar, tmp_path, max_depth=1)
    assert parsegate.verify(tmp_path, formal=True).passed
    monkeypatch.setattr(ReferenceAutomaton, "nesting_at", lambda _, __, token: 9 * (token > 0x28))
    assert attempt(bundle).got == [Status.OVERFLOW]


def test_brackets_of_different_rules_are_levels_too():
    grammar = grammar_from_text("S -> '(' A ')' | 'a'\nA -> '[' S ']'", "cfg")
    reference, levels = ReferenceAutomaton(grammar), []
    state = reference.start
    for word in "([([a])":
        state = reference.successors(state)[grammar.alphabet.numbers[word]]
        levels.append(reference.nesting(state))
    assert levels == [1, 2, 3, 4, 4, 3, 2]


def test_a_core_that_pushes_at_every_bracket_may_count_each_as_a_level(tmp_path, monkeypatch):
    compiler = functools.partial(compile_pushdown, only_at_brackets=True)
    monkeypatch.setattr("rtl_gen.arch.pushdown.design.to_pushdown", compiler)
    grammar = grammar_from_text("S -> '(' S ')' | '[' A ']'\nA -> '[' 'a' ']'", "cfg")
    bundle = parsegate.generate(grammar, tmp_path, max_depth=1)
    netlist = read_netlist(bundle, Deadline(10**6))

    def claim(max_depth):
        claimed = design(grammar, max_depth=max_depth)
        return prove_every_length(claimed, netlist, Deadline(10**6), lambda _: None)

    assert claim(1).nesting is None
    assert claim(4).got == [Status.OVERFLOW]
    monkeypatch.setattr(PushdownDesign, "every_bracket_is_a_level", False)
    assert claim(1).got == [Status.OVERFLOW]


def test_each_of_several_brackets_in_one_rule_is_a_level_while_it_is_open():
    grammar = grammar_from_text("S -> '(' '[' '(' 'a' ')' ']' '[' S ']' ')' | 'a'", "cfg")
    reference, levels = ReferenceAutomaton(grammar, every_bracket=True), []
    state = reference.start
    for word in "([(a)][(":
        state = reference.successors(state)[grammar.alphabet.numbers[word]]
        levels.append(reference.nesting(state))
    assert levels == [1, 2, 3, 3, 2, 1, 2, 3]


def test_one_long_sentence_on_which_grammar_and_verilog_differ_is_found(command, tmp_path):
    parsegate.generate(grammar_from_text('a = 1*"x"', "abnf"), tmp_path)
    other = grammar_from_text('a = 1*299"x" / 301*"x"', "abnf")
    (tmp_path / "grammar.json").write_bytes(dump_grammar(other))
    status, out, _ = command("verify", tmp_path, "--formal", "--json")
    (found,) = json.loads(out)["first"]
    assert (status, found["request"].lower(), found["got"]) == (1, "x" * 300, [Status.ACCEPT])


def test_a_stack_that_overflows_early_or_silently_is_found(nested, tmp_path):
    deeper = design(nested.design().grammar, max_depth=3)
    assert attempt(nested, deeper).got == [Status.OVERFLOW]
    logic = f"assign m_axis_tdata = word == {Status.OVERFLOW:d} ? 0 : word;"
    found = attempt(rewired(nested, tmp_path, logic, m_axis_tdata="word"))
    assert isinstance(found, Counterexample)
    assert (found.expected, found.got) == ([Status.ACCEPT], [Status.REJECT])


@pytest.mark.parametrize(
    ("logic", "connections", "doubt"),
    [
        ("assign m_axis_tdata = word ^ (count == 1000);", {"m_axis_tdata": "word"}, "before it"),
        (
            "reg [1:0] run; always @(posedge clk) run <= {run, taken};",
            {"s_axis_tdata": "s_axis_tdata ^ &run"},
            "gaps between beats",
        ),
    ],
)
def test_a_fault_that_draining_hides_is_not_proved_away(
    nested, tmp_path, logic, connections, doubt
):
    with pytest.raises(InconclusiveError, match=doubt):
        attempt(rewired(nested, tmp_path, logic, **connections))


def test_a_proof_that_runs_out_of_states_says_how_deep_it_went(nested, monkeypatch):
    monkeypatch.setattr(exploration, "_SIZE_BEFORE_A_LEVEL", 0)
    monkeypatch.setattr(DrainedCore, "check_draining", lambda core: None)
    report = parsegate.verify(nested.folder, formal=True, cases=1)
    assert (report.passed, report.proof.stops_short) == (True, "sentences nested at most 0 deep")
