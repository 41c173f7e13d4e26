"""Parsing and scanning with simulated hardware."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import starmap
from typing import Any

from parsegate.hardware import design
from parsegate.parser import GrammarLike, as_grammar
from pysim.errors import ParsegateError
from pysim.grammar.sentences import Encoded, SentenceLike, encode
from pysim.results.result import Result, from_core
from pysim.wire.matches import matches_in
from pysim.wire.protocol import Beat, Carrier, Response, carried
from pysim.wire.requests import request_for
from rtl_gen.arch.base import GrammarDesign
from rtl_gen.host.carrier import carrier


def simulate(
    grammar: GrammarLike,
    sentences: Iterable[SentenceLike | Encoded],
    *,
    engine: str = "amaranth",
    **options: Any,
) -> Iterator[Result]:
    """What the hardware answers, with the clocks that each answer took.

    The engine is `amaranth`, `icarus` or `verilator`, or `model` for the core's golden model.
    Without `max_len`, the core is built just long enough for these sentences.
    """
    grammar = as_grammar(grammar)
    # Read first, so that a bad line is reported before minutes are spent simulating.
    encoded = [encode(grammar.alphabet, sentence) for sentence in sentences]
    if options.get("max_len") is None:
        options["max_len"] = max([1, *(len(each.sentence) for each in encoded)])
    hardware = design(grammar, **options)
    results = results_from(hardware, encoded, carrier(hardware, engine))
    return results if engine == "model" else from_core(results)


def results_from(
    hardware: GrammarDesign, sentences: Iterable[Encoded], carry: Carrier
) -> Iterator[Result]:
    if "near_miss" in hardware.architecture.takes:
        raise ParsegateError("for a core that settles on one tree, call settle")

    def result(sentence: Encoded, response: Response, cycles: int | None) -> Result:
        status, spans, slots = hardware.read(response)
        return Result(hardware.grammar, sentence, status, spans=spans, slots=slots, cycles=cycles)

    return starmap(result, carried(carry, sentences, lambda each: request_for(each.sentence)))


def simulate_scans(
    grammar: GrammarLike, streams: Iterable[Iterable[int]], max_len: int, engine: str = "amaranth"
) -> Iterator[list[tuple[int, int]]]:
    """For each stream of tokens, the end and length of each match that the core reports."""
    hardware = design(grammar, max_len=max_len, scan=True)
    requests = [list(map(Beat, tokens)) for tokens in streams]
    return (list(matches_in(response)) for response, _ in carrier(hardware, engine)(requests))
