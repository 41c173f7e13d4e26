"""What the learning units decide alone, and what `learn` makes of it."""

import json
import random

import pytest

from parsegate import Parser, Status, learn, load, loads, trace
from pysim.arch.dynamic.growing import with_rules
from pysim.arch.dynamic.recruiting import EXCITED, FreeMatch, LearnUnit
from pysim.grammar.jsgf_writer import as_jsgf
from pysim.grammar.model import Rule
from tests.dynamics.support import EXAMPLES, SECTION_5_2, all_sentences

COMMANDS = EXAMPLES / "commands.gram"
UNSOUND = "dim the light twenty percent"
AWKWARD = """#JSGF V1.0;
grammar awkward; // stays
public <one> = /2/ a {tag} [b | c]+ | /3/ <two> // last
;
public <two> = (a b)* c [<three>];
<three> = "c" | <NULL> b | ((b | c))[\\u0061]a{x}* (/1/ a | /2/ "b c");
"""


@pytest.mark.parametrize(
    ("learn", "sites", "inhibited", "responds"),
    [
        (15, [[4], [7]], False, True),
        (0, [[4], [7]], False, False),
        (15, [[4, 5], [7]], False, False),
        (15, [[4], []], False, False),
        (15, [[4], [7]], True, False),
    ],
)
def test_a_free_match_unit_needs_its_learn_unit_and_one_link_a_site(
    learn, sites, inhibited, responds
):
    unit = FreeMatch((1, 2))
    unit.step(learn, sites, inhibited)
    assert (unit.potential, unit.sons) == ((EXCITED, (4, 7)) if responds else (0, ()))


def test_a_learn_unit_is_inhibited_by_a_match_unit_that_can_pass_the_fault_down():
    unit = LearnUnit()
    unit.step(10, inhibited=True)
    assert unit.potential == 0
    found = trace(SECTION_5_2, "b c a b", learn=True)
    local = min(step for step, phase in found.phases.items() if phase == "global")
    assert max(found.course("S.1.4")[:local]) == 10 and not any(found.course("learn S.1.4"))
    assert max(found.course("learn A.1.3")[:local]) == EXCITED


@pytest.mark.parametrize("options", [{}, {"spare_rules": 2}])
def test_new_words_join_the_users_own_rules_and_file(tmp_path, options):
    said = ["turn on the garage light", "what", "turn off the hall lamp", "switch garage lamp on"]
    learned = learn(COMMANDS, said, **options)
    assert learned.rules == ["room -> 'garage'", "thing -> 'lamp'"]
    assert [result.text for result in learned.unparsed] == ["what"]
    assert learned.grammar.alphabet.words[-3:] == ("hundred", "garage", "lamp")
    learned.write(tmp_path / "new.gram")
    expected = COMMANDS.read_text().replace("bedroom;", "bedroom | garage;")
    assert (tmp_path / "new.gram").read_text() == expected.replace("heater;", "heater | lamp;")


@pytest.mark.parametrize("options", [[], ["--spare-rules", 2]])
def test_a_sentence_that_is_too_large_stops_nothing(command, tmp_path, options):
    (path := tmp_path / "in").write_text(
        f"{'c ' * 900}\n{'a ' * 2000}\nb c a b\na b {'c ' * 150}\n"
    )
    status, out, _ = command(
        "learn", SECTION_5_2, path, "-o", tmp_path / "g.cfg", "--json", *options
    )
    found = json.loads(out)
    assert (status, found["rules"]) == (1, ["A -> B A"])
    statuses = [each["status"] for each in found["sentences"]]
    assert statuses == ["too-long", "too-long", "near-miss", "too-long" if options else "accept"]


def test_jsgf_reads_back_as_the_grown_grammar(tmp_path):
    """Whichever symbols a rule joins, and whether or not the file is at hand."""
    (path := tmp_path / "old.gram").write_text(AWKWARD)
    rng, sentences = random.Random(0), [[], *all_sentences("abc", 4)]
    for trial in range(60):
        edits = trial % 3 > 0
        grammar = (load(path) if edits else loads(AWKWARD, "jsgf")).grammar
        symbols, where = range(len(grammar.symbols)), grammar.rules[0].location
        new = [
            Rule(rng.choice(grammar.nonterminals), tuple(rng.choices(symbols, k=2)), where)
            for _ in range(1 + trial % 4)
        ]
        text = as_jsgf(grown := with_rules(grammar, new), new).text
        assert ("// stays" in text and "/2/ a {tag}" in text) == edits and "/*" not in text
        written, meant = loads(text, "jsgf"), Parser(grown)
        assert list(map(written.accepts, sentences)) == list(map(meant.accepts, sentences)), text


TAGGED = """#JSGF V1.0;
grammar tagged;
public <say> = /3/ (/2/ turn {t} | /1/ switch {s}) <state> <thing> {device} | /1/ stop {halt};
public <ask> = is <thing> (on {1} | off {0}) | <thing> (turn | switch);
<state> = on {1} | off {0};
<thing> = light {L} | fan {F}; // things
"""


@pytest.mark.parametrize("start", [None, "say", ["say", "ask"]])
def test_tags_and_weights_stay_in_force(tmp_path, start):
    (path := tmp_path / "old.gram").write_text(TAGGED)
    learned = learn(load(path, start=start), ["flip on light", "turn on lamp"])
    assert learned.write(tmp_path / "new.gram") == []
    expected = TAGGED.replace("{s})", "{s} | /1/ flip)").replace("switch)", "switch | flip)")
    assert (tmp_path / "new.gram").read_text() == expected.replace("{F}", "{F} | lamp")


def test_tags_that_cannot_be_kept_are_pointed_out(command, tmp_path):
    (tmp_path / "tagged.gram").write_text(TAGGED)
    (path := tmp_path / "old.gram").write_text("import <tagged.say>;\npublic <s> = do <say>;")
    status, _, error = command(
        "learn", path, "--text", "do turn on lamp", "-o", tmp_path / "n.gram"
    )
    assert status == 0 and "tagged.gram:3:16: warning: the new grammar is written anew" in error
    assert load(tmp_path / "n.gram").accepts("do switch off lamp")


def test_jsgf_has_no_left_recursion_and_says_that_it_is_utf8(tmp_path):
    learned = learn(loads("S -> 'go' N\nN -> N 'x' | '\"'"), ["go café"])
    learned.write(tmp_path / "new.gram")
    lines = (tmp_path / "new.gram").read_text("utf-8").splitlines()
    assert (lines[0], lines[-1]) == ("#JSGF V1.0 UTF-8;", '<N> = ("\\"" | café) (x)*;')
    assert load(tmp_path / "new.gram").accepts('go " x')


def test_a_trace_says_that_a_lesson_was_unsound(command):
    out = command("trace", COMMANDS, "--text", UNSOUND, "--learn")[1]
    assert "  discarded " in out and "  learned " not in out
    found = trace(COMMANDS, "turn on the garage light", learn=True)
    assert found.to_json()["learned"] and found.results[max(found.results)].status is Status.ACCEPT


def test_a_core_is_made_to_forget_an_unsound_lesson(command, tmp_path):
    (path := tmp_path / "in").write_text(f"{UNSOUND}\nturn on the\n")
    out = command("parse", COMMANDS, path, "--spare-rules", 2, "--json")[1]
    first, second = map(json.loads, out.splitlines())
    assert (first["learned"], first["discarded"]) == ([], ["device -> 'the'"])
    assert second["status"] == "near-miss"
