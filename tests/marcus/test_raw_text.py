"""From text as people have it to a tree: sentences, words, tags, and tags that are given."""

import json
import sys
import unicodedata

import conllu
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parsegate import ParsegateError, marcus
from pysim.marcus.dependency.scoring import raw_text, without_tags
from pysim.text.treebank import Sentence, Word, parse_conllu
from tests.marcus.toy_treebank import toy_treebank

FLIGHTS = "Show me flights from Boston to Denver."


def test_text_becomes_conllu(command, tmp_path):
    (tmp_path / "in").write_text("Dr. Smith can't swim. Dogs bark!\n\nCats sleep\n")
    status, out, _ = command("marcus", "parse", tmp_path / "in", "--model", "ewt")
    first, second, third = conllu.parse(out)
    assert status == 0
    assert [(w["form"], w["upos"], w["head"], w["deprel"]) for w in first[1:]] == [
        ("Smith", "PROPN", 5, "nsubj"),
        ("ca", "AUX", 5, "aux"),
        ("n't", "PART", 5, "advmod"),
        ("swim", "VERB", 0, "root"),
        (".", "PUNCT", 5, "punct"),
    ]
    assert second.metadata == {"sent_id": "2", "text": "Dogs bark!"}
    assert [w["misc"] for w in second] == [None, {"SpaceAfter": "No"}, None]
    assert third.metadata["text"] == "Cats sleep"


@pytest.mark.parametrize(
    ("split", "texts"),
    [
        ("lines", ["It ran. Then the", "dog slept.", "Hello"]),
        ("sentences", ["It ran.", "Then the", "dog slept.", "Hello"]),
        ("paragraphs", ["It ran.", "Then the dog slept.", "Hello"]),
    ],
)
def test_lines_are_split_or_joined_as_asked(command, split, texts):
    text = "It ran. Then the\ndog slept.\n\nHello"
    out = command("marcus", "parse", "--text", text, "--model", "atis", "--split", split)[1]
    assert [each.metadata["text"] for each in conllu.parse(out)] == texts


@pytest.mark.parametrize(
    ("model", "text", "words"),
    [
        ("ewt", "McCain's well-known e-mail cannot", "McCain 's well - known e-mail can not"),
        (
            "ewt",
            "(See http://x.org/a-b?c=1.) Ask a-b@c.com!!",
            "( See http://x.org/a-b?c=1 . ) Ask a-b@c.com !!",
        ),
        ("ewt", "$3,000.50 and/or 5%--in the U.S.", "$ 3,000.50 and / or 5 % -- in the U.S ."),
        ("ewt", "It's non-violent, don't go", "It 's non-violent , do n't go"),
        ("ewt", "O'Neil's ma'am DIDN'T co\xadoperate", "O'Neil 's ma'am DID N'T co\xadoperate"),
        ("ewt", "Hi👩\u200d👧👍🏽🇺🇸🇫🇷 :) ========", "Hi 👩\u200d👧 👍🏽 🇺🇸 🇫🇷 :) ========"),
        (
            "ewt",
            "(1/2/03, 5:00-8:30) 猫が走る! shouldn't've",
            "( 1/2/03 , 5:00 - 8:30 ) 猫が走る ! should n't 've",
        ),
        ("ewt", "(www.x.org/a_(b)), @ann #fun .5", "( www.x.org/a_(b) ) , @ann #fun .5"),
        ("ewt", "My Ph.D., at (x.edu/a-b), is done", "My Ph.D. , at ( x.edu/a-b ) , is done"),
        ("atis", "I'd leave St. Louis at 5 o'clock", "I 'd leave St. Louis at 5 o'clock"),
    ],
)
def test_words_are_cut_as_the_treebank_cuts_them(model, text, words):
    assert marcus.parse(text, model).words == words.split()


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*"aZé5.'’-_/@:\"()#…? \t\u00a0\u2028猫", "n't", "www.", "I"])))
def test_any_text_gives_trees_that_hold_all_of_it(pieces):
    text = "".join(pieces)
    for model in ("ewt", "atis"):
        output = "".join(result.to_conllu() for result in marcus.parse_all([text], model))
        sentences = list(parse_conllu(output.split("\n")))
        assert "".join(w.form for s in sentences for w in s.words) == "".join(text.split())
        for sentence in sentences:
            sentence.check_tree()
            assert sentence.others[1][1] == f"# text = {raw_text([sentence])[0]}"


def test_typeset_and_decomposed_text_parses_like_plain():
    plain = "She said \"it's the café's\" and didn't go."
    typeset = unicodedata.normalize("NFD", "She said “it’s the café’s” and didn’t go.")
    first, second = (marcus.parse(text, "ewt") for text in (plain, typeset))
    assert (first.tags, first.heads, first.labels) == (second.tags, second.heads, second.labels)


