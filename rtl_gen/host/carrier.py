"""The choice of what takes requests to a core: its golden model, a simulator or a board."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from pysim.errors import ParsegateError, check_choice
from pysim.wire.protocol import Carrier, Request, Response
from rtl_gen.sim import SIMULATORS

# Parsing in software checks its engine here too, and must not wait for Amaranth to load.
if TYPE_CHECKING:
    from rtl_gen.design import Design
    from rtl_gen.host.port import Port

ENGINES = ("model", *SIMULATORS)


def check_engine(engine: str, engines: Sequence[str], port: object) -> None:
    check_choice("engine", engine, engines)
    if port is not None and engine != "model":
        raise ParsegateError("a port takes the place of an engine; give only one of them")


def carrier(
    design: Design,
    engine: str = "model",
    port: Port | None = None,
    restoring: Iterable[Request] = (),
) -> Carrier:
    """To the board at `port`, or else to `engine`: the golden `model`, or a simulator.

    Only a simulator gives `cycles`: the clocks from a request's first beat in until the core
    shows that it has decided. A board that an earlier host has changed is first sent `restoring`.
    """

    def carry(requests: Iterable[Request]) -> Iterator[tuple[Response, int | None]]:
        requests = map(design.bus.checked, requests)
        if port is not None:
            return port.carry(design, requests, restoring)
        if engine == "model":
            return ((response, None) for response in map(design.shell_golden(), requests))
        from rtl_gen.sim.exchange import simulate

        return (
            (response, (finished if design.decides_after_status else answered) - started)
            for response, started, answered, finished in simulate(design, requests, engine)
        )

    return carry
