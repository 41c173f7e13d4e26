"""A network on a row of multiply-accumulate lanes, with its weights in a memory."""

from __future__ import annotations

from itertools import accumulate

from amaranth import Array, Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pysim.fixed import Range
from pysim.marcus.network import Perceptron
from rtl_gen.lib.fixed import saturate, shape_of, winner, winner_latency
from rtl_gen.lib.words import any_of, delayed
from rtl_gen.marcus.arrays import array_register
from rtl_gen.marcus.lanes import GROUP, LaneGroup, Spreader
from rtl_gen.marcus.terms import TermScanner, TermSource

_TERM_PORTS = ("row", "value", "end")


def load_layout(rows: int, bits: int) -> data.StructLayout:
    """A write of one row of the weight memory."""
    return data.StructLayout({"enable": 1, "row": range(rows), "weights": bits})


class FoldedNetwork(wiring.Component):
    """After a pulse on `start`, pulses `done` with the best `allowed` output and its `score`.

    Each pass computes `lanes` units of one layer. It takes a clock for each input that is not 0,
    in which that input's row of weights is multiplied and added to all the lanes, and about ten
    more. `sums` must hold every partial sum whatever the weights, since `load` can change them.
    """

    def __init__(self, network: Perceptron, source: TermSource, lanes: int, sums: Range) -> None:
        self.network, self.source, self.lanes = network, source, lanes
        self.passes = list(network.passes(lanes))
        self.image = network.image(lanes)
        outputs = network.sizes[-1]
        super().__init__(
            {
                "start": In(1),
                "allowed": In(outputs),
                "load": In(load_layout(len(self.image), lanes * network.weight_bits)),
                "done": Out(1),
                "choice": Out(range(outputs)),
                "score": Out(shape_of(sums)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        network = self.network
        scanners = [TermScanner(width, network.activation_bits) for width in network.sizes[1:-1]]
        sources = [self.source, *scanners]
        layers = [layer for layer, _ in self.passes]

        current = Signal(range(len(self.passes)))
        resume = Signal()
        fetch = Signal()
        m.d.comb += fetch.eq(self.start | resume)
        for layer, source in enumerate(sources):
            m.submodules[f"layer{layer}_terms"] = source
            mine = current.matches(*(n for n, owner in enumerate(layers) if owner == layer))
            m.d.comb += source.fetch.eq((resume & mine) | (self.start if layer == 0 else 0))

        spread = Spreader(m, -(-self.lanes // GROUP))
        sums, nearly_ready = self._accumulate(m, spread, sources, current, fetch)
        ready = delayed(m, nearly_ready, "ready", reset=True)
        final = current == len(self.passes) - 1
        m.d.sync += resume.eq(ready & ~final)
        with m.If(ready):
            m.d.sync += current.eq(Mux(final, 0, current + 1))

        for layer, (scanner, shift) in enumerate(zip(scanners, network.shifts, strict=True)):
            levels = [saturate(total.shift_right(shift), network.activations) for total in sums]
            held = array_register(len(scanner.value), len(scanner.elements), f"layer{layer}_levels")
            m.d.comb += scanner.vector.eq(held)
            for number, (owner, first) in enumerate(self.passes):
                if owner == layer:
                    keep = spread(nearly_ready & (current == number), f"keep{number}")
                    for lane, unit in enumerate(range(first, len(held))[: self.lanes]):
                        with m.If(keep[lane // GROUP]):
                            m.d.sync += held[unit].eq(levels[lane])
        self._choose(m, sums, ready, current)
        return m

    def _accumulate(
        self, m: Module, spread: Spreader, sources: list[TermSource], current: Value, fetch: Value
    ) -> tuple[list[Value], Value]:
        """The lanes' sums, and a pulse in the clock before a pass's sums are complete."""
        network, bits = self.network, self.network.weight_bits
        ends = list(accumulate(len(network.layers[layer]) for layer, _ in self.passes))
        address = Signal(range(len(self.image)))
        first_row = Signal.like(address)
        m.d.sync += first_row.eq(Array([0, *ends[:-1]])[current])
        # Idle sources send zeros, so theirs can be merged without choosing.
        row, value, end = (any_of([getattr(s, port) for s in sources]) for port in _TERM_PORTS)
        m.d.sync += address.eq(Mux(fetch, Array(e - 1 for e in ends)[current], first_row + row))
        with m.If(self.load.enable):
            m.d.sync += address.eq(self.load.row)
        fetched = delayed(m, fetch, "fetched", reset=True)
        factor = Mux(fetched, network.bias_input, value)
        late_factor = delayed(m, factor, "factor", 2)
        # A sum starts from the half that rounds it.
        halves = [1 << shift >> 1 for shift in (*network.shifts, 0)]
        half = Signal(range(max(halves) + 1))
        m.d.sync += half.eq(Array(halves[layer] for layer, _ in self.passes)[current])

        shared = {
            "address": address,
            "write": delayed(m, self.load.enable, "write", reset=True),
            "factor": late_factor.as_signed() if factor.shape().signed else late_factor,
            "clear": delayed(m, fetched, "clear", 2),
            "origin": half,
        }
        copies = {port: spread(signal, port) for port, signal in shared.items()}
        sums = []
        for number, first in enumerate(range(0, self.lanes, GROUP)):
            image = self.image[:, first : first + GROUP]
            group = LaneGroup(image, bits, factor.shape(), self.score.shape())
            m.submodules[f"group{number}"] = group
            m.d.comb += [getattr(group, port).eq(copies[port][number]) for port in shared]
            m.d.comb += group.weights.eq(self.load.weights[first * bits :])
            sums += list(group.sums)
        return sums, delayed(m, end, "end", 5, reset=True)

    def _choose(self, m: Module, sums: list[Value], ready: Value, current: Value) -> None:
        last_layer = len(self.network.layers) - 1
        firsts = [first for layer, first in self.passes if layer == last_layer]
        hidden_passes = len(self.passes) - len(firsts)
        group = Signal(range(len(firsts)))
        m.d.comb += group.eq(current - hidden_passes)
        contenders = min(self.lanes, len(self.allowed))
        allowed = Signal(contenders)
        m.d.sync += allowed.eq(Array(self.allowed.shift_right(first) for first in firsts)[group])
        # As unsigned numbers, these keys rank any allowed output above all the others.
        keys = [Cat(s[:-1], ~s[-1], flag) for s, flag in zip(sums, allowed, strict=False)]
        lane, key = winner(m, keys, register_every=1)
        latency = winner_latency(contenders, 1)
        decided = delayed(m, ready & (current >= hidden_passes), "decided", latency, reset=True)
        if len(firsts) == 1:
            m.d.comb += [self.done.eq(decided), self.choice.eq(lane)]
        else:
            group, challenger, key = delayed(m, group, "group", latency), key, Signal.like(key)
            with m.If(decided & ((group == 0) | (challenger > key))):
                m.d.sync += [key.eq(challenger), self.choice.eq(Array(firsts)[group] + lane)]
            m.d.sync += self.done.eq(decided & (group == len(firsts) - 1))
        m.d.comb += self.score.eq(Cat(key[:-2], ~key[-2]))
