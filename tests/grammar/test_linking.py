"""Grammars in several files, rules defined twice, and several start rules."""

import json
import random

import pytest

from parsegate.parser import load, loads
from pysim.errors import ParsegateError
from pysim.grammar.exclusion import is_within
from pysim.grammar.expressions import rivals
from pysim.grammar.regular import dfa_of
from pysim.grammar.stored import dump_grammar, load_grammar


@pytest.fixture
def joined(tmp_path):
    """Loads the first of some files, given as NAME_SUFFIX=text, with the others."""

    def build(start=None, **files):
        paths = [tmp_path / ".".join(name.rsplit("_", 1)) for name in files]
        for path, text in zip(paths, files.values(), strict=True):
            path.write_text(text)
        return load(paths[0], with_files=paths[1:], start=start)

    return build


def test_each_file_has_its_own_names(joined):
    main = 'Host = uri-host [":" port]\nuri-host = <host, see [URI], Section 3.2.2>\nx = "main"'
    files = {"http_abnf": main, "uri_abnf": 'host = 1*x\nx = "a"\nport = 1*DIGIT'}
    parser = joined(**files)
    assert parser.accepts_many(["a:1", "a:1:2:3", "main"]) == [True, False, False]
    assert str(parser.parse("a").tree) == '(Host (uri-host (host (uri.x "a"))))'
    for start, sentence in [("Host", "a:1"), ("host", "aa"), ("x", "main"), ("uri.x", "a")]:
        assert joined(start, **files).accepts(sentence)
    assert not joined("host", **files).accepts("a:1")


def test_another_file_extends_the_main_file_and_uses_it(joined):
    parser = joined(a_abnf='r = "a" / DIGIT\nb = "b"', b_abnf='r =/ b own\nown = "c"\nDIGIT =/ "x"')
    assert [parser.count(s) for s in ["a", "bc", "x", "1", "b"]] == [1, 1, 1, 1, 0]
    assert not joined(a_abnf='r = "a"', b_abnf='r = "b"\nr =/ "c"').accepts("c")


def test_extending_a_placeholder_leaves_the_other_file_alone(joined):
    parser = joined(a_abnf='r = x y\nx = <x, see [B]>\nx =/ "+"', b_abnf='x = "x"\ny = x')
    assert parser.accepts_many(["xx", "+x", "x+"]) == [True, True, False]


def test_bytes_or_characters_are_chosen_for_each_file(joined):
    parser = joined(a_abnf="r = %xE9 s", b_abnf="s = %xE9 / %x100")
    assert parser.accepts(b"\xe9\xc3\xa9")
    assert loads("r = %xE9", "abnf", raw_bytes=False).accepts("é")


def test_the_cited_document_settles_which_file_is_meant(joined):
    others = {"rfc1_abnf": 'x = "1"', "rfc2_abnf": 'x = "2"'}
    assert joined(a_abnf="r = <x, see [RFC2]>", **others).accepts("2")
    with pytest.raises(ParsegateError, match=r"a.abnf:1:5: 'x' is ambiguous: .*rfc1.abnf and"):
        joined(a_abnf="r = x", **others)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Host = h\nh = <host, see [URI], Section 3.2>", r"2:5: the rule 'host' comes from \[URI]"),
        ("r = x\nx = <Defined in RFC 3986>", "2:5: the rule 'x' comes from RFC 3986"),
        ("r = <CHAR, except CR>", "1:5: the prose value <CHAR, except CR> cannot be parsed"),
        ('r = <any letter>\nany = "a"', "1:5: the prose value"),
    ],
)
def test_prose_that_gives_no_rule(text, message):
    with pytest.raises(ParsegateError, match=message):
        loads(text, "abnf")


def test_other_formats_join(joined):
    assert joined(a_cfg="S -> 'the' N", b_cfg="N -> 'cat'\nS -> 'no'").accepts("the cat")
    assert joined(a_cfg="S -> 'the' N", b_gram="<N> = cat+;").accepts("the cat cat")
    assert joined(a_gbnf='root ::= "#" hex', b_abnf="hex = 2HEXDIG").accepts("#fF")
    with pytest.raises(ParsegateError, match=r"b\.abnf: .* cannot be joined"):
        joined(a_cfg="S -> N", b_abnf='N = "n"')


