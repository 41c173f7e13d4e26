"""Regular expressions, Lark grammars and feature grammars."""

import lark
import nltk
import pytest

from parsegate.parser import load, loads
from parsegate.sampling import sample
from parsegate.simulation import simulate
from pysim.errors import ParsegateError
from pysim.grammar.stored import dump_grammar, load_grammar
from tests.grammar import peers


@pytest.mark.parametrize(
    ("check", "count"), [(peers.check_regex, 100), (peers.check_lark, 15), (peers.check_fcfg, 6)]
)
def test_random_grammars_agree_with_their_own_tools(check, count):
    assert all(map(check, range(count)))


def test_a_pattern_is_its_file_less_the_line_end(tmp_path):
    (path := tmp_path / "date.regex").write_bytes(rb"^(?P<year>\d{4})-(?P<month>\d\d) $" b"\r\n")
    result = load(path).parse("2024-05 ")
    assert str(result.tree) == '(date (year "2024") "-" (month "05") " ")'
    assert not load(path).accepts(b"2024-\xff5 ")
    (main := tmp_path / "log.abnf").write_text('line = "on " date')
    assert load(main, with_files=path, exclude={}).accepts("on 2024-05 ")


def test_unseen_white_space_in_a_pattern_is_pointed_out():
    assert "1:3: warning: the white space" in str(loads("ab\n\n", "regex").warnings[0])
    assert not loads("(?x) ab \n\n", "regex").warnings


def test_look_ahead():
    parser = loads(r"(?=.*\d)(?!.*(?i:pass))[!-~]{8,64}", "regex")
    assert parser.accepts_many(["abcdefg1", "abcdefgh", "myPaSs123"]) == [True, False, False]


def test_ignored_text_goes_as_far_as_it_can_and_lies_outside_spans():
    parser = loads('start: x+\nx: y "a" y\ny: "b"?\n%ignore /#.*/\n%ignore /\\s+/', "lark")
    assert parser.accepts_many(["a #a", "#a", "#a\na"]) == [True, False, True]
    result = parser.parse("  b a  ")
    assert (result.parses, [slot.text for slot in result.spans_of("x")]) == (1, ["b a"])


def test_lark_takes_the_options(tmp_path):
    (tmp_path / "lib.lark").write_text('NAME: /[a-z]+/\npair: NAME "=" NAME')
    path = tmp_path / "g.lark"
    path.write_text('%import .lib (NAME, pair)\nstart: NAME\nKEY: "if"\n%ignore " "')
    parser = load(path, start=["start", "pair"], exclude="NAME=KEY")
    found = [parser.parse(text).matched for text in [" a ", "a = iff", "if", "a = if"]]
    assert found == [["start"], ["pair"], [], []]


@pytest.mark.parametrize("name", ["json", "csv"])
def test_larks_own_examples(name, corpus):
    path = corpus / f"notations/lark/{name}.lark"
    parser = load(path)
    peer = lark.Lark(path.read_text(), lexer="dynamic_complete", ambiguity="forest")
    for near_miss in (False, True):
        for text in sample(parser, 25, max_len=24, near_miss=near_miss):
            assert isinstance(text, bytes) or peers.lark_accepts(peer, text) != near_miss


@pytest.mark.parametrize("name", ["feat0", "feat1"])
def test_nltks_feature_grammars(name, corpus):
    path = corpus / f"notations/nltk_features/{name}.fcfg"
    parser = load(path)
    peer = nltk.FeatureChartParser(nltk.grammar.FeatureGrammar.fromstring(path.read_text()))
    for near_miss in (False, True):
        for text in filter(None, sample(parser, 20, max_len=8, near_miss=near_miss)):
            assert parser.count(text) == len(list(peer.parse(text.split()))), text


def test_features_in_a_core(corpus, tmp_path):
    parser = load(corpus / "notations/nltk_features/feat0.fcfg")
    sentences = ["the dogs saw Kim", "this dogs walk"]
    good, bad = simulate(parser, sentences, arch="folded", report=["NP"])
    assert [slot[::3] for slot in good.spans_of("NP")] == [("NP", "the dogs"), ("NP", "Kim")]
    assert str(good.tree).startswith("(S[] (NP[NUM='pl'] (Det[] the) (N[NUM='pl'] dogs))")
    assert not bad
    (path := tmp_path / "grammar.json").write_bytes(dump_grammar(parser.grammar))
    assert load_grammar(path).principals == parser.grammar.principals


