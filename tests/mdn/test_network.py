import itertools
import math
import random
from fractions import Fraction

import numpy as np
import pytest

from parsegate import mdn
from pysim.mdn.network import CandidateNetwork, Node, settle, settle_all, spread
from pysim.mdn.rules import LinkRule, Rules
from rtl_gen.mdn.design import random_network

FIGURE_3 = [1107.796, 1211.992, 1312.976, 1411.123, 1506.797, 1600.351, 1692.129, 1782.469]
FIGURE_3 += [1871.700, 1960.148] + [2000.0] * 10
ORDER = LinkRule(
    "order", {"same_verb": True, "same_phrase": False}, 0, cases={("subject", "object"): 12}
)
LINKS = Rules((*mdn.load_model("paper").rules.links, ORDER)).link_table


def test_figure_3():
    count, delta1, delta2 = 9, 0.003049672, 4.685188e-5
    act = np.zeros(count)
    act[4:7] = 7000, 3000, 3248.71
    weights = np.zeros((count, count))
    weights[4, 5:7] = weights[5:7, 4] = -1000, -800
    levels = np.full(count, 1000.0)
    trace = []
    for _ in range(20):
        levels = spread(levels, act * delta1 * count, weights @ levels, delta2)
        trace.append(round(levels[4], 3))
    assert trace == FIGURE_3


def link(a, b):
    """`LINKS`, written out again: a weight, and whether it excludes completely."""
    if a[:4] == b[:4]:
        return 0, False
    first, second = sorted([a, b])
    meanings = a.verb == b.verb and a.frame != b.frame
    crossing = first.phrase < second.phrase < first.verb < second.verb
    two_verbs = a.phrase == b.phrase and a.verb != b.verb
    two_heads = two_verbs and not (a.shared and b.shared)
    two_fillers = a[1:4] == b[1:4] and a.obligatory and b.obligatory
    weight = 8 * (two_verbs and a.case == b.case) - 32 * meanings - 16 * crossing
    weight += 12 * (
        a.verb == b.verb and a.phrase != b.phrase and (first.case, second.case) == (0, 1)
    )
    return weight - 40 * two_heads - 32 * two_fillers, meanings or crossing or two_heads


def oracle(nodes, drives):
    """Sections 4 and 7 one node at a time, really deleting nodes. Gives each step's levels."""
    levels = dict.fromkeys(range(len(nodes)), 1000)
    steps = []
    for _ in range(4):
        for _ in range(20):
            inputs = {
                j: Fraction(sum(link(nodes[i], nodes[j])[0] * levels[i] for i in levels), 256)
                for j in levels
            }
            levels = {
                j: min(2000, max(0, levels[j] + drives[j] + math.floor(inputs[j] + Fraction(1, 2))))
                for j in levels
            }
            steps.append([levels.get(j, 0) for j in range(len(nodes))])
        levels = {j: level // 2 for j, level in levels.items() if level > 1000}
        if not any(link(nodes[i], nodes[j])[1] for i, j in itertools.combinations(levels, 2)):
            break
    return steps, set(levels)


def test_fixed_point_model_equals_an_independent_oracle():
    rng = random.Random(1)
    rounds = set()
    networks = [random_network(rng, rng.randint(1, 9)) for _ in range(120)]
    for network, outcome in zip(networks, settle_all(networks, LINKS), strict=True):
        nodes = [Node(*row) for row in network.nodes.tolist()]
        steps, activated = oracle(nodes, network.drives.tolist())
        assert outcome[:2] == settle(network, LINKS)[:2]
        assert outcome.levels.tolist() == steps
        assert not any(
            link(nodes[i], nodes[j])[1] for i, j in itertools.combinations(outcome.chosen, 2)
        )
        totals = np.sum(steps, axis=0)
        for loser in activated - set(outcome.chosen):
            assert any(
                link(nodes[loser], nodes[winner])[1] and totals[winner] >= totals[loser]
                for winner in outcome.chosen
            )
        rounds.add(outcome.rounds)
    assert rounds == {1, 2, 3, 4}


@pytest.mark.parametrize("kind", [int, float])
def test_after_four_rounds_the_higher_average_wins(kind):
    crossing = np.array([Node(0, 2, 0, 0, 0, 0), Node(1, 3, 0, 1, 0, 0)])
    outcome = settle(CandidateNetwork(crossing, np.array([300, 400], kind)), LINKS)
    assert outcome.levels[-1].tolist() == [2000, 2000]
    assert (outcome.rounds, outcome.chosen) == (4, [1])


def test_a_phrase_whose_nodes_all_fade_still_gets_a_head():
    nodes = np.array([Node(0, 1, 0, 0, 0, 0), Node(0, 2, 0, 0, 0, 0)])
    outcome = settle(CandidateNetwork(nodes, np.array([-90, -60])), LINKS)
    assert (outcome.levels[-1].tolist(), outcome.chosen) == ([0, 0], [1])
