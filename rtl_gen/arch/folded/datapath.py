"""The chart, the lexicon and the cell: a pipeline that carries out one step a clock."""

from __future__ import annotations

from collections.abc import Sequence

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pysim.arch.folded.cell import Cell
from pysim.arch.folded.chart import ChartPlan
from pysim.arch.folded.lexicon import TokenClasses
from rtl_gen.arch.folded.sequencer import step_layout
from rtl_gen.lib.memories import look_up, wide_ram, wide_rom
from rtl_gen.lib.words import delayed, joined

# The clocks after a step at which each stage's registers hold it.
ADDRESSES, WORDS, OPERANDS, MATCHES, SYMBOLS = range(2, 7)

_WORD_BITS = 64  # simulators are fastest with signals that are neither single bits nor huge


class Datapath(wiring.Component):
    """`SYMBOLS` clocks after a step, it is `done`, and `roots` and `slots` say what its span is.

    `step` comes from the `Sequencer` at every clock, and `done` is the same step, delayed. It never
    stalls.
    """

    def __init__(self, cell: Cell, chart: ChartPlan, lexicon: TokenClasses) -> None:
        self._cell, self._chart, self._lexicon = cell, chart, lexicon
        step = step_layout(chart, lexicon)
        found = {"roots": Out(len(cell.roots)), "slots": Out(len(cell.slots))}
        super().__init__({"step": In(step), "done": Out(step)} | found)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        cell = self._cell
        steps = [self.step]
        for stage in range(1, SYMBOLS + 1):
            steps.append(Signal(self.step.shape(), name=f"step{stage}", reset_less=True))
            m.d.sync += steps[stage].eq(steps[stage - 1])
        m.d.comb += self.done.eq(steps[SYMBOLS])

        symbols = _Register(m, "symbols", len(cell.outputs))
        symbol = dict(zip(cell.outputs, symbols.bits, strict=True))
        lefts, rights = self._operands(m, steps, symbol)
        rom = wide_rom(
            m,
            "terminals",
            self._lexicon.terminals_of,
            len(cell.terminals),
            steps[ADDRESSES].token_class,
        )
        hits = _bits([delayed(m, word, "hits") for word in rom])
        products = [
            joined([lefts[left] & rights[right] for left, right in pairs]).any()
            for pairs in cell.matches
        ]
        keep = steps[OPERANDS + 1].more
        terminals = _Register(m, "terminals", len(hits)).gather(hits, keep)
        matches = _Register(m, "matches", len(products)).gather(products, keep)

        gates: list[Value] = []
        for gate in cell.gates:
            inputs = [terminals[n] for n in gate.terminals] + [matches[n] for n in gate.matches]
            inputs += [gates[n] for n in gate.gates]
            if len(inputs) == 1:
                gates.append(inputs[0])
            else:
                gates.append(Signal(name=f"gate{len(gates)}"))
                m.d.comb += gates[-1].eq(joined(inputs).any())
        symbols.load([gates[n] for n in cell.outputs])
        m.d.comb += [
            self.roots.eq(joined([symbol[root] for root in cell.roots])),
            self.slots.eq(joined([symbol[slot] for slot in cell.slots])),
        ]
        return m

    def _operands(
        self, m: Module, steps: Sequence[data.View], symbol: dict[int, Value]
    ) -> tuple[dict[int, Value], dict[int, Value]]:
        """The two parts of the split, from the chart, which is written here too."""
        cell, depth, now, done = self._cell, self._chart.depth, steps[0], steps[SYMBOLS]
        if not cell.matches:
            return {}, {}

        def address(name: str, row: Value, start: Value) -> Value:
            """Takes two clocks. `start` comes a clock after `row`."""
            width = (depth - 1).bit_length()
            base = look_up(m, f"{name}_rows", self._chart.row_addresses, row, width)
            return delayed(m, (base + start)[:width], f"{name}_address")

        write_at = address("write", steps[SYMBOLS - 2].row, steps[SYMBOLS - 1].start)
        lefts = wide_ram(
            m,
            "lefts",
            depth,
            read_at=address("left", now.left_row, steps[1].start),
            write_at=write_at,
            write=done.store_left,
            bits=[symbol[gate] for gate in cell.lefts],
        )
        rights = wide_ram(
            m,
            "rights",
            depth,
            read_at=address("right", now.right_row, steps[1].middle),
            write_at=write_at,
            write=done.store_right,
            bits=[symbol[gate] for gate in cell.rights],
        )
        # A step that is no split must match nothing; clearing one side is enough.
        lefts = [delayed(m, word, "left") for word in lefts]
        rights = [delayed(m, Mux(steps[WORDS].split, word, 0), "right") for word in rights]
        return (
            dict(zip(cell.lefts, _bits(lefts), strict=True)),
            dict(zip(cell.rights, _bits(rights), strict=True)),
        )


class _Register:
    """Any number of bits, held in words."""

    def __init__(self, m: Module, name: str, width: int) -> None:
        self._m = m
        self._words = {
            first: Signal(min(_WORD_BITS, width - first), name=f"{name}{first}", reset_less=True)
            for first in range(0, width, _WORD_BITS)
        }
        self.bits = _bits(list(self._words.values()))

    def load(self, bits: Sequence[Value]) -> None:
        for first, word in self._words.items():
            self._m.d.sync += word.eq(joined(bits[first : first + len(word)]))

    def gather(self, bits: Sequence[Value], keep: Value) -> list[Value]:
        """OR these bits together over the clocks. They start afresh when `keep` is low."""
        for first, word in self._words.items():
            kept = word & keep.replicate(len(word))
            self._m.d.sync += word.eq(kept | joined(bits[first : first + len(word)]))
        return self.bits


def _bits(words: Sequence[Value]) -> list[Value]:
    return [word[bit] for word in words for bit in range(len(word))]
