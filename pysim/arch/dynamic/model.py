"""The golden model of a core with dynamics: its answer to each request, and how to read one."""

from __future__ import annotations

from typing import NamedTuple

from pysim.arch.dynamic.circuit import Match
from pysim.arch.dynamic.ranking import Production
from pysim.arch.dynamic.templates import FRESH, Templates, is_command, production_in, spare_rows
from pysim.arch.network.readout import UnitOrder
from pysim.arch.network.units import Network
from pysim.wire import requests as wire
from pysim.wire.protocol import Request, Response, Status, status_of


class MatchOrder(UnitOrder):
    """The order in which match units are sent. They alone tell which rules the one tree uses."""

    def __init__(self, network: Network, spare_rules: int) -> None:
        rows = [(row.first, row.length) for row in network.rows if row.rule]
        rows += [(first, sum(key[1])) for key, first in spare_rows(network, spare_rules).items()]
        super().__init__(network, rows)


class Answer(NamedTuple):
    status: Status
    winners: list[Match]
    templates: list[Production | None]
    """What each spare rule holds, if the response says."""
    learned: list[Production]
    """Those that this request put there."""


class CoreModel:
    """Answers requests in order, as the core does from reset."""

    def __init__(self, templates: Templates, accepts_empty: bool) -> None:
        self.templates = templates
        self._count = len(templates.productions)
        self._order = MatchOrder(templates.network, self._count)
        self._accepts_empty = accepts_empty

    def respond(self, request: Request) -> Response:
        templates, network = self.templates, self.templates.network
        if self._count and is_command(request):
            status = templates.obey(request)
            return [status] if status is Status.BAD_COMMAND else [status, *templates.words()]
        alphabet = network.grammar.alphabet
        early = wire.early_status(request, alphabet, network.max_len, self._accepts_empty)
        if early is not None:
            return [early]
        sentence = wire.sentence_in(request)
        status, settling = templates.parse(sentence)
        if status is Status.REJECT:
            return [status]
        return [status, *templates.words(), *self._order.words(settling.on, len(sentence))]

    def read(self, response: Response) -> Answer:
        """What a response says, whether it came from the model or from hardware."""
        words, bits = response[1 : 1 + self._count], response[1 + self._count :]
        held = [production_in(word) for word in words]
        fresh = [rule for rule, word in zip(held, words, strict=True) if rule and word & FRESH]
        circuit = self.templates.circuit_for(held or self.templates.productions)
        winners = list(map(circuit.match, self._order.units_on(bits)))
        return Answer(status_of(response), winners, held, fresh)
