"""The pushdown core, and its golden model."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from functools import cached_property

from pysim.arch.pushdown.listing import equations
from pysim.arch.pushdown.model import verdict
from pysim.arch.pushdown.nesting import deep_sentences
from pysim.automata.nfa import ENTRY
from pysim.automata.pushdown import Ending, PushdownAutomaton
from pysim.grammar.lowering.pushdown import to_pushdown
from pysim.grammar.model import Sentence
from pysim.grammar.state_names import StateName, state_names
from pysim.graphs import set_bits
from pysim.wire.protocol import STATUS_CODE_BITS, Request, Response
from pysim.wire.requests import request_for
from rtl_gen.arch.base import GrammarDesign
from rtl_gen.arch.pushdown.cell import PushdownCell, cell_latency
from rtl_gen.arch.pushdown.core import VerdictCore
from rtl_gen.arch.pushdown.estimate import cell_estimate
from rtl_gen.lib.estimate import Estimate, intake_estimate, queue_estimate
from rtl_gen.lib.intake import Intake
from rtl_gen.lib.streams import Core


class PushdownDesign(GrammarDesign):
    pipelined = True
    takes_alternatives = False

    @cached_property
    def automaton(self) -> PushdownAutomaton:
        return to_pushdown(self.grammar)

    @property
    def watches(self) -> Sequence[Sequence[Ending]]:
        """What the cell reports after each token. The first is whether the sentence may end."""
        return [self.automaton.endings]

    @property
    def max_depth(self) -> int | None:
        return self.options.max_depth if self.capacity else None

    @property
    def every_bracket_is_a_level(self) -> bool:
        return self.automaton.pushes_at_brackets

    @property
    def capacity(self) -> int:
        return self.automaton.capacity(self.options.max_depth)

    @property
    def response_notes(self) -> Sequence[str]:  # type: ignore[override]
        return [*super().response_notes, *self.depth_notes]

    @property
    def depth_notes(self) -> list[str]:
        note = (
            f"At least {self.options.max_depth} levels of nesting fit. A sentence that needs more "
            f"than the stack's {self.capacity} entries gets OVERFLOW, and the next is unharmed."
        )
        if self.every_bracket_is_a_level:
            note += " Each pair of brackets is a level, even one outside any recursion."
        return [note] if self.capacity else []

    def states(self) -> list[StateName]:
        origins = [[], *(list(set_bits(rules)) for rules in self.automaton.origins[1:])]
        _, *others = state_names(self.grammar, origins, {ENTRY: "at"} | self.state_roles())
        start = self.grammar.symbols[self.grammar.start].name
        return [StateName("at_start", [start]), *others]

    def state_roles(self) -> dict[int, str]:
        """For the states that are no reading: how their names begin."""
        return {}

    def equations(self) -> list[str]:
        names = [state.signal for state in self.states()]
        return list(equations(self.automaton, names, self.grammar.alphabet))

    def check_size(self) -> None:
        _ = self.automaton  # the compiler refuses what is too large

    def parser(self) -> Callable[[Sentence], Response]:
        return lambda sentence: [verdict(self.automaton, self.capacity, (t for (t,) in sentence))]

    def test_requests(self, count: int, seed: int) -> list[Request]:
        """Some are replaced by the deepest that fit, by one level more, and by halves of those."""
        requests = super().test_requests(count, seed)
        deep = list(deep_sentences(self.grammar, self.automaton, self.capacity, seed))
        deep += [tokens[: len(tokens) * 2 // 3] for tokens in deep]
        places = random.Random(seed).sample(range(count // 2), count // 4)
        for place, tokens in zip(places, deep, strict=False):
            requests[place] = request_for([[token] for token in tokens])
        return requests

    @property
    def latency(self) -> int:
        return cell_latency(self.watches)

    def lane_patience(self) -> int:
        return 2 * self.latency + 32

    @property
    def output_bits(self) -> int:
        return STATUS_CODE_BITS

    def cell_estimate(self, family: str) -> Estimate:
        return cell_estimate(self.automaton, self.watches, self.input_width, self.capacity, family)

    def estimate(self, family: str) -> Estimate:
        intake = intake_estimate(self.grammar.alphabet, [], self.options.max_len)
        queue = queue_estimate(self.output_bits, self.latency + 1, family)
        return intake + self.cell_estimate(family) + queue

    def verdict_cell(self, *, traced: bool = False) -> PushdownCell:
        names = [state.signal for state in self.states()]
        return PushdownCell(
            self.automaton, names, self.watches, self.input_width, self.capacity, traced=traced
        )

    def intake(self) -> Intake:
        alphabet, max_len = self.grammar.alphabet, self.options.max_len
        return Intake(alphabet, [], max_len, self.accepts_empty, alternatives=False)

    def lane(self) -> Core:
        return VerdictCore(self.verdict_cell(), self.intake())
