import json
import random

import pytest
from amaranth.sim import Simulator

import parsegate
from parsegate.hardware import design
from parsegate.simulation import simulate_scans
from pysim.grammar.sentences import encode
from pysim.wire.protocol import Beat, Status
from pysim.wire.requests import request_for
from tests.arch.support import ARITHMETIC, EXAMPLES, SELMAN_HIRST, assert_equals_golden
from tests.oracle import Oracle
from tests.random_grammars import random_grammar


@pytest.mark.parametrize("length", [1, 2, 15])
def test_one_token_a_clock_with_no_gap_between_sentences(length):
    hardware = design(ARITHMETIC, max_len=24)
    rng = random.Random(length)
    requests = [[Beat(rng.randrange(5)) for _ in range(length)] for _ in range(600 // length)]
    exchanges = assert_equals_golden(hardware, requests)
    assert exchanges[-1].started - exchanges[0].started == length * (len(requests) - 1)


@pytest.mark.parametrize("scan", [False, True])
def test_a_stall_neither_splits_a_sentence_nor_holds_back_a_result(scan):
    shell = parsegate.component(ARITHMETIC, max_len=8, scan=scan)
    numbers = parsegate.load(ARITHMETIC).grammar.alphabet.numbers
    statuses = []

    async def send(ctx, text, last):
        words = text.split()
        for count, word in enumerate(words, 1):
            ctx.set(shell.s_axis_tdata, numbers[word])
            ctx.set(shell.s_axis_tlast, last and count == len(words))
            ctx.set(shell.s_axis_tvalid, 1)
            await ctx.tick().until(shell.s_axis_tready)
        ctx.set(shell.s_axis_tvalid, 0)

    async def host(ctx):
        await send(ctx, "n", last=True)
        await send(ctx, "( n +", last=False)
        await ctx.tick().repeat(60)
        assert statuses == [Status.ACCEPT] * (2 if scan else 1)
        await send(ctx, "n )", last=True)
        await ctx.tick().repeat(60)
        assert statuses == [Status.ACCEPT] * (4 if scan else 2)

    async def sink(ctx):
        ctx.set(shell.m_axis_tready, 1)
        async for *_, valid, data in ctx.tick().sample(shell.m_axis_tvalid, shell.m_axis_tdata):
            statuses.extend([data & 0xFF] * valid)

    simulator = Simulator(shell)
    simulator.add_clock(1e-8)
    simulator.add_testbench(host)
    simulator.add_process(sink)
    simulator.run()


def test_a_regular_grammar_has_no_length_limit():
    hardware = design(SELMAN_HIRST)
    texts = ["verb" + " prep noun" * 1500, "verb" + " prep noun" * 1500 + " prep"]
    requests = [request_for(encode(hardware.grammar.alphabet, text).sentence) for text in texts]
    exchanges = assert_equals_golden(hardware, requests)
    assert [exchange.response for exchange in exchanges] == [[Status.ACCEPT], [Status.REJECT]]


@pytest.mark.parametrize("max_len", [1, 4, 7, 8, 1025])
def test_too_long_begins_one_past_the_limit_and_leaves_no_trace(max_len):
    lengths = [max_len, max_len + 1, 1, 5 * max_len + 33, max_len]
    parser = parsegate.loads("S -> 'a' | S 'a'")
    results = parsegate.simulate(parser, ["a " * n for n in lengths], max_len=max_len)
    assert [result.status.label for result in results] == ["accept", "too-long"] * 2 + ["accept"]


@pytest.mark.parametrize("words", [255, 256, 700])
def test_large_vocabularies(words):
    parser = parsegate.loads("S -> W 'w0' W\nW -> " + "|".join(f"'w{n}'" for n in range(0, words)))
    hardware = design(parser, max_len=4)
    assert hardware.input_width == (8 if words < 256 else 16)
    assert_equals_golden(hardware, hardware.test_requests(60, 0))


@pytest.mark.parametrize("seed", range(20, 32))
def test_longer_sentences_of_random_grammars(seed):
    hardware = design(parsegate.loads(random_grammar(seed)), max_len=18)
    assert_equals_golden(hardware, hardware.test_requests(40, seed))


@pytest.mark.parametrize("seed", range(12))
def test_scan_agrees_with_the_oracle(seed):
    text = random_grammar(seed)
    grammar, oracle = parsegate.loads(text).grammar, Oracle(text)
    words = random.Random(seed).choices([*oracle.words * 4, "unknown"], k=24)
    tokens = [token for (token,) in encode(grammar.alphabet, words).sentence]
    assert next(simulate_scans(grammar, [tokens], 5)) == oracle.longest_matches(words, 5)


def test_scan_counts_past_its_counters_first_carries():
    grammar = parsegate.loads("S -> 'a' 'b' | 'b'").grammar
    tokens = [0, 1, 1] * 23_000
    expected = [(end, 1 + (end % 3 == 2)) for end in range(1, len(tokens) + 1) if end % 3 != 1]
    assert next(simulate_scans(grammar, [tokens], 2, "icarus")) == expected


def test_hairpin_search(command):
    stem = "gcaugcc"
    mirror = stem.translate(str.maketrans("acgu", "ugca"))[::-1]
    stream = f"aaaa{stem}aaaa{mirror}aaaa"
    for engine in ("model", "amaranth"):
        arguments = ["--text", stream, "--max-len", 24, "--engine", engine, "--json"]
        _, output, _ = command("scan", EXAMPLES / "hairpin.abnf", *arguments)
        matches = [json.loads(line) for line in output.splitlines()]
        assert matches == [{"end": 21, "length": 16}, {"end": 22, "length": 18}]


def test_json_test_suite(corpus):
    rows = [json.loads(line) for line in (corpus / "jsontestsuite/cases.jsonl").open()]
    texts = [bytes.fromhex(row["hex"]) for row in rows]
    grammar = corpus / "abnf/rfc8259_json.abnf"
    results = parsegate.simulate(grammar, texts, engine="icarus", max_len=24)
    for row, text, result in zip(rows, texts, results, strict=True):
        expected = "too-long" if len(text) > 24 else "accept" if row["expected"] else "reject"
        assert result.status.label == expected, row


def test_abnf_cases(corpus):
    rows = [json.loads(line) for line in (corpus / "abnf_cases/cases.jsonl").open(encoding="utf-8")]
    for grammar, start in sorted({(row["grammar"], row["start"]) for row in rows}):
        cases = [row for row in rows if (row["grammar"], row["start"]) == (grammar, start)]
        parser = parsegate.load(corpus / "abnf" / grammar, start=start)
        results = parsegate.simulate(parser, [case["input"] for case in cases], engine="icarus")
        assert list(map(bool, results)) == [case["expected"] for case in cases], start


def test_simulate_refuses_a_core_whose_one_tree_it_would_not_read():
    with pytest.raises(parsegate.ParsegateError, match="call settle"):
        parsegate.simulate(ARITHMETIC, [], engine="model", disambiguate=True)
