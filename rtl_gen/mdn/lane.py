"""One lane of the core: it holds a node, and derives its link to each node that is broadcast."""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pysim.fixed import Integers, Range
from pysim.mdn.network import (
    LEVELS,
    MAX_ROUNDS,
    RELATIONS,
    STEPS,
    WEIGHT_SHIFT,
    Flags,
    LinkTable,
    Node,
)
from pysim.mdn.wire import MdnWire
from rtl_gen.lib.fixed import shape_of

TOTALS = LEVELS * (STEPS * MAX_ROUNDS)
_CROSSING = 1 << RELATIONS.index("crossing")
_SAME_END = 1 << RELATIONS.index("same_phrase") | 1 << RELATIONS.index("same_verb")


@dataclass(frozen=True)
class LanePlan:
    """The sizes and constants that follow from the number of nodes and the link rules."""

    wire: MdnWire
    links: LinkTable

    @functools.cached_property
    def shift(self) -> int:
        """What is left of the shift by DELTA2 when the weights' common factors of two are gone."""
        bits = functools.reduce(
            operator.or_, np.unique(self.links.weights).tolist(), 1 << WEIGHT_SHIFT - 1
        )
        return int(WEIGHT_SHIFT + 1 - (bits & -bits).bit_length())

    @functools.cached_property
    def weights(self) -> Integers:
        """By relation and pair of cases. Arcs that share an end cannot cross, so those get none."""
        relation = np.arange(len(self.links.weights))[:, None]
        impossible = (relation & _CROSSING > 0) & (relation & _SAME_END > 0)
        weights = self.links.weights.reshape(len(relation), -1) >> WEIGHT_SHIFT - self.shift
        return np.where(impossible, 0, weights)

    @functools.cached_property
    def factors(self) -> list[int]:
        """The few different weights. The core multiplies by each once, for all the lanes."""
        return sorted(set(self.weights.ravel().tolist()) - {0}) or [1]

    @functools.cached_property
    def products(self) -> Range:
        return Range.of([0, *self.factors]) * LEVELS

    @functools.cached_property
    def sums(self) -> Range:
        return self.products * self.wire.nodes + Range(0, 1 << self.shift)

    @functools.cached_property
    def node(self) -> data.StructLayout:
        return data.StructLayout({name: self.wire.fields[name] for name in Node._fields})

    def bus(self) -> dict[str, wiring.Member]:
        """What the core broadcasts. The numbers are the stages of its pipeline."""
        index = range(self.wire.nodes)
        return {
            "position": In(index),  # 0: the place in the ranking that is wanted
            "advance": In(1),  # 4: pass the finished sums along by one lane
            "node": In(self.node),  # 5
            "activated": In(1),  # 6
            "products": In(data.ArrayLayout(shape_of(self.products), len(self.factors))),  # 7
            "key": In(TOTALS.bits + 1),  # 7: whether the node is activated, and its total level
            "compare": In(1),  # 7: count the key toward the ranks
            "finish": In(1),  # 8: the sums are complete
            "index": In(index),  # the node that `key`, and the next three, are about
            "store_node": In(1),
            "store_key": In(1),
            "mark": In(1),
            "unmark": In(1),
            "vacate": In(1),
        }


