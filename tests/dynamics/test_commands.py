"""`parse`, `trace` and `learn` with the dynamics, as a user runs them."""

import json

import pytest

from parsegate import SpareRules, dynamics
from parsegate.board import Port, connect, virtual_board
from tests.boards.support import PATIENT
from tests.dynamics.support import SECTION_5_2, SELMAN_HIRST, TABLE_2_SENTENCE, TWO_GAPS

NEAR_MISS = "det det noun verb noun"


@pytest.mark.parametrize("engine", ["model", "amaranth"])
def test_disambiguate_gives_one_tree_however_many_are_asked_for(command, engine):
    options = ["--disambiguate", "--trees", 9, "--count", "--json", "--engine", engine]
    status, out, _ = command("parse", SELMAN_HIRST, "--text", "verb noun prep noun", *options)
    fields = json.loads(out)
    assert (status, fields["parses"], "cycles" in fields) == (0, 2, engine != "model")
    assert fields["trees"] == ["(S (VP (VP verb (NP (NP2 noun))) (PP prep (NP (NP2 noun)))))"]


def test_report_keeps_to_the_one_tree(command):
    options = ["--disambiguate", "--report", "PP", "--json"]
    _, out, _ = command("parse", SELMAN_HIRST, "--text", TABLE_2_SENTENCE, *options)
    assert [slot["text"] for slot in json.loads(out)["slots"]] == ["prep noun", "prep det noun"]


@pytest.mark.parametrize("engine", ["model", "amaranth"])
def test_a_near_miss_is_explained_and_not_accepted(command, engine):
    arguments = ["parse", SELMAN_HIRST, "--text", NEAR_MISS, "--near-miss", "--engine", engine]
    status, out, _ = command(*arguments)
    assert status == 1
    assert out.splitlines()[:3] == [
        f"near-miss: {NEAR_MISS}",
        '  token 2: expected adj, not "det"',
        "  (S (NP det (NP2 (?adj det) (NP2 noun))) (VP verb (NP (NP2 noun))))",
    ]
    fields = json.loads(command(*arguments, "--json")[1])
    assert fields["misfits"] == [{"start": 1, "length": 1, "text": "det", "expected": "adj"}]


def test_trace_shows_partial_priming_and_contests(command, tmp_path):
    arguments = ["trace", SELMAN_HIRST, "--text", NEAR_MISS, "--near-miss", "--float"]
    assert "S.1.5=1.32" in command(*arguments, "--vcd", tmp_path / "near.vcd")[1]
    assert "r1.05 " in (tmp_path / "near.vcd").read_text()
    fields = json.loads(command(*arguments, "--step", 7, "--json")[1])
    assert (fields["partial"]["NP.1.3"], fields["on"]) == (1.2705, [])
    (tmp_path / "pairs.cfg").write_text("S -> S S | 'a'")
    assert (
        "contest"
        in command("trace", tmp_path / "pairs.cfg", "--text", "a a a", "--disambiguate")[1]
    )


@pytest.mark.parametrize("engine", ["model", "amaranth"])
def test_learn_writes_a_grammar_that_parses_more(command, tmp_path, engine):
    grown, lessons = tmp_path / "grown.cfg", tmp_path / "lessons.txt"
    lessons.write_text("a b\n\nb c a b\nb c a b\nb x\n")
    status, out, _ = command("learn", SECTION_5_2, lessons, "-o", grown, "--engine", engine)
    assert (status, out.splitlines()[0]) == (1, f"{lessons}:3: learned A -> B A")
    assert command("parse", SECTION_5_2, "--text", "b b c a b")[0] == 1
    assert command("parse", grown, "--text", "b b c a b")[0] == 0


def test_learn_says_when_no_spare_rule_is_free(command, tmp_path):
    (tmp_path / "two.cfg").write_text(TWO_GAPS)
    arguments = ["learn", tmp_path / "two.cfg", "--text", "c x x a", "-o", tmp_path / "new.cfg"]
    status, out, _ = command(*arguments, "--spare-rules", 1)
    assert (status, "no spare rule is free" in out) == (1, True)
    assert json.loads(command(*arguments, "--json")[1])["rules"] == ["A -> 'c'", "B -> 'a'"]


def test_a_board_learns_and_takes_commands(command, tmp_path):
    bundle = dynamics.generate(SECTION_5_2, tmp_path / "core", max_len=4, spare_rules=1)
    with virtual_board(bundle.folder, simulator="icarus") as board:
        port = ["--text", "b c a b", "--port", board.port, "--bundle", bundle.folder]
        port += ["--timeout", PATIENT]
        _, out, _ = command("learn", SECTION_5_2, *port, "-o", tmp_path / "grown.cfg", "--json")
        assert json.loads(out)["rules"] == ["A -> B A"]
        assert (
            "with --cutoff 3"
            in command("parse", SECTION_5_2, *port, "--near-miss", "--cutoff", 2)[2]
        )
        with connect(Port(board.port, timeout=PATIENT), bundle.folder) as link:
            rules = SpareRules(bundle.design(), link.exchange)
            rules.write("B", "'c'")
            assert (rules.read(), bool(rules.parse("a c"))) == (["B -> 'c'"], True)
        typed = iter(["a b", "b"])
        waiting = Port(board.port, bundle.folder, timeout=PATIENT, at_hand=lambda: False)
        results = dynamics.settle(SECTION_5_2, typed, port=waiting)
        assert (next(results).text, list(typed), list(results)) == ("a b", ["b"], [])


def test_learned_preferences_are_a_pcfg(command, tmp_path):
    arguments = ["--text", "verb", "--preferences", "-o", tmp_path / "liked.pcfg"]
    assert command("learn", SELMAN_HIRST, *arguments)[0] == 0
    assert "VP -> 'verb' [0.5]" in (tmp_path / "liked.pcfg").read_text()


def test_learn_overwrites_nothing_that_it_should_not(command, tmp_path):
    old, text = tmp_path / "old.cfg", SECTION_5_2.read_text()
    old.write_text(text)
    (tmp_path / "bytes.gbnf").write_text('root ::= "a"')
    for grammar, output, cause in (
        (old, old, "name a new file"),
        (old, tmp_path / "new.abnf", "written as .cfg"),
        (tmp_path / "bytes.gbnf", tmp_path / "new.cfg", "over bytes"),
    ):
        status, _, error = command("learn", grammar, "--text", "b c a b", "-o", output)
        assert (status, cause in error) == (2, True)
    assert (old.read_text(), len(list(tmp_path.iterdir()))) == (text, 2)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--cutoff 2", "--cutoff needs"),
        ("--disambiguate --cutoff 2", "--cutoff needs --near-miss"),
        ("--near-miss --cutoff nan", "the cutoff must be"),
        ("--near-miss --cutoff 0", "the cutoff must be"),
        ("--near-miss --arch stream", "only --arch network"),
        ("--near-miss --lanes 2", "--lanes cannot"),
        ("--near-miss --float --engine amaranth", "fixed point"),
        ("--near-miss --engine amaranth --max-len 200", "too large to build"),
        ("--spare-rules 2 --inhibition mutual", "ranked inhibition"),
    ],
)
def test_options_that_cannot_be_honoured_are_refused(command, options, cause):
    status, out, error = command("parse", SELMAN_HIRST, "--text", "verb", *options.split())
    assert (status, out, cause in error) == (2, "", True)
