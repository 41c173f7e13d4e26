import io
import itertools
import json
import random

import pytest

from parsegate import ParsegateError, mdn
from tests.mdn.paper_sentences import SENTENCES
from tests.mdn.treebanks import check_tree


def test_forbidding_one_attachment_moves_those_that_it_would_cross():
    before = mdn.parse(SENTENCES[6])
    after = before.correct(forbid=[(3, 4)])
    assert (before.heads[1], before.heads[3]) == (4, 4)
    assert (after.heads[1], after.heads[3]) == (6, 6)
    assert after.links[2].rules[0] == "forbidden-rival"


def test_a_later_correction_overrides_an_earlier_one():
    forced = mdn.parse(SENTENCES[5], forbid=[(2, 4)]).correct(force=[(2, 4)])
    assert (forced.heads[2], forced.links[1].rules) == (4, ("forced",))
    assert forced.correct(force=[(2, 6)]).heads[2] == 6


def test_corrections_are_met_exactly_when_some_reading_meets_them():
    text = "私は公園で友達と犬を見て、赤い本を読んだ。"
    arcs = list(itertools.combinations(range(len(mdn.parse(text).heads)), 2))
    options = [list(group) for _, group in itertools.groupby(arcs, key=lambda arc: arc[0])]
    readings = [
        set(reading)
        for reading in itertools.product(*options)
        if not any(a < c < b < d for (a, b), (c, d) in itertools.combinations(reading, 2))
    ]
    rng = random.Random(0)
    solved = []
    for _ in range(120):
        forbid, force = rng.sample(arcs, rng.randint(1, 6)), rng.sample(arcs, rng.randint(0, 2))
        force = list(dict(force).items())
        solved.append(any(each.isdisjoint(forbid) and each >= set(force) for each in readings))
        if solved[-1]:
            heads = mdn.parse(text, forbid=forbid, force=force).heads
            found = {(group[0][0], heads[group[0][0]]) for group in options}
            assert found in readings and found.isdisjoint(forbid) and found >= set(force)
        else:
            with pytest.raises(ParsegateError, match="no reading meets"):
                mdn.parse(text, forbid=forbid, force=force)
    assert 20 < sum(solved) < 100


@pytest.mark.parametrize(
    ("arc", "message"),
    [
        ("3:1", "the candidates of 3 (遊んでいる) are 4 (場面を), 5 (撮影した。)"),
        ("5:6", "the modifiers are 0 (この), 1 (カメラで), 2 (子供が)"),
        ("4:5", "no reading meets"),
    ],
)
def test_an_impossible_correction_is_explained(command, arc, message):
    status, _, error = command("mdn", "parse", "--text", SENTENCES[1], "--forbid", arc)
    assert status == 2 and message in error


@pytest.mark.parametrize("model", ["paper", "gsd"])
def test_any_bunsetsu_can_be_forced_on_any_later_one(model):
    for modifier, head in itertools.combinations(range(7), 2):
        analysis = mdn.parse(SENTENCES[6], model, force=[(modifier, head)])
        attachment = analysis.attachments[modifier]
        assert (attachment.head, attachment.rules) == (head, ("forced",))
        check_tree(analysis)


def test_a_head_out_of_reach_can_be_forced():
    text = "本の" * 40 + "表紙を見た。"
    analysis = mdn.parse(text, force=[(1, 35)], forbid=[(0, 38)])
    assert analysis.heads[1] == 35
    check_tree(analysis)
    with pytest.raises(ParsegateError, match="0:3 is no candidate"):
        mdn.parse("犬が走る。猫が寝る。", force=[(0, 3)])


def test_flags(command):
    for flags in (["--forbid", "1:5"], ["--force", "１：３"]):
        status, output, _ = command("mdn", "parse", "--text", SENTENCES[1], "--json", *flags)
        assert (status, json.loads(output)["heads"][1]) == (0, 3)


def test_prompt(command, monkeypatch):
    answers = "help\nforbid 9\nforce 1:3\nforbid 4:5\nforce 1:5\nundo\n"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(answers.encode())))
    status, output, screen = command("mdn", "parse", "--text", SENTENCES[1], "-i", "--json")
    assert (status, json.loads(output)["heads"]) == (0, [1, 3, 3, 4, 5, None])
    for message in ("expected forbid", "expected two bunsetsu numbers", "no reading meets"):
        assert message in screen
