"""A layer's inputs as a stream of terms, one a clock, with the zeros left out."""

from __future__ import annotations

from amaranth import Cat, Module, Mux, ShapeLike, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from rtl_gen.lib.words import any_of, delayed, selected
from rtl_gen.marcus.arrays import as_array
from rtl_gen.marcus.lanes import GROUP


class TermSource(wiring.Component):
    """After a pulse on `fetch`, sends its terms. Its ports are 0 on every clock that has none.

    A term is an input's number, `row`, and a clock later its `value`. `end` comes with the last
    row or after it, and never before the second clock after `fetch`.
    """

    def __init__(self, rows: int, shape: ShapeLike, **ports: wiring.Member) -> None:
        terms = {"fetch": In(1), "row": Out(range(rows)), "value": Out(shape), "end": Out(1)}
        super().__init__(terms | ports)


class TermScanner(TermSource):
    """The elements of `vector` that are not 0. It must not change until `end`."""

    def __init__(self, length: int, bits: int) -> None:
        super().__init__(length, bits, vector=In(bits * length))
        self.elements = as_array(self.vector, bits)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        vector = list(self.elements)
        pending = Signal(len(vector))
        current = Signal(len(vector))
        busy = Signal()
        fewer = Signal(len(vector))
        m.d.comb += fewer.eq(pending - 1)
        m.d.sync += [pending.eq(pending & fewer), current.eq(pending & ~fewer)]
        m.d.sync += [self.end.eq(busy & (pending == 0)), busy.eq(busy & (pending != 0))]
        with m.If(self.fetch):
            m.d.sync += [pending.eq(Cat(element.any() for element in vector)), busy.eq(1)]

        # The elements lie far apart, so each group's part of the choice is registered near it.
        parts = []
        for first in range(0, len(vector), GROUP):
            pairs = zip(current[first : first + GROUP], vector[first:], strict=False)
            parts.append(delayed(m, any_of([Mux(on, element, 0) for on, element in pairs]), "part"))
        m.d.sync += self.value.eq(any_of(parts))
        m.d.sync += self.row.eq(selected(current, range(len(vector))))
        return m