@pytest.mark.parametrize(
    "text",
    [
        'Host = uri-host [":" port]\nuri-host = host\nhost = 1*ALPHA\nport = 1*DIGIT',
        'r = "a"\n\nr = "b"',
        'r = "a" / "b"\n\nr = "a"',
        'r = "(" [r] ")"\n\nr = "[" [r] "]"',
    ],
)
def test_unlike_definitions_are_an_error(text):
    with pytest.raises(ParsegateError, match=r":3:1: '\w+' is already defined on line 1"):
        loads(text, "abnf")


def test_alike_definitions_count_once():
    assert loads('r = 1*"a"\nr = "a" *"a"\nr = 1*"a"', "abnf").count("aa") == 1


def test_a_glance_at_two_definitions_never_contradicts_their_automata():
    rng, verdicts = random.Random(0), []
    parts = ['"a"', '"b"', "x", "y", "*x", "1*x", "1*y", '1*("a" / "b")', '["a"]', "none"]
    for _ in range(300):
        sides = [" / ".join(" ".join(rng.choices(parts, k=2)) for _ in range(n)) for n in (3, 1)]
        text = 'r = p q\np = {}\nq = {}\nx = y / "b"\ny = "a" / y'.format(*sides)
        grammar = loads(text, "abnf").grammar
        outer, inner = ([(symbol,)] for symbol in grammar.rules_of[grammar.start][0].rhs)
        if dfa := dfa_of(grammar, outer):
            verdicts.append(is_within(grammar, inner, dfa, 10**5))
            assert rivals._holds(grammar, outer, inner) == verdicts[-1], text
    assert 50 < sum(verdicts) < len(verdicts) - 50


def test_a_pasted_document_may_repeat_a_rule_more_narrowly():
    parser = loads('r = s / "b"\ns = "a"\nr = s\ns = "a"', "abnf")
    assert parser.accepts("b")
    assert "adds nothing" in parser.warnings[0].message


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("abnf", 'a = *"x"\nb = "x" / "y"'),
        ("gbnf", 'a ::= "x"*\nb ::= [xy]'),
        ("cfg", "a -> | a 'x'\nb -> 'x' | 'y'"),
        ("pcfg", "a -> [0.5] | a 'x' [0.5]\nb -> 'x' [0.5] | 'y' [0.5]"),
        ("gram", "<a> = x*; <b> = x | y;"),
    ],
)
def test_several_starts(suffix, text, command, tmp_path):
    (path := tmp_path / f"g.{suffix}").write_text(text)
    (lines := tmp_path / "in.txt").write_text("x\ny\nx y\n")
    _, out, _ = command("parse", path, lines, "--start", "b", "--start", "a", "--json")
    assert [json.loads(line)["matched"] for line in out.splitlines()] == [["b", "a"], ["b"], []]
    parser = load(path, start=["b", "a"])
    assert parser.parse("").matched == ["a"]
    assert parser.parse("y").tree.label == "b"
    (stored := tmp_path / "grammar.json").write_bytes(dump_grammar(parser.grammar))
    assert load_grammar(stored).starts == parser.grammar.starts
    assert json.loads(dump_grammar(load(path, start=["a", "a"]).grammar))["version"] == 1


def test_http_as_printed(corpus):
    http, uri = corpus / "protocols/http", corpus / "abnf/rfc3986_uri_ipv6.abnf"
    parser = load(http / "httpbis.abnf", with_files=uri, start="HTTP-message")
    requests = [json.loads(line) for line in (http / "requests.jsonl").read_text().splitlines()]
    assert all(parser.accepts(request["text"]) for request in requests)
    assert parser.accepts("GET / HTTP/1.1\r\nX: José\r\n\r\n")
    host = load(http / "httpbis.abnf", with_files=uri, start="Host")
    assert host.accepts_many(["a:1", "a:1:2:3"]) == [True, False]


def test_sip_is_over_bytes(corpus):
    assert load(corpus / "abnf/rfc3261_sip.abnf", start="display-name").accepts('"José"')
