"""One parse, or a near miss, found by letting the network's match units compete."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Unpack

from parsegate.backend import run_core
from parsegate.keywords import DynamicsOptions, Tuning
from parsegate.parser import GrammarLike, as_grammar
from pysim.arch.dynamic.parser import DynamicParser
from pysim.arch.dynamic.reading import TreeReader
from pysim.arch.dynamic.settings import choose_dynamics
from pysim.errors import Location, ParsegateError
from pysim.grammar.sentences import Encoded, SentenceLike, encode_all
from pysim.results.settled import Settled
from pysim.text.files import PathLike
from pysim.wire.limits import checked_limit

if TYPE_CHECKING:
    from rtl_gen.arch.dynamic.design import DynamicDesign
    from rtl_gen.bundle.manifest import Bundle
    from rtl_gen.host.port import Port


def disambiguate(grammar: GrammarLike, sentence: SentenceLike, **tuning: Unpack[Tuning]) -> Settled:
    """The one parse that is left when match units inhibit each other."""
    return next(settle(grammar, [sentence], disambiguate=True, **tuning))


def near_miss(grammar: GrammarLike, sentence: SentenceLike, **tuning: Unpack[Tuning]) -> Settled:
    """One parse, or else a tree with gaps, and the tokens that did not fit."""
    return next(settle(grammar, [sentence], near_miss=True, **tuning))


def settle(
    grammar: GrammarLike,
    sentences: Iterable[SentenceLike | Encoded],
    *,
    engine: str = "model",
    max_len: int | None = None,
    spare_rules: int = 0,
    port: PathLike | Port | None = None,
    **options: Unpack[DynamicsOptions],
) -> Iterator[Settled]:
    """`disambiguate` or `near_miss` for many sentences, in the model, a simulator or a board.

    With `spare_rules`, the core learns as it goes. Without `max_len`, a simulated core is built
    just long enough for these sentences.
    """
    grammar, max_len = as_grammar(grammar), checked_limit(max_len)
    encoded = encode_all(grammar.alphabet, sentences)
    if engine == "model" and port is None and not spare_rules:  # which needs no core of one length
        parser = DynamicParser(grammar, choose_dynamics(grammar, **options))
        reader = TreeReader(grammar)
        return (Settled(reader, each, *parser.parse(each.sentence, max_len)) for each in encoded)
    from rtl_gen.arch.dynamic.design import DynamicDesign
    from rtl_gen.arch.dynamic.host import as_requested, settle_on_core
    from rtl_gen.host.port import Port

    board = None if port is None else Port.of(port)

    def design_for(length: int | None) -> DynamicDesign:
        if board and (built := board.design(DynamicDesign)):
            folder = Location(str(board.bundle))
            return as_requested(built, folder, grammar, length, bool(spare_rules), options)
        return design(grammar, max_len=length, spare_rules=spare_rules, **options)

    return run_core(design_for, settle_on_core, encoded, max_len=max_len, engine=engine, port=board)


def design(
    grammar: GrammarLike,
    *,
    max_len: int | None,
    spare_rules: int = 0,
    **options: Unpack[DynamicsOptions],
) -> DynamicDesign:
    """The hardware, with its golden model. Spare rules imply near misses, and rank by default."""
    from rtl_gen.arch.dynamic.design import DynamicDesign

    grammar = as_grammar(grammar)
    if max_len is None:
        raise ParsegateError("a core that disambiguates, or finds near misses, needs --max-len")
    dynamics = choose_dynamics(grammar, spare_rules=spare_rules, **options)
    return DynamicDesign(grammar, max_len, dynamics, spare_rules)


def generate(
    grammar: GrammarLike,
    folder: PathLike,
    *,
    max_len: int,
    spare_rules: int = 0,
    name: str | None = None,
    reset: str = "high",
    force: bool = False,
    **options: Unpack[DynamicsOptions],
) -> Bundle:
    """Write a bundle, as `parsegate.generate` does."""
    from parsegate.hardware import write_design

    hardware = design(grammar, max_len=max_len, spare_rules=spare_rules, **options)
    return write_design(hardware, folder, name or None, reset, force)
