"""The tagger in hardware: the twin of `pysim.marcus.dependency.tagging`."""

from __future__ import annotations

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pysim.marcus.dependency.classifier import INPUTS
from pysim.marcus.dependency.tagging import OFFSETS
from pysim.marcus.dependency.transitions import UNKNOWN
from pysim.marcus.dependency.vocabulary import RESERVED, UNTAGGED
from pysim.marcus.dependency.wire import DependencyWire
from rtl_gen.marcus.features import FeatureTerms
from rtl_gen.marcus.folded import FoldedNetwork, load_layout
from rtl_gen.marcus.packets import token_feed


def token_layout(wire: DependencyWire) -> data.StructLayout:
    return data.StructLayout({f"{name}_number": bits for name, bits in wire.token_fields.items()})


class Tagger(wiring.Component):
    """Passes one sentence's tokens from `i` to `o`, with a guess in place of each missing tag.

    It has lanes of its own, and so tags the next word while the parser works. A word takes one run
    of the network and four clocks more, and leaves once the words in its window have come.
    """

    def __init__(self, wire: DependencyWire) -> None:
        assert wire.model.tagger is not None
        self.wire, self.tagger, self.lanes = wire, wire.model.tagger, wire.shares[1]
        rows = len(self.tagger.network.image(self.lanes))
        feed = token_feed(token_layout(wire))
        load = In(load_layout(rows, self.lanes * wire.weight_bits))
        super().__init__({"i": In(feed), "o": Out(feed), "load": load})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        tagger, vocabulary = self.tagger, self.wire.model.vocabulary
        cell = data.StructLayout(
            {"token": self.i.token.shape(), "guess": range(vocabulary.size("guess")), "present": 1}
        )
        offsets = [0, *(OFFSETS[feature.place] for feature in tagger.features)]
        window = {
            offset: Signal(cell, name=f"word{offset - min(offsets)}")
            for offset in range(min(offsets), max(offsets) + 1)
        }
        centre, newest = window[0], window[max(offsets)]

        terms = FeatureTerms(tagger)
        sums = tagger.network.sum_range(INPUTS, tagger.terms)
        m.submodules.network = network = FoldedNetwork(tagger.network, terms, self.lanes, sums)
        m.d.comb += [network.allowed.eq(-1), network.load.eq(self.load)]
        for port, (place, field, size) in zip(terms.values, tagger.features, strict=True):
            word = window[OFFSETS[place]]
            value: Value = word.guess if field == "guess" else word.token[f"{field}_number"]
            m.d.comb += port.eq(Mux(value < size, value, UNKNOWN))

        m.d.sync += network.start.eq(0)
        with m.If(self.o.taken):
            m.d.sync += self.o.offered.eq(0)
        with m.FSM():
            with m.State("slide"), m.If(self.i.offered | self.i.ended):
                m.d.comb += self.i.taken.eq(self.i.offered)
                m.d.sync += [window[n - 1].eq(window[n]) for n in window if n - 1 in window]
                m.d.sync += [newest.token.eq(Mux(self.i.offered, self.i.token, 0))]
                m.d.sync += [newest.guess.eq(0), newest.present.eq(self.i.offered)]
                m.next = "look"
            with m.State("look"):
                with m.If(centre.present):
                    m.d.sync += network.start.eq(1)
                    m.next = "think"
                with m.Elif(Cat(window[n].present for n in window if n > 0).any()):
                    m.next = "slide"
                with m.Else():
                    m.next = "finished"
            with m.State("think"), m.If(network.done):
                m.d.sync += centre.guess.eq(network.choice + RESERVED)
                m.next = "offer"
            with m.State("offer"), m.If(~self.o.offered):
                m.d.sync += [self.o.token.eq(centre.token), self.o.offered.eq(1)]
                with m.If(centre.token.tag_number == UNTAGGED):
                    m.d.sync += self.o.token.tag_number.eq(
                        centre.guess + (vocabulary.first_guess - RESERVED)
                    )
                m.next = "slide"
            with m.State("finished"):
                m.d.comb += self.o.ended.eq(~self.o.offered)
        return m
