import itertools
import json
import random

import pytest

from pysim.errors import ParsegateError
from pysim.grammar.readers import grammar_from_text, read_grammar
from pysim.grammar.sentences import encode
from pysim.wire.protocol import Status
from pysim.wire.requests import request_for, sentence_in
from rtl_gen.arch.base import TooLargeError
from rtl_gen.arch.folded.design import FoldedDesign
from rtl_gen.arch.options import Options
from rtl_gen.bundle.writer import write_bundle
from rtl_gen.sim.exchange import simulate
from rtl_gen.sim.verify import run_bench
from tests.oracle import Oracle
from tests.random_grammars import random_grammar, random_sentences

ARITHMETIC = "E -> E '+' E | E '*' E | '(' E ')' | N\nN -> 'n' | N 'n'"
# Each span has one split that derives it, at its very edge, so a stale read cannot go unseen.
PALINDROMES = "S -> 'a' S 'a' | 'b' S 'b' | 'a' | 'b' | 'a' 'a' | 'b' 'b'"


def folded(text, max_len, *report, format="cfg", **options):
    return FoldedDesign(
        grammar_from_text(text, format), Options("folded", max_len, report=report, **options)
    )


def request(design, sentence):
    return request_for(encode(design.grammar.alphabet, sentence).sentence)


def answers(design, sentences, engine="icarus"):
    """The hardware's status and named slots for each sentence. They must be the golden model's."""
    requests = [request(design, sentence) for sentence in sentences]
    responses = [done.response for done in simulate(design, requests, engine, back_to_back=True)]
    assert responses == list(map(design.golden(), requests))
    symbols = design.grammar.symbols
    return [
        (status, {(symbols[s].name, start, length) for s, start, length in slots or ()})
        for status, _, slots, *_ in map(design.read, responses)
    ]


def check_against_oracle(text, max_len, report, sentences, engine="icarus", **options):
    oracle = Oracle(text)
    expected = [
        (
            Status.ACCEPT if oracle.accepts(sentence) else Status.REJECT,
            {span for span in oracle.spans(sentence) if span[0] in report},
        )
        for sentence in sentences
    ]
    assert answers(folded(text, max_len, *report, **options), sentences, engine) == expected


@pytest.mark.parametrize("seed", range(40))
def test_random_grammars_agree_with_the_oracle(seed):
    rng, text = random.Random(seed), random_grammar(seed)
    oracle, max_len = Oracle(text), rng.choice([1, 2, 3, 5, 6, 7, 7, 8])
    report = rng.sample(sorted(oracle.rules), rng.randint(1, len(oracle.rules))) if seed % 3 else []
    sentences = random_sentences(text, seed, max_len=max_len)
    sentences += [[[word, rng.choice(oracle.words)] for word in words] for words in sentences[:6]]
    check_against_oracle(text, max_len, report, sentences, optimise=bool(seed % 8))


@pytest.mark.parametrize("report", [[], ["S"]])
def test_every_short_sentence_reads_fresh_spans(report):
    sentences = [list(words) for n in range(1, 7) for words in itertools.product("ab", repeat=n)]
    random.Random(0).shuffle(sentences)
    check_against_oracle(PALINDROMES, 6, report, sentences)


@pytest.mark.parametrize(
    ("text", "report"),
    [
        ("S -> S 'a' 'b'", ["S"]),  # no sentence at all
        ("S -> | A\nA -> A 'a' 'b'", ["A"]),  # only the empty one
        ("S -> 'a' | 'b'", []),  # nothing to join
        ("S -> A 'b'\nA -> B | 'a'\nB -> A | 'b' B", ["B", "A"]),  # both on a cycle
        ("S -> 'a'\nA -> 'b'", ["A"]),  # out of reach
        ("S -> A 'b' | B 'b'\nA -> 'a' 'a'\nB -> 'a' 'a' | 'b'", ["A"]),  # A and B are used alike
        ("S -> A 'a' | B 'b'\nA -> 'a' 'b'\nB -> 'a' 'b'", ["A"]),  # A and B are built alike
    ],
)
def test_odd_grammars(text, report):
    sentences = [list(words) for n in range(4) for words in itertools.product("ab", repeat=n)]
    check_against_oracle(text, 3, report, sentences, "amaranth")


def test_a_long_chain_of_unit_rules():
    rules = [f"A{n} -> A{n + 1} | 'a' 'b'" for n in range(1100)]
    design = folded("\n".join([*rules, "A1100 -> 'b' 'b'"]), 2)
    assert [status for status, _ in answers(design, ["b b", "a a"])] == [1, 0]


