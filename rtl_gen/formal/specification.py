"""The response that a grammar core owes to a request of unknown tokens."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from pysim.wire.matches import LENGTH_BITS
from pysim.wire.protocol import STATUS_BITS, Kind, Status
from rtl_gen.arch.base import GrammarDesign
from rtl_gen.formal.graph import FALSE, TRUE, bits, constant
from rtl_gen.formal.host import SymbolicExchange
from rtl_gen.formal.reference import Position, Reference
from rtl_gen.lib.streams import KIND_BITS

Shape = tuple[Kind | None, ...]
"""Each beat's TUSER. The last may be None, which stands for any."""


class Specification:
    """Of the design, it reads only the options and the layout of the responses."""

    def __init__(self, design: GrammarDesign, reference: Reference) -> None:
        self.design = design
        self._reference = reference
        self._graph = reference.graph
        self.outcomes = functools.cache(self._outcomes)

    def _outcomes(self, shape: Shape, copy: int = 0) -> list[SymbolicExchange]:
        """Exchanges that between them cover every request of this shape.

        A core that is not pipelined takes a different course for each status, so each is a case of
        its own. Requests of another shape or `copy` have variables of their own.
        """
        graph, design = self._graph, self.design
        tokens = [graph.variables(design.input_width).tolist() for _ in shape]
        kinds = [
            graph.variables(KIND_BITS).tolist() if kind is None else constant(kind, KIND_BITS)
            for kind in shape
        ]
        beats = bits([token + kind for token, kind in zip(tokens, kinds, strict=True)])
        sentence = _positions(shape, tokens)
        if design.options.scan:
            return [SymbolicExchange(beats, bits(self._matches(sentence)))]

        statuses = self._statuses(kinds, sentence)
        if design.pipelined:
            return [SymbolicExchange(beats, bits([self._chosen(statuses, design.output_width)]))]
        exchanges = []
        for rank, (status, given) in enumerate(statuses):
            words, whole = [[TRUE, *constant(status, design.output_width)]], True
            if status == Status.ACCEPT and rank > 0:
                forest = self._forest(sentence)
                words, whole = words + forest, bool(forest) or not design.options.report
            exchanges.append(SymbolicExchange(beats, bits(words), given, whole))
        return exchanges

    def _statuses(
        self, kinds: list[list[int]], sentence: list[Position]
    ) -> list[tuple[Status, int]]:
        """Conditions of which exactly one holds; the first is for the empty sentence."""
        graph, reference, limit = self._graph, self._reference, self.design.options.max_len
        empty = graph.equals(kinds[0], Kind.EMPTY) if len(kinds) == 1 else FALSE
        refused = [Kind.EMPTY, Kind.COMMAND]
        refused += [] if self.design.takes_alternatives else [Kind.ALTERNATIVE]
        malformed = graph.any(graph.equals(k, bad) for k in kinds for bad in refused)
        too_long = limit is not None and len(sentence) > limit
        by_precedence = [
            (Status.ACCEPT if reference.accepts_empty else Status.REJECT, empty),
            (Status.BAD_COMMAND, malformed),
            (Status.TOO_LONG, int(too_long)),
            (Status.UNKNOWN_TOKEN, graph.all(map(reference.known, sentence)) ^ 1),
            (Status.ACCEPT, FALSE if too_long else reference.accepts(sentence)),
            (Status.REJECT, TRUE),
        ]
        statuses, undecided = [], TRUE
        for status, condition in by_precedence:
            statuses.append((status, graph.both(undecided, condition)))
            undecided = graph.both(undecided, condition ^ 1)
        return statuses

    def _chosen(self, choices: Sequence[tuple[int, int]], width: int) -> list[int]:
        """A word that is always sent, and is the value whose condition holds."""
        any_of = self._graph.any
        return [
            TRUE,
            *(any_of(when for n, when in choices if n >> bit & 1) for bit in range(width)),
        ]

    def _forest(self, sentence: list[Position]) -> list[list[int]]:
        if not (spans := self.design.span_bits(len(sentence))):
            return []
        used, width = self._reference.forest(sentence), self.design.output_width
        on = [used.get((at, at + n), {}).get(symbol, FALSE) for symbol, at, n in spans]
        on += [FALSE] * (-len(on) % width)
        return [[TRUE, *on[first : first + width]] for first in range(0, len(on), width)]

    def _matches(self, stream: list[Position]) -> list[list[int]]:
        graph, design = self._graph, self.design
        chart = self._reference.chart(stream, design.max_len)
        words = []
        for end in range(1, len(stream) + 1):
            lengths, matched = [], FALSE
            for length in range(min(end, design.max_len), 0, -1):
                matches = chart[end - length, end].get(design.grammar.start, FALSE)
                lengths.append(
                    (length << STATUS_BITS | Status.ACCEPT, graph.both(matches, matched ^ 1))
                )
                matched = graph.either(matched, matches)
            word = self._chosen(
                [*lengths, (end << LENGTH_BITS + STATUS_BITS, TRUE)], design.output_width
            )
            words.append([TRUE if end == len(stream) else matched, *word[1:]])
        return words


def _positions(shape: Shape, tokens: list[list[int]]) -> list[Position]:
    positions: list[Position] = []
    choices = []
    for count, (kind, token) in enumerate(zip(shape, tokens, strict=True), 1):
        if kind not in (Kind.EMPTY, Kind.COMMAND):
            choices.append(token)
        if kind != Kind.ALTERNATIVE or count == len(shape):
            positions.append(choices)
            choices = []
    return positions
