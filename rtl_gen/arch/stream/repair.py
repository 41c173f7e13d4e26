"""`--repair` in the stream core: the same column, with an output for each distance."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from amaranth import Cat, Const, Module, Mux, Value

from pysim.arch.stream.column import Role, Unit
from pysim.engine.near_scan import tables_by_distance
from pysim.grammar.lowering.pipeline import Lowered, lower_with_edits
from pysim.graphs import set_bits
from pysim.wire.distance import DISTANCE_BITS
from pysim.wire.limits import span_limit
from pysim.wire.matches import match_word
from pysim.wire.protocol import STATUS_BITS, Request, Response, Status
from pysim.wire.requests import sentence_in
from rtl_gen.arch.repair import DISTANCE_NOTE, RepairingDesign
from rtl_gen.arch.stream.design import StreamCore, StreamDesign
from rtl_gen.arch.stream.pipeline import ColumnPipeline
from rtl_gen.arch.stream.scan import ScanCore, ScanDesign, longest_at_each_end
from rtl_gen.lib import distance
from rtl_gen.lib.streams import Core
from rtl_gen.lib.words import delayed


class _EditedColumn(RepairingDesign, StreamDesign):
    @cached_property
    def lowered(self) -> Lowered:
        options = self.options
        return lower_with_edits(
            self.grammar,
            span_limit(options.max_len),
            options.repair,
            anchored=not options.scan,
            optimise=options.optimise,
        )

    @property
    def output_bits(self) -> int:
        return super().output_bits + self.options.repair.bit_length()


class RepairingStreamDesign(_EditedColumn):
    output_width = STATUS_BITS + DISTANCE_BITS
    response_notes = ("The response is one word.", DISTANCE_NOTE)

    def outputs(self) -> list[Unit]:
        return [Unit(Role.PREFIX, start) for start in self.lowered.grammar.starts]

    def lane(self) -> Core:
        return RepairingStreamCore(self)


class RepairingStreamCore(StreamCore):
    """One token a clock, as `StreamCore`, and K clocks more of latency."""

    _design: RepairingStreamDesign

    def _verdict(self, m: Module, column: ColumnPipeline) -> Value:
        design, stages = self._design, len(column.occupied)
        early = distance.early_status(column.intake, design.empty_distance)
        within = [
            delayed(m, found, "within", stages - 1 - wire.stage)
            for found, wire in zip(column.outputs, design.plan.outputs, strict=True)
        ]
        return distance.outcome(delayed(m, early, "status", stages), within, design.empty_distance)

    def _word(self, verdict: Value) -> Value:
        return distance.as_word(verdict)


class RepairingScanDesign(_EditedColumn, ScanDesign):
    output_width = ScanDesign.output_width + DISTANCE_BITS
    response_notes = (
        *ScanDesign.response_notes,
        "A match may also need up to REPAIR insertions, deletions or substitutions. Its word then "
        "has NEAR_MISS, and their number in bits 71:64. At each end the fewest edits win, and then "
        "the longest match.",
    )

    def outputs(self) -> list[Unit]:
        starts, lengths = self.lowered.grammar.starts, self.column.lengths
        units = (Unit(Role.MATCH, s, length) for s in starts for length in set_bits(lengths[s]))
        return sorted(units, key=lambda unit: unit.length)

    def golden(self) -> Callable[[Request], Response]:
        unknown = self.grammar.alphabet.size
        levels = tables_by_distance(self.grammar, self.options.repair)

        def respond(request: Request) -> Response:
            stream = [[min(t, unknown) for t in tokens] for tokens in sentence_in(request)]
            words = {len(stream): match_word(len(stream), 0)}
            for count, tables in reversed(list(enumerate(levels))):
                found = longest_at_each_end(tables.trie.grammar, stream, self.max_len)
                words |= {end: match_word(end, length, count) for end, length in found.items()}
            return [words[end] for end in sorted(words)]

        return respond

    def lane(self) -> Core:
        return RepairingScanCore(self)


class RepairingScanCore(ScanCore):
    """One token a clock, as `ScanCore`, with K + 1 stages for each length of a match."""

    def _first_choice(self) -> Value:
        return Cat(super()._first_choice(), Const(self._design.options.repair))

    def _better(self, best: Value, unit: Unit, match: Value) -> Value:
        count, bits = self._design.lowered.grammar.starts.index(unit.symbol), self._length_bits
        wins = match & (best[bits:] >= count) if count else match
        return Mux(wins, count << bits | unit.length, best)

    def _fields(self, matched: Value, best: Value) -> tuple[Value, Value]:
        count = Mux(matched, best[self._length_bits :], 0)
        return Mux(count.any(), Status.NEAR_MISS, super()._fields(matched, best)[0]), count
