"""The pushdown core for `--capture`, `--locate` and several start rules, and its golden model."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import takewhile

from pysim.arch.pushdown.model import findings
from pysim.automata.pushdown import Ending, PushdownAutomaton
from pysim.automata.tagged import FLAG_BITS, TaggedAutomaton
from pysim.errors import ParsegateError
from pysim.forest import Forest
from pysim.grammar.analysis import nullable
from pysim.grammar.lowering.tagging import to_tagged
from pysim.grammar.model import Grammar
from pysim.graphs import set_bits
from pysim.wire import fields as wire
from pysim.wire.fields import FieldWords, Findings, SidebandWords
from pysim.wire.protocol import Kind, Request, Response, Status
from rtl_gen.arch.fields import FieldsDesign
from rtl_gen.arch.options import Options
from rtl_gen.arch.pushdown import stored
from rtl_gen.arch.pushdown.design import PushdownDesign
from rtl_gen.arch.pushdown.estimate import fields_estimate, sideband_estimate, stored_estimate
from rtl_gen.arch.pushdown.finder import FinderParts, OnePassFinder, Watch, watches_for
from rtl_gen.arch.pushdown.senders import FieldCore, SidebandCore
from rtl_gen.lib.estimate import Estimate, intake_estimate
from rtl_gen.lib.streams import Core


def says_more(grammar: Grammar, options: Options) -> bool:
    """Whether a response is more than a status. A filter only asks if any start rule matches."""
    several = bool(grammar.starts) and not options.filter
    return options.tagging or several


def from_options(grammar: Grammar, options: Options) -> PushdownDesign:
    return (TaggedDesign if says_more(grammar, options) else PushdownDesign)(grammar, options)


class TaggedDesign(PushdownDesign, FieldsDesign):
    def __init__(self, grammar: Grammar, options: Options) -> None:
        super().__init__(grammar, options)
        paths = len(self.paths)
        self.words = FieldWords(paths, options.locate, len(grammar.starts))
        if options.sideband:
            if options.locate or not paths:
                raise ParsegateError("--sideband needs --capture, and cannot go with --locate")
            self.words = SidebandWords(paths, self.input_width)
            self.bus = dataclasses.replace(self.bus, flag_bits=FLAG_BITS * paths)

    @cached_property
    def tagged(self) -> TaggedAutomaton:
        return to_tagged(self.grammar, self.paths, storing=self.options.max_len is not None)

    @cached_property
    def automaton(self) -> PushdownAutomaton:
        return self.tagged.automaton

    @cached_property
    def _watched(self) -> dict[Watch, list[Ending]]:
        return watches_for(self.tagged, locate=self.options.locate)

    @property
    def watches(self) -> Sequence[Sequence[Ending]]:
        return list(self._watched.values())

    @property
    def pipelined(self) -> bool:  # type: ignore[override]
        return not self.tagged.needs_storing

    @property
    def remarks(self) -> list[str]:
        why = self.tagged.needs_storing
        return [f"{why.message}, so the core stores each packet and reads it thrice"] if why else []

    def state_roles(self) -> dict[int, str]:
        return {
            state: f"capture{index}_{role}"
            for index, tags in enumerate(self.tagged.tags)
            for role in ("waiting", "settles", "ends", "confirms")
            for state in set_bits(getattr(tags, role))
        }

    @property
    def matched_if_empty(self) -> int:
        empty = nullable(self.grammar)
        return sum(1 << n for n, start in enumerate(self.grammar.starts) if start in empty)

    def golden(self) -> Callable[[Request], Response]:
        return lambda request: self.words.response([b.data for b in request], self._found(request))

    def _found(self, request: Request) -> Findings:
        """Nothing more is found from the first beat that is no token, or is past the limit."""
        limit, stores = self.options.max_len, self.tagged.needs_storing
        usable = takewhile(lambda beat: beat.kind == Kind.TOKEN, request[:limit])
        tokens = [beat.data for beat in usable]
        found = findings(self.tagged, self.capacity, tokens)
        if (status := self.early_status(request)) is not None:
            flags = [*found.flags[:-1], *[0] * (len(request) - len(tokens) + 1)]
            matched = self.matched_if_empty if status == Status.ACCEPT else 0
            found = Findings(status, flags, found.position, matched)
        if not stores:
            return found
        accepted = tokens and found.status == Status.ACCEPT
        fields = Forest(self.grammar, [[t] for t in tokens]).fields(self.paths) if accepted else []
        return found._replace(flags=wire.flags_for(fields, len(request[:limit])))

    def clocks(self, length: int) -> int:
        if self.tagged.needs_storing:
            return 3 * length + stored.OVERHEAD
        return length + self.options.sideband

    def lane_patience(self) -> int:
        storing = 3 * self.max_len + stored.OVERHEAD if self.tagged.needs_storing else 0
        return super().lane_patience() + storing

    @property
    def position_bits(self) -> int:
        if not (self.paths or self.options.locate):
            return 0
        limit = self.options.max_len
        return limit.bit_length() if limit else wire.POSITION_BITS

    @property
    def _waits(self) -> list[bool]:
        return [bool(tags.waiting) for tags in self.tagged.tags]

    @property
    def output_bits(self) -> int:
        if self.options.sideband:
            return self.input_width + FLAG_BITS * len(self.paths)
        return 4 + self.position_bits * (2 if self.paths else 1) + len(self.grammar.starts)

    def estimate(self, family: str) -> Estimate:
        total = self.cell_estimate(family)
        total += intake_estimate(self.grammar.alphabet, [], self.options.max_len)
        if self.tagged.needs_storing:
            total += stored_estimate(self.tagged, self.input_width, self.max_len, family)
        if isinstance(self.words, SidebandWords):
            return total + sideband_estimate(
                self.output_bits, self.input_width, self.latency, family
            )
        return total + fields_estimate(
            self.words, self.position_bits, sum(self._waits), self.latency, family
        )

    def lane(self) -> Core:
        stores = bool(self.tagged.needs_storing)
        cell = self.verdict_cell(traced=stores)
        parts = FinderParts(
            self.tagged, list(self._watched), cell, self.intake(), self.matched_if_empty
        )
        finder = stored.StoredFinder(parts, self.max_len) if stores else OnePassFinder(parts)
        if isinstance(self.words, SidebandWords):
            return SidebandCore(finder, self.words)
        return FieldCore(finder, self.words, self.position_bits, self._waits)