class Lane(wiring.Component):
    """`finished` is the sum of the node's inputs, rounded; lanes pass it on through `behind`.

    `blocks` says that this node is marked and excludes the one at stage 7. `is_next` says that its
    rank is the position asked for a clock earlier.
    """

    def __init__(self, plan: LanePlan, number: int) -> None:
        self.plan, self.number = plan, number
        finished = shape_of(plan.sums >> plan.shift)
        outputs = {"finished": Out(finished), "blocks": Out(1), "is_next": Out(1)}
        super().__init__({**plan.bus(), "behind": In(finished), **outputs})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        plan = self.plan
        addressed = self.index == self.number

        own = Signal(plan.node, reset_less=True)
        occupied = Signal(reset_less=True)
        with m.If(self.store_node & addressed):
            m.d.sync += [own.eq(self.node), occupied.eq(1)]
        with m.If(self.vacate):
            m.d.sync += occupied.eq(0)

        relation = Signal(len(RELATIONS), reset_less=True)
        linked = Signal(reset_less=True)
        factor = Signal(range(len(plan.factors)), reset_less=True)
        cases = Signal(2 * len(own.case), reset_less=True)
        m.d.sync += cases.eq(_cases(own, self.node))
        numbers = np.searchsorted(plan.factors, plan.weights) * (plan.weights != 0)
        m.d.sync += [
            relation.eq(_relation(own, self.node)),
            linked.eq(_look_up_link(plan.weights != 0, relation, cases)),
            *(
                bit.eq(_look_up_link(numbers >> place & 1 > 0, relation, cases))
                for place, bit in enumerate(factor)
            ),
        ]

        total = Signal(shape_of(plan.sums), reset_less=True)
        finished = Signal.like(self.finished, name="passing", reset_less=True)
        m.d.comb += self.finished.eq(finished)
        with m.If(self.finish):
            # Starting from a half makes the shift round to nearest.
            m.d.sync += [finished.eq(total >> plan.shift), total.eq(1 << plan.shift - 1)]
        with m.Else():
            with m.If(linked):
                m.d.sync += total.eq(total + self.products[factor])
            with m.If(self.advance):
                m.d.sync += finished.eq(self.behind)

        # A node that is not activated is also kept out by any winner of its own phrase.
        excludes = Signal(reset_less=True)
        marked = Signal(reset_less=True)
        fallback = relation[RELATIONS.index("same_phrase")] & ~self.activated
        m.d.sync += excludes.eq(_look_up(plan.links.complete.tolist(), relation) | fallback)
        m.d.sync += marked.eq(marked & ~self.unmark | self.mark & addressed)
        m.d.comb += self.blocks.eq(excludes & marked)

        key = Signal.like(self.key, name="own_key", reset_less=True)
        rank = Signal.like(self.position, name="rank", reset_less=True)
        beaten = Signal(reset_less=True)
        # Of two equal keys, the lower index wins.
        earlier = _look_up((other < self.number for other in range(plan.wire.nodes)), self.index)
        stronger = _less(Cat(Const(0, 1), key), Cat(earlier, self.key))
        m.d.sync += [beaten.eq(self.compare & stronger), rank.eq(rank + beaten)]
        with m.If(self.store_key & addressed):
            m.d.sync += [key.eq(self.key), rank.eq(0)]
        m.d.sync += self.is_next.eq(occupied & (rank == self.position))
        return m


def _relation(a: data.View, b: data.View) -> Value:
    # With different phrases and different verbs, two arcs cross if they overlap and the one that
    # starts first also ends first.
    same_phrase, same_verb = a.phrase == b.phrase, a.verb == b.verb
    overlap = _less(a.phrase, b.verb) & _less(b.phrase, a.verb)
    in_step = _less(a.phrase, b.phrase) == _less(a.verb, b.verb)
    answers = {
        "same_phrase": same_phrase,
        "same_verb": same_verb,
        "same_frame": a.frame == b.frame,
        "same_case": a.case == b.case,
        "crossing": overlap & in_step & ~same_phrase & ~same_verb,
        "both_obligatory": a.obligatory & b.obligatory,
        "both_shared": a.shared & b.shared,
    }
    return Cat(answers[name] for name in RELATIONS)


def _cases(a: data.View, b: data.View) -> Value:
    """The case of the earlier node in the upper half, and that of the later in the lower."""
    in_order = Mux(a.phrase == b.phrase, _less(a.case, b.case), _less(a.phrase, b.phrase))
    return Mux(in_order, Cat(b.case, a.case), Cat(a.case, b.case))


def _less(a: Value, b: Value) -> Value:
    """The borrow of a subtraction: one carry chain, where Yosys builds `<` with more beside it."""
    return (a - b)[-1]


def _look_up_link(table: Flags, relation: Value, cases: Value) -> Value:
    """A table with a row for each relation. Few rows differ, and most of those ignore the cases."""
    found = _look_up([bool(row.all()) for row in table], relation)
    for row in sorted({each.tobytes() for each in table if each.any() and not each.all()}):
        has_row = [each.tobytes() == row for each in table]
        found |= _look_up(has_row, relation) & _look_up(row, cases)
    return found


def _look_up(table: Iterable[int], address: Value) -> Value:
    bits = sum(flag << index for index, flag in enumerate(table))
    return Const(bits, 1 << len(address)).bit_select(address, 1)
