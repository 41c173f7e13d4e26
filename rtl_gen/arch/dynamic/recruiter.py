"""Learn units and free match units for spare rules: the twin of the model's `lessons`."""

from __future__ import annotations

from collections.abc import Mapping

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from rtl_gen.arch.dynamic.layout import Key
from rtl_gen.arch.dynamic.spare import rule_layout
from rtl_gen.arch.dynamic.units import Units
from rtl_gen.lib.words import any_of, delayed, joined

Flags = Mapping[int, Value]
"""A wire for each symbol, about one span."""


class Recruiter(wiring.Component):
    """Lists the rules that a settled near miss teaches, from left to right.

    `look` notes them, at least three clocks after the network's last change. While `any`, a pulse
    on `take` puts the first in `rule`, one clock later, and strikes it from the list.
    """

    def __init__(self, units: Units) -> None:
        self._units = units
        self._layout = units.layout
        shape = rule_layout(units.layout.roles)
        self._bits = shape["parent"].width
        super().__init__({"look": In(1), "any": Out(1), "take": In(1), "rule": Out(shape)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        layout, roles, max_len = self._layout, self._layout.roles, self._layout.network.max_len
        lengths = range(1, max_len + 1)
        learn = {length: self._learn_units(m, length) for length in lengths}
        heard = {(p, n): self._heard(m, (p, n)) for p in roles.phrases for n in lengths}

        gaps, sites, words = {}, {}, {}
        for start, length in ((s, n) for s in range(max_len) for n in range(1, max_len - s + 1)):
            gaps[start, length] = self._only(m, {p: learn[length][p][start] for p in roles.parents})
            phrases = {phrase: heard[phrase, length][start] for phrase in roles.phrases}
            if length == 1:
                primed = {w: layout.symbols[w, 1].level.primed[start] for w in roles.words}
                words[start] = self._only(m, primed)
                silent = ~Cat(phrases.values()).any()
                phrases |= {word: wire & silent for word, wire in primed.items()}
            sites[start, length] = self._only(m, phrases)

        nothing = (Const(1), ~Const(0, self._bits))
        divisions = []
        for (start, length), gap in gaps.items():
            if length == 1:
                divisions.append((gap, words[start], nothing))
            for split in range(1, length):
                divisions.append((gap, sites[start, split], sites[start + split, length - split]))

        pending = Signal(len(divisions))
        first = Signal(len(divisions), reset_less=True)
        with m.If(self.look):
            responds = [Cat(found for found, _ in parts).all() for parts in divisions]
            m.d.sync += pending.eq(joined(responds))
        with m.Elif(self.take):
            m.d.sync += [first.eq(pending & ~(pending - 1)), pending.eq(pending & (pending - 1))]
        rules = [Cat(symbol for _, symbol in parts) for parts in divisions]
        m.d.comb += [
            self.any.eq(pending.any()),
            self.rule.eq(
                any_of([Mux(bit, rule, 0) for bit, rule in zip(first, rules, strict=True)])
            ),
        ]
        return m

    def _only(self, m: Module, flags: Flags) -> tuple[Value, Value]:
        """Whether exactly one symbol's wire is high, and if so, which."""
        wires = Cat(flags.values())
        several = Cat(wire & wires[:place].any() for place, wire in enumerate(wires)).any()
        symbol = Signal(self._bits, reset_less=True)
        m.d.sync += symbol.eq(any_of([Mux(wire, number, 0) for number, wire in flags.items()]))
        return delayed(m, wires.any() & ~several, "only"), symbol

    def _learn_units(self, m: Module, length: int) -> dict[int, Value]:
        """For each parent: expected but not primed, and with no nonterminal below to blame."""
        layout, templates = self._layout, self._units.templates
        spare_blames = [Signal(layout.network.max_len - length + 1) for _ in templates]
        for number, (template, blame) in enumerate(zip(templates, spare_blames, strict=True)):
            missing = [
                Mux(template.is_phrase[side], match.on & ~child.primed, 0)
                for match in layout.spares[number, length]
                for side, child in enumerate(layout.heard_by(number, match))
            ]
            m.d.comb += blame.eq(any_of(missing))
        learn = {}
        for parent in layout.roles.parents:
            word = layout.symbols[parent, length]
            blames = [
                match.on & ~child.primed
                for rule, match in layout.matches[parent, length]
                for son, child in zip(rule.rhs, layout.children_of(rule, match), strict=True)
                if not layout.network.grammar.is_terminal(son)
            ]
            blames += [
                Mux(t.parent[parent], b, 0) for t, b in zip(templates, spare_blames, strict=True)
            ]
            fires = self._units.expected[parent, length] & ~word.level.primed & ~any_of(blames)
            learn[parent] = delayed(m, fires, f"{word.name}_learn")
        return learn

    def _heard(self, m: Module, key: Key) -> Value:
        layout, word = self._layout, self._layout.symbols[key]
        renaming = [w.level.primed for rule, w in layout.matches[key] if layout.roles.renames(rule)]
        heard = word.level.primed & ~(any_of(renaming) | Const(0, word.width))
        return delayed(m, heard, f"{word.name}_heard")
