import pytest

from parsegate import mdn
from tests.mdn.paper_sentences import PATTERNS, SENTENCES, variants

both_models = pytest.mark.parametrize("model", ["paper", "gsd"])


@both_models
@pytest.mark.parametrize("number", PATTERNS)
def test_the_six_sentences_and_their_variants(model, number):
    analyses = mdn.parse_all(map("".join, variants(number)), model)
    for bunsetsu, analysis in zip(variants(number), analyses, strict=True):
        assert analysis.bunsetsu == bunsetsu
        assert {(link.phrase, link.verb, link.case) for link in analysis.links} == PATTERNS[number][
            1
        ]


@both_models
@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        (SENTENCES[2], "take charge of"),
        ("私は大きな鞄を持っている。", "have"),
        ("私は先生に聞いた。", "ask"),
    ],
)
def test_a_verb_has_one_meaning(model, text, meaning):
    assert {link.meaning for link in mdn.parse(text, model).links} == {meaning}


def test_the_output_names_the_deciding_rules():
    def rules(number, phrase):
        links = mdn.parse(SENTENCES[number], "paper").links
        return {rule for link in links if link.phrase == phrase for rule in link.rules}

    assert "strong-connection" in rules(5, 2)
    assert "closer" in rules(6, 3)
    assert rules(2, 0) == {"one-meaning"}
    assert "same-deep-case" in rules(3, 0)
    assert rules(1, 4) == {"only-candidate"}


def test_a_comma_keeps_a_phrase_out_of_an_embedded_clause():
    assert mdn.parse("公園で遊んでいる子供を見た。", "paper").heads[0] == 1
    analysis = mdn.parse("公園で、遊んでいる子供を見た。", "paper")
    assert (analysis.heads[0], analysis.links[0].rules[0]) == (3, "comma-skips-embedded")


def test_links_overrule_the_level_rules():
    model = mdn.load_model("paper")
    text = "私は子供が公園で、遊んでいる場面を撮影した。"
    link = mdn.parse(text, model).links[2]
    assert (link.phrase, link.verb, link.rules) == (2, 3, ("no-crossing",))
    assert mdn.parse(text, model.without_links()).heads[2] == 5


def test_an_unknown_verb_gets_the_default_frame():
    links = mdn.parse("猫が単語をググった。", "paper").links
    assert [(link.meaning, link.case) for link in links] == [
        ("default", "subject"),
        ("default", "object"),
    ]


@both_models
def test_times_and_places_are_free_cases(model):
    links = mdn.parse("彼は4月に東京で電車で学校に行った。", model).links
    assert [link.case for link in links] == ["subject", "time", "location", "instrument", "goal"]


@both_models
@pytest.mark.parametrize(
    ("text", "heads", "relation"),
    [
        ("犬と猫が走る", [1, 2, None], "coordinate"),
        ("本や雑誌を読んだ。", [1, 2, None], "coordinate"),
        ("友達と映画を見た。", [2, 2, None], "partner"),
        ("太郎の書いた本を読んだ", [1, 2, 3, None], "subject"),
        ("母の作った料理を食べた。", [1, 2, 3, None], "subject"),
        ("太郎の赤い車を見た。", [2, 2, 3, None], "adnominal"),
    ],
)
def test_nouns_as_heads_and_the_genitive_as_subject(model, text, heads, relation):
    analysis = mdn.parse(text, model)
    assert (analysis.heads, analysis.attachments[0].relation) == (heads, relation)


def test_every_kind_of_bunsetsu_gets_its_head():
    assert mdn.parse(SENTENCES[4]).heads == [5, 3, 3, 4, 5, None]
    assert mdn.parse("しかし、この赤い花はとても美しい。").heads == [5, 3, 3, 5, 5, None]
