"""A stack that can push or pop on every clock."""

from __future__ import annotations

from collections.abc import Sequence

from amaranth import Cat, Const, Module, Mux, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from rtl_gen.lib.memories import NO_COLLISIONS
from rtl_gen.lib.words import delayed, selected

MAX_IN_REGISTERS = 12
"""A stack of no more entries has no RAM."""
REGISTERS_ABOVE_RAM = 3


class SymbolStack(wiring.Component):
    """Holds `capacity` entries, each one of `symbols`, or any value if none are given.

    `push` and `pop` are never high together, and `top` shows their effect a clock later. `clear`
    first empties the stack, so with `push` it leaves one entry. An empty stack must not be popped,
    and its `top` means nothing. `overflow` is high `OVERFLOW_LATENCY` clocks after a push that
    found no room; the contents then mean nothing until the next `clear`.

    The entries beneath `top` follow a clock later, so that the ports drive few gates. They are
    kept as short codes: two in registers and the rest in RAM.
    """

    OVERFLOW_LATENCY = 2

    def __init__(self, width: int, capacity: int, symbols: Sequence[int] = ()) -> None:
        self._capacity = capacity
        self._symbols = symbols
        ports = {"clear": In(1), "push": In(1), "pop": In(1), "symbol": In(width)}
        super().__init__(ports | {"top": Out(width, init=0), "overflow": Out(1)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        code = self._encoded(self.top)
        pushed, popped = delayed(m, self.push, "pushed"), delayed(m, self.pop, "popped")
        cleared = delayed(m, self.clear, "cleared")

        def count(name: str, empty: int) -> Value:
            counter = Signal(range(self._capacity + 1), name=name, reset_less=True)
            with m.If(cleared):
                m.d.sync += counter.eq(Cat(pushed, Const(empty >> 1, signed(len(counter)))))
            with m.Elif(pushed | popped):
                m.d.sync += counter.eq(counter + Mux(popped, -1, 1))
            return counter

        depth = count("depth", 0)
        full = (depth & self._capacity) == self._capacity  # it is never passed unnoticed
        m.d.comb += self.overflow.eq(delayed(m, pushed & ~cleared & full, "overflowed"))

        in_ram = self._capacity > MAX_IN_REGISTERS
        places = range(1, REGISTERS_ABOVE_RAM if in_ram else max(self._capacity, 2))
        entries = [Signal(len(code), name=f"entry{n}", reset_less=True) for n in places]
        deepest: Value = entries[-1]
        if in_ram:
            deepest = self._spill(m, deepest, pushed, popped, depth, count("uncovered", -2))
        covered = delayed(m, code, "covered")
        for above, entry, below in zip(
            [covered, *entries], entries, [*entries[1:], deepest], strict=False
        ):
            with m.If(pushed | popped):
                m.d.sync += entry.eq(Mux(popped, below, above))

        second = Mux(pushed, covered, Mux(popped, [*entries, deepest][1], entries[0]))
        # Choosing between these a clock late keeps `pop` out of every long path. The choice is
        # made of gates, since synthesis would turn a multiplexer into a slow clock enable.
        if_popped = delayed(m, self._decoded(second), "if_popped")
        push = self.push.replicate(len(self.top))
        otherwise = delayed(m, push & self.symbol | ~push & self.top, "otherwise")
        m.d.comb += self.top.eq(Mux(popped, if_popped, otherwise))
        return m

    def _spill(
        self, m: Module, entry: Value, push: Value, pop: Value, free: Value, uncovered: Value
    ) -> Value:
        """The top of the entries in RAM. A pop reads the one that it uncovers. Addresses wrap."""
        address_bits = (self._capacity - REGISTERS_ABOVE_RAM - 1).bit_length()
        m.submodules.ram = ram = Memory(
            shape=len(entry), depth=1 << address_bits, init=[], attrs=NO_COLLISIONS
        )
        writer, reader = ram.write_port(), ram.read_port()
        newest = Signal(len(entry), reset_less=True)
        from_ram = Signal(reset_less=True)
        m.d.comb += [
            writer.addr.eq(free),
            writer.data.eq(entry),
            writer.en.eq(push),
            reader.addr.eq(uncovered),
            reader.en.eq(pop),
        ]
        with m.If(push | pop):
            m.d.sync += [newest.eq(entry), from_ram.eq(pop)]
        return Mux(from_ram, reader.data, newest)

    def _encoded(self, symbol: Value) -> Value:
        if not self._symbols:
            return symbol
        telling = _telling_bits(self._symbols)
        matches = Cat((symbol & telling) == each & telling for each in self._symbols)
        return selected(matches, range(len(self._symbols)))

    def _decoded(self, code: Value) -> Value:
        if len(self._symbols) < 2:
            return Const(self._symbols[0]) if self._symbols else code
        return selected(Cat(code == n for n in range(len(self._symbols))), self._symbols)


def _telling_bits(symbols: Sequence[int]) -> int:
    """A mask of few bits that still tells the symbols apart."""
    mask = (1 << max(symbols).bit_length()) - 1
    for bit in range(mask.bit_length()):
        if len({symbol & mask & ~(1 << bit) for symbol in symbols}) == len(symbols):
            mask &= ~(1 << bit)
    return mask
