import dataclasses
import itertools

import numpy as np
import pytest
from amaranth import Module, Signal
from amaranth.sim import Simulator

import parsegate
from parsegate.hardware import design
from pysim.arch.network.depth import priming_steps
from pysim.arch.network.size import network_size
from pysim.arch.network.three_level import ON, PRIMED, run_three_level
from pysim.arch.network.threshold import ThresholdNetwork, run_pairs, threshold_pairs
from pysim.arch.network.units import build_network
from pysim.grammar.sentences import encode
from rtl_gen.arch.network.threshold_gates import threshold_gates
from tests.arch.support import SELMAN_HIRST, assert_equals_golden, check_cores, check_models
from tests.random_grammars import random_grammar, random_sentences


@pytest.mark.parametrize("first", range(0, 200, 50))
def test_oracle_nltk_and_model_agree_on_random_grammars(first):
    assert sum(check_models(seed) for seed in range(first, first + 50)) > 400


@pytest.mark.parametrize("seed", range(20))
def test_both_cores_agree_with_the_oracle(seed):
    assert check_cores(seed)


@pytest.mark.parametrize("first", range(0, 60, 30))
def test_models_are_alike_at_every_step_and_settle_within_the_bound(first):
    for seed in range(first, first + 30):
        text = random_grammar(seed)
        grammar = parsegate.loads(text).grammar
        network = build_network(grammar, 6)
        assert network.size == network_size(grammar, 6).units + 7  # and the end markers
        pairs, bounds = threshold_pairs(network), priming_steps(network)
        for words in random_sentences(text, seed):
            sentence = encode(grammar.alphabet, words).sentence
            steps = list(run_three_level(network, sentence))
            for levels, (primed, on) in zip(
                steps, run_pairs(network, pairs, sentence), strict=True
            ):
                assert np.array_equal(levels, PRIMED * (primed.astype(int) + on))
            at_bound = steps[: 2 * bounds[len(words)]][-1]
            assert np.array_equal(at_bound == ON, steps[-1] == ON)


def test_a_grammar_that_meets_the_papers_conditions_is_built_as_written():
    grammar = parsegate.loads("S -> A 'x' A A\nA -> 'a' | A A\nUnused -> 'u'").grammar
    network = build_network(grammar, 5)
    assert network.grammar is grammar
    assert {row.rule for row in network.rows if row.rule} == set(grammar.rules)


def test_many_optional_symbols_do_not_blow_up():
    parser = parsegate.loads("S -> " + "A " * 40 + "'z'\nA -> 'a' |")
    (result,) = parsegate.simulate(parser, ["a a z"], engine="model", arch="network")
    assert result.parses == 40 * 39 // 2


def test_a_long_unit_chain_is_waited_for():
    rules = "".join(f"N{n} -> N{n + 1}\n" for n in range(60)) + "N60 -> 'a' | N0"
    (result,) = parsegate.simulate(parsegate.loads(rules), ["a"], arch="network")
    assert str(result.tree).count("(") == 61


@pytest.mark.parametrize("text", ["S -> S 'a'", "S -> 'a' 'a' 'a' 'a'", "S ->", "S -> 'a' |"])
@pytest.mark.parametrize("arch", ["network", "stream"])
@pytest.mark.parametrize("max_len", [1, 3])
def test_grammars_with_few_or_no_sentences(text, arch, max_len):
    hardware = design(parsegate.loads(text), arch=arch, max_len=max_len)
    assert_equals_golden(hardware, hardware.test_requests(30, 0))


@pytest.mark.parametrize("lanes", [1, 3])
def test_odd_and_malformed_requests(lanes):
    hardware = design(SELMAN_HIRST, arch="network", max_len=5, lanes=lanes)
    exchanges = assert_equals_golden(hardware, hardware.test_requests(60, 3))
    statuses = {parsegate.Status(exchange.response[0]).label for exchange in exchanges}
    assert statuses == {"accept", "reject", "too-long", "unknown-token", "bad-command"}


def gate_outputs(network, inputs):
    """What the gates derived from one unit's weights give, for every input."""
    unit, outside = Signal(), Signal(inputs)
    ((_, following),) = threshold_gates(network, [(0, unit), (1, outside)])
    m, outputs = Module(), []
    m.d.comb += unit.eq(following)

    async def sweep(ctx):
        for value in range(1 << inputs):
            ctx.set(outside, value)
            outputs.append(bool(ctx.get(unit)))

    simulator = Simulator(m)
    simulator.add_testbench(sweep)
    simulator.run()
    return outputs


def test_gates_follow_the_weights_and_thresholds():
    unit = ThresholdNetwork(np.array([1, 2, 3]), np.zeros(3, int), np.ones(3, int), np.ones(1, int))
    refused = 0
    for *weights, threshold in itertools.product(range(4), range(3), range(3), range(7)):
        changed = dataclasses.replace(
            unit, weights=np.array(weights), thresholds=np.array([threshold])
        )
        patterns = [np.array([value >> bit & 1 for bit in range(3)]) for value in range(8)]
        expected = [changed.step(np.zeros(1), pattern)[0] for pattern in patterns]
        try:
            assert gate_outputs(changed, 3) == expected, (weights, threshold)
        except ValueError:  # such as a majority, which no parsing network has
            refused += 1
    assert 0 < refused < 40
