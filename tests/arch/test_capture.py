import json
import random

import pytest

import parsegate
from parsegate.hardware import design
from pysim.wire.requests import request_for
from tests.arch.support import EXAMPLES, assert_equals_golden
from tests.oracle import Oracle
from tests.random_grammars import random_grammar, random_sentences

JSON = EXAMPLES / "json.abnf"
HEADERS = """
lines = *(name ":" *" " [value] *" " ";")
name = 1*("a" / "b")
value = "v" [*("v" / " ") "v"]
"""
LATE = """
list = *(left ",") "!" / *(right ",") "?"
left = 1*"x" / "(" *left ")"
right = 1*"x"
"""
PAIRS = 'text = *"a" pair *"a"\npair = 2"a"\n'
WORDS = 'text = 1*(word / " ")\nword = 1*ALPHA\n'
STARTS = 'a = *"x"\nb = 2"x" / "y" / "(" b ")"\nc = "(" 1*a ")"\n'


def abnf(text, **options):
    return parsegate.loads(text, format="abnf", **options)


def texts(result):
    return [(field.rule, field.text) for field in result.fields_of()]


def fields_by_oracle(spans, rules):
    fields = []
    for rule in rules:
        free_from = 0
        for start, minus in sorted((start, -n) for name, start, n in spans if name == rule):
            if start >= free_from:
                fields.append((rule, start, -minus))
                free_from = start - minus
    return sorted(fields)


def check_random_capture(seed, engine="model"):
    """Returns how the core finds the fields. The benchmark runs this on many more seeds."""
    text, rng = random_grammar(seed), random.Random(seed)
    grammar, oracle = parsegate.loads(text).grammar, Oracle(text)
    names = [grammar.symbols[s].name for s in grammar.nonterminals if grammar.rules_of[s]]
    rules = rng.sample(names, min(len(names), rng.choice([1, 1, 2])))
    sentences = random_sentences(text, seed, max_len=8)
    hardware = design(grammar, capture=rules, max_len=8)
    results = parsegate.simulate(grammar, sentences, engine=engine, capture=rules, max_len=8)
    for words, result in zip(sentences, results, strict=True):
        assert bool(result) == oracle.accepts(words), (text, words)
        found = sorted(field[:3] for field in result.fields_of())
        assert found == fields_by_oracle(oracle.spans(words), rules), (text, rules, words)
    if hardware.options.arch == "folded":
        return "folded"
    return "stored" if hardware.tagged.needs_storing else "one pass"


def test_random_grammars_give_the_oracles_fields():
    assert {check_random_capture(seed) for seed in range(12)} == {"one pass", "stored", "folded"}


@pytest.mark.parametrize(
    ("grammar", "options"),
    [
        (JSON, {"capture": ["member/value", "string", "number"], "locate": True, "max_depth": 3}),
        (abnf(HEADERS), {"capture": ["value", "name"], "arch": "stream", "max_len": 14}),
        (abnf(HEADERS), {"capture": ["value", "name"], "sideband": True}),
        (abnf(LATE), {"capture": ["left", "right"], "max_len": 16, "max_depth": 2, "locate": True}),
        (abnf(PAIRS), {"capture": "pair", "max_len": 7, "sideband": True}),
        (abnf(LATE), {"capture": ["left/left", "right"], "max_len": 7, "arch": "folded"}),
        (abnf(STARTS, start=["b", "a", "c"]), {"max_depth": 2}),
        (abnf(STARTS, start=["a", "c"]), {"capture": "c/a", "locate": True, "max_len": 9}),
    ],
)
def test_the_core_equals_its_golden_model_and_the_software(grammar, options):
    hardware = design(grammar, **options)
    requests = hardware.test_requests(30, seed=4)
    assert_equals_golden(hardware, requests, "icarus")
    sentences = [bytes(beat.data for beat in r) for r in requests if not any(b.kind for b in r)]
    parser, compared = parsegate.Parser(hardware.grammar), 0
    results = parsegate.simulate(grammar, [b"", *sentences], engine="model", **options)
    for sentence, result in zip([b"", *sentences], results, strict=True):
        if result.status.label in ("accept", "reject"):
            expected = parser.parse(sentence).to_json(capture=hardware.options.capture)
            assert result.to_json() == expected
            compared += bool(result)
    assert compared > 5


@pytest.mark.parametrize(
    ("grammar", "rule", "sentence", "expected"),
    [
        (abnf(HEADERS), "value", "a:  v v  ;b:;a:v;", ["v v", "v"]),
        (abnf(WORDS), "word", "ab  cde f", ["ab", "cde", "f"]),
        (JSON, "member", '[{"a":{"b":1},"c":2}]', ['"a":{"b":1}', '"c":2']),
    ],
)
def test_one_pass_takes_the_leftmost_and_longest(grammar, rule, sentence, expected):
    assert not design(grammar, capture=rule).remarks
    (result,) = parsegate.simulate(grammar, [sentence], capture=rule)
    assert [field.text for field in result.fields_of()] == expected


