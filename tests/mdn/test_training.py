import json
import random
from pathlib import Path

import numpy as np
import pytest

from parsegate import mdn
from pysim.mdn import training
from pysim.mdn.network import LinkList
from pysim.mdn.rules import Rules
from pysim.mdn.training import context, links
from rtl_gen.mdn.design import random_network
from tests.mdn.paper_sentences import SENTENCES
from tests.mdn.treebanks import to_conllu


def test_training_learns_a_habit_and_induces_frames(command, tmp_path):
    def far(place):
        return to_conllu(f"{place}で焼いた魚を並べた。", [3, 2, 3, None])

    train, dev, model = tmp_path / "train.conllu", tmp_path / "dev.conllu", tmp_path / "model"
    train.write_text("".join(map(far, ["店", "家", "庭", "駅"] * 8)), encoding="utf-8")
    dev.write_text(far("学校"), encoding="utf-8")
    assert mdn.evaluate(dev, "paper").uas == 0
    arguments = "--treebank", train, "--dev", dev, "-o", model, "--json"
    status, output, _ = command("mdn", "train", *arguments)
    assert (status, json.loads(output)["uas"], json.loads(output)["nearest_predicate"]) == (
        0,
        100,
        0,
    )
    [frame] = mdn.load_model(model).lexicon.frames["並べる"]
    assert [slot.particle for slot in frame.slots] == ["が", "で", "を"]
    assert frame.slots[2].strong == {"魚"}
    mdn.train(train).save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == model.read_bytes()


def test_one_sentence_is_enough_to_train_on(tmp_path):
    (tmp_path / "one").write_text(to_conllu(SENTENCES[1]), encoding="utf-8")
    assert mdn.evaluate(tmp_path / "one", mdn.train(tmp_path / "one")).uas == 100


def test_a_treebank_with_nothing_to_decide_is_refused(command, tmp_path):
    (tmp_path / "easy").write_text(to_conllu(SENTENCES[2]), encoding="utf-8")
    status, _, error = command(
        "mdn", "train", "--treebank", tmp_path / "easy", "-o", tmp_path / "m"
    )
    assert status == 2 and "has no phrase with two or more" in error
    assert not (tmp_path / "m").exists()


def test_the_context_rule_learns_what_no_level_rule_can_say(tmp_path, monkeypatch):
    """The first phrase goes far if just one of two words is 魚, which needs a hidden unit."""
    cases = {
        f"{a}で焼いた{b}を並べた。": [3 if (a == "魚") != (b == "魚") else 1, 2, 3, None]
        for a in ("魚", "肉")
        for b in ("魚", "肉")
    }
    treebank = tmp_path / "train"
    treebank.write_text("".join(to_conllu(*case) * 12 for case in cases.items()), encoding="utf-8")
    monkeypatch.setattr(training, "MIN_CONTEXT_SENTENCES", 48)
    monkeypatch.setattr(context, "EPOCHS", 60)
    paper = mdn.load_model("paper")
    mdn.train(treebank, mdn.Model(Rules(paper.rules.links), paper.lexicon)).save(tmp_path / "model")
    results = list(mdn.parse_all(cases, tmp_path / "model"))
    assert [each.heads for each in results] == list(cases.values())
    assert results[0].links[0].rules == ("context",)


def test_the_gradient_through_the_settling_is_the_slope():
    rng = np.random.default_rng(0)
    network = random_network(random.Random(0), 12)
    table = mdn.load_model("paper").rules.link_table
    linked = LinkList.of([network], table.weights != 0)
    weights = table.weights.ravel()[linked.entry] / 16
    drives, errors = rng.uniform(-30, 120, 12), rng.normal(size=12)
    direction = np.tile(rng.normal(size=len(weights) // 2), 2)

    def loss(weights):
        return links.run(linked, weights, drives)[1:].sum(axis=0) @ errors

    slope = (loss(weights + 1e-6 * direction) - loss(weights - 1e-6 * direction)) / 2e-6
    gradient = links.backward(linked, weights, links.run(linked, weights, drives), errors)
    assert abs(slope) > 1 and gradient @ direction == pytest.approx(slope, rel=1e-4)


def test_a_model_in_format_1_stays_so_until_it_is_trained(tmp_path):
    stored = Path(__file__).parents[1] / "stored" / "models-v1" / "mdn.safetensors"
    mdn.load_model(stored).save(tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == stored.read_bytes()
    assert mdn.parse("犬と猫が走る", stored).heads == [2, 2, None]
    (tmp_path / "train").write_text(to_conllu(SENTENCES[1]) * 9, encoding="utf-8")
    assert (
        mdn.parse("犬と猫が走る", mdn.train(tmp_path / "train", stored), force=[(0, 1)]).heads[0]
        == 1
    )


@pytest.mark.parametrize(("model", "phrases", "every"), [("paper", 84, 84), ("gsd", 88.5, 88)])
def test_accuracy_on_gsd_dev(corpus, model, phrases, every):
    dev = corpus / "UD_Japanese-GSD" / "dev.conllu.gz"
    fixed, real = mdn.evaluate(dev, model), mdn.evaluate(dev, model, engine="float")
    assert (fixed.phrases, round(fixed.nearest_predicate, 1)) == (1029, 77.8)
    assert fixed.uas >= phrases and fixed.all_bunsetsu >= every
    assert abs(fixed.all_bunsetsu - real.all_bunsetsu) <= 0.2
