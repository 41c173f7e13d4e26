import json
import select
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parsegate import ParsegateError, Status, mdn
from pysim.mdn import morphology
from tests.mdn.paper_sentences import SENTENCES
from tests.mdn.treebanks import check_tree, to_conllu

PIECES = "私は 彼が 英語を 曲を 先生に 公園で 犬と この 赤い 静かに 昨日 持ち、 持っている 聞いて"
PIECES += " 聞いた 読んだ ことが のを と 「 」 、 。 本の しかし abc ３ です"


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from(PIECES.split()), min_size=1, max_size=30),
    st.sampled_from(["paper", "gsd"]),
)
def test_every_phrase_gets_a_head_and_nothing_crosses(pieces, model):
    check_tree(mdn.parse("".join(pieces), model))


@settings(max_examples=100)
@given(st.text(min_size=1).filter(morphology.without_blanks))
def test_any_text_gives_a_tree(text):
    check_tree(mdn.parse(text))


@pytest.mark.parametrize(
    ("text", "heads"),
    [
        ("ﾎﾞｸはｶﾒﾗでﾈｺを撮った｡", [3, 3, 3, None]),
        ("The child was filmed.", [None]),
        ("東京から大阪まで", [1, None]),
        ("。", [None]),
        ("値は３．１４である．次に進む．", [1, None, 3, None]),
        ("私は　本を 読んだ。", [2, 2, None]),
        ("雨が降った。私は「もう帰る。傘がない。」と言った。", [1, None, 7, 4, 6, 6, 7, None]),
    ],
)
def test_unusual_sentences(text, heads):
    assert mdn.parse(text).heads == heads


@pytest.mark.parametrize("stop", [*"。｡．.！？!?‼", "!?", "！♪"])
@pytest.mark.parametrize("space", ["", " ", "　", "\t\u00a0", "\u200b"])
@pytest.mark.parametrize("rest", ["入場は無料。", "「入場」は無料。", "3人は無料。"])
def test_a_stop_ends_the_sentence(stop, space, rest):
    analysis = mdn.parse(f"会場は東京{stop}{space}{rest}")
    assert (analysis.bunsetsu[1], analysis.heads) == (f"東京{stop}", [1, None, 3, None])


@pytest.mark.parametrize("comma", ["、", "、 ", "，　", ",", ", "])
@pytest.mark.parametrize("noun", ["大阪", "「大阪」"])
def test_a_comma_parts_two_nouns(comma, noun):
    bunsetsu = mdn.parse(f"東京{comma}{noun}に行く。").bunsetsu
    assert bunsetsu == [f"東京{comma.strip()}", f"{noun}に", "行く。"]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("雨だ。でも行く。", 2),
        ("雨だ。が、行く。", 2),
        ("答えはOK! Tomが来る。", 2),
        ("けいおん!の曲を聞く。", 1),
        ("a.com/b?c=1を1,000人が3.5回見た。", 1),
        ("それは...無理だ。", 1),
        ("１．はじめに", 1),
        ("（これは例です。）次に進む。", 2),
        ("「雨だ。」「帰ろう。」", 2),
        ("「雨だ。」なんて言う。", 1),
        ("彼は「雨だ。」そう言った。", 1),
        ("「閉じない。次に進む。", 2),
        ('彼は"雨だ。帰る"と言った。', 1),
    ],
)
def test_which_marks_end_a_sentence(text, sentences):
    assert mdn.parse(text).heads.count(None) == sentences


@pytest.mark.parametrize(
    "bunsetsu", ['彼は "はい"と 言った', "市の 𠮷田さんが 来た", "猫が😀 走る🎉"]
)
def test_where_signs_belong(bunsetsu):
    assert mdn.parse(bunsetsu.replace(" ", "")).bunsetsu == bunsetsu.split()


def test_a_line_of_invisible_characters_is_blank(tmp_path):
    (tmp_path / "in").write_text("犬が走る\n\u200b\n\ufeff \n猫が寝る", encoding="utf-8")
    assert [each.text for each in mdn.read_sentences(tmp_path / "in")] == ["犬が走る", "猫が寝る"]


@given(st.lists(st.sampled_from(PIECES.replace("abc", "").replace("３", "").split()), min_size=1))
def test_spaces_change_nothing(pieces):
    spaced, plain = mdn.parse("　".join(pieces)), mdn.parse("".join(pieces))
    assert (spaced.bunsetsu, spaced.heads) == (plain.bunsetsu, plain.heads)


def test_a_result_does_not_depend_on_its_batch():
    texts = [*SENTENCES.values(), "本を", "「本を読む。本を」買う。本を読む", "。"] * 2
    assert [each.to_json() for each in mdn.parse_all(texts)] == [
        mdn.parse(text).to_json() for text in texts
    ]


