import itertools
import random
from dataclasses import replace

import pytest

from parsegate import mdn
from pysim.mdn import candidates, level_table
from pysim.mdn.bunsetsu import Shape
from pysim.mdn.candidates import Candidates
from pysim.mdn.sentences import from_text
from tests.mdn.paper_sentences import SENTENCES

TEXTS = [*SENTENCES.values(), "しかし、「太郎の赤い車」と犬や猫を見て、静かに帰った。雨だ。"]


@pytest.mark.parametrize("dense", [0, 1 << 17])
def test_the_tables_give_what_each_rule_says(monkeypatch, dense):
    monkeypatch.setattr(level_table, "_MAX_DENSE", dense)
    model = mdn.load_model()
    found = Candidates(list(map(from_text, TEXTS)), [model.lexicon] * len(TEXTS))
    rules = model.rules.weighted
    for rule, votes in zip(rules, level_table.LevelTable(rules).votes(found), strict=True):
        columns = [[values[k] for k in which] for values, which in map(found.fact, rule.facts)]
        assert votes.tolist() == [rule.weights.get(key, 0) for key in zip(*columns, strict=True)]


@pytest.mark.parametrize("phrases_only", [False, True])
def test_the_heads_in_reach(monkeypatch, phrases_only):
    monkeypatch.setattr(candidates, "REACH", 3)
    words = random.Random(0).choices(["本の", "犬が", "見て、"], k=30)
    sentence = from_text("".join(words) + "寝た。")
    shapes = [each.shape for each in sentence.bunsetsu]
    expected = set()
    for start, end in itertools.combinations(range(len(shapes)), 2):
        passed = sum(shape.is_predicate for shape in shapes[start + 1 : end])
        far = shapes[end].last or (shapes[end].is_predicate and passed < 3)
        if (far and shapes[start].is_phrase) if phrases_only else (far or end - start <= 3):
            expected.add((start, end))
    found = Candidates([sentence], [mdn.load_model().lexicon], phrases_only=phrases_only)
    arcs = zip(found.modifier.tolist(), found.head.tolist(), strict=True)
    assert list(dict.fromkeys(arcs)) == sorted(expected)


def test_the_context_rule_votes_alike_in_any_batch():
    model = mdn.load_model()
    loud = replace(model.context, output=model.context.output * 1000)  # shows the last digits

    def votes(texts):
        found = Candidates(list(map(from_text, texts)), [model.lexicon] * len(texts))
        return loud.votes(found).tolist()

    assert votes(TEXTS) == [vote for text in TEXTS for vote in votes([text])]


@pytest.mark.parametrize("text", [*TEXTS, "約1,000人集まり、1，000円払う", "、昨日A,B両方すぐ見た"])
def test_a_shared_shape_is_that_of_all_the_words(text):
    for each in from_text(text).bunsetsu:
        main = max(at for at, word in enumerate(each.tokens) if word is each.head)
        whole = Shape(each.tokens, main, each.shape.last)
        assert vars(each.shape) | {"_text": each.text} == vars(whole)


def test_facts_count_what_lies_between_within_the_sentence():
    rng = random.Random(0)
    words = [
        "私は",
        "犬が",
        "本を",
        "本を、",
        "赤い",
        "見て、",
        "読んだ",
        "「本の",
        "曲」に",
        "寝た。",
    ]
    sentences = [from_text("".join(rng.choices(words, k=9))) for _ in range(30)]
    found = Candidates(sentences, [mdn.load_model().lexicon] * len(sentences))
    shapes = [each and each.shape for s in sentences for part in s.parts for each in [*part, None]]

    def count(flags):
        return ("0", "1", "2", "3+")[min(3, sum(flags))]

    def is_clause(shape):
        return shape.is_predicate and not shape.light

    for row, (start, end) in enumerate(zip(found.modifier, found.head, strict=True)):
        between, after = shapes[start + 1 : end], shapes[end + 1 : shapes.index(None, end)]
        passed = [shape.outline for shape in filter(is_clause, between)] or [""]
        own = itertools.takewhile(lambda shape: not is_clause(shape), reversed(between))
        particles = {shape.particle for shape in own if shape.is_phrase}
        expected = {
            "rank": count(map(is_clause, between)),
            "commas": count(shape.comma for shape in between),
            "nearer": count(shape.suitable >> shapes[start].seeks & 1 for shape in between),
            "clauses_after": count(map(is_clause, after)),
            "first_passed": passed[0],
            "passed_form": passed[-1],
            "own_particles": "".join(each for each in "はがをに" if each in particles),
            "before_phrase": shapes[start - 1].outline if shapes[start - 1] else "",
            "next_ending": after[0].outline if after else "",
            "next_clause": next((shape.outline for shape in filter(is_clause, after)), ""),
        }
        columns = map(found.fact, expected)
        assert [values[which[row]] for values, which in columns] == [*expected.values()]
