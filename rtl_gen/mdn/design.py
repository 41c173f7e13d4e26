"""The core as a design, for the common shell, bundle, simulators and FPGA flow."""

from __future__ import annotations

import functools
import random
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from pysim.mdn.lexicon import DEEP_CASES
from pysim.mdn.network import DRIVES, MAX_ROUNDS, STEPS, CandidateNetwork, Node
from pysim.mdn.rules import Rules
from pysim.mdn.wire import DEFAULT_NODES, OUTPUT_WIDTH, TRACE, MdnWire
from pysim.wire.protocol import Beat, Kind, Request, Response
from rtl_gen.bundle.manifest import FILE_NAME
from rtl_gen.design import Datasheet, Design
from rtl_gen.mdn.core import MdnCore
from rtl_gen.mdn.datapath import STAGES
from rtl_gen.mdn.lane import LanePlan


class MdnDesign(Design):
    """A core for `nodes` nodes. The link rules are built in; level rules stay with the host."""

    kind = "mdn"
    output_width = OUTPUT_WIDTH
    decides_after_status = True

    def __init__(self, rules: Rules, nodes: int = DEFAULT_NODES) -> None:
        self.rules = rules.built_in
        self.wire = MdnWire(nodes)
        self.input_width = self.wire.input_width
        self.patience = (MAX_ROUNDS * STEPS + 5) * (nodes + 2 * STAGES)

    def core(self) -> MdnCore:
        return MdnCore(LanePlan(self.wire, self.rules.link_table))

    def golden(self) -> Callable[[Request], Response]:
        return functools.partial(self.wire.respond, self.rules.link_table)

    def test_requests(self, count: int, seed: int) -> list[Request]:
        rng = random.Random(seed)
        capacity = self.wire.nodes

        def request(size: int, *, trace: bool = False) -> list[Beat]:
            return list(self.wire.encode(random_network(rng, size), trace=trace))

        def small() -> int:
            return rng.randint(1, min(capacity, 8))

        def noise() -> list[Beat]:
            return [Beat(rng.getrandbits(self.input_width)) for _ in range(small())]

        plain = [request(small()), request(0), request(capacity + 1), request(1), request(capacity)]
        for _ in range(count * 9 // 10 - len(plain)):
            size = rng.randint(1, capacity) if rng.random() < 0.05 else small()
            plain.append(noise() if rng.random() < 0.2 else request(size))
        commands = [
            [*noise(), Beat(TRACE + 1, Kind.COMMAND), *noise()],
            [Beat(0, Kind.ALTERNATIVE), *request(capacity + 1)],
            [*request(2), Beat(0, Kind.EMPTY), Beat(TRACE, Kind.COMMAND)],
            *(request(small(), trace=True) for _ in range(count // 10 - 3)),
        ]
        return [*plain, *commands]

    def describe(self, request: Request) -> str:
        nodes, drives = self.wire.network_of(request)
        arcs = [f"{row[0]}>{row[1]}:{drive}" for row, drive in zip(nodes, drives, strict=True)]
        others = [f"{beat.kind.name} {beat.data}" for beat in request if beat.kind != Kind.TOKEN]
        return " ".join([*others, f"{len(arcs)} nodes (phrase>verb:drive)", *arcs])

    def datasheet(self) -> Datasheet:
        constants = {"MAX_NODES": self.wire.nodes, "STEPS": STEPS, "TRACE": TRACE}
        offset = 0
        for name, bits in self.wire.fields.items():
            constants |= {f"{name.upper()}_SHIFT": offset, f"{name.upper()}_BITS": bits}
            offset += bits
        fields = ", ".join(f"{name} ({bits})" for name, bits in self.wire.fields.items())
        return Datasheet(
            f"A Modification Deciding Network of up to {self.wire.nodes} nodes.",
            [
                f"A request has one beat for each node. Its fields and bits, from bit 0: {fields}.",
                "Phrase and verb give the order in the sentence; the drive is two's complement.",
                "The core derives the links, runs every round, and chooses the winners.",
                "The response is the status, the winning nodes' numbers (from 0, strongest first), "
                "and the number of rounds.",
                "With more nodes than the core holds, the response is the status OVERFLOW alone.",
                f"A COMMAND beat of {TRACE} in a request makes every node's level after every step "
                "follow the status.",
            ],
            constants,
            {"case": DEEP_CASES},
        )

    def settings(self) -> dict[str, Any]:
        return {"nodes": self.wire.nodes, "rules": self.rules.to_table()}

    def files(self) -> dict[str, bytes]:
        return {}


def restore(settings: Mapping[str, Any], folder: Path) -> MdnDesign:
    rules = Rules.from_table(settings["rules"], str(folder / FILE_NAME))
    return MdnDesign(rules, int(settings["nodes"]))


def random_network(rng: random.Random, size: int) -> CandidateNetwork:
    """A network shaped like a sentence's, but with more conflicts and ties."""
    span = 2 + size // 3
    rows = []
    for _ in range(size):
        phrase = rng.randrange(span)
        ends = 2 * phrase, 2 * rng.randrange(phrase, span) + 1
        flags = rng.random() < 0.5, rng.random() < 0.3
        rows.append((*ends, rng.choice((0, 0, 0, 0, 1, 3)), rng.choice((0, 0, 1, 15)), *flags))
    spread = rng.choice([range(DRIVES.low, DRIVES.high + 1), range(-20, 380), (250, DRIVES.high)])
    drives = [rng.choice(spread) for _ in rows]
    return CandidateNetwork(np.array(rows, np.int64).reshape(size, 6), np.array(drives, np.int64))


def slowest_network(size: int) -> CandidateNetwork:
    """Takes all four rounds: every node stays activated, and the first two cross."""
    rows = [(0, 2), (1, 3), *((2 * node, 2 * node + 1) for node in range(2, size))]
    nodes = np.zeros((size, len(Node._fields)), np.int64)
    nodes[:, :2] = rows
    return CandidateNetwork(nodes, np.full(size, DRIVES.high))
