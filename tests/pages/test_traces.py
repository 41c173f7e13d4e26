"""What `trace` records over a text, against the parser's own answers."""

import itertools
import json
from pathlib import Path

import pytest

from parsegate import load, loads, trace_pushdown, trace_rules

JSON = Path(__file__).parents[2] / "examples" / "json.abnf"
PADDED = """
value = object / array / "1"
object = ws "{" ws value "}"
array = ws "[" ws value *("," ws value) "]"
ws = *" "
"""
URI = """
uri = [user "@"] host *("/" host)
user = 1*"a"
host = 1*"a" *(" " 1*"a")
"""


def texts(letters, longest):
    for length in range(longest + 1):
        yield from map("".join, itertools.product(letters, repeat=length))


def test_rules_cover_what_was_read_and_finished_ones_match():
    parser = loads(PADDED, "abnf")
    rules = {name: loads(PADDED, "abnf", start=name) for name in ("value", "object", "array", "ws")}
    for text in [*texts("[ 1", 2), *(f"[{rest}" for rest in texts("] ,1", 3))]:
        found = trace_rules(parser, text)
        rejection = found.result.rejection
        read = rejection.position if rejection else len(text)
        assert [span.end for span in found.spans[:1]] == [read] * (read > 0), text
        for rule, start, end, _, unfinished in found.spans:
            assert rules[rule].accepts(text[start:end]) != unfinished, (text, rule)


def test_a_rule_that_only_might_have_begun_is_not_blamed():
    spans = trace_rules(loads(PADDED, "abnf"), "[1, x").spans
    assert [(span.rule, span.start) for span in spans if span.unfinished] == [
        ("value", 0),
        ("array", 0),
    ]


@pytest.mark.parametrize("rule", ["user", "host"])
def test_the_steps_confirm_just_the_parsers_fields(rule):
    parser = loads(URI, "abnf")
    for text in filter(parser.accepts, texts("a@/ ", 5)):
        found = trace_pushdown(parser, text, capture=[rule], max_len=8 * (rule == "host") or None)
        lines = [line for line in found.lines() if line.startswith("  field")]
        assert lines == [
            f"  field {rule} [{start}:{start + length}]: {part}"
            for _, start, length, part in parser.parse(text).fields_of(rule)
        ]


def test_the_stack_follows_the_brackets_and_overflows():
    parser = load(JSON)
    found = trace_pushdown(parser, "[[[]],[]]")
    pushes = [[entry["position"] for entry in found.stack(step)] for step in (3, 7)]
    assert pushes == [[2, 1, 0], [6, 0]]
    deep = trace_pushdown(parser, "[" * 9, max_depth=2)
    assert list(deep.lines())[-1].startswith("overflow: token 4 needs more than the stack's 3")


def test_the_command_chooses_a_view_and_its_advice_works(command, tmp_path):
    text = json.dumps({"name": "a text that is far too long for the network", "n": [1, 2]}) + "\n"
    (tmp_path / "in.json").write_text(text)
    status, output, _ = command("trace", JSON, tmp_path / "in.json", "--html", tmp_path / "a.html")
    assert (status, output) == (0, "accept\n") and (tmp_path / "a.html").exists()
    assert "number [1:2]: 7\n" in command("trace", JSON, "--text", "[7]")[1]
    status, _, error = command("trace", JSON, "--text", text, "--json")
    assert status == 2 and "--arch pushdown" in error and "--max-len" not in error
    options = ["--json", "--arch", "pushdown", "--capture", "number"]
    found = json.loads(command("trace", JSON, "--text", text, *options)[1])
    assert [field["text"] for field in found["fields"]] == ["1", "2"]
    assert "value.1.1" in json.loads(command("trace", JSON, "--text", "1", "--json")[1])["on"]
    status, _, error = command("trace", JSON, "--text", "1", "--arch", "pushdown", "--near-miss")
    assert status == 2 and "--near-miss goes with --arch network" in error


def test_the_rules_can_be_asked_for_on_a_page(command, tmp_path):
    (tmp_path / "g.cfg").write_text("S -> 'a' B\nB -> 'b'\n")
    page = tmp_path / "a.html"
    found = command("trace", tmp_path / "g.cfg", "--text", "a b", "--rules", "--html", page)
    assert found == (0, "accept\n", "")
    assert '"source":"g.cfg:2"' in page.read_text(encoding="utf-8")
