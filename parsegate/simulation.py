"""Parsing and scanning with simulated hardware."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import starmap
from typing import Any, Unpack

from parsegate.backend import run_core
from parsegate.hardware import design
from parsegate.keywords import CoreOptions
from parsegate.parser import GrammarLike, as_grammar
from pysim.errors import ParsegateError
from pysim.grammar.sentences import Encoded, SentenceLike, encode_all
from pysim.results.repaired import Repaired
from pysim.results.result import Result
from pysim.wire.distance import distance_in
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
    **options: Unpack[CoreOptions],
) -> Iterator[Result]:
    """What the hardware answers, with the clocks that each answer took.

    The engine is `amaranth`, `icarus` or `verilator`, or `model` for the core's golden model.
    Without `max_len`, a core that needs one is built just long enough for these sentences.
    """
    grammar = as_grammar(grammar)
    return run_core(
        lambda max_len: design(grammar, **options | {"max_len": max_len}),
        results_from,
        encode_all(grammar.alphabet, sentences),
        max_len=options.get("max_len"),
        engine=engine,
    )


def results_from(
    hardware: GrammarDesign, sentences: Iterable[Encoded], carry: Carrier
) -> Iterator[Result]:
    if "near_miss" in hardware.architecture.takes:
        raise ParsegateError("for a core that settles on one tree, call settle")
    if hardware.options.scan:
        raise ParsegateError("a core that scans gives matches, not verdicts; leave out `scan`")

    def result(sentence: Encoded, response: Response, cycles: int | None) -> Result:
        if offset := hardware.bus.offset:
            sentence = sentence._replace(sentence=sentence.sentence[offset:])
        found = hardware.read(response)
        grammar, distance = hardware.grammar, None
        if hardware.options.repair and (distance := distance_in(response[0])):
            return Repaired(grammar, sentence, distance, input_slots=found.slots, cycles=cycles)
        sent: dict[str, Any] = found._asdict() | {"distance": distance, "cycles": cycles}
        return Result(grammar, sentence, capture=hardware.paths, **sent)

    return starmap(result, carried(carry, sentences, lambda each: request_for(each.sentence)))


def simulate_scans(
    grammar: GrammarLike,
    streams: Iterable[Iterable[int]],
    max_len: int,
    engine: str = "amaranth",
    repair: int = 0,
) -> Iterator[list[tuple[int, ...]]]:
    """For each stream, the end and length of each match, and with `repair` its distance."""
    hardware = design(grammar, max_len=max_len, scan=True, repair=repair)
    requests = [list(map(Beat, tokens)) for tokens in streams]
    return (
        list(matches_in(response, distances=repair > 0))
        for response, _ in carrier(hardware, engine)(requests)
    )
