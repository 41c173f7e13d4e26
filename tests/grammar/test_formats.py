"""ABNF, GBNF and JSGF, feature by feature, and the public grammars and their cases."""

import functools
import json

import pytest

from parsegate.parser import load, loads
from pysim.errors import ParsegateError

ABNF = [
    ('r = "aB1"', ["ab1", "AB1"], ["ab", "ab\x11"]),
    ('r = %s"aB" %I"c"', ["aBc", "aBC"], ["abc"]),
    ("r = %d13.10 / %b1000001 / %X62-63 / %xE9", ["\r\n", "A", "c", b"\xe9"], ["a", "é"]),
    ("r = %xE9 / %x100", ["é", "Ā"], [b"\xe9"]),
    ('r = "a"\n  =/ "b"', ["a", "b"], ["ab"]),
    ('r = <s> <DIGIT>\ns = <s, see [X], Section 2>\ns = "a"', ["a1"], ["a"]),
    ("r = DIGIT\nDIGIT = <Defined in RFC 5234>", ["1"], ["a"]),
    ("r = 1#ALPHA", ["a", "a,b", "a ,b,", "a , ,b,c", " ,\ta"], ["", ",", ", ,", "a b", " a"]),
    ('r = #"a" "/" 2#3"b"', ["/b,b", ", ,/b,,b,b,", "a,a/b, b"], ["a/b,", "/b,b,b,b"]),
    ('r = 2"a" *1"b" 1*2"c" [""]', ["aac", "aabcc"], ["ac", "aabbc", "aaccc"]),
    ('r = "a"\nR =/ "b"\nr =/ Other\nOTHER = "c"', ["a", "b", "c"], ["d"]),
    ('   r = "a" ; x = "y"\n\n\t / ";"\n   s\n     = "z"', ["a", ";"], ["y", "z"]),
    ('r = "a"\r\n  "b"\r\n', ["ab"], ["a"]),
    ('r = "a" 0<prose>\nunused = <any\n  text>', ["a"], ["aa"]),
    ("r = HEXDIG LWSP VCHAR", ["f!", "9 \r\n\t~"], ["g!", "9\r\n~"]),
    ("r = BIT CHAR CTL DQUOTE OCTET", [b'1\x01\x7f"\xff'], ['1\x00\x7f"a', '2a\x00"a']),
    ('r = cr CRLF\ncr = "credit"', ["credit\r\n"], ["creditcredit\n"]),
    ('r = ALPHA\nALPHA =/ "_"', ["q", "_"], ["1"]),
    ('r = "\\" "a"', ["\\a"], ["a"]),
    (
        'r = "a"\n\nDoe   Standards Track   [Page 4]\n\f\nRFC 9999   Title   May 2020\n\n  / "b"',
        ["a", "b"],
        ["ab"],
    ),
]
GBNF = [
    ('root ::= "a#\\"\\n\\x41\\u00e9\\U0001F600" # note', ['a#"\nAé😀'], ["a"]),
    ("root ::= [-a-c\\]^] [x-]", ["-x", "]-", "^x", "bx"], ["dx", "ay"]),
    ("root ::= [^ぁ-ゟ\\n]+", ["abc", "ア"], ["ひ", "\n", ""]),
    ('root ::= "ab"{2} "c"{1,} "d"{ 0 , 1 } "e"{0}', ["ababc", "ababccd"], ["abbc", "ababce"]),
    ('root ::=\n "a" |\n "b"\n | (\n"c"\n"d"\n)', ["a", "b", "cd"], ["", "c"]),
    ('root ::= | "a" x-1\nx-1 ::= "b" |\ny ::= <[7]>', ["", "a", "ab"], ["b"]),
    ('root ::= "a"\nroot ::= "b"', ["b"], ["a"]),
    ('root ::= [\\f\\v\\0] "\\e\x1b"', ["\f\x1b\x1b", "\0\x1b\x1b"], ["f\x1b\x1b"]),
    ('root ::= "é"+? "A"', ["A", "ééA"], ["a"]),
]
JSGF = [
    ("public <r> = a /2/ <b c>;; <b c> = \\u00e9 \\uD83D\\uDE00;", ["a é 😀"], ["a"]),
    ("public <r> = [please] (go | stop)+ now*;", ["go", "please go stop now now"], ["now"]),
    ('public <r> = "New York" | "a\\"b" | and/or;', ["New York", 'a"b', "and/or"], ["New"]),
    ("public <r> = /10/ a {x;\\}} | /3.1e2f/ b {y} {z} | /0/ c;", ["a", "b"], ["c"]),
    ("public <r> = a <NULL> | b <VOID> | <g.s>; <s> = public;", ["a", "public"], ["b"]),
    ("/** <x> = y; */ public <r> = a// b\n c/* d */;", ["a c"], ["a b c"]),
    ("<s> = c; public <r> = a; public <t> = b;", ["a", "b"], ["c"]),
    ("public <r> = a | <r> and a; <unused> = <missing>;", ["a and a"], ["a and"]),
]


