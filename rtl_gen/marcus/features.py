"""A parser's or tagger's features as the terms of its first layer."""

from __future__ import annotations

from itertools import accumulate

import numpy as np
from amaranth import Array, Module, Mux, Signal, Value, signed
from amaranth.lib import memory
from amaranth.lib.wiring import In

from pysim.marcus.dependency.classifier import Classifier
from rtl_gen.lib.words import delayed
from rtl_gen.marcus.arrays import array_register, as_array
from rtl_gen.marcus.terms import TermSource


class FeatureTerms(TermSource):
    """Takes the features' `values` on `fetch`. A feature takes one clock in a folded network, and
    otherwise one for each dimension of its embedding."""

    def __init__(self, classifier: Classifier) -> None:
        self.classifier = classifier
        bits = max(feature.size - 1 for feature in classifier.features).bit_length()
        shape = signed(8) if classifier.embeddings else range(classifier.network.bias_input + 1)
        super().__init__(
            classifier.network.sizes[0], shape, vector=In(bits * len(classifier.features))
        )
        self.values = as_array(self.vector, bits)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        features = self.classifier.features
        queue = array_register(len(self.values[0]), len(features), "queue")
        index = Signal(range(len(features)))
        busy, advance = Signal(), Signal()
        end = busy & advance & (index == len(features) - 1)
        with m.If(busy & advance):
            m.d.sync += queue.eq(queue.as_value().shift_right(len(queue[0])))
            m.d.sync += [index.eq(Mux(end, 0, index + 1)), busy.eq(~end)]
        with m.If(self.fetch):
            m.d.sync += [queue.eq(self.values), busy.eq(1)]

        if self.classifier.embeddings:
            self._embed(m, queue[0], index, busy, advance)
            m.d.comb += self.end.eq(delayed(m, end, "end", 2, reset=True))
        else:
            starts = Array([0, *accumulate(feature.size for feature in features[:-1])])
            m.d.comb += advance.eq(1)
            m.d.sync += self.row.eq(Mux(busy, starts[index] + queue[0], 0))
            sent = delayed(m, busy, "sent", reset=True)
            m.d.sync += self.value.eq(Mux(sent, self.classifier.network.bias_input, 0))
            m.d.sync += self.end.eq(end)
        return m

    def _embed(self, m: Module, value: Value, index: Value, busy: Value, advance: Value) -> None:
        tables, features = self.classifier.embeddings, self.classifier.features
        contents = np.concatenate([table.ravel() for table in tables.values()]).tolist()
        m.submodules.embeddings = rom = memory.Memory(
            shape=signed(8), depth=len(contents), init=contents
        )
        read = rom.read_port()
        bases = dict(
            zip(tables, accumulate((t.size for t in tables.values()), initial=0), strict=False)
        )
        widths = [tables[feature.table].shape[1] for feature in features]
        base, width = (
            Array(bases[feature.table] for feature in features)[index],
            Array(widths)[index],
        )
        dimension = Signal(range(max(widths)))
        row = Signal.like(self.row, name="next_row")
        m.d.comb += advance.eq(dimension == width - 1)
        m.d.sync += dimension.eq(Mux(busy & ~advance, dimension + 1, 0))
        m.d.sync += row.eq(Mux(busy & (row != self.classifier.terms - 1), row + 1, 0))
        m.d.sync += read.addr.eq(base + value * width + dimension)
        m.d.sync += self.value.eq(Mux(delayed(m, busy, "busy", 2, reset=True), read.data, 0))
        m.d.comb += self.row.eq(delayed(m, row, "row", 2))
