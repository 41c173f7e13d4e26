"""Mutual inhibition among the match units of one nonterminal unit (section 3)."""

from __future__ import annotations

from collections.abc import Sequence

from amaranth import Cat, Const, Module, Mux, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from pysim import fixed
from pysim.arch.dynamic.settings import WEIGHT_BITS, FixedArithmetic
from rtl_gen.arch.dynamic.levels import PRIMED
from rtl_gen.lib.fixed import sum_tree
from rtl_gen.lib.words import delayed, lowest_bit, selected


class Potentials:
    """Units join a contest only together, and all but the leader are inhibited alike, by it.

    So two registers hold every potential: `leading` is the leader's and `trailing` the others'.
    """

    def __init__(self) -> None:
        self.leading = Signal(range(PRIMED + 1), init=PRIMED)
        self.trailing = Signal(range(PRIMED + 1), init=PRIMED)


class Contest(wiring.Component):
    """The twin of `Settling._worn`. Each input has a bit for each match unit, the strongest lowest.

    `following` is `primed` at the next step. It takes a step a clock, and `contested` is high while
    more than one unit is primed. Both outputs are combinational.
    """

    def __init__(self, weights: Sequence[int], potentials: Potentials) -> None:
        self._leading, self._trailing = potentials.leading, potentials.trailing
        self._weights = weights
        super().__init__(
            {
                "satisfied": In(len(weights)),
                "primed": In(len(weights)),
                "following": Out(len(weights)),
                "contested": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        leader, others = Signal.like(self.primed), Signal.like(self.primed)
        m.d.comb += [
            leader.eq(lowest_bit(self.primed)),
            others.eq(self.primed & ~leader),
            self.contested.eq(others.any()),
        ]
        runner_up = lowest_bit(others)
        leading = self._less(m, self._leading, self._trailing, runner_up, "leading")
        trailing = self._less(m, self._trailing, self._leading, leader, "trailing")
        # The first step of a contest is looked up, which leaves a clock to fetch the weights.
        opening = self._trailing[-1]
        first = [PRIMED - fixed.round_shift(PRIMED * w, WEIGHT_BITS) for w in self._weights]

        m.d.comb += self.following.eq(Mux(self.primed.any(), self.primed, self.satisfied))
        with m.If(~self.contested):
            m.d.sync += self._leading.eq(PRIMED)
        with m.Elif(opening):
            m.d.sync += self._leading.eq(selected(runner_up, first))
            m.d.sync += self._trailing.eq(selected(leader, first))
        with m.Else():
            m.d.sync += self._leading.eq(Mux(_positive(leading), leading, FixedArithmetic.least))
            m.d.sync += self._trailing.eq(trailing[:-1])
            with m.If(~_positive(trailing)):
                m.d.comb += self.following.eq(leader)
        return m

    def _less(self, m: Module, own: Value, rival: Value, sender: Value, name: str) -> Value:
        """`own`, less the inhibition from the unit `sender`, whose potential is `rival`.

        After the first step both have lost over half, so their top bits are left out.
        """
        weight = delayed(m, selected(sender, self._weights)[:-1], f"weight_on_{name}")
        # Shifts and adds: a product would take a DSP block, and there are too few of those.
        terms = [Mux(bit, rival[:-1] << place, 0) for place, bit in enumerate(Cat(weight, 1))]
        # Subtracting before the shift rounds the product half up, with one carry chain in all.
        scaled = Cat(Const((1 << WEIGHT_BITS - 1) - 1, WEIGHT_BITS), own[:-1])
        result = Signal(signed(len(own)), name=f"next_{name}")
        m.d.comb += result.eq((scaled - sum_tree(terms)).shift_right(WEIGHT_BITS))
        return result


def _positive(value: Value) -> Value:
    return ~value[-1] & value.any()
