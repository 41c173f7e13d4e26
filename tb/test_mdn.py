"""The Modification Deciding Network's core against its golden model."""

import json
from pathlib import Path

import pytest

from parsegate import ParsegateError, Status, mdn
from parsegate.board import Port, virtual_board
from pysim.mdn.rules import LinkRule, Rules
from pysim.wire.protocol import Kind
from rtl_gen.bundle.manifest import Bundle
from rtl_gen.mdn.design import MdnDesign, slowest_network
from rtl_gen.sim.exchange import simulate
from rtl_gen.sim.verify import run_bench
from tests.mdn.paper_sentences import SENTENCES

RULES = mdn.load_model("gsd").rules


def check(design, requests, engine):
    exchanges = list(simulate(design, requests, engine))
    assert [each.response for each in exchanges] == list(map(design.golden(), requests))
    return exchanges


def test_a_bundle_passes_the_cocotb_bench(command, tmp_path):
    assert command("mdn", "generate", "--nodes", 6, "-o", tmp_path)[0] == 0
    verification = run_bench(Bundle.open(tmp_path), "icarus", 40, seed=1)
    assert (verification.cases, verification.mismatches) == (40, [])


@pytest.mark.parametrize(
    "links",
    [
        (),
        (LinkRule("strongest", {}, 255), LinkRule("cross", {"crossing": True}, -128, True)),
        (*RULES.links, LinkRule("odd", {"same_case": True}, -7), LinkRule("all", {}, 1)),
        (LinkRule("cases", {}, 0, cases={("subject", "object"): 9, ("other", "subject"): -70}),),
        (LinkRule("weakest", {"same_phrase": False}, -255, True),),
    ],
)
def test_users_link_rules_reach_the_core(links):
    design = MdnDesign(Rules(links), nodes=5)
    requests = [
        design.wire.encode(design.wire.network_of(request), trace=True)
        for request in design.test_requests(20, seed=2)
    ]
    check(design, requests, "icarus")


def test_64_nodes_equal_the_model_within_the_clock_budget():
    design = MdnDesign(RULES)
    slowest = [design.wire.encode(slowest_network(size)) for size in (5, 64)]
    traced = design.wire.encode(slowest_network(64), trace=True)
    requests = [*slowest, traced, *design.test_requests(300, seed=3)]
    exchanges = check(design, requests, "verilator")
    assert [each.response[-1] for each in exchanges[:2]] == [4, 4]
    for request, each in zip(requests, exchanges, strict=True):
        if request[0].kind != Kind.COMMAND and request[-1].kind != Kind.COMMAND:
            assert each.finished - each.started <= (1000 if len(request) <= 5 else 6000)


def test_every_step_of_every_dev_sentence(corpus):
    design = MdnDesign(RULES)
    analyses = list(mdn.parse_all(mdn.read_sentences(corpus / "UD_Japanese-GSD" / "dev.conllu.gz")))
    assert sum(len(each.problem.candidates) <= 64 for each in analyses) >= 0.95 * len(analyses)
    requests = [design.wire.encode(each.problem.network, trace=True) for each in analyses]
    for analysis, exchange in zip(analyses, simulate(design, requests, "verilator"), strict=True):
        count = len(analysis.problem.candidates)
        outcome = design.wire.decode(exchange.response, count, trace=True)
        assert (outcome is None) == (count > 64)
        if outcome:
            assert outcome[:2] == analysis.outcome[:2]
            assert outcome.levels.tolist() == analysis.outcome.levels.tolist()


@pytest.mark.parametrize("engine", ["amaranth", "icarus"])
def test_parse_with_a_core_that_some_sentences_overflow(command, tmp_path, engine):
    texts = [*SENTENCES.values(), "名詞だけ"]
    (tmp_path / "in.txt").write_text("\n".join(texts), encoding="utf-8")
    arguments = tmp_path / "in.txt", "--engine", engine, "--nodes", 7, "--json"
    status, output, _ = command("mdn", "parse", *arguments)
    results = [json.loads(line) for line in output.splitlines()]
    assert status == 0 and all(each.pop("cycles") > 0 for each in results)
    statuses = [each.pop("core_status") for each in results]
    assert statuses == ["overflow" if each["nodes"] > 7 else "accept" for each in results]
    assert {*statuses} == {"accept", "overflow"}
    assert results == [json.loads(json.dumps(each.to_json())) for each in mdn.parse_all(texts)]


def test_a_core_with_the_links_of_paper_serves_gsd(tmp_path):
    """The first release's `gsd` had those links, so this is what its users' boards hold."""
    mdn.generate(tmp_path, "paper", nodes=8)
    released = Bundle.open(Path(__file__).parents[1] / "tests" / "stored" / "bundle-v1-mdn")
    assert Bundle.open(tmp_path).manifest.build_id[:8] == released.manifest.build_id[:8]
    with virtual_board(tmp_path, simulator="icarus") as board:
        port = Port(board.port, tmp_path, timeout=600)
        analysis = mdn.parse("犬と猫が走る", port=port)
        assert (analysis.core_status, analysis.heads) == (Status.ACCEPT, [1, 2, None])
        with pytest.raises(ParsegateError, match="generated from another"):
            mdn.parse("犬と猫が走る", mdn.load_model().without_links(), port=port)


def test_corrections_with_a_core():
    analysis = mdn.parse(SENTENCES[1], forbid=[(1, 5)], engine="amaranth", nodes=9)
    assert (analysis.core_status, analysis.heads[1]) == (Status.ACCEPT, 3)
    assert mdn.parse(SENTENCES[6], forbid=[(3, 4)], engine="amaranth", nodes=12).heads[1] == 6
