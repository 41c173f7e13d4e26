"""What the cores with `--repair` have in common."""

from __future__ import annotations

import dataclasses
import random
from collections.abc import Callable
from functools import cached_property

from pysim.engine.repair import RepairSearch
from pysim.grammar.lowering.edits import distance_of_empty
from pysim.grammar.model import Sentence
from pysim.wire.distance import distance_word
from pysim.wire.protocol import Beat, Kind, Request, Response, Status
from pysim.wire.requests import sentence_in
from rtl_gen.arch.base import GrammarDesign
from rtl_gen.arch.registry import Architecture
from rtl_gen.design import Datasheet

DISTANCE_NOTE = (
    "A sentence that REPAIR insertions, deletions or substitutions, or fewer, would make "
    "acceptable gets NEAR_MISS, even if it has unknown words. Bits 15:8 of the status word then "
    "hold the least number of edits, and are 0 otherwise."
)


class RepairingDesign(GrammarDesign):
    """The core is that of `with_edits`' grammar; the golden model searches the user's own."""

    @property
    def architecture(self) -> Architecture:
        return super().architecture._replace(proves_responses=False, proves_history=False)

    @cached_property
    def empty_distance(self) -> int | None:
        return distance_of_empty(self.grammar, self.options.repair)

    def words_after(self, sentence: Sentence, distance: int) -> Response:
        """What follows the status of a sentence that is accepted or repaired."""
        return []

    def golden(self) -> Callable[[Request], Response]:
        def respond(request: Request) -> Response:
            status = self.early_status(request)
            if status in (Status.BAD_COMMAND, Status.TOO_LONG):
                return [status]
            sentence = [] if request[0].kind == Kind.EMPTY else sentence_in(request)
            distance = RepairSearch(self.grammar, sentence).distance(self.options.repair)
            if distance is None:
                return [status or Status.REJECT]
            return [distance_word(distance), *self.words_after(sentence, distance)]

        return respond

    def test_requests(self, count: int, seed: int) -> list[Request]:
        """A sixth of them are damaged further, so that every distance occurs."""
        rng, requests = random.Random(seed), super().test_requests(count, seed)
        tokens = range(min(self.grammar.alphabet.size + 1, 1 << self.input_width))
        for index in range(1, count // 2, 3):
            beats = list(requests[index])
            for _ in range(rng.randint(1, self.options.repair)):
                at = rng.randrange(len(beats))
                beats[at : at + 1] = [Beat(rng.choice(tokens))] * rng.randint(len(beats) == 1, 1)
            requests[index] = beats
        return requests

    def datasheet(self) -> Datasheet:
        sheet = super().datasheet()
        constants = {**sheet.constants, "REPAIR": self.options.repair}
        return dataclasses.replace(sheet, constants=constants)