def test_feature_grammars_take_the_options(tmp_path):
    main, words = tmp_path / "g.fcfg", tmp_path / "words.fcfg"
    main.write_text("S -> NP[N=?n] V[N=?n]\nNP[N=?n] -> D[N=?n] X[N=?n]\nBad -> 'a' 'cat'")
    words.write_text("D[N=1] -> 'a'\nX[N=1] -> 'cat'|'dog'\nV[N=1] -> 'is'\nV[N=2] -> 'are'\nS ->")
    parser = load(main, with_files=words, start=["S", "NP"], exclude="NP=Bad")
    sentences = ["a dog is", "a dog", "a dog are", "a cat is", ""]
    assert [parser.parse(each).matched for each in sentences] == [["S"], ["NP"], [], [], []]


def test_independent_features_do_not_multiply():
    words = "\n".join(f"W[F={n}] -> 'w{n}'" for n in range(30))
    assert len(loads(f"S -> {'W ' * 10}\n{words}", "fcfg").grammar.rules) < 70


DOUBLED = "".join(f"T{n}: T{n + 1} T{n + 1}\n" for n in range(40))


@pytest.mark.parametrize(
    ("format", "text", "message"),
    [
        ("regex", r"[\1](a)\1", "1:8: back-references"),
        ("regex", "(?x)(?P<a>a)\n (?P=a)", "2:2: back-references"),
        ("regex", "(?<=a)b(?<!cd)", "1:8: a look-behind may only hold one character"),
        ("regex", "ab(c", "1:3: missing \\)"),
        ("regex", "(" * 5000 + ")" * 5000, "1:1: the pattern nests too deeply"),
        ("regex", r"\b(a{1000}){1000}", "limit of 50,000 parts"),
        ("regex", "a" * 100_001, "limit of 100,000 characters"),
        ("lark", 'start: "a"\nx "b"', "2:3: Unexpected"),
        ("lark", 'start: "a"\n  | x', "2:5: Rule 'x' used but not defined"),
        ("lark", "start: A\nA: /a*/", "2:1: A: it matches the empty text"),
        ("lark", 'start: "b" /a(?!b)/', "1:12: /a.*: look-ahead"),
        ("lark", "start: A\nA: /(?<!b)a/", "2:1: A: it looks behind"),
        ("lark", "start: A\n%declare A", "1:8: A has no pattern"),
        ("lark", "start: A\n%import .absent.A", "2:10: cannot find absent.lark"),
        ("lark", "start: " + '"a"? ' * 40, "1:1: as Lark expands it, 'start' passes the limit"),
        ("lark", 'start: t{"a"}\nt{x}: x | t{t{x}}', "2:1: as Lark expands it"),
        ("lark", f'start: T0\n{DOUBLED}T40: "a"', "30:1: as Lark expands it"),
        ("fcfg", r"S[SEM=<\x.f(x)>] -> 'a'", "1:7: lambda terms have no finite set"),
        ("fcfg", "S[N=z] -> 'a'\nS[N=[S=?n]] -> S[N=?n]", "2:1: this rule's features grow"),
        ("fcfg", "S -> A[N=1 M=2]", "1:12: expected ',' or ']'"),
        ("abnf", "grammar Calc;\nexpr : expr '+' INT ;", "1:1: this looks like ANTLR"),
        ("cfg", "%token N\n%%\ne : e '+' N ;", "1:1: this looks like yacc"),
        ("gbnf", '<e> ::= <e> "+" <n>', "1:1: this looks like EBNF or BNF"),
    ],
    ids=lambda value: value[:30],
)
def test_errors_are_located(format, text, message):
    with pytest.raises(ParsegateError, match=message):
        loads(text, format)


def test_another_tools_suffix_is_named(tmp_path):
    (path := tmp_path / "Calc.g4").write_text("grammar Calc;")
    with pytest.raises(ParsegateError, match="ANTLR notation, which Parsegate does not read"):
        load(path)
