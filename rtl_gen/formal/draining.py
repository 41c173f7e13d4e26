"""A pipelined core as a machine that takes one beat and then drains, and why that loses nothing.

This is Burch and Dill's flushing. Let r be a drained state, and x one clock of input. It is proved
that the core just after x, and the core that has drained after x, answer any further input alike
and soon have equal registers; the first only has x's own response still to send. By induction, any
run gives the responses of the run that drains after each beat. The receiver is always ready.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rtl_gen.formal.deadline import InconclusiveError
from rtl_gen.formal.graph import FALSE, TRUE, Bits, bits, looked_up
from rtl_gen.formal.host import bus_inputs
from rtl_gen.formal.induction import Invariant
from rtl_gen.formal.netlist import Netlist, Ports
from rtl_gen.formal.solver import Solver
from rtl_gen.formal.ternary import BeatMachine
from rtl_gen.lib.streams import KIND_BITS

_SETTLING_AFTER_RESPONSE = 4
_RANDOM_EXAMPLES = 32


class _Clock(NamedTuple):
    """All that comes into the netlist during one clock."""

    inputs: Ports
    undefined: Bits


class _Run(NamedTuple):
    outputs: list[Ports]
    state: Bits


class DrainedCore:
    """`rest` holds every drained state. `latency` is the clocks from TLAST to the response."""

    def __init__(self, solver: Solver, netlist: Netlist, patience: int) -> None:
        self._solver, self._graph, self._netlist = solver, solver.graph, netlist
        graph, width = solver.graph, len(netlist.inputs["s_axis_tdata"])
        self._bus_width = width + KIND_BITS + 1
        quiet = np.zeros(len(netlist.undefined), np.int32)
        self._idle = _Clock(bus_inputs(np.zeros(self._bus_width, np.int32), FALSE, TRUE), quiet)
        self._token = graph.variables(width)
        self._beats = [self._beat(last) for last in (FALSE, TRUE)]

        # The handshake's proof shows that nothing is transferred in the clock after a reset.
        reset = self._any_clock()
        reset.inputs.update(reset=bits([TRUE]), m_axis_tready=graph.variables(1))
        anything = graph.variables(len(netlist.registers))
        self._woken = self._run(anything, [reset, self._any_clock()]).state
        self.latency = self._measured_latency(patience)
        self.settling = self.latency + _SETTLING_AFTER_RESPONSE
        self._first = self._drained(self._woken, []).state
        self.rest = self._rest()

    def machine(self) -> BeatMachine:
        """The drained core, less the registers that no response depends on.

        Those that only TLAST changes, such as a queue's places, are proved to be among them.
        """
        graph, state = self._graph, self.rest.state
        more, last = (self._drained(state, [beat]) for beat in self._beats)
        still = self.rest.free & (more.state == state)
        table = 2 * np.arange(graph.size, dtype=np.int32)
        table[state[still] >> 1] = graph.evaluate(self._first[still], bits([]))
        fixed = [self._drained(looked_up(table, state), [beat]) for beat in self._beats]
        word, fixed_word = (run.outputs[self.latency]["m_axis_tdata"] for run in (last, fixed[1]))

        kept, roots = np.zeros(len(state), np.bool_), fixed_word
        while (needed := self.rest.free & np.isin(state >> 1, graph.cone(roots)) & ~kept).any():
            kept |= needed
            roots = np.concatenate([run.state[needed] for run in fixed])
        faults = self._differences(word, fixed_word)
        for run, other in zip((more, last), fixed, strict=True):
            faults += self._differences(run.state[kept], other.state[kept])
        self._refute(faults, "a response may depend on the requests before it")
        after_more, after_last = (run.state[kept] for run in fixed)
        first = self._first[kept]
        return BeatMachine(first, self._token, state[kept], after_more, after_last, fixed_word)

    def check_draining(self) -> None:
        gap, state = self._any_clock(), self.rest.state
        gap.inputs["s_axis_tvalid"] = bits([FALSE])
        future = [self._any_clock() for _ in range(self.settling)]
        self._check_alike(self._woken, [], self._first, future)
        self._check_alike(state, [gap], state, future)
        for beat in self._beats:
            drained = self._drained(state, [beat])
            owed = drained.outputs[self.latency] if beat.inputs["s_axis_tlast"][0] else None
            self._check_alike(state, [beat], drained.state, future, owed)

    def _check_alike(
        self,
        start: Bits,
        first: list[_Clock],
        drained: Bits,
        future: list[_Clock],
        owed: Ports | None = None,
    ) -> None:
        """After `first`, the core behaves as from `drained`, but for sending the word `owed`."""
        real, ideal = self._run(start, first + future), self._run(drained, future)
        wanted = [self._word(ports) for ports in ideal.outputs]
        wanted = [[FALSE] * len(wanted[0])] * len(first) + wanted
        faults = [ports["s_axis_tready"][0] ^ 1 for ports in real.outputs]
        if owed:
            faults += [valid for valid, *_ in wanted[: self.latency + 1]]
            wanted[self.latency] = [TRUE, TRUE, *owed["m_axis_tdata"]]
        for ports, word in zip(real.outputs, wanted, strict=True):
            faults += map(self._graph.differ, self._word(ports), word)
        faults += self._differences(real.state, ideal.state)
        self._refute(faults, "a response may depend on the gaps between beats")

    def _word(self, ports: Ports) -> list[int]:
        """TVALID, and TLAST and TDATA while it is high."""
        word = [TRUE, *ports["m_axis_tlast"], *ports["m_axis_tdata"]]
        return [self._graph.both(ports["m_axis_tvalid"][0], bit) for bit in word]

    def _measured_latency(self, patience: int) -> int:
        start = self._graph.evaluate(self._woken, bits([]))
        beat = self._idle._replace(inputs=dict(self._idle.inputs))
        beat.inputs.update(s_axis_tvalid=bits([TRUE]), s_axis_tlast=bits([TRUE]))
        for clock, ports in enumerate(self._run(start, [beat, *[self._idle] * patience]).outputs):
            if ports["m_axis_tvalid"][0]:
                return clock
        raise InconclusiveError("a request of one token gets no response")

    def _rest(self) -> Invariant:
        """Constants and equalities that hold when first drained, and again after any beat."""
        graph, rng = self._graph, np.random.default_rng(0)
        examples = [graph.evaluate(self._first, bits([]))]
        while True:
            rest = Invariant(graph, np.ones(len(self._first), np.bool_), examples)
            ends = [self._first, *(self._drained(rest.state, [b]).state for b in self._beats)]
            departures = [graph.any(rest.departures(end)) for end in ends]
            if (solution := self._solver.satisfy([graph.any(departures)])) is None:
                return rest
            # Random states, some dense and some sparse, spare the solver most of its rounds.
            nodes = graph.cone(ends)[1:]
            free = 2 * nodes[graph.operands[nodes, 0] == FALSE]
            trials = [free[rng.random(len(free)) < rng.random()] for _ in range(_RANDOM_EXAMPLES)]
            for trial in (solution, *trials):
                examples += list(graph.evaluate(ends, trial))

    def _beat(self, last: int) -> _Clock:
        bus = bits([*self._token, *[FALSE] * KIND_BITS, last])
        return self._any_clock()._replace(inputs=bus_inputs(bus, TRUE, TRUE))

    def _any_clock(self) -> _Clock:
        variables = self._graph.variables
        inputs = bus_inputs(variables(self._bus_width), variables(1)[0], TRUE)
        return _Clock(inputs, variables(len(self._netlist.undefined)))

    def _drained(self, state: Bits, first: list[_Clock]) -> _Run:
        return self._run(state, first + [self._idle] * self.settling)

    def _run(self, state: Bits, clocks: list[_Clock]) -> _Run:
        outputs = []
        for clock in clocks:
            self._solver.deadline.remaining()
            ports, state = self._netlist.step(self._graph, state, *clock)
            outputs.append(ports)
        return _Run(outputs, state)

    def _differences(self, one: Bits, other: Bits) -> list[int]:
        return list(map(self._graph.differ, one[one != other], other[one != other]))

    def _refute(self, faults: list[int], doubt: str) -> None:
        if self._solver.satisfy([self._graph.any(faults)]) is not None:
            raise InconclusiveError(doubt)
