"""Taking sentences through a core: in its golden model, in a simulator or on a board."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from pysim.errors import ParsegateError
from pysim.grammar.sentences import Encoded, plain_tokens
from pysim.results.result import Result, from_core
from pysim.wire.protocol import Carrier
from rtl_gen.host.carrier import ENGINES, carrier, check_engine

if TYPE_CHECKING:
    from rtl_gen.arch.base import GrammarDesign
    from rtl_gen.host.port import Port

_Design = TypeVar("_Design", bound="GrammarDesign")
_Result = TypeVar("_Result", bound=Result)


def run_core(
    design_for: Callable[[int | None], _Design],
    results_from: Callable[[_Design, Iterable[Encoded], Carrier], Iterator[_Result]],
    sentences: Iterable[Encoded],
    *,
    max_len: int | None,
    engine: str = "model",
    port: Port | None = None,
) -> Iterator[_Result]:
    """The results from the core that `design_for` gives for a length limit.

    Without `max_len`, a core that needs one is built for the longest sentence. That cannot be so
    for a board, which answers each sentence as it comes.
    """
    check_engine(engine, ENGINES, port)
    if port is None:
        # Read first, so that a bad line is reported before minutes are spent simulating.
        sentences = list(sentences)
        hardware = _long_enough(design_for, sentences) if max_len is None else design_for(max_len)
    else:
        hardware = design_for(max_len)
    results = results_from(hardware, sentences, carrier(hardware, engine, port))
    return results if engine == "model" and port is None else from_core(results)


def _long_enough(
    design_for: Callable[[int | None], _Design], sentences: Sequence[Encoded]
) -> _Design:
    with suppress(ParsegateError):  # a fault that is not about the length is raised again below
        unlimited = design_for(None)
        plain = (plain_tokens(each.sentence) is not None for each in sentences)
        if unlimited.takes_alternatives or all(plain):
            return unlimited
    longest = max(sentences, key=lambda each: len(each.sentence), default=Encoded(()))
    length = max(len(longest.sentence), 1)
    try:
        return design_for(length)
    except ParsegateError as error:
        if not can_design(design_for, 1):
            raise
        cause = f"without --max-len, the core must hold a sentence of {length:,} tokens"
        raise ParsegateError(f"{cause}: {error.message}", longest.location) from None


def can_design(design_for: Callable[[int], GrammarDesign], max_len: int) -> bool:
    with suppress(ParsegateError):
        design_for(max_len)
        return True
    return False