def test_what_one_pass_cannot_decide_needs_a_stored_packet(command, tmp_path):
    (tmp_path / "late.abnf").write_text(LATE.lstrip())
    arguments = ["generate", tmp_path / "late.abnf", "--capture", "right", "-o", tmp_path / "out"]
    status, _, errors = command(*arguments)
    assert status == 2
    assert "late.abnf:3:1: one pass cannot decide 'right'" in errors
    assert "--max-len" in errors
    status, _, errors = command(*arguments, "--max-len", 20)
    assert status == 0
    assert "stores each packet" in errors
    asked, other = parsegate.simulate(abnf(LATE), ["x,xx,?", "x,xx,!"], capture="right")
    assert (texts(asked), texts(other)) == ([("right", "x"), ("right", "xx")], [])


@pytest.mark.parametrize(
    ("options", "clocks"),
    [({}, 6), ({"sideband": True}, 7), ({"capture": "pair", "max_len": 8}, 34)],
)
def test_clocks_for_each_sentence(options, clocks):
    grammar, text = (PAIRS, b"aaaaaa") if "max_len" in options else (HEADERS, b"ab: v;")
    hardware = design(abnf(grammar), **{"capture": ["name", "value"]} | options)
    done = assert_equals_golden(hardware, [request_for([[byte] for byte in text])] * 30)
    assert done[-1].finished - done[-11].finished == 10 * hardware.clocks(6) == 10 * clocks


def test_the_command_says_what_the_core_sent(command, tmp_path):
    (tmp_path / "g.abnf").write_text(STARTS)
    (tmp_path / "in.txt").write_text("(xx)\n(xy)\n")
    options = ["--start", "b", "--start", "c", "--capture", "c/a", "--locate", "--json"]
    _, output, _ = command(
        "parse", tmp_path / "g.abnf", tmp_path / "in.txt", "--engine", "amaranth", *options
    )
    good, bad = map(json.loads, output.splitlines())
    assert (good["matched"], good["from_host"]) == (["b", "c"], [])
    assert good["fields"] == [{"rule": "c/a", "start": 1, "length": 2, "text": "xx"}]
    assert bad["rejection"]["position"] == 2
    assert "rejection.position" not in bad["from_host"]


def test_the_header_has_the_numbers(tmp_path):
    grammar = abnf(STARTS, start=["b", "c"])
    parsegate.generate(grammar, tmp_path, name="p", capture="c/a", locate=True)
    header = (tmp_path / "p.h").read_text(encoding="utf-8")
    for line in ("P_CAPTURE_c_a = 0", "P_START_c = 1", "P_FIELD_WORD 128", "P_MATCHED_SHIFT 40"):
        assert line in header
    readme = " ".join((tmp_path / "README.md").read_text(encoding="utf-8").split())
    assert "whose last word has the status" in readme
    assert "first word" not in readme


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sideband": True}, "--sideband needs --capture"),
        ({"capture": "strng"}, "no rule 'strng'"),
        ({"capture": "string", "filter": True}, "cannot send more than a verdict"),
        ({"capture": "string", "arch": "stream", "max_len": 9}, "only in a regular grammar"),
        ({"capture": "string", "report": "value", "max_len": 9}, "both --capture and --report"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(parsegate.ParsegateError, match=message):
        design(JSON, **options)


def test_http_fields_equal_the_corpus(corpus):
    uri, http = corpus / "abnf/rfc3986_uri_ipv6.abnf", corpus / "protocols/http"
    parser = parsegate.load(http / "httpbis.abnf", with_files=[uri], start="HTTP-message")
    lines = (http / "requests.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [json.loads(line) for line in lines]
    rules = ["method", "request-target", "field-name", "field-value"]
    assert not design(parser, capture=rules).remarks
    results = parsegate.simulate(parser, [c["text"] for c in cases], engine="model", capture=rules)
    for case, result in zip(cases, results, strict=True):
        assert bool(result) == case["expected"]
        expected = [(f["rule"], f["start"], f["length"]) for f in case.get("fields", ())]
        assert [field[:3] for field in result.fields_of()] == expected


@pytest.mark.parametrize("rule", ["object", "array", "member/value", "value"])
def test_white_space_around_rfc_8259s_brackets_needs_no_stored_packet(corpus, rule):
    parser = parsegate.load(corpus / "abnf/rfc8259_json.abnf")
    assert not design(parser, capture=rule).remarks
    sentences = list(parsegate.sample(parser, 20, max_len=40))
    results = parsegate.simulate(parser, sentences, engine="model", capture=rule)
    assert [r.fields_of() for r in results] == [parser.parse(s).fields_of(rule) for s in sentences]