@pytest.mark.parametrize(
    ("format", "text", "good", "bad"),
    [("abnf", *case) for case in ABNF]
    + [("gbnf", *case) for case in GBNF]
    + [("jsgf", f"#JSGF V1.0 UTF-8 en;\ngrammar g;\n{text}", *rest) for text, *rest in JSGF],
)
def test_features(format, text, good, bad):
    parser = loads(text, format)
    assert [parser.parse(s).parses for s in good + bad] == [1] * len(good) + [0] * len(bad)


def test_raw_bytes():
    parser = loads("r = %x80-FF OCTET\nunused = %x100", "abnf", raw_bytes=True)
    assert parser.accepts(b"\xff\x00")
    assert not parser.accepts("ÿ\0")
    with pytest.raises(ParsegateError, match="1:5: %x100 does not fit in a byte"):
        loads("r = %x20-100", "abnf", raw_bytes=True)


def test_abnf_starts_from_the_first_rule_unless_it_is_a_small_part():
    bottom_up = 'hour = 2DIGIT\nminute = 2DIGIT\ntime = hour ":" minute'
    assert loads(bottom_up, "abnf").accepts("12:30")
    assert "starting from 'time'" in loads(bottom_up, "abnf").warnings[0].message
    assert loads(bottom_up, "abnf", start="HOUR").accepts("12")
    assert loads("a = b\nb = DIGIT\nlist = 2a", "abnf").accepts("1")


def test_abnf_warns_only_about_the_part_in_use():
    text = 'r = a / gone\na = "1"\na =/ "2"\nx = lost\nx = "3"\ny = x'
    parser = loads(text, "abnf")
    assert parser.accepts_many(["1", "2"]) == [True, True]
    assert [str(warning).removeprefix("<grammar>:") for warning in parser.warnings] == [
        "1:9: warning: 'gone' is undefined: it has no rule, so it matches nothing",
        "6:1: warning: unreachable from the start rule 'r': 'y' and 1 more; --start picks another",
    ]


@pytest.fixture
def importing(tmp_path):
    """Loads the grammar com.shop.main, with the given body, beside two others."""

    def write(name, body):
        path = tmp_path / f"{name.replace('.', '/')}.gram"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#JSGF V1.0;\ngrammar {name};\n{body}")
        return path

    write("com.shop.hats", "public <color> = <dark> | red; <dark> = black; public <x> = unused;")
    write("org.socks", "import <com.shop.main.r>; public <color> = blue; public <two> = <r> <r>;")
    return lambda body: load(write("com.shop.main", body))


def test_jsgf_imports(importing):
    parser = importing("import <com.shop.hats.*>; public <r> = <color> <dark>; <dark> = hat;")
    assert str(parser.parse("red hat").tree) == "(r (com.shop.hats.color red) (dark hat))"
    assert set(parser.grammar.alphabet.words) == {"hat", "red", "black"}
    both = "import <com.shop.hats.color>; import <org.socks.*>;"
    assert importing(f"{both} public <r> = <hats.color> <socks.color>;").accepts("black blue")
    assert importing("public <r> = a | pair <org.socks.two>;").accepts("pair a pair a a")
    with pytest.raises(ParsegateError, match="<color> is ambiguous"):
        importing(f"{both} public <r> = <color>;")
    with pytest.raises(ParsegateError, match="3:8: <dark> is not public"):
        importing("import <com.shop.hats.dark>; public <r> = <dark>;")


def test_jsgf_header_names_the_encoding(tmp_path):
    path = tmp_path / "g.gram"
    path.write_bytes("#JSGF V1.0 ISO8859-5;\ngrammar g;\npublic <r> = да;".encode("iso8859-5"))
    assert load(path).accepts("да")


def test_public_grammars_load(corpus):
    paths = [path for kind in ("abnf", "gbnf", "gram") for path in corpus.glob(f"*/*.{kind}")]
    assert len(paths) >= 18
    for path in paths:
        assert load(path).grammar.rules


def test_public_abnf_cases(corpus):
    parser = functools.cache(lambda name, start: load(corpus / "abnf" / name, start=start))
    for case in map(json.loads, (corpus / "abnf_cases/cases.jsonl").read_bytes().splitlines()):
        assert parser(case["grammar"], case["start"]).accepts(case["input"]) == case["expected"]


def test_public_json_cases(corpus):
    parser = load(corpus / "abnf/rfc8259_json.abnf")
    for case in map(json.loads, (corpus / "jsontestsuite/cases.jsonl").read_bytes().splitlines()):
        assert parser.accepts(bytes.fromhex(case["hex"])) == case["expected"], case["name"]
