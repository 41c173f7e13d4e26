"""The hybrid parser: what the papers report, and training."""

import random

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from parsegate import ParsegateError, Status, marcus
from pysim.marcus.paper import training
from pysim.marcus.paper.model import INPUTS, logistic
from pysim.marcus.paper.patterns import Patterns
from tests.marcus.paper_cases import CASES, english, faults

BRACKETS = """
features open close
start S inside
rule open in inside: [open] -> create PAIR, attach, activate inside
rule close in inside: [close] -> attach, drop, attach
rule done in inside: [end] -> stop
"""


@pytest.fixture
def brackets(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "_STEPS", 1500)
    monkeypatch.setattr("pysim.marcus.paper.patterns._SENTENCES", 30)
    (tmp_path / "b.lexicon").write_text("[: open\n]: close\n")
    (tmp_path / "b.rules").write_text(BRACKETS)
    return tmp_path / "b.rules"


@pytest.mark.parametrize("engine", ["float", "model"])
def test_the_shipped_model_does_all_that_the_papers_report(engine):
    assert faults(lambda text: marcus.parse(text, engine=engine)) == []


def test_a_fresh_model_does_too_and_makes_every_move_of_the_rules():
    model = marcus.train_rules(seed=1)
    sentences = english(1000, seed=1)
    expected = [each.rules for each in marcus.parse_all(sentences, model, engine="rules")]
    for engine in ("float", "model"):
        assert faults(lambda text, engine=engine: marcus.parse(text, model, engine=engine)) == []
        assert [
            each.rules for each in marcus.parse_all(sentences, model, engine=engine)
        ] == expected


def test_strength_is_the_reciprocal_of_the_mean_distance_from_the_ideal():
    result = marcus.parse(CASES[1][0])
    errors = []
    for verdict in result.verdicts:
        ideal = -np.ones(len(verdict.activations))
        ideal[verdict.activations.argmax()] = 1
        errors.append(np.sqrt(((verdict.activations - ideal) ** 2).sum()))
    assert len(errors) == len(result.rules)
    assert result.strength == pytest.approx(1 / np.mean(errors))


@pytest.mark.parametrize(
    ("text", "entry"),
    [
        ("John did clobber Mary.", "clobber: verb inf"),
        ("Zork has kissed Mary.", "Zork: np"),
        ("John kissed the wug.", "wug: noun"),
    ],
)
def test_an_unknown_words_entry_makes_its_sentence_grammatical(tmp_path, text, entry):
    result = marcus.parse(text)
    assert [word.entry for word in result.unknown] == [entry]
    (tmp_path / "more").write_text(f"{marcus.export('lexicon')}{entry}\n")
    again = marcus.parse(text, marcus.load_model(lexicon=tmp_path / "more"), engine="rules")
    assert (again.tree, again.unknown) == (result.tree, [])


@pytest.mark.parametrize(
    "text", ["John zork blick.", "John zork blick Mary.", "Zork wug blick dax."]
)
def test_several_unknown_words_do_not_send_the_network_round_in_circles(text):
    assert marcus.parse(text).status != Status.OVERFLOW


def test_word_salad_ends_and_is_mostly_rejected():
    chance = random.Random(0)
    words = [*marcus.load_model().lexicon.common, "zork"]
    texts = [" ".join(chance.choices(words, k=chance.randrange(4, 12))) for _ in range(300)]
    results = list(marcus.parse_all([*texts, ""]))
    assert all((each.tree is None) != (each.reason is None) for each in results)
    assert sum(each.status == Status.REJECT for each in results) > 270


@pytest.mark.parametrize(
    ("method", "optimiser"), [("deductive", "momentum"), ("inductive", "cg"), ("both", "momentum")]
)
def test_any_rule_file_can_be_learned_in_each_way(brackets, method, optimiser):
    model = marcus.train_rules(brackets, method=method, optimiser=optimiser)
    assert model.network.sizes == [5, 8, 3]
    for engine in ("float", "model"):
        tree = marcus.parse("[[]]", model, engine=engine).tree
        assert str(tree) == "(S (PAIR (open [) (PAIR (open [) (close ])) (close ])))"
        assert not marcus.parse("[]]", model, engine=engine).accepted
    assert marcus.agreement(model, count=20) == 100


def test_the_shipped_network_sees_no_packets():
    model = marcus.load_model()
    view = marcus.parse(CASES[1][0]).run.states[3].view
    assert not set(model.sight.stack_names) & set(model.grammar.packets)
    assert model.sight.encode(view) == model.sight.encode(view._replace(packets=0))
    assert model.sight.encode(view) != model.sight.encode(view._replace(traits=0))


def test_packets_are_seen_when_asked_for_or_when_the_tree_does_not_tell_the_rule(brackets):
    assert marcus.train_rules(brackets, packets=True).sight.stack_names == ["inside"]
    brackets.write_text(
        "features open close\nstart S even\nrule done in even: [end] -> stop\n"
        "rule first in even: [open] -> attach, activate odd\n"
        "rule second in odd: [open] -> attach, activate even\n"
    )
    model = marcus.train_rules(brackets)
    assert (model.traits, model.to_file().version) == (None, 1)
    assert [marcus.parse("[" * n, model).accepted for n in (3, 4)] == [False, True]


def test_training_is_seeded(brackets):
    first, again, other = (
        marcus.train_rules(brackets, seed=seed).to_file().to_bytes() for seed in (3, 3, 4)
    )
    assert first == again != other


def test_rules_that_accept_nothing_are_reported(brackets):
    brackets.with_suffix(".lexicon").write_text("[: open\n")
    with pytest.raises(ParsegateError, match="found no sentence"):
        marcus.train_rules(brackets)


def test_back_propagation_gives_the_true_gradient():
    chance = np.random.default_rng(0)
    data = Patterns(chance.random((5, 3)), chance.random((5, 2)), np.full(5, 0.2))

    def layers(vector):
        return [vector[:16].reshape(4, 4), vector[16:].reshape(5, 2)]

    def cost(vector):
        odds = logistic(training._gradient(layers(vector), data)[0])
        logs = data.targets * np.log(odds) + (1 - data.targets) * np.log(1 - odds)
        return -logs.sum(axis=1) @ data.shares

    start = chance.normal(size=26)
    found = np.concatenate([part.ravel() for part in training._gradient(layers(start), data)[1]])
    assert found == pytest.approx(approx_fprime(start, cost), abs=1e-5)


@pytest.mark.parametrize("weight", [-16, 15])
def test_the_worst_weights_and_inputs_stay_within_the_sums_range(weight):
    network = marcus.load_model().network
    image = np.full_like(network.image(1), weight)
    worst = network.with_image(image)
    limits = network.sum_range(INPUTS, network.sizes[0])
    for layer in (0, 1):
        assert all(limits | each == limits for each in worst.unit_ranges(layer, INPUTS))
