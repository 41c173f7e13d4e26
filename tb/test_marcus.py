"""The neural deterministic parser's cores against their golden model."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from parsegate import ParsegateError, Status, marcus
from parsegate.board import virtual_board
from pysim.marcus.dependency.recipes import plan_named
from pysim.marcus.dependency.scoring import without_tags
from pysim.marcus.dependency.training import train
from pysim.marcus.models import wire_for
from pysim.marcus.network import Perceptron
from pysim.marcus.paper.lexicon import Code, lexicon_from_text
from pysim.marcus.paper.model import PaperModel
from pysim.marcus.paper.rules import grammar_from_text
from pysim.marcus.wire import memory_image, sentence_request
from pysim.text.treebank import parse_conllu
from rtl_gen.bundle.manifest import Bundle
from rtl_gen.host.port import Port
from rtl_gen.marcus.design import design_of
from rtl_gen.sim.exchange import simulate
from rtl_gen.sim.verify import run_bench
from tests.boards.support import PATIENT
from tests.marcus.paper_cases import CASES
from tests.marcus.toy_treebank import toy_treebank

MODELS = Path(__file__).parent.parent / "tests" / "stored" / "models-v1"
TOY = list(parse_conllu(toy_treebank(20, seed=0).split("\n")))


def check(wire, requests, engine="icarus"):
    design = design_of(wire)
    responses = [each.response for each in simulate(design, requests, engine)]
    assert responses == list(map(design.golden(), requests))
    return responses


@pytest.mark.parametrize("lanes", [None, "all"])
def test_the_core_gives_the_papers_structures(lanes):
    texts, trees = zip(*CASES.values(), strict=True)
    results = list(marcus.parse_all(texts, engine="icarus", lanes=lanes))
    assert tuple(str(each.tree) for each in results) == trees
    assert [each.strength for each in results] == [
        each.strength for each in marcus.parse_all(texts)
    ]
    assert all(each.cycles > 0 for each in results)


def test_a_bundle_passes_the_cocotb_bench(command, tmp_path):
    assert command("marcus", "generate", "--lanes", 13, "--max-len", 6, "-o", tmp_path)[0] == 0
    verification = run_bench(Bundle.open(tmp_path), "icarus", 14, seed=1)
    assert verification.cases >= 14
    assert verification.mismatches == []


def test_a_full_stack_and_a_long_sentence_are_reported(command, tmp_path):
    (tmp_path / "in").write_text("Tom hit Mary with the ball\nTom hit Mary\n" + "Tom " * 7)
    sizes = "--stack-depth", 3, "--max-len", 6, "--lanes", "all"
    status, out, _ = command(
        "marcus", "parse", tmp_path / "in", "--json", "--engine", "icarus", *sizes
    )
    results = list(map(json.loads, out.splitlines()))
    assert (status, [each["status"] for each in results]) == (1, ["overflow", "accept", "too-long"])
    assert "the stack is full" in results[0]["reason"]


def test_a_released_model_with_packets_is_still_exact():
    wire = wire_for(marcus.load_model(MODELS / "rules.safetensors"), "all", 8)
    requests = [wire.request(wire.model.lexicon.tokens(CASES[n][0])) for n in (3, 8)]
    assert [response[0] for response in check(wire, requests)] == [Status.ACCEPT] * 2


def direct_model(actions):
    """A model whose rule i has `actions[i]` and fires on feature i, and then one that stops."""
    names = [f"f{n}" for n in range(len(actions))]
    text = f"features {' '.join(names)}\nstart S p\nrule done in p: [end] -> stop\n"
    text += "".join(f"rule r{n} in p: [{n}] -> {a}\n" for n, a in zip(names, actions, strict=True))
    grammar = grammar_from_text(text)
    count = len(grammar.rules)
    first = np.eye(count + 2, count, -1, np.int8)
    second = np.vstack([15 * np.eye(count, dtype=np.int8), np.full(count, -3, np.int8)])
    lexicon = lexicon_from_text("x: f0", grammar)
    return PaperModel(grammar, lexicon, Perceptron([first, second], [0], 5, 3, 4), [])


@pytest.mark.parametrize("lanes", [3, "all"])
def test_every_action_succeeds_and_fails_alike(lanes):
    actions = ["attach", "attach, attach", "create X f0, attach", "attach, drop", "hold", "stop"]
    actions += ["switch, attach", "mark f0", "insert w f0, insert w f0, attach", "label y"]
    actions += ["attach, insert w f0, insert w f0, insert w f0", "hold, drop, attach, activate p"]
    wire = wire_for(direct_model(actions), lanes, 8, 3)
    chance = np.random.default_rng(0)
    sentences = [chance.integers(len(actions), size=chance.integers(1, 4)) for _ in range(60)]
    requests = [sentence_request(wire.token(Code(2 << int(n))) for n in s) for s in sentences]
    statuses = {response[0] for response in check(wire, [*requests, sentence_request([0])])}
    assert statuses == {Status.ACCEPT, Status.REJECT, Status.OVERFLOW}


def small_model(recipe, hidden, tagger=True):
    plan = plan_named(recipe, epochs=2, tagger=tagger)
    dimensions = dict.fromkeys(("tag", "distance", "suffix", "guess"), 2)
    dimensions |= {"word": 3, "label": 1, "prefix": 1, "shape": 1}
    parser, tagger = (
        each and replace(each, hidden=hidden, dimensions=dimensions)
        for each in (plan.parser, plan.tagger)
    )
    return train(TOY, replace(plan, parser=parser, tagger=tagger))


@pytest.mark.parametrize(
    ("recipe", "hidden", "lanes", "engine", "tagger"),
    [
        ("fast", (5,), 1, "icarus", True),
        ("accurate", (11, 6), 9, "icarus", True),
        ("fast", (4,), 8, "amaranth", False),
    ],
)
def test_dependency_cores_of_any_shape_are_exact(recipe, hidden, lanes, engine, tagger):
    wire = wire_for(small_model(recipe, hidden, tagger), lanes, 8)
    requests = [wire.request(sentence) for sentence in (*TOY[:2], without_tags(TOY[2]))]
    responses = check(wire, requests + design_of(wire).test_requests(14, seed=0), engine)
    assert {Status.ACCEPT, Status.TOO_LONG, Status.DONE, Status.BAD_COMMAND} <= {
        r[0] for r in responses
    }


def test_no_weights_overflow_a_sum():
    wire = wire_for(small_model("accurate", (4,)), 8, 8)
    image, requests = memory_image(wire.networks, 8), []
    for signs in (np.arange(8) % 2, np.random.default_rng(0).integers(0, 2, image.shape)):
        extreme = np.broadcast_to(np.where(signs, 127, -128), image.shape).astype(np.int8)
        requests += [
            *wire.load_requests(wire.networks_in(extreme)),
            sentence_request([2, 3, 4]),
        ]
    check(wire, requests)


def test_the_shipped_atis_core_is_exact():
    text = "Please, list Denver's flights."
    results = [marcus.parse(text, "atis", engine=engine) for engine in ("icarus", "model")]
    assert results[0].to_conllu() == results[1].to_conllu()


def test_weights_are_reloaded_through_a_port(tmp_path):
    built = direct_model(["attach first", "attach second"])
    swapped = built.network.layers[1][:, [0, 2, 1]]
    retrained = replace(
        built, network=replace(built.network, layers=[built.network.layers[0], swapped])
    )
    built, retrained = (
        replace(m, float_layers=[x * 1.0 for x in m.network.layers]) for m in (built, retrained)
    )
    marcus.generate(tmp_path, built, lanes=2, max_len=4)
    with virtual_board(tmp_path, simulator="icarus") as board:
        port = Port(board.port, tmp_path, timeout=PATIENT)
        trees = [
            str(marcus.parse("x", model, port=port).tree) for model in (None, retrained, built)
        ]
        with pytest.raises(ParsegateError, match="made for other rules"):
            marcus.parse("x", "paper", port=port)
    assert trees == ["(S (first x))", "(S (second x))", "(S (first x))"]
