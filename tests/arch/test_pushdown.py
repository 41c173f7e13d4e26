import json
import random

import pytest
from amaranth.sim import Simulator

import parsegate
from parsegate.hardware import design
from pysim.errors import NeedsOtherCoreError
from pysim.wire.protocol import Status, status_of
from pysim.wire.requests import request_for
from rtl_gen.lib.stack import SymbolStack
from tests.arch.support import ARITHMETIC, EXAMPLES, SELMAN_HIRST, assert_equals_golden
from tests.oracle import Oracle
from tests.random_grammars import random_grammar, random_sentences

JSON = EXAMPLES / "json.abnf"
PALINDROMES = "S -> 'a' S 'a' | 'b' S 'b' | 'a' | 'b'"
# Brackets that never close leave entries behind, since `text` reads them too.
ABANDONING = """
lines = *((comment / text) ";")
comment = "(" *(comment / "x") ")"
text = "(" *("(" / "x") "!"
"""


def statuses(grammar, sentences, **options):
    return [result.status.label for result in parsegate.simulate(grammar, sentences, **options)]


@pytest.mark.parametrize(
    ("capacity", "symbols"),
    [(1, ()), (2, ()), (12, (1, 2, 6)), (13, (5,)), (19, ()), (20, (1, 2, 4, 7, 3)), (32, ())],
)
def test_the_stack_is_a_list_that_moves_on_every_clock(capacity, symbols):
    stack, rng = SymbolStack(3, capacity, symbols), random.Random(capacity)
    overflows = []

    async def drive(ctx):
        entries, upwards, expected = [], 0.7, [False] * SymbolStack.OVERFLOW_LATENCY
        for clock in range(900):
            clear = not clock or len(entries) > capacity or rng.random() < 0.003
            entries = [] if clear else entries
            if not entries or (len(entries) == capacity and rng.random() < 0.3):
                upwards = 0.2 if entries else 0.8
            move = rng.random() < 0.9
            push = move and rng.random() < upwards
            pop = move and not push and bool(entries)
            symbol = rng.choice(symbols or range(8))
            for port, value in {"clear": clear, "push": push, "pop": pop, "symbol": symbol}.items():
                ctx.set(getattr(stack, port), value)
            entries = [*entries, symbol] if push else entries[: len(entries) - pop]
            expected.append(len(entries) > capacity)
            assert ctx.get(stack.overflow) == expected.pop(0)
            overflows.append(expected[-1])
            await ctx.tick()
            assert not entries or ctx.get(stack.top) == entries[-1]

    simulator = Simulator(stack)
    simulator.add_clock(1e-8)
    simulator.add_testbench(drive)
    simulator.run()
    assert any(overflows)


def test_random_grammars_equal_the_oracle():
    nested = 0
    for seed in range(16):
        text = random_grammar(seed)
        sentences = random_sentences(text, seed, max_len=9)
        try:
            hardware = design(parsegate.loads(text), arch="pushdown")
        except NeedsOtherCoreError:
            continue
        nested += bool(hardware.capacity)
        results = parsegate.simulate(hardware.grammar, sentences, arch="pushdown")
        assert list(map(bool, results)) == list(map(Oracle(text).accepts, sentences)), text
    assert nested >= 2


@pytest.mark.parametrize(
    ("grammar", "depth"),
    [(JSON, 15), (ARITHMETIC, 1), (parsegate.loads(ABANDONING, format="abnf"), 13)],
)
def test_the_test_requests_fill_the_stack_and_overflow_it(grammar, depth):
    hardware = design(grammar, max_depth=depth)
    requests = hardware.test_requests(30, seed=3)
    found = [status_of(each.response) for each in assert_equals_golden(hardware, requests)]
    assert {Status.OVERFLOW, Status.REJECT, Status.BAD_COMMAND} <= set(found)
    accepted = [r for r, status in zip(requests, found, strict=True) if status == Status.ACCEPT]
    runs = (hardware.automaton.run(beat.data for beat in request) for request in accepted)
    assert max(len(stack) for run in runs for _, stack in run) == hardware.capacity


