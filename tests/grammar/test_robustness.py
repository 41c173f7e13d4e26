"""Bad grammars, grammars past the limits, and grammars as people save them."""

import gzip
import os
import random
from pathlib import Path

import pytest

from pysim.errors import ParsegateError
from pysim.grammar import source
from pysim.grammar.checks import warnings
from pysim.grammar.readers import grammar_from_text, read_grammar, size
from pysim.grammar.sampling import Sampler

HERE = Path(__file__).parent
MESSAGES = {
    line.partition(":")[0]: line
    for line in (HERE / "bad_messages.txt").read_text(encoding="utf-8").splitlines()
}
SAMPLES = {
    "cfg": "# café\n%start S\nS -> A \"é\" \\\n  | 'b' S\nA -> 'a' |\n",
    "pcfg": "S -> A 'é' [0.25] | 'b' S [.75]\nA -> 'a' [1.0]\n",
    "abnf": '; café\nr = 1*3( %s"a" / %x30.31 ) [ s ]\n  / *WSP 0<p>\ns = %xE9-2FF\ns =/ r\n',
    "gbnf": '# café\nroot ::= ("é\\n" | [^a-c\\x41]){2,70} s? .\ns ::= (\n  "b"+ root*\n) |\n',
    "gram": '#JSGF V1.0;\ngrammar g;\n/* c */ public <r> = /2/ é+ {t} | /1/ [<s>] "a b";\n'
    "<s> = (b <g.r>)* <NULL>; // d\n",
    "fcfg": "# café\n% start S\nS/?x -> A[N=?n, +B] S[C=(1)[D=2], E->(1)]/?x\n"
    "S -> A[N={a, b}] 'é' | \\\n  S/A\nA[N=?n] -> 'a'\nS/A ->\n",
    "lark": '// café\nstart: x ("é" [t{A}])* | INT\n?x: "a"i~1..2 -> y\nt{p}: p+\nA: /b+?c|[^d]/\n'
    '%import common.INT\n%ignore "_"\n',
    "regex": r"(?i)^(?P<n>café|[^a-c]{2,5})+?(?:(?=x)..|(?<!b)y*+)\.$",
}
PIECES = [
    *"()[]{}<>|/*+?\\\"'%=;#.,-^!0 \t\n\r\f\0é\x85\u2028\ud800٣²",
    *[
        "->",
        "::=",
        "=/",
        "%x",
        "\\u",
        "9" * 30,
        "9" * 5000,
        "/*",
        "import <g.*>;",
        "public",
        "\\\n",
    ],
]


@pytest.mark.parametrize("name", sorted(path.name for path in (HERE / "bad").iterdir()))
def test_bad_grammars_get_their_message(name, command, monkeypatch):
    monkeypatch.chdir(HERE / "bad")
    assert command("sample", name) == (2, "", MESSAGES[name] + "\n")


def mangle(text, rng):
    for _ in range(rng.choice([1, 1, 2, 5])):
        at, other = rng.randrange(len(text) + 1), rng.randrange(len(text) + 1)
        insert = rng.choice(["", rng.choice(PIECES), text[other : other + rng.randrange(20)]])
        text = text[:at] + insert + text[at + rng.choice([0, 0, 1, 4]) :]
    return text


@pytest.mark.parametrize("format", SAMPLES)
def test_mangled_grammars_give_a_result_or_a_located_error(format):
    rng = random.Random(format)
    rounds, loaded = int(os.environ.get("PARSEGATE_FUZZ_ROUNDS", 1500)), 0
    rounds //= 5 if format in ("lark", "regex") else 1  # they take longer
    for _ in range(rounds):
        text = mangle(SAMPLES[format], rng)
        raw_bytes = format == "abnf" and rng.random() < 0.2
        try:
            grammar = grammar_from_text(text, format, raw_bytes=raw_bytes)
        except ParsegateError as error:
            assert error.location.line and error.location.column, text
            continue
        loaded += 1
        assert all(warning.location.line for warning in warnings(grammar)), text
        assert len(Sampler(grammar, 8).sentence() or []) <= 8
    assert 0.05 < loaded / rounds < 0.95


@pytest.mark.parametrize(
    ("format", "frame", "opener", "closer"),
    [
        ("abnf", "r = {}", '["b" ', "]"),
        ("gbnf", "root ::= {}", '("b" ', ")*"),
        ("jsgf", "<r> = {};", "(b | ", ")"),
    ],
)
def test_deep_nesting_gives_a_result_or_an_error(format, frame, opener, closer):
    def nested(depth):
        return grammar_from_text(frame.format(f'{opener * depth}"a"{closer * depth}'), format)

    assert Sampler(nested(source.MAX_NESTING), 3).sentence() is not None
    with pytest.raises(ParsegateError, match=r":1:\d+: groups nest deeper than the limit"):
        nested(source.MAX_NESTING + 1)


@pytest.mark.parametrize("limit", ["MAX_RULES", "MAX_SYMBOL_USES", "MAX_FILE_BYTES"])
@pytest.mark.parametrize("format", SAMPLES)
def test_size_limits(format, limit, monkeypatch):
    monkeypatch.setattr(source, limit, 2)
    with pytest.raises(ParsegateError, match="the limit of 2 "):
        grammar_from_text(SAMPLES[format], format)


@pytest.mark.parametrize(
    ("format", "head", "item"),
    [("abnf", "r = ", "a "), ("abnf", "r = %x41", ".41"), ("gbnf", "root ::= a", "*"),
     ("jsgf", "<r> = ", "(a)"), ("cfg", "S -> ", "A ")],
)  # fmt: skip
def test_a_long_choice_is_refused_before_its_end(format, head, item, monkeypatch):
    monkeypatch.setattr(size, "MAX_CHOICE_ITEMS", 10)
    with pytest.raises(ParsegateError, match=r":1:\d\d?: one choice passes the limit of 10 "):
        grammar_from_text(head + item * 1000 + ";" * (format == "jsgf"), format)


def test_a_packed_file_is_limited_by_its_unpacked_size(tmp_path):
    path = tmp_path / "g.cfg.gz"
    path.write_bytes(gzip.compress(b" " * (source.MAX_FILE_BYTES + 1), 1))
    with pytest.raises(ParsegateError, match="larger than the limit"):
        read_grammar(path)


SAVES = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "latin-1": lambda text: text.encode("latin-1"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "blank-lines": lambda text: f"\n \n{text}\n\t\n".encode(),
    "no-final-newline": lambda text: text.rstrip().encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize("format", SAMPLES)
def test_the_way_a_file_is_saved_changes_nothing(format, save, tmp_path):
    if (format, save) == ("regex", "blank-lines"):
        save = "no-final-newline"  # white space is a part of a pattern

    def content(grammar):
        rules = [rule._replace(location=None) for rule in grammar.rules]
        return [s._replace(location=None) for s in grammar.symbols], rules, grammar.alphabet

    path = tmp_path / f"g.{format}"
    path.write_bytes(SAVES[save](SAMPLES[format]))
    assert content(read_grammar(path)) == content(
        grammar_from_text(SAMPLES[format], format, name=str(path))
    )


def test_utf16_without_a_mark_is_named(tmp_path):
    path = tmp_path / "g.cfg"
    path.write_bytes("S -> 'a'".encode("utf-16-le"))
    with pytest.raises(ParsegateError, match="byte order mark"):
        read_grammar(path)
