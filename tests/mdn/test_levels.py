import itertools
import random

import pytest

from parsegate import mdn
from pysim.mdn import candidates, level_table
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
