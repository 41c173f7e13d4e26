"""The core around a network with dynamics."""

from __future__ import annotations

from amaranth import EnableInserter, Module, Mux, ResetInserter, Signal, Value
from amaranth.lib import wiring

from pysim.arch.dynamic.model import MatchOrder
from pysim.arch.network.readout import WORD_BITS
from pysim.wire.protocol import Status
from rtl_gen.arch.base import GrammarDesign
from rtl_gen.arch.dynamic.commands import Commands
from rtl_gen.arch.dynamic.layout import Layout
from rtl_gen.arch.dynamic.recruiter import Recruiter
from rtl_gen.arch.dynamic.spare import TemplateBank
from rtl_gen.arch.dynamic.units import Units
from rtl_gen.arch.network.loader import Loader
from rtl_gen.lib.intake import STATUS_SHAPE
from rtl_gen.lib.sender import Sender
from rtl_gen.lib.streams import Core
from rtl_gen.lib.words import any_of, delayed, gathered, selected


class DynamicCore(Core):
    """One sentence at a time: load it, let the network settle, learn from it, answer, clear.

    The network stands still while rules are stored, so the answer is the parse that taught them. It
    takes a token a clock and sends a word a clock. Between them it takes a clock for each step of
    the paper, as many as the sentence needs, and four for each rule that it learns.
    """

    def __init__(self, design: GrammarDesign, layout: Layout, order: MatchOrder) -> None:
        super().__init__(design.input_width, design.output_width)
        self._design, self._layout, self._order = design, layout, order
        self._status = Signal(STATUS_SHAPE)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        design, status = self._design, self._status
        layout, spare_rules = self._layout, design.options.spare_rules
        m.submodules.loader = loader = Loader(layout.network, design.accepts_empty)
        spares = TemplateBank(layout.roles, spare_rules) if spare_rules else None
        units = Units(layout, loader.stimulus, spares.weights if spares else ())
        stepping, resting = Signal(), Signal(init=1)
        m.submodules.units = ResetInserter(resting)(
            EnableInserter(stepping)(units) if spares else units
        )
        words = [status, *(spares.words if spares else ()), *self._match_words(layout)]
        m.submodules.sender = sender = Sender(words, WORD_BITS)
        wiring.connect(m, wiring.flipped(self.i), loader.i)
        wiring.connect(m, sender.o, wiring.flipped(self.o))
        m.d.comb += loader.release.eq(sender.done)

        roots = [(n, word) for (s, n), word in layout.symbols.items() if s == design.grammar.start]
        parsed = delayed(m, any_of([root.on[0] for _, root in roots]), "parsed")
        whole = [loader.length[n] & root.level.primed[0] for n, root in roots]
        complete = delayed(m, any_of(whole), "complete")
        head = 1 + spare_rules
        counts = [head + self._order.word_count(n) for n in range(design.max_len + 1)]
        learner = _Learner(m, self, units, spares, sender) if spares else None

        with m.FSM():
            with m.State("LOAD"):
                m.d.sync += [status.eq(loader.status), sender.count.eq(1)]
                with m.If(loader.loaded & (loader.status == Status.REJECT)):
                    m.d.sync += [stepping.eq(1), resting.eq(0)]
                    m.next = "SETTLE"
                with m.Elif(loader.loaded):
                    m.next = "OBEY" if learner else "ANSWER"
            with m.State("SETTLE"):
                with m.If(parsed):
                    m.d.sync += sender.count.eq(selected(loader.length, counts))
                    m.d.sync += status.eq(Mux(complete, Status.ACCEPT, Status.NEAR_MISS))
                with m.If(units.settled):
                    m.d.sync += stepping.eq(0)
                    m.next = "LOOK" if learner else "ANSWER"
            if learner:
                learner.add_states(m, status, head)
            with m.State("ANSWER"):
                m.d.comb += sender.start.eq(1)
                m.next = "SEND"
            with m.State("SEND"):
                with m.If(sender.done):
                    m.d.sync += resting.eq(1)
                    m.next = "LOAD"
        return m

    def _match_words(self, layout: Layout) -> list[Value]:
        bits = {
            word.first + start: (word.on, start)
            for word in layout.match_words
            for start in range(word.width)
        }
        units = self._order.units
        return [
            gathered(bits[unit] for unit in units[first : first + WORD_BITS])
            for first in range(0, len(units), WORD_BITS)
        ]


class _Learner:
    """The part of the core that fills templates, from near misses and from the host."""

    def __init__(
        self, m: Module, core: Core, units: Units, spares: TemplateBank, sender: Sender
    ) -> None:
        self._sender = sender
        m.submodules.spares = self._spares = spares
        m.submodules.recruiter = self._recruiter = Recruiter(units)
        commands = Commands(units.layout.roles, core.input_width, len(spares.clear))
        m.submodules.commands = self._commands = commands
        m.d.comb += [
            commands.beat.eq(core.i.payload),
            commands.take.eq(core.i.valid & core.i.ready),
            commands.release.eq(sender.done),
            spares.begin.eq(sender.done),
        ]

    def add_states(self, m: Module, status: Signal, head: int) -> None:
        spares, recruiter, commands = self._spares, self._recruiter, self._commands
        learning = Signal(init=1)
        with m.State("OBEY"):
            m.next = "ANSWER"
            with m.If(commands.valid):
                m.d.sync += [status.eq(Status.DONE), self._sender.count.eq(head)]
                m.d.sync += spares.offer.eq(commands.rule)
                m.d.comb += spares.clear.eq(commands.clear)
                with m.If(commands.set_learning):
                    m.d.sync += learning.eq(commands.learning)
                with m.If(commands.write):
                    m.next = "COMPARE"
        with m.State("LOOK"):
            m.d.comb += recruiter.look.eq(learning)
            m.next = "TAKE"
        with m.State("TAKE"):
            m.d.comb += recruiter.take.eq(1)
            m.next = "ANSWER"
            with m.If(recruiter.any):
                m.next = "OFFER"
        with m.State("OFFER"):
            m.d.sync += spares.offer.eq(recruiter.rule)
            m.next = "COMPARE"
        with m.State("COMPARE"):
            m.next = "STORE"
        with m.State("STORE"):
            m.d.comb += spares.store.eq(1)
            with m.If(spares.full):
                m.d.sync += status.eq(Status.OVERFLOW)
            m.next = "TAKE"
