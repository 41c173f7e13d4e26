"""What is claimed of a grammar core, and the cases that make up each claim."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import random
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from pysim.wire.protocol import Kind
from rtl_gen.formal.host import Case, SymbolicExchange
from rtl_gen.formal.solver import Solver
from rtl_gen.formal.specification import Shape, Specification

_FRAMING_BEATS = 3
# Alternatives multiply what a parser must remember, and the more so the more tokens there are.
_WORDS_WITH_ALTERNATIVES = 16
_BYTES_WITH_ALTERNATIVES = 8
_FLOOD_LIMIT = 300
_UNPIPELINED_FLOOD = 6


class Claim(NamedTuple):
    name: str
    statement: str
    cases: Callable[[], Iterable[Case]]
    beats_a_token: int = 0
    """Set if the cases are sentences of rising length, so that part of the claim is of use."""
    inductive: bool = False


def _plain(length: int, alternatives: int = 1) -> Shape:
    return (*[Kind.ALTERNATIVE] * (alternatives - 1), Kind.TOKEN) * length


class Claims:
    """`bound` is the length of the longest sentence that they speak of."""

    def __init__(self, specification: Specification, solver: Solver, bound: int) -> None:
        self._specification = specification
        self._possible = functools.cache(lambda given: solver.satisfy([given]) is not None)
        self._design = specification.design
        self._options = specification.design.options
        self._bound = bound
        self._lengths = range(1, bound + 1)
        # A stack has room for one push more than its depth, so these requests cannot overflow.
        self._framed = min(_FRAMING_BEATS, (self._design.max_depth or _FRAMING_BEATS) + 1)
        over_bytes = self._design.grammar.alphabet.words is None
        self._wide = min(
            bound, _BYTES_WITH_ALTERNATIVES if over_bytes else _WORDS_WITH_ALTERNATIVES
        )

    def __iter__(self) -> Iterator[Claim]:
        scan, lengths = self._options.scan, self._lengths
        yield Claim(
            "sentences",
            f"every {'stream' if scan else 'sentence'} of 1 to {self._bound} tokens, known or not",
            lambda: self._alone(map(_plain, lengths)),
            beats_a_token=1,
        )
        yield Claim(
            "framing",
            f"the empty sentence, and every request of up to {self._framed} beats with any TUSER",
            lambda: self._alone(self._framings()),
        )
        if too_long := self._too_long():
            yield Claim(
                "too-long",
                f"every sentence of {' or '.join(str(len(shape)) for shape in too_long)} tokens",
                lambda: self._alone(too_long),
            )
        if not self._options.report:
            yield Claim(
                "traffic",
                f"any one of each length to {self._bound} in a row, back to back and with set "
                "patterns of " + ("gaps" if scan else "gaps and stalls"),
                self._traffic,
            )
        if self._has_simple_rest():
            shapes = [*self._framings(), *too_long, *map(_plain, lengths)]
            yield Claim(
                "history",
                f"any number of the requests above, to {self._bound} tokens, one at a time",
                lambda: self._alone(shapes),
                inductive=True,
            )
        if self._design.takes_alternatives:
            yield Claim(
                "alternatives",
                f"1 to {self._wide} positions with any two alternatives at each",
                lambda: self._alone(_plain(length, 2) for length in lengths[: self._wide]),
                beats_a_token=2,
            )

    def gaps(self, *, any_length: bool) -> list[str]:
        """What is left out besides long sentences, with or without the proof for `any_length`."""
        options, gaps = self._options, []
        if self._design.takes_alternatives and self._wide != options.max_len:
            gaps.append(f"alternatives among more than {self._wide} positions")
        if any_length:
            return [*gaps, "longer malformed requests", "stalls, other than in traffic"]
        if options.report:
            return [*gaps, "the reported spans", "gaps, stalls, and one request after another"]
        if options.scan:
            return [*gaps, "stalls", "other patterns of gaps", "longer runs of requests"]
        if not self._has_simple_rest():
            gaps.append("longer runs of requests")
        return [*gaps, "other patterns of gaps and stalls"]

    def _has_simple_rest(self) -> bool:
        return self._design.architecture.proves_history and self._options.lanes == 1

    def _framings(self) -> list[Shape]:
        # A scan gives a position for each kind of beat, so there the last kind cannot be left open.
        finals = list(Kind) if self._options.scan else [None]
        return [
            (*kinds, final)
            for count in range(self._framed)
            for kinds in itertools.product(Kind, repeat=count)
            for final in finals
        ]

    def _too_long(self) -> list[Shape]:
        """Just past the limit, and far enough past it for a counter of tokens to wrap around."""
        limit = self._options.max_len
        if limit is None or self._options.scan:
            return []
        return [_plain(limit + 1), _plain((2 << limit.bit_length()) + 1)]

    def _outcomes(self, shape: Shape, copy: int = 0) -> list[SymbolicExchange]:
        return [e for e in self._specification.outcomes(shape, copy) if self._possible(e.given)]

    def _alone(self, shapes: Iterable[Shape]) -> Iterator[Case]:
        """Each request on each lane; empty sentences fill the lanes before it."""
        fillers = [self._outcomes((Kind.EMPTY,), lane)[0] for lane in range(1, self._options.lanes)]
        for shape in shapes:
            for exchange in self._outcomes(shape):
                for lane in range(self._options.lanes):
                    yield Case([*fillers[:lane], exchange])

    def _traffic(self) -> Iterator[Case]:
        rng, design = random.Random(0), self._design
        stalls = [True] if self._options.scan else [rng.random() < 0.6 for _ in range(61)]
        shapes = [*map(_plain, self._lengths), *self._too_long()[:1], *self._framings()[:5]]
        rising = [self._outcomes(shape) for shape in shapes]
        for order, pattern in (
            (rising[::-1], Case([], "back to back")),
            (rising, Case([], "back to back")),
            (rising[::-1], Case([], "with a gap before each token", gaps=[1])),
            (rising, Case([], "with gaps and stalls", rng.choices([0, 0, 1, 2, 7], k=59), stalls)),
        ):
            yield from _in_rotation(pattern, order)
        if not self._options.scan:
            # Enough to fill any queue, since a core's patience covers the time to drain it.
            count = min(design.patience, _FLOOD_LIMIT) if design.pipelined else _UNPIPELINED_FLOOD
            count *= self._options.lanes
            pattern = Case([], "behind a blocked output", blocked_for=design.patience + count)
            yield from _in_rotation(pattern, [self._outcomes((None,), n) for n in range(count)])


def _in_rotation(pattern: Case, requests: list[list[SymbolicExchange]]) -> Iterator[Case]:
    """As many cases as it takes for each request to have each of its outcomes once."""
    for turn in range(max(map(len, requests))):
        chosen = [outcomes[(turn + n) % len(outcomes)] for n, outcomes in enumerate(requests)]
        yield dataclasses.replace(pattern, exchanges=chosen)