def test_bytes_and_many_reported_rules():
    names = [f"r{n}" for n in range(40)]
    text = "\n".join([f"root ::= ({' | '.join(names)})+", *(f'{n} ::= "é{n}"' for n in names)])
    design = folded(text, 12, *names, "r0", format="gbnf")
    assert answers(design, ["ér0ér39", "ér40"]) == [
        (Status.ACCEPT, {("r0", 0, 4), ("r39", 4, 5)}),
        (Status.REJECT, set()),
    ]


def test_a_limit_too_long_for_byte_fields():
    design = folded("S -> 'a' S 'b' | M\nM -> 'c' | 'c' 'c'", 256, "M")
    assert design.output_width == 40
    assert answers(design, ["c " * 257, "a " * 5 + "c c" + " b" * 5]) == [
        (Status.TOO_LONG, set()),
        (Status.ACCEPT, {("M", 5, 2)}),
    ]


def test_response_words():
    design = folded(ARITHMETIC, 5, "N", "E")
    (done,) = simulate(design, [request(design, "n + n n")], "amaranth")
    assert done.response == [Status.ACCEPT, 0x03_01_00, 0x02_04_00, 0x01_01_02, 0x03_02_02]


@pytest.mark.parametrize("report", [(), ("S",)])
def test_clocks_are_as_planned(report):
    design = folded(PALINDROMES, 12, *report)
    lengths = range(1, 13)
    requests = [request(design, ["a"] * n) for n in [12, *lengths]]
    ends = [done.finished for done in simulate(design, requests, "icarus", back_to_back=True)]
    assert [b - a for a, b in itertools.pairwise(ends)] == list(map(design.clocks, lengths))


def test_a_sentence_costs_little_beyond_its_splits_and_tokens():
    design = folded(PALINDROMES, 64)
    assert {design.clocks(n) - (n**3 - n) // 6 - n for n in range(7, 65)} == {9}


@pytest.mark.parametrize(
    ("max_len", "report", "lanes"), [(1, (), 1), (7, (), 1), (6, ("E", "N"), 1), (4, ("N",), 2)]
)
def test_resets_gaps_and_back_pressure(tmp_path, max_len, report, lanes):
    bundle = write_bundle(folded(ARITHMETIC, max_len, *report, lanes=lanes), tmp_path, name="sums")
    verification = run_bench(bundle, "icarus", 60, seed=max_len)
    assert (verification.cases, verification.mismatches) == (60, [])


def test_generated_cases_take_bounded_time():
    design = folded(ARITHMETIC, 200)
    lengths = [len(sentence_in(each)) for each in design.test_requests(200, seed=0)]
    assert sum(design.clocks(n) for n in lengths if n <= 200) < 1.2 * design.clocks(200)
    assert any(100 < n <= 200 for n in lengths)
    assert max(lengths) > 200


def test_refusals():
    with pytest.raises(ParsegateError, match="no rule 'M'"):
        folded(ARITHMETIC, 5, "M")
    with pytest.raises(ParsegateError, match="needs --max-len"):
        folded(ARITHMETIC, None)
    with pytest.raises(TooLargeError, match="bits of memory"):
        folded(ARITHMETIC, 1024, "E").check_size()


def test_slots_from_the_command_line(command, tmp_path):
    (path := tmp_path / "sums.cfg").write_text(ARITHMETIC)
    arguments = ["parse", path, "--text", "( n n ) * n", "--report", "N", "--json"]
    status, output, _ = command(*arguments, "--engine", "amaranth", "--arch", "folded")
    slots = json.loads(output)["slots"]
    assert (status, [slot["text"] for slot in slots]) == (0, ["n n", "n", "n"])
    assert slots == json.loads(command(*arguments)[1])["slots"]


def test_the_estimate_for_atis_is_near_its_routed_size(corpus):
    design = FoldedDesign(read_grammar(corpus / "atis/atis.cfg"), Options("folded", 22))
    estimate = design.estimate("ecp5")
    assert (estimate.lut, estimate.ff) == pytest.approx((4740, 7450), rel=0.1)
    assert estimate.bram == 76


def test_cards(corpus):
    options = Options("folded", 9, report=("rank", "suits"))
    design = FoldedDesign(read_grammar(corpus / "jsgf/cards.gram"), options)
    assert answers(design, ["ten of clubs", "ten of", ["five", ["five", "of"], "spades"]]) == [
        (Status.ACCEPT, {("rank", 0, 1), ("suits", 2, 1)}),
        (Status.REJECT, set()),
        (Status.ACCEPT, {("rank", 0, 1), ("rank", 1, 1), ("suits", 2, 1)}),
    ]
