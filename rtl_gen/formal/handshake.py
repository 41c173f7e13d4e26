"""The AXI4-Stream rules that a bundle's outputs keep, for all time.

Each is proved over one clock from any state at all, with no assumption about the inputs, so it
holds for every core and however long that runs.
"""

from __future__ import annotations

from collections.abc import Iterable

from rtl_gen.formal.graph import TRUE, Bits
from rtl_gen.formal.netlist import Netlist, Ports
from rtl_gen.formal.solver import Solver


def check_handshake(solver: Solver, netlist: Netlist) -> dict[str, bool]:
    """Whether each rule holds."""
    graph = solver.graph
    payload = [name for name in netlist.outputs if name.startswith("m_axis_")]
    payload.remove("m_axis_tvalid")

    def clock(state: Bits) -> tuple[Ports, Bits]:
        inputs = {name: graph.variables(len(port)) for name, port in netlist.inputs.items()}
        outputs, after = netlist.step(graph, state, inputs, graph.variables(len(netlist.undefined)))
        return inputs | outputs, after

    def changed(one: Ports, other: Ports, names: Iterable[str]) -> int:
        pairs = (zip(one[name], other[name], strict=True) for name in names)
        return graph.any(graph.differ(*pair) for port in pairs for pair in port)

    state = graph.variables(len(netlist.registers))
    now, following = clock(state)
    otherwise, then = clock(state)[0], clock(following)[0]
    reset = now["reset"][0]
    stalled = graph.all([now["m_axis_tvalid"][0], now["m_axis_tready"][0] ^ 1, reset ^ 1])

    def never(condition: int, breach: int) -> bool:
        """A rule about something that cannot happen would hold for no reason, so it fails."""
        possible = solver.satisfy([condition]) is not None
        return possible and solver.satisfy([condition, breach]) is None

    return {
        "m_axis_tvalid is low after a clock of reset": never(reset, then["m_axis_tvalid"][0]),
        "s_axis_tready is low after a clock of reset": never(reset, then["s_axis_tready"][0]),
        "m_axis_tvalid can be high, and stays so until its word is taken": never(
            stalled, then["m_axis_tvalid"][0] ^ 1
        ),
        "the other m_axis outputs hold still until their word is taken": never(
            stalled, changed(now, then, payload)
        ),
        "no output depends on an input in the same clock": never(
            TRUE, changed(now, otherwise, netlist.outputs)
        ),
    }
