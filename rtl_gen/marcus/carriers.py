"""Ways to take requests to a Marcus core: through a simulator, or to a board."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from pysim.errors import Location, ParsegateError
from pysim.marcus.models import Model
from pysim.marcus.paper.model import PaperModel
from pysim.wire.protocol import Carrier, Request, Response, Status, status_of
from rtl_gen.host.port import Port
from rtl_gen.marcus.design import MarcusDesign
from rtl_gen.sim.exchange import simulate


def simulator(design: MarcusDesign, engine: str) -> Carrier:
    return lambda requests: (
        (each.response, each.cycles) for each in simulate(design, requests, engine)
    )


def board(port: Port, built: MarcusDesign, model: Model) -> Carrier:
    """To a board configured with `built`. If `model` has other weights, they are loaded."""
    if not _differ_only_in_weights(built.model, model):
        cause = "the bundle's core was made for other rules or another vocabulary than this model's"
        raise ParsegateError(cause, Location(str(port.bundle)))
    wire = built.wire
    retrained = not np.array_equal(wire.network.image(1), model.network.image(1))
    loads = wire.load_requests(model.network) if retrained or wire.lanes else []
    first, restoring = (loads, []) if retrained else ([], loads)

    def carry(requests: Iterable[Request]) -> Iterator[tuple[Response, None]]:
        answers = port.carry(built, chain(first, requests), restoring)
        if any(status_of(response) != Status.DONE for response, _ in islice(answers, len(first))):
            raise ParsegateError("the core refused the weights", Location(str(port.name)))
        yield from answers

    return carry


def _differ_only_in_weights(one: Model, other: Model) -> bool:
    def built_in(model: Model) -> tuple[object, ...]:
        if isinstance(model, PaperModel):
            grammar = model.grammar
            tables = grammar.features, grammar.packets, grammar.names, grammar.start_packets
            return *tables, grammar.rules
        embeddings = [table.tobytes() for table in model.embeddings.values()]
        return model.vocabulary, model.features, embeddings

    return built_in(one) == built_in(other) and one.network.shape == other.network.shape
