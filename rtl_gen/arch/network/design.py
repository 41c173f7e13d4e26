"""The network core, and its golden model."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from functools import cached_property

from amaranth import Module, Signal
from amaranth.lib import wiring

from pysim.arch.network.depth import priming_steps
from pysim.arch.network.readout import WORD_BITS, UnitOrder
from pysim.arch.network.size import NetworkSize, network_size
from pysim.arch.network.threshold import run_pairs, threshold_pairs
from pysim.arch.network.units import Network, build_network
from pysim.grammar.model import Sentence, Span
from pysim.wire.protocol import Response, Status, status_of
from rtl_gen.arch.base import DecodedResponse, GrammarDesign
from rtl_gen.arch.network.estimate import network_estimate, network_estimate_by_size
from rtl_gen.arch.network.loader import Loader
from rtl_gen.arch.network.units import UnitPairs
from rtl_gen.lib.estimate import Estimate, intake_estimate
from rtl_gen.lib.sender import Sender
from rtl_gen.lib.streams import Core
from rtl_gen.lib.words import delayed, selected

MAX_UNITS = 100_000
"""At two registers a unit, over twice what the largest supported device holds."""
_OVERHEAD_CLOCKS = 8  # through the intake, and between the phases


class NetworkDesign(GrammarDesign):
    output_width = WORD_BITS
    response_notes = (
        "The response's first word is the status. If a sentence of n > 0 tokens is accepted, more "
        "words follow with one bit, lowest first, for each unit that ends within n tokens, as "
        "numbered in the table of units. A set bit is a unit that is on: it takes part in a "
        "complete parse. The unit A.s.k is the symbol A over k tokens from token s, counted "
        "from 1.",
    )

    @cached_property
    def _size(self) -> NetworkSize:
        return network_size(self.grammar, self.max_len)

    def check_size(self) -> None:
        if self._size.units > MAX_UNITS:
            raise self.too_large(self._size.units, MAX_UNITS, "units")

    @cached_property
    def network(self) -> Network:
        self.check_size()
        return build_network(self.grammar, self.max_len)

    @cached_property
    def order(self) -> UnitOrder:
        return UnitOrder(self.network)

    @cached_property
    def priming_steps(self) -> list[int]:
        return priming_steps(self.network)

    def lane_patience(self) -> int:
        return 2 * max(self.priming_steps) + 64

    def clocks(self, length: int) -> int:
        if self._size.units > MAX_UNITS:
            return 5 * length + self._size.nonterminal_units // WORD_BITS + _OVERHEAD_CLOCKS
        settling = 2 * self.priming_steps[length]
        return length + settling + self.order.word_count(length) + _OVERHEAD_CLOCKS

    def estimate(self, family: str) -> Estimate:
        if self._size.units > MAX_UNITS:
            return network_estimate_by_size(self._size, family)
        classes = [self.grammar.symbols[t].tokens or frozenset() for t in self.grammar.terminals]
        intake = intake_estimate(self.grammar.alphabet, classes, self.max_len)
        return intake + network_estimate(self.network, family)

    def tables(self) -> dict[str, list[str]]:
        return super().tables() | {"unit": [self.network.name(unit) for unit in self.order.units]}

    def parser(self) -> Callable[[Sentence], Response]:
        network, pairs = self.network, threshold_pairs(self.network)

        def parse(sentence: Sentence) -> Response:
            ((_, on),) = deque(run_pairs(network, pairs, sentence), maxlen=1)
            if not on.any():
                return [Status.REJECT]
            return [Status.ACCEPT, *self.order.words(on, len(sentence))]

        return parse

    def read(self, response: Response) -> DecodedResponse:
        # Symbols that were added to remove empty rules are not the user's.
        known = len(self.grammar.symbols)
        spans = {span for span in self.order.spans(response[1:]) if span[0] < known}
        return DecodedResponse(status_of(response), spans=spans)

    def span_bits(self, length: int) -> list[Span]:
        units = self.order.units[: self.order.word_count(length) * WORD_BITS]
        return [self.network.span(unit) for unit in units]

    def lane(self) -> Core:
        return NetworkCore(self)


class NetworkCore(Core):
    """One sentence at a time: load it, let the network settle, send the result, clear.

    A sentence is rejected if the root is not primed by the step that the network's depth allows for
    its length. Otherwise the parse has come down after as many steps again. It takes a token a
    clock, and no next sentence until it has answered, at a word a clock. `NetworkDesign.clocks`
    gives the whole time, which is linear in the length but for those words.
    """

    def __init__(self, design: NetworkDesign) -> None:
        self._design = design
        self._loader = Loader(design.network, design.accepts_empty)
        self.units = UnitPairs(design.network, self._loader.stimulus)
        super().__init__(design.input_width, design.output_width)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        design, order = self._design, self._design.order
        m.submodules.loader = loader = self._loader
        m.submodules.units = units = self.units
        status = Signal.like(loader.status)
        words = [
            units.bits(units.on, order.units[first : first + WORD_BITS])
            for first in range(0, len(order.units), WORD_BITS)
        ]
        m.submodules.sender = sender = Sender([status, *words], WORD_BITS)
        wiring.connect(m, wiring.flipped(self.i), loader.i)
        wiring.connect(m, sender.o, wiring.flipped(self.o))

        lengths = range(design.max_len + 1)
        steps = selected(loader.length, [step + 1 for step in design.priming_steps])
        counts = selected(loader.length, [1 + order.word_count(n) for n in lengths])
        root_on = delayed(m, units.bits(units.on, design.network.end_links.lower).any(), "root_on")
        timer = Signal(len(steps))
        m.d.sync += timer.eq(timer - 1)
        m.d.comb += loader.release.eq(sender.done)

        with m.FSM():
            with m.State("LOAD"):
                m.d.sync += [timer.eq(steps), status.eq(loader.status), sender.count.eq(1)]
                with m.If(loader.loaded & (loader.status == Status.REJECT)):
                    m.d.sync += units.running.eq(1)
                    m.next = "PRIME"
                with m.Elif(loader.loaded):
                    m.next = "ANSWER"
            with m.State("PRIME"):
                with m.If(timer == 0):
                    m.next = "JUDGE"
            with m.State("JUDGE"):
                m.d.sync += timer.eq(selected(loader.length, _remaining(design.priming_steps)))
                m.next = "ANSWER"
                with m.If(root_on):
                    m.d.sync += [status.eq(Status.ACCEPT), sender.count.eq(counts)]
                    m.next = "TURN_ON"
            with m.State("TURN_ON"):
                with m.If(timer == 0):
                    m.next = "ANSWER"
            with m.State("ANSWER"):
                m.d.comb += sender.start.eq(1)
                m.next = "SEND"
            with m.State("SEND"):
                with m.If(sender.done):
                    m.d.sync += units.running.eq(0)
                    m.next = "LOAD"
        return m


def _remaining(steps: list[int]) -> list[int]:
    """How long to wait for the parse to come down, given the clocks that the other states take."""
    return [max(step - 6, 0) for step in steps]
