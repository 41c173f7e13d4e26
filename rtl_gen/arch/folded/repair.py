"""`--repair` in the folded core: the same cell, with a root and slots for each distance."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from functools import cached_property

from amaranth import Const, Value

from pysim.arch.folded.lowering import Folded, fold
from pysim.forest import Forest
from pysim.grammar.lowering.edits import with_edits
from pysim.grammar.model import Grammar, Sentence
from pysim.wire.distance import DISTANCE_BITS
from pysim.wire.protocol import STATUS_BITS, Response
from rtl_gen.arch.folded.core import FoldedCore
from rtl_gen.arch.folded.design import FoldedDesign
from rtl_gen.arch.options import Options
from rtl_gen.arch.repair import DISTANCE_NOTE, RepairingDesign
from rtl_gen.lib import distance
from rtl_gen.lib.intake import Intake
from rtl_gen.lib.streams import Core

_SLOTS_NOTE = (
    "Spans follow NEAR_MISS too. They count the tokens as sent, and are those of all repairs with "
    "the fewest edits. A stray token belongs to a span only if it lies inside it."
)


class RepairingFoldedDesign(RepairingDesign, FoldedDesign):
    def __init__(self, grammar: Grammar, options: Options) -> None:
        super().__init__(grammar, options)
        self.output_width = max(self.output_width, STATUS_BITS + DISTANCE_BITS)
        if self.reported:
            self.response_notes = (*self.response_notes, DISTANCE_NOTE, _SLOTS_NOTE)
        else:
            self.response_notes = ("The response is one word.", DISTANCE_NOTE)

    @cached_property
    def folded(self) -> Folded:
        optimise, edits = self.options.optimise, self.options.repair
        return fold(self.grammar, self.max_len, self.reported, optimise=optimise, edits=edits)

    @property
    def output_bits(self) -> int:
        return super().output_bits + self.options.repair.bit_length()

    def lane(self) -> Core:
        return RepairingFoldedCore(self, self._parts)

    def words_after(self, sentence: Sentence, distance: int) -> Response:
        if not (self.reported and sentence):
            return []
        grammars, rule_of = self._unlowered
        unknown = self.grammar.alphabet.size
        known = [[min(token, unknown) for token in tokens] for tokens in sentence]
        spans = Forest(grammars[distance], known).spans
        return self.slot_format.words((rule_of[s], at, n) for s, at, n in spans if s in rule_of)

    @cached_property
    def _unlowered(self) -> tuple[list[Grammar], dict[int, int]]:
        """The grammar of each distance, and the reported rule that each copy stands for."""
        edited, copies = with_edits(self.grammar, self.options.repair)
        grammars = [dataclasses.replace(edited, start=s, starts=()) for s in edited.starts]
        sources = ((rule, s) for rule in self.reported for s in self.grammar.copies_of(rule))
        return grammars, {copy: rule for rule, source in sources for copy in copies[source]}


class RepairingFoldedCore(FoldedCore):
    """As `FoldedCore`, in the same number of clocks, but it parses unknown words too."""

    _design: RepairingFoldedDesign

    def _early_status(self, intake: Intake) -> Value:
        return distance.early_status(intake, self._design.empty_distance)

    def _parses(self, status: Value) -> Value:
        return distance.is_open(status)

    def _status_word(self, status: Value, roots: Value) -> Value:
        within = [roots[count] for count in range(len(roots))]
        return distance.as_word(distance.outcome(status, within, self._design.empty_distance))

    def _slots(self, slots: Value, roots: Value) -> Value:
        width, counts = len(self._design.reported), range(len(roots))
        groups: Sequence[Value] = [slots[n * width : (n + 1) * width] for n in counts]
        return distance.least([roots[n] for n in counts], groups, Const(0, width))
