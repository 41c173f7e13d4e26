"""`--exclude`, in software and in cores, and the choices that `info` finds swallowed."""

import json

import pytest

from parsegate.parser import load, loads
from parsegate.simulation import simulate
from pysim.errors import ParsegateError
from pysim.grammar.captures import rule_paths
from pysim.results.swallowed import swallowed_choices
from rtl_gen.arch.registry import arch_names
from tests.grammar.peers import check_exclusion

NAMES = 'call = name "(" [name / call] ")"\nname = 1*letter\nletter = "i" / "f"\nkeyword = "if"'
SENTENCES = ["i()", "if()", "iff(f)", "f(if)", "f(i())"]
VERDICTS = [True, False, True, False, True]


@pytest.mark.parametrize("seed", range(25))
def test_counts_are_exact(seed):
    check_exclusion(seed)


def test_trees_and_spans_keep_their_rules():
    narrowed, plain = loads(NAMES, "abnf", exclude={"name": "keyword"}), loads(NAMES, "abnf")
    assert narrowed.accepts_many(SENTENCES) == VERDICTS
    assert not narrowed.warnings
    ours, theirs = narrowed.parse("iff(i)"), plain.parse("iff(i)")
    assert ours.tree == theirs.tree
    assert ours.spans_of("letter", "name") == theirs.spans_of("letter", "name")
    fields = ours.forest.fields(rule_paths(narrowed.grammar, ["name/letter"]))
    assert [start for _, start, _ in fields] == [0, 1, 2, 4]


@pytest.mark.parametrize("arch", arch_names())
def test_every_architecture_excludes(arch):
    parser = loads(NAMES, "abnf", exclude="name=keyword")
    assert list(map(bool, simulate(parser, SENTENCES, arch=arch, max_len=6))) == VERDICTS


def test_a_core_reports_every_copy_of_a_rule():
    parser = loads(NAMES, "abnf", exclude="name=keyword")
    (result,) = simulate(parser, ["iff(i)"], arch="folded", report=["letter"])
    assert [slot.start for slot in result.spans_of("letter")] == [0, 1, 2, 4]


def test_the_order_of_exclusions_does_not_matter():
    text = 'a = 1*"x"\nb = 1*3"x"\nc = "xx"'
    for order in (["a=b", "b=c"], ["b=c", "a=b"]):
        parser = loads(text, "abnf", exclude=order)
        assert [n for n in range(6) if parser.accepts("x" * n)] == [2, 4, 5]


@pytest.mark.parametrize("format", ["cfg", "fcfg"])
def test_an_excluded_word_is_rejected_and_not_unknown(format):
    text = "Bad -> 'wolf' | 'cat' | 'kim'\nS -> N V\nN -> 'cat' | 'dog' | 'kim'\nV -> 'is' | 'kim'"
    parser = loads(text, format, start="S", exclude="N=Bad")
    sentences = ["dog is", "dog kim", "cat is", "kim is", "wolf is"]
    statuses = [parser.parse(each).status.label for each in sentences]
    assert statuses == ["accept", "accept", "reject", "reject", "unknown-token"]


def test_words_keep_their_probabilities():
    text = "S -> W W [1]\nW -> 'a' [0.25] | 'b' [0.75]\nBad -> 'a' 'b' [1]"
    parser = loads(text, "pcfg", exclude="S=Bad")
    assert [parser.parse(s).probability for s in ["b a", "a b", "a a"]] == [3 / 16, None, 1 / 16]


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("name=call", "1:1: 'call' cannot be excluded"),
        ("name=keywrd", "no rule 'keywrd' to exclude; did you mean 'keyword'"),
        ("keyword=name", "4:1: --exclude would do nothing"),
        ("name", "takes two rules"),
    ],
)
def test_bad_exclusions(option, message):
    with pytest.raises(ParsegateError, match=message):
        loads(NAMES, "abnf", exclude=option)


def test_info_names_a_swallowed_choice(command, tmp_path):
    path = tmp_path / "g.abnf"
    path.write_text('h = age / tab / any\nage = "a:" DIGIT\ntab = "t:" *OCTET\nany = n ":" *VCHAR\n'
                    'n = ALPHA\nknown = "a"')  # fmt: skip
    assert f"{path}:1:17: in h, any swallows age\n" in command("info", path)[1]
    assert json.loads(command("info", path, "--exclude", "n=known", "--json")[1])["swallowed"] == []


def test_sip_is_tightened_without_an_edit(corpus, tmp_path):
    sip, known = corpus / "abnf/rfc3261_sip.abnf", tmp_path / "known.abnf"
    known.write_text('known = "Max-Forwards" / "Content-Length" / "CSeq"')
    plain, tight = load(sip), load(sip, with_files=known, exclude="header-name=known")
    lines = (corpus / "protocols/sip/messages.jsonl").read_text().splitlines()
    assert all(tight.accepts(bytes.fromhex(json.loads(line)["hex"])) for line in lines)
    request = "OPTIONS sip:a@b.c SIP/2.0\r\nMax-Forwards: {}\r\n\r\n"
    assert plain.accepts(request.format("banana"))
    assert tight.accepts_many(map(request.format, ["banana", "70"])) == [False, True]
    (entry,) = (e for e in swallowed_choices(plain.grammar) if e["by"] == "extension-header")
    assert "Max-Forwards" in entry["choices"]
