"""The core's requests and responses, and the golden model that answers as the core must.

A request is one beat for each node. A `COMMAND` beat of `TRACE` among them asks for every level.
A response is the status; then, if asked for, each node's level after each step; then the winning
nodes' numbers, strongest first; and last the number of rounds.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pysim.errors import ParsegateError
from pysim.fixed import Integers, sign_extend
from pysim.mdn.candidates import MAX_FRAMES
from pysim.mdn.lexicon import DEEP_CASES
from pysim.mdn.network import (
    DRIVES,
    MAX_ROUNDS,
    STEPS,
    CandidateNetwork,
    Equilibrium,
    LinkTable,
    settle,
)
from pysim.wire.protocol import Beat, Kind, Request, Response, Status, bus_width

DEFAULT_NODES = 64
MIN_CORE_NODES, MAX_CORE_NODES = 2, 256
TRACE = 1
OUTPUT_WIDTH = 16


@dataclass(frozen=True)
class MdnWire:
    """The protocol of a core that holds `nodes` nodes."""

    nodes: int = DEFAULT_NODES

    def __post_init__(self) -> None:
        if not MIN_CORE_NODES <= self.nodes <= MAX_CORE_NODES:
            raise ParsegateError(f"a core has from {MIN_CORE_NODES} to {MAX_CORE_NODES} nodes")

    @property
    def fields(self) -> dict[str, int]:
        """The width of each field of a node's beat, from bit 0 up."""
        position = (2 * self.nodes - 1).bit_length()
        return {
            "phrase": position,
            "verb": position,
            "frame": (MAX_FRAMES - 1).bit_length(),
            "case": (len(DEEP_CASES) - 1).bit_length(),
            "obligatory": 1,
            "shared": 1,
            "drive": DRIVES.bits,
        }

    @property
    def input_width(self) -> int:
        return bus_width(sum(self.fields.values()))

    def encode(self, network: CandidateNetwork, *, trace: bool = False) -> Request:
        """The request for a network. One that is too large is cut to where the core overflows."""
        rows = np.column_stack([network.nodes, network.quantised().drives])[: self.nodes + 1]
        # Only the order of phrases and verbs matters, so their ranks stand for them.
        rows[:, :2] = np.unique(rows[:, :2], return_inverse=True)[1].reshape(-1, 2)
        offsets, masks = self._layout()
        beats = [Beat(word) for word in ((rows & masks) << offsets).sum(axis=1).tolist()]
        return [Beat(TRACE, Kind.COMMAND)] * trace + beats or [Beat(0, Kind.EMPTY)]

    def decode(self, response: Response, count: int, *, trace: bool = False) -> Equilibrium | None:
        """The outcome for a network of `count` nodes, or None if the core overflowed."""
        if list(response) == [Status.OVERFLOW]:
            return None
        rounds = response[-1]
        end = 1 + trace * rounds * STEPS * count
        chosen = list(response[end:-1])
        if (
            len(response) <= end
            or response[0] != Status.ACCEPT
            or rounds > MAX_ROUNDS
            or any(node >= count for node in chosen)
        ):
            raise ParsegateError("the response is not that of a Modification Deciding Network core")
        levels = (
            np.array(response[1:end], np.int64).reshape(rounds * STEPS, count) if trace else None
        )
        return Equilibrium(chosen, rounds, levels)

    def network_of(self, request: Request) -> CandidateNetwork:
        offsets, masks = self._layout()
        words = np.array([beat.data for beat in request if beat.kind == Kind.TOKEN], np.int64)
        rows = words[:, None] >> offsets & masks
        return CandidateNetwork(rows[:, :-1], sign_extend(rows[:, -1], DRIVES.bits))

    def respond(self, links: LinkTable, request: Request) -> Response:
        commands = {beat for beat in request if beat.kind not in (Kind.TOKEN, Kind.EMPTY)}
        if not commands <= {Beat(TRACE, Kind.COMMAND)}:
            return [Status.BAD_COMMAND]
        network = self.network_of(request)
        if len(network.nodes) > self.nodes:
            return [Status.OVERFLOW]
        chosen, rounds, levels = settle(network, links)
        trace = levels.ravel().tolist() if commands and levels is not None else []
        return [Status.ACCEPT, *trace, *chosen, rounds]

    def _layout(self) -> tuple[Integers, Integers]:
        widths = np.array(list(self.fields.values()))
        return widths.cumsum() - widths, (1 << widths) - 1
