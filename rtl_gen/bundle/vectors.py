"""The cocotb bench's text, and its test vectors: requests, with the golden model's responses."""

from __future__ import annotations

import json
from collections.abc import Iterable
from importlib import resources

from pysim.wire.bus import Bus
from pysim.wire.protocol import Request
from rtl_gen.design import Design

STORED_CASES = 100
_LONGEST_DESCRIBED = 400


def bench_source() -> str:
    """Read, not imported, since writing a bundle does not need cocotb."""
    return (resources.files("rtl_gen.sim") / "bench.py").read_text(encoding="utf-8")


def golden_vectors(design: Design, count: int, seed: int) -> str:
    return vectors_text(design, design.shell_requests(count, seed))


def vectors_text(design: Design, requests: Iterable[Request]) -> str:
    """The text of `vectors.json`, one case a line."""
    respond = design.shell_golden()
    cases = (
        {
            "about": _shortened(design, request),
            **_stimulus(design.bus, request),
            "response": [int(word) for word in respond(request)],
        }
        for request in requests
    )
    return "[\n" + ",\n".join(json.dumps(case, separators=(",", ":")) for case in cases) + "\n]\n"


def _stimulus(bus: Bus, request: Request) -> dict[str, list[int]]:
    """On a packet bus, only the bytes: the bench lays them out in beats."""
    if not bus.plain:
        return {"tdata": list(bus.packet(request)), "tuser": []}
    return {
        "tdata": [int(beat.data) for beat in request],
        "tuser": [int(beat.kind) for beat in request],
    }


def _shortened(design: Design, request: Request) -> str:
    if design.bus.plain or len(request) <= _LONGEST_DESCRIBED:
        return design.describe(request)
    return f"{design.describe(request[:_LONGEST_DESCRIBED])}... ({len(request):,} bytes)"