def test_max_depth_levels_fit_and_more_overflow():
    texts = ["[" * n + "1" + "]" * n for n in (64, 65, 1, 300)] + ["]" + "[" * 99, "[]"]
    assert statuses(JSON, texts) == ["accept", "overflow", "accept", "overflow", "reject", "accept"]


def test_abandoned_entries_take_no_room():
    grammar = parsegate.loads(ABANDONING, format="abnf")
    assert statuses(grammar, ["(((x!;" * 20 + "((x));"], max_depth=3) == ["accept"]


def test_a_token_a_clock_with_no_gap_between_sentences():
    hardware = design(JSON)
    texts = [b"1", b"[", b"{}", b"]", b'[{"a":[[]]}]'] * 12
    done = assert_equals_golden(hardware, [request_for([[b] for b in text]) for text in texts])
    assert done[-1].finished - done[0].started == sum(map(len, texts)) - 1 + 12


def test_it_is_the_default_only_where_a_stack_is_needed():
    assert design(ARITHMETIC).options.arch == "pushdown"
    assert design(ARITHMETIC, max_len=5000).options.arch == "pushdown"
    assert design(ARITHMETIC, max_len=9).options.arch == "stream"
    assert design(SELMAN_HIRST).options.arch == "stream"
    assert statuses(SELMAN_HIRST, ["noun verb", "noun"], arch="pushdown") == ["accept", "reject"]


def test_simulation_invents_a_length_limit_only_where_it_must():
    assert statuses(parsegate.loads(PALINDROMES), ["a b a", "a b"]) == ["accept", "reject"]
    endless = parsegate.loads('a = *"x"', format="abnf")
    assert statuses(endless, ["x" * 70_000], engine="model") == ["accept"]
    assert statuses(JSON, ["[" + "1," * 600 + "1]"], engine="model") == ["accept"]


def test_alternatives_go_to_another_core_or_are_a_bad_command():
    lattice = [["1", "["]]
    assert statuses(JSON, [lattice]) == ["accept"]
    assert statuses(JSON, [lattice, "1"], arch="pushdown") == ["bad-command", "accept"]


def test_info_and_auto_leave_out_what_cannot_serve():
    found = parsegate.info(JSON)
    assert (found["auto"], list(found["estimates"])) == ("pushdown", ["pushdown"])
    assert design(JSON, arch="auto", max_len=512, device="icebreaker").options.arch == "pushdown"
    found = parsegate.info(parsegate.loads(PALINDROMES), max_len=8)
    assert "pushdown" not in found["estimates"]
    assert "one stack cannot" in found["unable"]["pushdown"]
    with pytest.raises(parsegate.ParsegateError, match=r"one stack cannot.*--max-len"):
        parsegate.info(parsegate.loads(PALINDROMES))


@pytest.mark.parametrize("arch", ["pushdown", "stream"])
def test_states_are_named_after_rules_and_listed(arch, tmp_path):
    text = 'stamp = hour ":" minute\nhour = 2DIGIT\nminute = 2DIGIT ["." 1*DIGIT]\n'
    bundle = parsegate.generate(parsegate.loads(text, format="abnf"), tmp_path, arch=arch)
    verilog = bundle.verilog()[bundle.manifest.sources[-1]]
    listing = (tmp_path / "states.md").read_text(encoding="utf-8")
    for name in ("in_hour__1", "in_minute__2"):
        assert f"reg {name} " in verilog
        assert name in listing


def test_json_test_suite(corpus):
    lines = (corpus / "jsontestsuite/cases.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [(bytes.fromhex(case["hex"]), case["expected"]) for case in map(json.loads, lines)]
    texts, expected = zip(*cases, strict=True)
    results = parsegate.simulate(corpus / "abnf/rfc8259_json.abnf", texts, engine="icarus")
    assert tuple(map(bool, results)) == expected
