"""The figures of section 2 of Fanty's report; docs/network.md lists where they are misprinted."""

import numpy as np
import pytest
from amaranth.sim import Simulator

import parsegate
from parsegate.hardware import design
from pysim.arch.network.size import network_size
from pysim.arch.network.three_level import ON, PRIMED, run_three_level
from pysim.arch.network.threshold import run_pairs, threshold_pairs
from pysim.arch.network.units import UnitKind, build_network
from pysim.grammar.sentences import encode
from pysim.wire.requests import request_for
from rtl_gen.arch.network.design import NetworkCore
from tests.arch.support import SELMAN_HIRST

SECOND_GRAMMAR = """
S -> D B | B D
B -> 'a' D | B C
C -> 'b' D
D -> 'c' A | A | D C
A -> 'e' 'd' | 'e' A
"""
TABLE_1 = (
    "det noun verb det adj adj noun",
    "NP2.2.1 NP2.7.1 NP.1.2 NP2.6.2 NP2.5.3 NP.4.4 VP.3.5 S.1.7",
    "NP.2.1 VP.3.1 S.3.1 NP.7.1 S.2.2 NP.6.2 S.1.3 NP.5.3 S.3.5 S.2.6",
)
TABLE_2 = (
    "noun verb det noun prep noun prep det noun",
    "NP2.1.1 NP.1.1 NP2.4.1 NP2.6.1 NP.6.1 NP2.9.1 NP.3.2 PP.5.2 NP.8.2 VP.2.3 PP.7.3 NP.3.4 "
    "NP.6.4 VP.2.5 PP.5.5 NP.3.7 VP.2.8 S.1.9",
    "VP.2.1 S.2.1 NP.4.1 NP.9.1 S.1.2 S.2.3 NP.4.3 S.1.4 S.2.5 S.1.6 NP.4.6 S.2.8",
)


@pytest.mark.parametrize(
    ("text", "nonterminal_units", "match_units"),
    [
        (SELMAN_HIRST.read_text(), 585, 2160),
        (SELMAN_HIRST.read_text().replace("NP VP | VP", "NP VP"), 570, 2040),
        (SECOND_GRAMMAR, 458, 1561),
    ],
    ids=["selman-hirst", "without S -> VP", "second grammar"],
)
def test_unit_counts(text, nonterminal_units, match_units):
    grammar = parsegate.loads(text).grammar
    size, network = network_size(grammar, 15), build_network(grammar, 15)
    built = np.bincount(network.kinds)
    assert size.nonterminal_units == built[UnitKind.NONTERMINAL] == nonterminal_units
    assert size.match_units == built[UnitKind.MATCH] == match_units
    assert size.links == len(network.links.lower)


def test_unit_counts_with_a_unit_at_every_place():
    found = parsegate.info(parsegate.loads(SECOND_GRAMMAR), max_len=15)
    assert found["with_a_unit_everywhere"] == {"nonterminal_units": 600, "match_units": 2794}


@pytest.mark.parametrize("engine", ["model", "amaranth", "icarus"])
@pytest.mark.parametrize(("sentence", "on", "only_primed"), [TABLE_1, TABLE_2], ids=["1", "2"])
def test_tables(sentence, on, only_primed, engine):
    trace = parsegate.trace(SELMAN_HIRST, sentence, max_len=9, engine=engine)
    primed = {*on.split(), *only_primed.split()}
    assert trace.primed(1) == []
    assert (set(trace.primed(13)), trace.on(13)) == (primed, [])
    assert set(trace.primed(12)) != primed
    assert (set(trace.primed(26)), set(trace.on(26))) == (primed, set(on.split()))
    assert trace.stable_after == 26


def test_unit_rules_take_more_than_four_steps_a_token():
    assert parsegate.trace(SELMAN_HIRST, "verb").stable_after == 10


@pytest.mark.parametrize("text", [TABLE_1[0], TABLE_2[0], "noun noun verb"])
def test_every_unit_of_the_core_equals_both_models_at_every_clock(text):
    hardware = design(SELMAN_HIRST, arch="network", max_len=15)
    network, core = hardware.network, NetworkCore(hardware)
    sentence = encode(network.grammar.alphabet, text).sentence
    seen = []

    def flags(ctx, words):
        return [ctx.get(word) >> bit & 1 for word in words for bit in range(len(word))]

    async def watch(ctx):
        request = request_for(sentence)
        for number, beat in enumerate(request, 1):
            ctx.set(core.i.payload, {"data": beat.data, "last": number == len(request)})
            ctx.set(core.i.valid, 1)
            await ctx.tick().until(core.i.ready)
        ctx.set(core.i.valid, 0)
        # The response is not taken, so the units stay as they are.
        await ctx.tick().until(core.units.running)
        for _ in range(40):
            seen.append((flags(ctx, core.units.primed), flags(ctx, core.units.on)))
            if not ctx.get(core.units.running):
                break
            await ctx.tick()

    simulator = Simulator(core)
    simulator.add_clock(1e-8)
    simulator.add_testbench(watch)
    simulator.run()

    levels = list(run_three_level(network, sentence))
    pairs = list(run_pairs(network, threshold_pairs(network), sentence))
    assert len(seen) > len(levels) == len(pairs)
    for step, (primed, on) in enumerate(seen):
        settled = min(step, len(levels) - 1)
        assert primed == (levels[settled] >= PRIMED).tolist() == pairs[settled][0].tolist()
        assert on == (levels[settled] == ON).tolist() == pairs[settled][1].tolist()
