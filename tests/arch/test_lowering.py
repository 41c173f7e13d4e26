"""Every pass keeps the language, and the passes together find the small forms."""

import functools

import pytest

import parsegate
from pysim.arch.folded.lowering import fold
from pysim.grammar.empty_rules import remove_empty_rules
from pysim.grammar.lowering import passes
from pysim.grammar.lowering.draft import with_origins
from pysim.grammar.lowering.inlining import inline_automata
from pysim.grammar.lowering.pipeline import lower
from pysim.grammar.readers import read_grammar
from pysim.grammar.stored import dump_grammar
from tests.arch.support import ARITHMETIC, BRACKETS, EXAMPLES, SELMAN_HIRST
from tests.random_grammars import random_grammar

LENGTH = 6


def language(grammar, symbol=None):
    """The non-empty sentences of up to LENGTH tokens, by applying rules until nothing is new."""
    found = [{(token,) for token in each.tokens or ()} for each in grammar.symbols]
    while True:
        before = sum(map(len, found))
        for rule in grammar.rules:
            starts = {()}
            for child in rule.rhs:
                starts = {a + b for a in starts for b in found[child] if len(a) + len(b) <= LENGTH}
            found[rule.lhs] |= starts
        if sum(map(len, found)) == before:
            return found[grammar.start if symbol is None else symbol] - {()}


@functools.cache
def case(seed):
    grammar = parsegate.loads(random_grammar(seed)).grammar
    return remove_empty_rules(grammar), language(grammar)


PASSES = {
    "empty rules": lambda grammar: grammar,
    "prune": lambda grammar: passes.prune(grammar, LENGTH),
    "automata": inline_automata,
    "small automata": lambda grammar: inline_automata(grammar, max_states=3),
    "shared prefixes": passes.share_prefixes,
    "unit cycles": passes.break_unit_cycles,
    "token classes": passes.merge_token_classes,
    "equal pasts": lambda grammar: passes.merge_equal_pasts(passes.share_prefixes(grammar)),
    "equal futures": lambda grammar: passes.merge_equal_futures(passes.share_prefixes(grammar)),
    "shared joins": lambda grammar: passes.share_joins(passes.share_prefixes(grammar)),
    "all": lambda grammar: lower(grammar, LENGTH).grammar,
}


@pytest.mark.parametrize("name", PASSES)
def test_pass_keeps_the_language(name):
    changed = 0
    for seed in range(60):
        grammar, expected = case(seed)
        rewritten = PASSES[name](grammar)
        assert language(rewritten) == expected, seed
        changed += rewritten.rules != grammar.rules
    assert changed or name == "empty rules"


@pytest.mark.parametrize(
    "merge", [passes.merge_token_classes, passes.merge_equal_pasts, passes.merge_equal_futures]
)
def test_kept_symbols_keep_their_sentences(merge):
    text = "S -> A 'x' | B 'x' | C 'y'\nA -> 'a'\nB -> 'b'\nC -> 'a'"
    grammar = parsegate.loads(text).grammar
    kept = [symbol for symbol in grammar.nonterminals if grammar.symbols[symbol].name in "BC"]
    assert len(merge(grammar).rules) < len(grammar.rules)
    for symbol in kept:
        assert language(merge(grammar, kept), symbol) == language(grammar, symbol)


def floating_joins(lowered):
    rules = (rule for rule in lowered.grammar.rules if rule.lhs in lowered.floating)
    return sum(passes.is_join(lowered.grammar, rule.rhs) for rule in rules)


def test_recursion_at_the_ends_of_rules_is_regular():
    assert not lower(read_grammar(SELMAN_HIRST), None).floating


@pytest.mark.parametrize(("path", "joins"), [(EXAMPLES / "json.abnf", 2), (ARITHMETIC, 1)])
def test_only_true_recursion_keeps_a_join(path, joins):
    assert floating_joins(lower(read_grammar(path), 64)) <= joins


def test_self_embedding_needs_a_length_limit():
    with pytest.raises(parsegate.ParsegateError, match="needs --max-len"):
        lower(read_grammar(BRACKETS), None)


def test_a_huge_repetition_is_not_written_out():
    grammar = parsegate.loads("root ::= [0-7]{2,100000}", "gbnf").grammar
    assert lower(grammar, 32).terms < 200
    with pytest.raises(parsegate.ParsegateError, match="needs --max-len"):
        lower(grammar, None)


def origins(grammar, symbol):
    return {grammar.symbols[origin].name for origin in grammar.symbols[symbol].origins}


def origins_after(grammar, text):
    """The user's rules behind the added symbols that span exactly this text."""
    sentence = tuple(text.encode())
    added = {rule.lhs for rule in grammar.rules} - {grammar.start}
    return set().union(*(origins(grammar, s) for s in added if sentence in language(grammar, s)))


def test_a_state_knows_the_rules_that_it_is_a_place_in():
    text = 'root ::= key "=" value ";"\nkey ::= "k" "x"+ "."\nvalue ::= "v" "x"+ "!"'
    grammar = lower(parsegate.loads(text, "gbnf").grammar, None).grammar
    assert origins_after(grammar, "kx") == {"key"}  # although both rules share the helper for x+
    assert origins_after(grammar, "kx.") == {"key", "root"}
    assert origins_after(grammar, "kx.=") == {"root"}
    assert origins_after(grammar, "kx.=vx") == {"value"}


def test_a_merged_state_stands_for_all_that_it_replaces():
    text = 'root ::= (one | two) "."\none ::= "abc"\ntwo ::= "abd" | "xyd"'
    grammar = inline_automata(with_origins(parsegate.loads(text, "gbnf").grammar))
    assert origins_after(grammar, "a") == {"one", "two"}
    assert origins_after(grammar, "x") == {"two"}


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("shared prefixes", "A -> 'a' 'b' 'c'\nB -> 'a' 'b' 'd'"),
        ("unit cycles", "A -> B | 'a'\nB -> A | 'b'"),
        ("token classes", "A -> B | 'a'\nB -> 'b'"),
        ("equal pasts", "A -> 'a'\nB -> 'a'"),
        ("equal futures", "A -> 'a'\nB -> 'b'"),
        ("shared joins", "A -> C C\nB -> C C\nC -> 'c'"),
    ],
)
def test_a_shared_symbol_stands_for_both_rules(name, rules):
    grammar = PASSES[name](with_origins(parsegate.loads(f"S -> A 'x' | B 'x'\n{rules}").grammar))
    used = {symbol for rule in grammar.rules for symbol in rule.rhs}
    assert {"A", "B"} in [origins(grammar, symbol) for symbol in used]


def test_every_lowered_nonterminal_comes_from_the_users_rules():
    grammars = [parsegate.loads(random_grammar(seed)).grammar for seed in range(40)]
    for grammar in [*grammars, *map(read_grammar, [EXAMPLES / "json.abnf", ARITHMETIC])]:
        named = {s for s in grammar.nonterminals if not grammar.symbols[s].hidden}
        for lowered in lower(grammar, LENGTH), fold(grammar, LENGTH, [grammar.start]):
            for rule in lowered.grammar.rules:
                assert set() < lowered.grammar.symbols[rule.lhs].origins <= named
        assert dump_grammar(with_origins(grammar)) == dump_grammar(grammar)
