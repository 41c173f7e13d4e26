import re
from pathlib import Path

import pytest

from parsegate import ParsegateError, mdn
from pysim.mdn.facts import FACTS
from pysim.mdn.model import DATA, for_core
from pysim.mdn.network import RELATIONS
from pysim.modelfile import ModelFile
from rtl_gen.bundle.identity import design_id
from rtl_gen.mdn.design import MdnDesign
from tests.mdn.paper_sentences import SENTENCES

MANUAL = (Path(__file__).parents[2] / "docs" / "mdn.md").read_text(encoding="utf-8")


@pytest.fixture
def extended(tmp_path):
    def extend(part, text):
        (tmp_path / "mine.toml").write_text(text, encoding="utf-8")
        return mdn.load_model("paper").extended(**{part: tmp_path / "mine.toml"})

    return extend


def test_a_new_level_rule_decides_and_is_named(extended):
    rule = '[[level]]\nname = "mine"\nwhen = { noun = "カメラ", verb = ["遊ぶ"] }\nweight = 9'
    link = mdn.parse(SENTENCES[1], extended("rules", rule)).links[0]
    assert (link.verb, link.rules[0]) == (3, "mine")


def test_a_new_link_rule_decides_and_is_named(extended):
    rule = 'link = [{name="apart", when={%s}, weight=-1, complete=true}]'
    text = "子供が曲を歌って笑った。"
    assert mdn.parse(text, "paper").heads[:2] == [2, 2]
    link = mdn.parse(text, extended("rules", rule % "same_verb=true, both_obligatory=true")).links[
        0
    ]
    assert (link.verb, link.rules) == (3, ("apart",))
    with pytest.raises(ParsegateError, match="no reading meets"):
        mdn.parse(text, extended("rules", rule % ""))


def test_a_link_rule_between_siblings_decides_and_is_named(extended):
    rule = 'link = [{name="siblings", when={same_verb=true}, cases={"%s"=-120}}]'
    text = "子供が公園で歌って笑った。"
    link = mdn.parse(text, extended("rules", rule % "subject|location")).links[0]
    assert (link.verb, link.rules) == (3, ("siblings",))
    assert mdn.parse(text, extended("rules", rule % "location|subject")).heads[:2] == [2, 2]


def test_a_rule_replaces_its_namesake(extended):
    rule = '[[level]]\nname = "closer"\nby = ["rank"]\nweights = { "1" = 20 }'
    model = extended("rules", rule)
    assert len(model.rules.levels) == len(mdn.load_model("paper").rules.levels)
    assert mdn.parse(SENTENCES[4], model).heads[1] == 5


def test_the_manual_examples_work_and_every_fact_is_explained(extended):
    lexicon, rules = re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)
    text = "この顕微鏡で学生が育てた細胞を調べた。"
    assert mdn.parse(text, "paper").links[0].meaning == "default"
    link = mdn.parse(text, extended("lexicon", lexicon)).links[0]
    assert (link.verb, link.meaning, link.case) == (5, "examine", "instrument")
    assert extended("rules", rules).rules.links[-1].name == "one-goal"
    assert [name for name in RELATIONS if f"`{name}`" not in MANUAL] == []
    glossary = (DATA / "rules.toml").read_text(encoding="utf-8")
    assert sorted(re.findall(r"^#   (\w+)", glossary, re.MULTILINE)) == sorted(FACTS)


def test_the_manual_shows_what_happens(command):
    typed, shown = re.findall(r"```console\n\$ parsegate (.*?)\n(.*?)```", MANUAL, re.DOTALL)[0]
    assert command(*typed.split()) == (0, shown, "")
    exec(re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)[0], {})


@pytest.mark.parametrize(
    ("part", "text", "message"),
    [
        ("rules", "\n[[level]\n", "mine.toml:2:8: "),
        ("rules", "version = 2", "version 2 is unknown"),
        ("rules", "[[levels]]", "unknown key 'levels'"),
        ("rules", "level = [1]", "level rule 1: expected a table"),
        ("rules", 'level = [{name="a", weight=1}]', "when is missing"),
        ("rules", 'level = [{name="a", when={colour=1}, weight=1}]', "unknown fact 'colour'"),
        ("rules", 'level = [{name="a", when={rank=7}, weight=1}]', "choose from 0, 1, 2, 3+"),
        ("rules", 'level = [{name="a", when={rank=1}, weight=nan}]', "a weight is a number"),
        ("rules", 'level = [{name="a", by=["rank"], weights={"0|1"=1}}]', "needs 1 values"),
        ("rules", 'level = [{name="a", by=["rank"]}, {name="a", by=["fit"]}]', "already a rule"),
        ("rules", 'link = [{name="a", when={near=true}, weight=1}]', "unknown key 'near'"),
        ("rules", 'link = [{name="a", when={}, weight=999}]', "from -255 to 255"),
        ("rules", 'link = [{name="a", when={}, cases={"goal|x"=1}}]', "unknown case 'x'"),
        ("rules", 'link = [{name="a", when={}, cases={"goal|goal"=0.5}}]', "a whole number"),
        ("lexicon", "classes = {a = 3}", "class a: expected words"),
        ("lexicon", 'frame = [{verbs="a", slots=[{particle="が", case="x"}]}]', "deep case 'x'"),
        (
            "lexicon",
            'frame = [{verbs="a", slots=[{particle="が", case="goal", classes="x"}]}]',
            "frame 1: unknown class 'x'",
        ),
    ],
)
def test_faults_in_a_file_are_named(extended, part, text, message):
    with pytest.raises(ParsegateError, match=re.escape(message)):
        extended(part, text)


@pytest.mark.parametrize(("model", "part"), [("paper", "rules"), ("gsd", "lexicon")])
def test_an_export_reads_back_the_same(command, tmp_path, model, part):
    assert command("mdn", "export", part, "--model", model, "-o", tmp_path / "out.toml")[0] == 0
    again = mdn.load_model("paper").extended(**{part: tmp_path / "out.toml"})
    expected = getattr(mdn.load_model(model), part).to_table()
    assert getattr(again, part).to_table() == expected


def test_a_core_made_for_the_second_release_serves_todays_gsd():
    earlier = mdn.load_model("paper").extended(rules=DATA / "earlier_links.toml").rules.built_in
    served = for_core(mdn.load_model(), earlier)
    assert design_id(MdnDesign(served.rules, 8)) == "8705eb79"
    assert served.rules.levels == mdn.load_model().rules.levels


def test_bad_model_files(tmp_path):
    with pytest.raises(ParsegateError, match="shipped models are gsd and paper"):
        mdn.load_model("gds")
    ModelFile("mdn", 1, {"rules": {"link": [3]}, "lexicon": {}}, {}).write(tmp_path / "model")
    with pytest.raises(ParsegateError, match="link rule 1"):
        mdn.load_model(tmp_path / "model")
