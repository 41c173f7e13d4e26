"""Parsing sentence after sentence with the dynamics, on as little of the network as will do."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterator, Set

from pysim.arch.dynamic.circuit import Circuit, Match, Strip, strips_of
from pysim.arch.dynamic.ranking import Preference, Ranking, probability
from pysim.arch.dynamic.settings import Dynamics
from pysim.arch.dynamic.settling import Settling
from pysim.arch.network.units import Network, build_network
from pysim.engine import Recogniser
from pysim.errors import ParsegateError
from pysim.forest import Forest
from pysim.grammar.analysis import nullable
from pysim.grammar.empty_rules import remove_empty_rules
from pysim.grammar.model import Grammar, Rule, Sentence, Span
from pysim.wire.limits import MAX_LEN
from pysim.wire.protocol import Status
from pysim.wire.requests import early_status, request_for

MAX_MATCHES = 250_000
"""The most match units that the complete parses of one sentence may have between them."""
Verdict = tuple[Status, list[Match]]
"""A sentence's status, and the match units that turn on."""


class DynamicParser:
    """Gives what the whole network would, whatever its length.

    If a sentence has a complete parse, only the units of complete parses can affect which turn on,
    so only they are built and run. A near miss needs the whole network.
    """

    def __init__(
        self, grammar: Grammar, dynamics: Dynamics, preference: Preference = probability
    ) -> None:
        self._accepts_empty = grammar.start in nullable(grammar)
        self.grammar = remove_empty_rules(grammar)
        self.ranking = Ranking(self.grammar, dynamics, preference)
        self._recogniser = Recogniser(self.grammar)
        self._whole: tuple[Network, Circuit] | None = None

    def parse(self, sentence: Sentence, max_len: int | None = None) -> Verdict:
        request, alphabet = request_for(sentence), self.grammar.alphabet
        if (early := early_status(request, alphabet, max_len, self._accepts_empty)) is not None:
            return early, []
        if self._recogniser.accepts(sentence):
            return self._among_parses(sentence)
        if self.ranking.dynamics.near_miss:
            return self._in_whole_network(sentence)
        return Status.REJECT, []

    def _in_whole_network(self, sentence: Sentence) -> Verdict:
        if self._whole is None or self._whole[0].max_len < len(sentence):
            try:
                network = build_network(self.grammar, len(sentence))
            except ParsegateError:  # past the limit on a network's size
                return Status.TOO_LONG, []
            self._whole = network, Circuit.wire(network.size, strips_of(network), self.ranking)
        return _verdict(Settling.of(*self._whole, sentence))

    def _among_parses(self, sentence: Sentence) -> Verdict:
        grammar = self.grammar
        try:
            spans = Forest(grammar, sentence).spans
        except ParsegateError:  # past the limit on a forest's size
            return Status.TOO_LONG, []
        matches = list(itertools.islice(_matches_among(grammar, spans), MAX_MATCHES + 1))
        if len(matches) > MAX_MATCHES:
            return Status.TOO_LONG, []
        if len(sentence) > MAX_LEN:
            # Too many steps to run. But if no match unit has a rival, all are sure to turn on.
            unrivalled = len({match.span for match in matches}) == len(matches)
            return (Status.ACCEPT, matches) if unrivalled else (Status.TOO_LONG, [])

        units = {span: number for number, span in enumerate(spans)}
        marker = len(units)
        strips = [
            Strip(unit, 1, match, units[match.span], tuple([units[part] for part in match.parts]))
            for unit, match in enumerate(matches, marker + 1)
        ]
        circuit = Circuit.wire(marker + 1 + len(strips), strips, self.ranking)
        terminals = [unit for span, unit in units.items() if grammar.is_terminal(span[0])]
        root = units[grammar.start, 0, len(sentence)]
        return _verdict(Settling(circuit, [*terminals, marker], marker, root))


def _verdict(settling: Settling) -> Verdict:
    return settling.settle().status, settling.winners


def _matches_among(grammar: Grammar, spans: Set[Span]) -> Iterator[Match]:
    """Every production instance whose parent and children are all among `spans`."""
    starts: dict[tuple[int, int], list[int]] = defaultdict(list)  # by symbol and end
    for symbol, start, length in spans:
        starts[symbol, start + length].append(start)
    for symbol, start, length in spans:
        for rule in grammar.rules_of[symbol]:
            if (rule.rhs[-1], start + length) in starts:
                yield from _instances(rule, start, start + length, starts)


def _instances(
    rule: Rule, start: int, end: int, starts: dict[tuple[int, int], list[int]]
) -> Iterator[Match]:
    # Going backward first finds the steps that lead to the end, so that no path is a dead end.
    steps: list[dict[int, list[int]]] = []
    reached = [end]
    for symbol in reversed(rule.rhs):
        step: dict[int, list[int]] = defaultdict(list)
        steps.append(step)
        for stop in reached:
            for begin in starts.get((symbol, stop), ()):
                if begin >= start:
                    step[begin].append(stop)
        if not (reached := list(step)):
            return
    paths: list[tuple[int, tuple[int, ...]]] = [(start, ())]
    while paths:
        at, division = paths.pop()
        if len(division) == len(steps):
            yield Match(rule, start, division)
        else:
            stops = steps[-1 - len(division)].get(at, ())
            paths += [(stop, (*division, stop - at)) for stop in stops]
