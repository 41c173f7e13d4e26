"""The tables and runs of sections 3 to 5 of Fanty's report."""

import dataclasses

import numpy as np
import pytest

from parsegate import Status, learn, load, trace
from pysim.arch.dynamic.circuit import Circuit, strips_of
from pysim.arch.dynamic.learning import LearningNetwork
from pysim.arch.dynamic.ranking import Ranking
from pysim.arch.dynamic.settings import Dynamics
from pysim.arch.dynamic.settling import Settling
from pysim.arch.network.units import build_network
from pysim.grammar.sentences import encode
from tests.dynamics.support import SECTION_5_2, SELMAN_HIRST, TABLE_2_SENTENCE, TABLE_4, grammar_of

BOTH_ARITHMETICS = pytest.mark.parametrize("fixed_point", [False, True])


def table(text):
    rows = [line.strip().split(":") for line in text.strip().splitlines()]
    return {name: [float(value) for value in values.split()] for name, values in rows}


def at_steps(found, names, steps, first=1):
    return {name: [found.course(name)[first - 1 + step] for step in steps] for name in names}


@BOTH_ARITHMETICS
def test_table_2_last_column(fixed_point):
    found = trace(
        SELMAN_HIRST, TABLE_2_SENTENCE, max_len=15, disambiguate=True, fixed_point=fixed_point
    )
    plain = trace(SELMAN_HIRST, TABLE_2_SENTENCE)
    assert (len(found.primed()), found.stable_after) == (30, 26)
    assert set(found.primed()) == set(plain.primed())
    assert set(found.on()) == set(plain.on()) - {"NP.3.4", "NP.6.4", "PP.5.5", "NP.3.7"}


@BOTH_ARITHMETICS
def test_two_match_units_inhibit_each_other(fixed_point):
    grammar = grammar_of("%start R\nS -> B | A\nR -> S\nA -> 'a'\nB -> 'a'")
    network, dynamics = build_network(grammar, 1), Dynamics("mutual", fixed_point=fixed_point)
    ranking = Ranking(grammar, dynamics, lambda rule: rule == grammar.rules[0])
    circuit = Circuit.wire(network.size, strips_of(network), ranking)
    weights = dynamics.arithmetic.weights([0.65, 0.6, 0.6, 0.6, 0.6])
    circuit = dataclasses.replace(circuit, weights=weights)
    steps = np.array(list(Settling.of(network, circuit, [[0]]).run()))
    m2, m1 = steps[3:8, circuit.units[:2]].T
    error = 1 / 8 if fixed_point else 0.01
    assert m1 == pytest.approx([5, 1.75, 0.45, 0, 0], abs=error)
    assert m2 == pytest.approx([5, 2, 0.95, 0.68, 5], abs=error)


@BOTH_ARITHMETICS
@pytest.mark.parametrize("inhibition", ["mutual", "ranked"])
def test_table_3(fixed_point, inhibition):
    printed = table("""
        det.1:    5    5    5    5    5    5    5   10
        det.2:    5    5    5    5    5    5    5    5
        noun.3:   5    5    5    5    5    5    5   10
        verb.4:   5    5    5    5    5    5    5   10
        noun.5:   5    5    5    5    5    5    5   10
        $.6:      5    5    5    5   10   10   10   10
        NP2.3.1:  0    5    5    5    5    5    5   10
        NP2.5.1:  0    5    5    5    5    5    5   10
        NP.5.1:   0    0    5    5    5    5    5   10
        NP2.2.2:  0    0 1.05 1.05 1.05 1.05 1.05   10
        VP.4.2:   0 1.05    5    5    5    5   10   10
        NP.1.3:   0 1.05 1.27 1.27 1.27 1.27   10   10
        S.1.5:    0    0    0 1.32 1.32   10   10   10
    """)
    options = {"near_miss": True, "inhibition": inhibition, "fixed_point": fixed_point}
    found = trace(SELMAN_HIRST, "det det noun verb noun", max_len=15, **options)
    error = 1 / 32 if fixed_point else 0.005
    for name, row in at_steps(found, printed, [1, 3, 7, 10, 14, 15, 17, 23]).items():
        assert row == pytest.approx(printed[name], abs=error), name
    assert found.stable_after == 23
    assert set(found.on()) == {name for name in printed if name.count(".") == 2}
    assert found.result.misfits == [(1, 1, "det", "adj")]


@BOTH_ARITHMETICS
def test_two_partial_units_do_not_make_a_near_miss(fixed_point):
    sentence = "det det det verb det det det"
    found = trace(SELMAN_HIRST, sentence, near_miss=True, fixed_point=fixed_point)
    assert (found.result.status, found.on()) == (Status.REJECT, [])
    assert {"NP.1.3", "VP.4.4"} <= found.to_json()["partial"].keys()
    lenient = trace(SELMAN_HIRST, sentence, near_miss=True, cutoff=2, fixed_point=fixed_point)
    assert lenient.result.status is Status.NEAR_MISS


@BOTH_ARITHMETICS
def test_tables_4_and_5(fixed_point):
    before = table("""
        a.1:           5  5  5 10 10 10 10 10 10
        a.2:           5  5  5 10 10 10 10 10 10
        a.3:           5  5  5  5  5  5 15 15 10
        $.4:          10 10 10 10 10 10 10 10 10
        B.3.1:         0 10  9  8  8 15 15 15 10
        learn B.3.1:   0  0  8 15 14  0  0  0  0
        B.3.1 -> a.3:  0  0  0  3 15 15 15 10 10
        A.1.2:         5 10 10 10 10 10 10 10 10
        S.1.3:        10 10 10 10 10 10 10 10 10
    """)
    after = table("""
        a.1:           5  5  5  5 10
        a.2:           5  5  5  5 10
        a.3:           5  5  5  5 10
        $.4:          10 10 10 10 10
        B.3.1:         5  5 10 10 10
        learn B.3.1:   0  0  0  0  0
        B.3.1 -> a.3:  5  5  5 10 10
        A.1.2:         5  5 10 10 10
        S.1.3:         5 10 10 10 10
    """)
    grammar = grammar_of(TABLE_4)
    found = trace(grammar, "a a a", learn=True, inhibition="mutual", fixed_point=fixed_point)
    assert at_steps(found, before, range(12, 21)) == before
    assert at_steps(found, after, [6, 7, 9, 10, 11], first=max(found.results)) == after


@BOTH_ARITHMETICS
def test_the_run_of_section_5_2(fixed_point):
    grammar = load(SECTION_5_2).grammar
    learner = LearningNetwork(grammar, 5, Dynamics("mutual", 3, fixed_point=fixed_point))
    taught, tested = (encode(grammar.alphabet, s).sentence for s in ("b c a b", "b b c a b"))

    (rule,) = learner.learn_locally(taught).rules
    assert [(m.start, m.division) for m in learner.instances(rule[:2])] == [(0, (2, 1))]
    assert learner.parse(taught).status is Status.ACCEPT
    assert learner.parse(tested).status is not Status.ACCEPT

    learner.learn_globally()
    settled = learner.parse(tested)
    on = {learner.network.name(unit) for unit in np.flatnonzero(settled.on[: learner.network.size])}
    assert settled.status is Status.ACCEPT
    assert {name for name in on if name.count(".") == 2 and "->" not in name} == set(
        "S.1.5 A.1.4 A.2.3 B.2.2 B.1.1 B.2.1 C.3.1 A.4.1 B.5.1".split()  # noqa: SIM905
    )
    assert learn(grammar, ["b c a b"], fixed_point=fixed_point).rules == ["A -> B A"]
