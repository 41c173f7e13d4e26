"""The templates that hold spare rules, and the link weights that they drive."""

from __future__ import annotations

from collections.abc import Iterable

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pysim.arch.dynamic.gaps import Roles
from pysim.arch.dynamic.templates import NO_SYMBOL
from rtl_gen.lib.words import delayed


def rule_layout(roles: Roles) -> data.StructLayout:
    """Three symbols' numbers. All ones in `right` is no symbol."""
    bits = (max(*roles.parents, *roles.children, 0) + 1).bit_length()
    return data.StructLayout({"parent": bits, "left": bits, "right": bits})


class Weights:
    """A template's links: for each role, a wire for each symbol, high if the link has weight."""

    def __init__(self, m: Module, roles: Roles, rule: data.View, in_use: Value) -> None:
        def among(field: Value, symbols: Iterable[int], name: str) -> Value:
            return delayed(m, in_use & Cat(field == symbol for symbol in symbols).any(), name)

        sides = (rule.left, rule.right)
        self.parent = {s: among(rule.parent, [s], "parent_is") for s in roles.parents}
        self.sons = [{s: among(side, [s], "son_is") for s in roles.children} for side in sides]
        self.is_phrase = [among(side, roles.phrases, "son_is_phrase") for side in sides]
        self.is_binary = among(rule.right, roles.children, "is_binary")


class TemplateBank(wiring.Component):
    """The twin of the store in `pysim.arch.dynamic.templates.Templates`.

    `offer` must be steady for a clock before `store`, which puts it in the first free template
    unless one holds it already. `full` says that it would be lost. `clear` has a bit for each
    template, and `begin` marks all of them as no longer fresh. `weights` are two clocks behind.
    """

    def __init__(self, roles: Roles, count: int) -> None:
        super().__init__(
            {
                "offer": In(rule_layout(roles)),
                "store": In(1),
                "full": Out(1),
                "clear": In(count),
                "begin": In(1),
            }
        )
        self._in_use = Signal(count)
        self._fresh = Signal(count)
        self._rules = [
            Signal(rule_layout(roles), name=f"rule{n}", reset_less=True) for n in range(count)
        ]
        self._m = Module()
        self.weights = [
            Weights(self._m, roles, rule, in_use)
            for rule, in_use in zip(self._rules, self._in_use, strict=True)
        ]

    @property
    def words(self) -> list[Value]:
        """What a response says of each template."""
        words = []
        for rule, in_use, fresh in zip(self._rules, self._in_use, self._fresh, strict=True):
            right = Mux(rule.right.all(), NO_SYMBOL, rule.right)
            fields = [Cat(1, fresh), rule.parent, rule.left, right]
            words.append(Mux(in_use, Cat(field | Const(0, 8) for field in fields), 0))
        return words

    def elaborate(self, platform: object) -> Module:
        m, in_use = self._m, self._in_use
        same = Cat(rule.as_value() == self.offer.as_value() for rule in self._rules)
        known = delayed(m, (same & in_use).any(), "known")
        first_free = delayed(m, (~in_use & (in_use + 1))[: len(in_use)], "first_free")
        written = Mux(self.store & ~known, first_free, 0)
        m.d.comb += self.full.eq(~known & ~first_free.any())
        m.d.sync += [
            in_use.eq((in_use | written) & ~self.clear),
            self._fresh.eq(Mux(self.begin, 0, self._fresh | written)),
        ]
        for rule, write in zip(self._rules, written, strict=True):
            with m.If(write):
                m.d.sync += rule.eq(self.offer)
        return m
