"""Which dynamics a network has, and the arithmetic of its units in floating and fixed point."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pysim.arch.network.three_level import PRIMED
from pysim.errors import ParsegateError
from pysim.fixed import Range, quantise, round_shift
from pysim.grammar.model import Grammar

INHIBITIONS = ("ranked", "mutual")
CUTOFF = 3.0
"""The least input that partially primes a match unit. A satisfied production gives 10.5."""
MAX_CUTOFF = 10.0
PRODUCTION_WEIGHT = 2.1
"""The weights on a match unit's bottom-up links add up to this."""
MAX_PARTIAL = 2
MARKER_DELAY = 5
"""How many quiet steps the delayed end marker waits for."""

FRACTION_BITS = 4
WEIGHT_BITS = 5
_GAIN_BITS = 12
_WEIGHTS = Range((1 << WEIGHT_BITS - 1) + 1, (1 << WEIGHT_BITS) - 1)  # strictly from 0.5 to 1
Levels = NDArray[Any]


class FloatArithmetic:
    """Potentials as the paper gives them."""

    one: Any = 1.0
    least: Any = 2.0**-10

    @property
    def primed(self) -> Any:
        return PRIMED * self.one

    def weights(self, real: ArrayLike) -> Levels:
        return np.asarray(real, np.float64)

    def inhibition(self, potentials: Levels, weights: Levels) -> Levels:
        """What active match units send to their siblings. It is never 0, so contests end."""
        return np.asarray(np.maximum(potentials * weights, self.least))

    def partial(self, totals: Levels, arities: Levels, cutoff: float) -> Levels:
        """The potentials of unsatisfied match units, given the sums of their children's.

        A unit rule passes its child's potential on; weighed, it could never reach the cutoff.
        """
        # The slack keeps a total that is exactly at the cutoff from being lost to rounding.
        enough = totals * PRODUCTION_WEIGHT >= cutoff * arities * self.one - 1e-9
        scaled = np.minimum(self._scale(totals, arities), MAX_PARTIAL * self.one)
        return np.where(arities == 1, totals, enough * scaled)

    def _scale(self, totals: Levels, arities: Levels) -> Levels:
        return np.asarray(totals * PRODUCTION_WEIGHT / (PRIMED * arities))


class FixedArithmetic(FloatArithmetic):
    """Potentials in sixteenths and inhibiting weights in thirty-seconds, as in the hardware."""

    one = 1 << FRACTION_BITS
    least = 1

    def weights(self, real: ArrayLike) -> Levels:
        return quantise(real, 1 << WEIGHT_BITS, _WEIGHTS)

    def inhibition(self, potentials: Levels, weights: Levels) -> Levels:
        return round_shift(potentials * weights, WEIGHT_BITS)

    def _scale(self, totals: Levels, arities: Levels) -> Levels:
        real = PRODUCTION_WEIGHT / (PRIMED * arities)
        gains = quantise(real, 1 << _GAIN_BITS, Range.unsigned(_GAIN_BITS))
        return round_shift(totals * gains, _GAIN_BITS)


@dataclass(frozen=True)
class Dynamics:
    inhibition: str = "ranked"
    """How the primed match units of one nonterminal unit settle on a winner."""
    cutoff: float | None = None
    """None for a network without partial priming."""
    seed: int = 0
    fixed_point: bool = True

    def __post_init__(self) -> None:
        if self.inhibition not in INHIBITIONS:
            raise ParsegateError(f"inhibition is ranked or mutual, not {self.inhibition!r}")
        cutoff = self.cutoff
        if cutoff is not None and not (math.isfinite(cutoff) and 0 < cutoff <= MAX_CUTOFF):
            raise ParsegateError(f"the cutoff must be above 0 and at most 10, not {cutoff}")

    @property
    def mutual(self) -> bool:
        return self.inhibition == "mutual"

    @property
    def near_miss(self) -> bool:
        return self.cutoff is not None

    @property
    def delays_marker(self) -> bool:
        """Whether a better match unit can prime after the root has, so that the root must wait."""
        return self.near_miss or not self.mutual

    @property
    def arithmetic(self) -> FloatArithmetic:
        return FixedArithmetic() if self.fixed_point else FloatArithmetic()


def choose_dynamics(
    grammar: Grammar,
    *,
    disambiguate: bool | None = None,
    near_miss: bool = False,
    spare_rules: int = 0,
    inhibition: str | None = None,
    cutoff: float | None = None,
    seed: int | None = None,
    fixed_point: bool = True,
) -> Dynamics:
    if spare_rules:
        near_miss, disambiguate = True, False
    if cutoff is not None and not near_miss:
        raise ParsegateError("--cutoff needs --near-miss")
    mutual = (not near_miss if disambiguate is None else disambiguate) and not grammar.weighted
    return Dynamics(
        inhibition or ("mutual" if mutual else "ranked"),
        float(CUTOFF if cutoff is None else cutoff) if near_miss else None,
        seed or 0,
        fixed_point,
    )
