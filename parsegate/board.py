"""Parsing through a board, real or virtual, on a serial port."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from typing import Unpack

from parsegate.backend import run_core
from parsegate.hardware import design
from parsegate.keywords import CoreOptions
from parsegate.parser import GrammarLike, as_grammar
from parsegate.simulation import results_from
from pysim.errors import Location, ParsegateError
from pysim.grammar.model import Grammar
from pysim.grammar.names import rule_named
from pysim.grammar.sentences import Encoded, SentenceLike, encode_all
from pysim.grammar.stored import dump_grammar
from pysim.results.result import Result
from pysim.text.files import PathLike
from rtl_gen.arch.base import GrammarDesign
from rtl_gen.arch.options import Options
from rtl_gen.bundle.manifest import Bundle
from rtl_gen.design import Design
from rtl_gen.host.carrier import carrier
from rtl_gen.host.link import BoardLink as Link
from rtl_gen.host.noise import Noise
from rtl_gen.host.port import Port
from rtl_gen.host.scanning import scan_in_windows
from rtl_gen.host.virtual import VirtualBoard

__all__ = [
    "Link",
    "Noise",
    "Port",
    "VirtualBoard",
    "connect",
    "parse_on_board",
    "scan_on_board",
    "virtual_board",
]


def connect(port: PathLike | Port, hardware: Design | PathLike) -> Link:
    """A link that carries raw requests to a board which holds this design, or this bundle."""
    if isinstance(hardware, Design):
        return Port.of(port).open(hardware)
    return dataclasses.replace(Port.of(port), bundle=hardware).open(Bundle.open(hardware).design())


def virtual_board(
    folder: PathLike, *, simulator: str = "verilator", noise: Noise | None = None, raw: bool = False
) -> VirtualBoard:
    """Start a simulated board that holds a bundle. Close it, or use it in a `with` statement."""
    return VirtualBoard(Bundle.open(folder), simulator, noise, raw)


def parse_on_board(
    grammar: GrammarLike,
    sentences: Iterable[SentenceLike | Encoded],
    port: PathLike | Port,
    **options: Unpack[CoreOptions],
) -> Iterator[Result]:
    """What the board answers for each sentence.

    Say what the board holds with `Port(name, bundle=FOLDER)`, or by the options of `generate`.
    """
    grammar, port = as_grammar(grammar), Port.of(port)
    return run_core(
        lambda _: _design_on_board(grammar, port, options | {"scan": False}),
        results_from,
        encode_all(grammar.alphabet, sentences),
        max_len=options.get("max_len"),
        port=port,
    )


def scan_on_board(
    grammar: GrammarLike,
    pieces: Iterable[Sequence[int]],
    port: PathLike | Port,
    **options: Unpack[CoreOptions],
) -> Iterator[tuple[int, ...]]:
    """The end and length of each match that a board finds in a stream of pieces of tokens.

    From a core with `repair`, the distance comes third.
    """
    grammar, port = as_grammar(grammar), Port.of(port)
    hardware = _design_on_board(grammar, port, options | {"scan": True})
    carry, distances = carrier(hardware, port=port), hardware.options.repair > 0
    yield from scan_in_windows(pieces, hardware.max_len, carry, distances=distances)


def _design_on_board(grammar: Grammar, port: Port, options: CoreOptions) -> GrammarDesign:
    """That of the options, or else that of the port's bundle, which must agree with them."""
    hardware = port.design(GrammarDesign)  # type: ignore[type-abstract]
    if hardware is None:
        return design(grammar, **options)
    location, wanted = Location(str(port.bundle)), Options.of(options)
    if dump_grammar(hardware.grammar) != dump_grammar(grammar):
        cause = "this bundle was generated from another grammar, or from another start rule"
        raise ParsegateError(cause, location)
    for name, built in dataclasses.asdict(hardware.options).items():
        asked = getattr(wanted, name) if name in options else None
        if name not in ("report", "device") and asked not in (built, None, "auto"):
            cause = f"this bundle was generated with {name} = {built}, not {asked}"
            raise ParsegateError(cause, location)
    reported = hardware.options.report
    for rule in wanted.report:
        if reported and rule_named(grammar, rule) not in [rule_named(grammar, r) for r in reported]:
            raise ParsegateError(f"this bundle reports {', '.join(reported)}, not {rule}", location)
    return hardware
