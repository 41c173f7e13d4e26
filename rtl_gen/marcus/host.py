"""Getting a model's weights into a Marcus core that may hold others."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from pysim.errors import Location, ParsegateError
from pysim.marcus.models import Model
from pysim.marcus.paper.model import PaperModel
from pysim.marcus.wire import memory_image
from pysim.wire.protocol import Carrier, Request, Response, Status, status_of
from rtl_gen.host.carrier import carrier
from rtl_gen.host.port import Port
from rtl_gen.marcus.design import MarcusDesign


def loading_carrier(built: MarcusDesign, model: Model, engine: str, port: Port | None) -> Carrier:
    """To the core `built`. If `model` has other weights, they are loaded."""
    if port is None:
        return carrier(built, engine)
    if not _differ_only_in_weights(built.model, model):
        cause = "the bundle's core was made for other rules or another vocabulary than this model's"
        raise ParsegateError(cause, Location(str(port.bundle)))
    wire = built.wire
    retrained = not np.array_equal(memory_image(wire.networks, 1), memory_image(model.networks, 1))
    loads = wire.load_requests(model.networks) if retrained or wire.lanes else []
    first, restoring = (loads, []) if retrained else ([], loads)

    def carry(requests: Iterable[Request]) -> Iterator[tuple[Response, int | None]]:
        answers = iter(carrier(built, engine, port, restoring)(chain(first, requests)))
        if any(status_of(response) != Status.DONE for response, _ in islice(answers, len(first))):
            raise ParsegateError("the core refused the weights", Location(str(port.name)))
        yield from answers

    return carry


def _differ_only_in_weights(one: Model, other: Model) -> bool:
    def built_in(model: Model) -> tuple[object, ...]:
        if isinstance(model, PaperModel):
            grammar = model.grammar
            tables = grammar.features, grammar.packets, grammar.names, grammar.start_packets
            return *tables, grammar.rules, model.traits
        return model.vocabulary, [
            (each.features, [table.tobytes() for table in each.embeddings.values()])
            for each in model.classifiers.values()
        ]

    shapes = [[network.shape for network in model.networks] for model in (one, other)]
    return built_in(one) == built_in(other) and shapes[0] == shapes[1]
