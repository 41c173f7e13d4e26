"""The whole network as registered pairs of threshold units (section 2.4)."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from amaranth import Elaboratable, Module, Mux, Signal, Value

from pysim.arch.network.threshold import threshold_pairs
from pysim.arch.network.units import Network, Row, UnitKind
from rtl_gen.arch.network.threshold_gates import threshold_gates
from rtl_gen.lib.words import gathered, signal_name


class UnitPairs(Elaboratable):
    """One step of the paper a clock while `running`; otherwise every unit is off.

    `primed[r]` and `on[r]` are the bottom-up and top-down units of row r, a bit for each start.
    `stimulus` has the input to each terminal row and to the end markers.
    """

    def __init__(self, network: Network, stimulus: Mapping[Row, Value]) -> None:
        self.network = network
        self._stimulus = stimulus
        self.running = Signal()
        self.primed = [self._word(row, "primed") for row in network.rows]
        self.on = [self._word(row, "on") for row in network.rows]

    def _word(self, row: Row, level: str) -> Signal:
        name = "end" if row.symbol < 0 else self.network.grammar.symbols[row.symbol].name
        if row.kind == UnitKind.MATCH:
            name += "_match"
        lengths = "_".join(map(str, row.division or [row.length]))
        return Signal(row.width, name=signal_name(f"{level}_{name}_{lengths}"), reset_less=True)

    def bits(self, words: list[Signal], units: Iterable[int]) -> Value:
        """These units' bits of `primed` or `on`, as one value."""
        rows, row_of = self.network.rows, self.network.row_of
        return gathered((words[row_of[u]], int(u) - rows[row_of[u]].first) for u in units)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        rows, size = self.network.rows, self.network.size
        words: list[tuple[int, Value]] = []
        words += [(row.first, word) for row, word in zip(rows, self.primed, strict=True)]
        words += [(size + row.first, word) for row, word in zip(rows, self.on, strict=True)]
        words += [(2 * size + r.first, self._stimulus[r]) for r in rows if r in self._stimulus]
        for word, following in threshold_gates(threshold_pairs(self.network), words):
            m.d.sync += word.eq(Mux(self.running, following, 0))
        return m
