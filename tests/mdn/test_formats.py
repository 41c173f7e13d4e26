import json

import conllu
import pytest

from parsegate import mdn
from pysim.mdn.sentences import read_examples
from tests.mdn.paper_sentences import SENTENCES
from tests.mdn.treebanks import to_conllu

LINE = "犬と 猫が　走った。 Big Jimは,撮影した。"


def written(command, form, *source):
    status, output, _ = command("mdn", "parse", *source, "--output-format", form)
    assert status == 0
    return output


def test_json_has_morphemes_and_offsets(command):
    result = json.loads(written(command, "json", "--text", LINE))
    pieces = [LINE[start:end] for start, end in result["offsets"]]
    assert pieces == result["bunsetsu"] == ["犬と", "猫が", "走った。", "Big Jimは,", "撮影した。"]
    assert all(LINE[each["start"] : each["end"]] == each["surface"] for each in result["morphemes"])
    verb = result["morphemes"][4]
    assert (verb["lemma"], verb["pos"][:2], verb["bunsetsu"]) == ("走る", "動詞", 2)


def test_cabocha(command):
    first, second, rest = written(command, "cabocha", "--text", LINE).split("EOS\n")
    assert first.splitlines() == [
        "* 0 1D 0/1 0.000000",
        "犬\t名詞,普通名詞,一般,*,*,*,犬,*,*",
        "と\t助詞,格助詞,*,*,*,*,と,*,*",
        "* 1 2D 0/1 0.000000",
        "猫\t名詞,普通名詞,一般,*,*,*,猫,*,*",
        "が\t助詞,格助詞,*,*,*,*,が,*,*",
        "* 2 -1D 0/1 0.000000",
        "走っ\t動詞,一般,*,*,五段-ラ行,*,走る,*,*",
        "た\t助動詞,*,*,*,助動詞-タ,*,た,*,*",
        "。\t補助記号,句点,*,*,*,*,。,*,*",
    ]
    assert second.startswith("* 0 1D") and ',\t補助記号,読点,*,*,*,*,",",*,*' in second and not rest


def test_conllu_has_one_tree_a_sentence_and_reads_back(command, tmp_path):
    output = written(command, "conllu", "--text", LINE)
    first, second = conllu.parse(output)
    assert [(word["head"], word["deprel"]) for word in first] == [
        *((3, "nmod"), (1, "case"), (5, "nsubj"), (3, "case")),
        *((0, "root"), (5, "aux"), (5, "punct")),
    ]
    assert second.metadata["text"] == "Big Jimは,撮影した。"
    assert second.to_tree().token["form"] == "撮影"
    (tmp_path / "out").write_text(output, encoding="utf-8")
    assert [each.heads for each in read_examples(tmp_path / "out")] == [[1, 2, None], [1, None]]
    assert written(command, "conllu", tmp_path / "out") == output


def test_conllu_input_keeps_its_columns_but_no_gold_arc(command, tmp_path):
    gold = to_conllu(SENTENCES[1], [5, 5, 5, 5, 5, None]).replace("\tdep\t_", "\tgold\t1:gold")
    (tmp_path / "in").write_text("# sent_id = 7\n" + gold, encoding="utf-8")
    output = written(command, "conllu", tmp_path / "in")
    assert "gold" not in output and output.startswith("# sent_id = 7\n")
    assert {word["upos"] for word in conllu.parse(output)[0]} == {"X"}
    (tmp_path / "out").write_text(output, encoding="utf-8")
    assert read_examples(tmp_path / "out")[0].heads == mdn.parse(SENTENCES[1]).heads


def test_a_space_that_conllu_input_has_as_a_word_stays_one(command, tmp_path):
    gold = to_conllu("abc xyzが走る")
    (tmp_path / "in").write_text(gold, encoding="utf-8")
    assert "\t \t" in gold
    assert written(command, "conllu", tmp_path / "in").count("\n") == gold.count("\n")


@pytest.mark.parametrize(("form", "end"), [("cabocha", "EOS\n"), ("conllu", "\n\n")])
def test_a_sentence_that_is_too_long_keeps_its_place(command, tmp_path, form, end):
    (tmp_path / "in").write_text(f"{'あ' * 4001}\n{SENTENCES[1]}", encoding="utf-8")
    status, output, error = command("mdn", "parse", tmp_path / "in", "--output-format", form)
    assert (status, output.count(end)) == (1, 2) and "in:1:1: too-long" in error


def test_two_formats_at_once_are_refused(command):
    assert command("mdn", "parse", "--text", "犬", "--json", "--output-format", "conllu")[0] == 2