def test_a_treebank_without_capitals_or_punctuation_takes_text_with_them():
    bare = marcus.parse("please show me flights from boston to denver", "atis")
    typed = marcus.parse("Please, show me flights from Boston to Denver.", "atis")
    assert [typed.labels[n] for n in (0, *range(2, 9))] == bare.labels
    assert [(typed.tags[n][0], typed.heads[n], typed.labels[n]) for n in (1, 9)] == [
        ("PUNCT", 3, "punct")
    ] * 2
    assert len(typed.page_data()["arcs"]) == 10


def test_missing_tags_are_guessed_and_given_ones_are_kept():
    words = [Word(1, "The"), Word(2, "can", upos="NOUN"), Word(3, "rusted", xpos="v")]
    result = marcus.parse(Sentence(words))
    assert [tag[:2] for tag in result.tags] == [("DET", "DT"), ("NOUN", "_"), ("VERB", "v")]
    assert result.labels == ["det", "nsubj", "root"]


@pytest.mark.parametrize("tag", ["NN", "noun"])
def test_a_tag_from_another_set_is_refused_after_the_sentences_before_it(command, tmp_path, tag):
    (tmp_path / "in").write_text(toy_treebank(1, 0) + toy_treebank(1, 0).replace("NOUN", tag))
    status, out, err = command("marcus", "parse", tmp_path / "in", "--json")
    assert (status, len(out.splitlines())) == (2, 1)
    line = (tmp_path / "in").read_text().partition(tag)[0].count("\n") + 1
    assert f"in:{line}: the model has no UPOS tag {tag!r}" in err


def test_a_model_without_a_tagger_needs_every_tag(tmp_path):
    (tmp_path / "train").write_text(toy_treebank(20, seed=0))
    model = marcus.train_treebank(tmp_path / "train", epochs=1, tagger=False)
    assert model.to_file().version == 1
    with pytest.raises(ParsegateError, match="no UPOS tag, and the model has no tagger"):
        marcus.parse(Sentence([Word(1, "she", upos="PRON"), Word(2, "ate")]), model)
    with pytest.raises(ParsegateError, match="needs tagged words"):
        marcus.parse("she ate", model)


@pytest.mark.parametrize("model", ["atis", "ewt"])  # only atis has floats of its own
def test_the_float_tagger_and_parser_nearly_equal_the_integers(model):
    sentences = [without_tags(each) for each in parse_conllu(toy_treebank(3, 0).split("\n"))]
    for each in (FLIGHTS, *sentences[:1]):
        real, fixed = (marcus.parse(each, model, engine=e) for e in ("float", "model"))
        assert real.to_conllu() == fixed.to_conllu()


@pytest.mark.parametrize("engine", ["model", "float", "rules"])
@pytest.mark.parametrize("text", [FLIGHTS, "Show me the flights to Denver.", "Zork wug blick."])
def test_a_rule_model_rejects_a_sentence_with_too_many_unknown_words(command, text, engine):
    status, out, _ = command("marcus", "parse", "--text", text, "--json", "--engine", engine)
    result = json.loads(out)
    assert (status, result["status"], result["tree"]) == (1, "reject", None)
    assert "the lexicon lacks 3 of the" in result["reason"]


def test_a_few_unknown_words_are_still_guessed():
    assert marcus.parse("The wug has kissed Mary in the dax.").accepted


@pytest.mark.parametrize("parser", ["marcus", "mdn"])
def test_conllu_whose_tabs_became_spaces_is_not_taken_for_text(command, tmp_path, parser):
    (tmp_path / "in").write_text(toy_treebank(1, 0).expandtabs())
    status, out, err = command(parser, "parse", tmp_path / "in")
    assert (status, out) == (2, "")
    assert "separated by tabs" in err


def test_a_sentence_needs_a_word(command):
    options = "--model", "atis", "--split", "lines"
    out = command("marcus", "parse", "--text", "\u200b\n1 a b c d e f g h i", *options)[1]
    assert [len(each) for each in conllu.parse(out)] == [10]
    with pytest.raises(ParsegateError, match="is empty"):
        marcus.parse(" ", "atis")


@pytest.mark.parametrize("blank", ["\u200b", "\u00a0"])
def test_a_blank_word_does_not_shift_the_scores_of_later_ones(tmp_path, blank):
    first = Sentence([Word(1, "hello", head=0), Word(2, blank, head=1)]).to_conllu()
    (tmp_path / "bank").write_text(first + toy_treebank(5, 0), encoding="utf-8")
    scores = marcus.evaluate(tmp_path / "bank", "atis", given="text")
    assert scores.word_splits == pytest.approx(200 * (scores.words - 1) / (2 * scores.words - 1))
    assert marcus.evaluate(tmp_path / "bank", "atis", given="words").word_splits == 100


def test_a_typed_sentence_is_answered_before_the_next_is_read(command, capfd, monkeypatch):
    def typed(*_):
        yield "show me flights"
        assert "\tflights\t" in capfd.readouterr().out

    monkeypatch.setattr(marcus, "read_sentences", typed)
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    assert command("marcus", "parse", "--model", "atis")[0] == 0
