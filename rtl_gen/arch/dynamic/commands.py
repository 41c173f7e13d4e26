"""Decoding the host's commands for the spare rules."""

from __future__ import annotations

from collections.abc import Iterable

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from pysim.arch.dynamic.gaps import Roles
from pysim.arch.dynamic.templates import COMMAND_BEATS, NO_SYMBOL, Command
from pysim.wire.protocol import Kind
from rtl_gen.arch.dynamic.spare import rule_layout
from rtl_gen.lib.streams import beat_layout


class Commands(wiring.Component):
    """Watches the beats of a request. Two clocks after the last, the outputs say what it asks.

    The others mean something only if `valid`. `release` makes ready for the next request.
    """

    def __init__(self, roles: Roles, width: int, count: int) -> None:
        self._roles = roles
        super().__init__(
            {
                "beat": In(beat_layout(width)),
                "take": In(1),
                "release": In(1),
                "valid": Out(1),
                "write": Out(1),
                "rule": Out(rule_layout(roles)),
                "clear": Out(count),
                "set_learning": Out(1),
                "learning": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        roles = self._roles
        fields = [Signal.like(self.beat.data, reset_less=True) for _ in range(COMMAND_BEATS)]
        seen = Signal(COMMAND_BEATS + 1, init=1)  # bit n: exactly n beats, all of them COMMAND
        with m.If(self.take):
            m.d.sync += Cat(fields).eq(Cat(*fields[1:], self.beat.data))
            m.d.sync += seen.eq(Mux(self.beat.kind == Kind.COMMAND, seen << 1, 0))
        with m.If(self.release):
            m.d.sync += seen.eq(1)

        def among(field: Value, numbers: Iterable[int]) -> Value:
            return Cat(field == number for number in numbers).any()

        code, first, left, right = fields
        unary = (right == NO_SYMBOL) & among(left, roles.words)
        binary = among(left, roles.children) & among(right, roles.children)
        write = (code == Command.WRITE) & among(first, roles.parents) & (unary | binary)
        clear = Cat(
            (code == Command.CLEAR_ALL) | ((code == Command.CLEAR) & (first == template))
            for template in range(len(self.clear))
        )
        set_learning = (code == Command.LEARN) & among(first, (0, 1))
        known = Cat(code == Command.READ, write, clear, set_learning).any()
        m.d.sync += [
            self.valid.eq(seen[COMMAND_BEATS] & known),
            self.write.eq(write),
            self.clear.eq(clear),
            self.set_learning.eq(set_learning),
        ]
        m.d.comb += [
            self.rule.parent.eq(first),
            self.rule.left.eq(left),
            self.rule.right.eq(right),
            self.learning.eq(first[0]),
        ]
        return m
