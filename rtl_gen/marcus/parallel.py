"""The papers' network fully parallel, with its weights built into the logic."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from amaranth import Cat, Const, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from pysim.fixed import Range
from pysim.marcus.network import Perceptron
from rtl_gen.lib.fixed import saturate, shape_of, winner, winner_latency
from rtl_gen.lib.words import delayed
from rtl_gen.marcus.arrays import as_array

_TABLE_INPUTS = 4
_ROUNDS_PER_CLOCK = 2


class _Input(NamedTuple):
    """An unsigned value, of which only the codes in `values` occur."""

    bits: Value
    values: Sequence[int | None]
    """What each code stands for."""


class ParallelNetwork(wiring.Component):
    """Takes a `vector` on every clock, and `latency` clocks later gives the best output and its
    `score`. `done` is `start`, as late. Each of `inputs` lists the values that an input can have.
    """

    def __init__(self, network: Perceptron, inputs: Sequence[Sequence[int]]) -> None:
        self.network, self.inputs = network, inputs
        self.input_range = Range(0, max(map(max, inputs)))
        ranges = network.unit_ranges(len(network.layers) - 1, self.input_range)
        self.scores = Range(min(r.low for r in ranges), max(r.high for r in ranges))
        self.latency = len(network.layers) + winner_latency(len(ranges), _ROUNDS_PER_CLOCK)
        super().__init__(
            {
                "start": In(1),
                "vector": In(self.input_range.bits * len(inputs)),
                "done": Out(1),
                "choice": Out(range(len(ranges))),
                "score": Out(shape_of(self.scores)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        choice, score = winner(m, self.outputs(m), register_every=_ROUNDS_PER_CLOCK)
        done = delayed(m, self.start, "done", self.latency, reset=True)
        m.d.comb += [self.choice.eq(choice), self.score.eq(score), self.done.eq(done)]
        return m

    def outputs(self, m: Module) -> list[Signal]:
        """Build the layers, each of which takes a clock, and return the last one's sums."""
        network = self.network
        elements = as_array(self.vector, self.input_range.bits)
        inputs = [_narrowed(*pair) for pair in zip(elements, self.inputs, strict=True)]
        for layer, weights in enumerate(network.layers):
            shift = (*network.shifts, 0)[layer]
            units = []
            for unit, bias in enumerate(network.bias(layer).tolist()):
                name = f"layer{layer}_unit{unit}"
                start = bias + (1 << shift >> 1)  # with the half that rounds
                total = _weighted_sum(m, inputs, weights[:-1, unit].tolist(), start, name)
                if layer < len(network.shifts):
                    total = saturate(total.shift_right(shift), network.activations)
                units.append(Signal(total.shape(), name=name, reset_less=True))
                m.d.sync += units[-1].eq(total)
            inputs = [_Input(unit, range(network.activations.high + 1)) for unit in units]
        return units


def _narrowed(element: Value, values: Sequence[int]) -> _Input:
    """An input without the bits that are always 0."""
    used = [bit for bit in range(len(element)) if any(value >> bit & 1 for value in values)]
    meanings = [
        sum((code >> place & 1) << bit for place, bit in enumerate(used))
        for code in range(1 << len(used))
    ]
    return _Input(Cat(element[bit] for bit in used), [v if v in values else None for v in meanings])


def _weighted_sum(
    m: Module, inputs: Sequence[_Input], weights: Sequence[int], start: int, name: str
) -> Value:
    """Distributed arithmetic: each few input bits look up their share of the sum in a table, which
    costs one LUT for each bit of it. The shares are then added, the smallest first."""
    tables = list(_tables([pair for pair in zip(inputs, weights, strict=True) if pair[1]]))
    low = start + sum(min(table) for _, table in tables)
    total = Range(low, start + sum(max(table) for _, table in tables))
    if not tables:
        return Const(start, shape_of(total))
    order = count()
    heap = []
    widest = max(tables, key=lambda pair: max(pair[1]) - min(pair[1]))
    for pair in tables:
        address, table = pair
        # Shares are unsigned, and so narrow, but for one that takes in all the constants.
        entries = [entry - min(table) for entry in table]
        if pair is widest:
            last = _look_up(m, address, [entry + low for entry in entries], f"{name}_share")
        else:
            share = _look_up(m, address, entries, f"{name}_share")
            heap.append((max(entries), next(order), share))
    heapq.heapify(heap)
    while len(heap) > 1:
        (first_high, _, first), (second_high, _, second) = heapq.heappop(heap), heapq.heappop(heap)
        high = first_high + second_high
        heapq.heappush(heap, (high, next(order), _add(m, first, second, Range(0, high), name)))
    return _add(m, heap[0][2], last, total, name) if heap else last


def _add(m: Module, first: Value, second: Value, limits: Range, name: str) -> Value:
    # Yosys would merge plain sums into one tree of full adders, at twice a carry chain's LUTs.
    total = Signal(shape_of(limits), name=f"{name}_sum", attrs={"keep": 1})
    m.d.comb += total.eq(first + second)
    return total


def _tables(terms: Sequence[tuple[_Input, int]]) -> Iterator[tuple[Value, list[int]]]:
    """The terms in groups that fit a LUT: each one's address bits, and its sum at each address."""
    groups: list[list[tuple[_Input, int]]] = []
    for term in sorted(terms, key=lambda term: (-len(term[0].bits), abs(term[1]))):
        room = _TABLE_INPUTS - len(term[0].bits)
        group = next((g for g in groups if sum(len(i.bits) for i, _ in g) <= room), None)
        if group is None:
            groups.append(group := [])
        group.append(term)
    for group in groups:
        table = [0]
        for (_, values), weight in group:
            # A code that never occurs copies its neighbour, so that the range does not grow.
            known = [values[code - 1] or 0 if v is None else v for code, v in enumerate(values)]
            table = [entry + value * weight for value in known for entry in table]
        yield Cat(bits for (bits, _), _ in group), table


def _look_up(m: Module, address: Value, entries: Sequence[int], name: str) -> Value:
    result = Signal(shape_of(Range.of(entries)), name=name)
    for bit in range(len(result)):
        column = sum((entry >> bit & 1) << code for code, entry in enumerate(entries))
        m.d.comb += result[bit].eq(Const(column, len(entries)).bit_select(address, 1))
    return result