def test_a_pipe_is_answered_line_by_line():
    command = [sys.executable, "-m", "parsegate", "mdn", "parse", "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write("犬が走る\n".encode())
        process.stdin.flush()
        assert select.select([process.stdout], [], [], 120)[0]
        assert json.loads(process.stdout.readline())["heads"] == [1, None]


def test_results_come_before_the_error_of_a_later_sentence():
    results = mdn.parse_all([SENTENCES[1], " "])
    assert next(results).text == SENTENCES[1]
    with pytest.raises(ParsegateError, match="is empty"):
        next(results)


def test_decomposed_files_read_as_composed(tmp_path):
    def decomposed(name, text):
        (tmp_path / name).write_text(unicodedata.normalize("NFD", text), encoding="utf-8")
        return tmp_path / name

    frame = 'frame = [{verbs="遊ぶ", meaning="mine", slots=[{particle="が", case="cause"}]}]'
    rule = 'level = [{name="mine", when={case_particle="で", verb="遊ぶ"}, weight=20}]'
    files = {"lexicon": decomposed("lexicon", frame), "rules": decomposed("rules", rule)}
    [sentence] = mdn.read_sentences(decomposed("in", to_conllu(SENTENCES[1])))
    camera, child, _ = mdn.parse(sentence, mdn.load_model().extended(**files)).links
    assert (camera.rules[0], child.meaning, child.case) == ("mine", "mine", "cause")


def test_decomposed_kana_read_as_composed():
    decomposed = unicodedata.normalize("NFD", SENTENCES[6])
    assert mdn.parse(decomposed).to_json() == mdn.parse(SENTENCES[6]).to_json()


@pytest.mark.parametrize("clause", ["本を読み、", "木を見て", "彼は公園で遊んでいる子供を撮影し、"])
def test_500_characters(clause):
    analysis = mdn.parse((clause * 125)[:500])
    assert analysis.status is Status.ACCEPT and len(analysis.links) > 80
    check_tree(analysis)


def test_a_sentence_past_a_limit_is_reported_and_the_rest_still_parse(command, tmp_path):
    lines = ["あ" * 4001, "", "㍿" * 3000, " ", "私は" * 1000 + "見て" * 999, SENTENCES[2]]
    (tmp_path / "in.txt").write_text("\n".join(lines), encoding="utf-8")
    status, output, _ = command("mdn", "parse", tmp_path / "in.txt", "--json")
    results = [json.loads(line) for line in output.splitlines()]
    assert (status, [each["status"] for each in results]) == (1, ["too-long"] * 3 + ["accept"])
    assert "4,000 characters" in results[0]["message"] and "4,096" in results[2]["message"]


@pytest.mark.parametrize(("text", "message"), [(" ", "is empty"), ("\udcff", "not valid UTF-8")])
def test_text_that_is_no_sentence(text, message):
    with pytest.raises(ParsegateError, match=message):
        mdn.parse(text)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_from_windows(tmp_path, encoding):
    (tmp_path / "in.txt").write_text("\r\n".join(SENTENCES.values()), encoding=encoding)
    assert [each.text for each in mdn.read_sentences(tmp_path / "in.txt")] == [*SENTENCES.values()]


@pytest.mark.parametrize("encoding", ["shift_jis", "euc_jp"])
def test_older_encodings_must_be_named(command, tmp_path, encoding):
    (tmp_path / "in.txt").write_text(SENTENCES[1], encoding=encoding)
    status, output, error = command("mdn", "parse", tmp_path / "in.txt")
    assert (status, output) == (2, "") and "in.txt:1:1: " in error and "utf-8" in error.lower()
    status, output, _ = command("mdn", "parse", tmp_path / "in.txt", "--encoding", encoding)
    assert (status, output.splitlines()[0]) == (0, SENTENCES[1])
    assert command("mdn", "parse", tmp_path / "in.txt", "--encoding", "nonsense")[0] == 2


def test_conllu_keeps_its_own_bunsetsu_and_needs_no_sudachi(command, tmp_path, monkeypatch):
    text = to_conllu(SENTENCES[1]).replace("BunsetuBILabel=B", "BunsetuBILabel=I", 2)
    (tmp_path / "in").write_text(text, encoding="utf-8")
    monkeypatch.setattr(morphology, "words_of", None)
    status, output, _ = command("mdn", "parse", tmp_path / "in", "--json")
    result = json.loads(output)
    assert (status, result["bunsetsu"][0], result["heads"]) == (
        0,
        "このカメラで",
        [4, 2, 3, 4, None],
    )


def test_conllu_without_long_units(tmp_path):
    (tmp_path / "in").write_text(to_conllu(SENTENCES[5]).replace("LUWPOS", "X"), encoding="utf-8")
    [analysis] = mdn.parse_all(mdn.read_sentences(tmp_path / "in"))
    assert analysis.to_json() == mdn.parse(SENTENCES[5]).to_json()


def test_conllu_without_bunsetsu(command, tmp_path):
    (tmp_path / "in").write_text(to_conllu(SENTENCES[1]).replace("Bunsetu", ""), encoding="utf-8")
    status, _, error = command("mdn", "parse", tmp_path / "in")
    assert status == 2 and "in:2: MISC needs BunsetuBILabel" in error


def test_a_missing_extra_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "sudachidict_core", None)
    with pytest.raises(ParsegateError, match=r'pip install "\.\[ja\]"'):
        morphology._dictionary.__wrapped__()
