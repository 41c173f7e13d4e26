"""One parse, or a near miss, found by letting the network's match units compete."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TypedDict, Unpack

from parsegate.parser import GrammarLike, as_grammar
from pysim.arch.dynamic.parser import DynamicParser
from pysim.arch.dynamic.reading import TreeReader
from pysim.arch.dynamic.settings import choose_dynamics
from pysim.errors import Location, ParsegateError
from pysim.grammar.model import Grammar
from pysim.grammar.sentences import Encoded, SentenceLike, encode
from pysim.results.result import from_core
from pysim.results.settled import Settled
from pysim.text.files import PathLike
from rtl_gen.host.carrier import carrier

if TYPE_CHECKING:
    from rtl_gen.arch.dynamic.design import DynamicDesign
    from rtl_gen.bundle.manifest import Bundle
    from rtl_gen.host.port import Port


class Tuning(TypedDict, total=False):
    inhibition: str | None
    """`mutual` or `ranked`. Disambiguating a grammar without probabilities is mutual by default."""
    cutoff: float | None
    """The least input that partially primes a match unit, where 10 satisfies it; 3 by default."""
    seed: int
    """For the weights of mutual inhibition."""
    fixed_point: bool
    """True by default, as in the hardware."""


class DynamicsOptions(Tuning, total=False):
    disambiguate: bool
    near_miss: bool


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
    grammar = as_grammar(grammar)
    encoded: Iterable[Encoded] = encode_all(grammar, sentences)
    if engine == "model" and port is None and not spare_rules:
        parser = DynamicParser(grammar, choose_dynamics(grammar, **options))
        reader = TreeReader(grammar)
        return (Settled(reader, each, *parser.parse(each.sentence, max_len)) for each in encoded)
    encoded = list(encoded)
    from rtl_gen.arch.dynamic.design import DynamicDesign
    from rtl_gen.arch.dynamic.host import design_in, settle_on_core
    from rtl_gen.host.port import Port

    port = None if port is None else Port.of(port)
    if port is None and max_len is None:
        max_len = max([1, *(len(each.sentence) for each in encoded)])
    if port and (built := port.design(DynamicDesign)):
        hardware = design_in(
            built, Location(str(port.bundle)), grammar, max_len, bool(spare_rules), options
        )
    else:
        hardware = design(grammar, max_len=max_len, spare_rules=spare_rules, **options)
    results = settle_on_core(hardware, encoded, carrier(hardware, engine, port))
    return results if engine == "model" and port is None else from_core(results)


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
    from rtl_gen.bundle.escape import module_name_for
    from rtl_gen.bundle.writer import write_bundle

    grammar = as_grammar(grammar)
    name = name or module_name_for(grammar)
    hardware = design(grammar, max_len=max_len, spare_rules=spare_rules, **options)
    hardware.check_accepts_something()
    return write_bundle(hardware, folder, name=name, reset=reset, force=force)


def encode_all(grammar: Grammar, sentences: Iterable[SentenceLike | Encoded]) -> Iterator[Encoded]:
    if isinstance(sentences, str | bytes):
        raise TypeError("expected several sentences, not one string")
    return (encode(grammar.alphabet, sentence) for sentence in sentences)
