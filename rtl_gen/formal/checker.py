"""Deciding one case: is there any data for which the host sees a wrong response, or none?

When a core's course depends on the data, its control registers turn into ever larger formulas.
So one solution of the case is simulated first, and the registers that have a reset are guessed to
take the same values for all others. Each guess is one more thing to prove. A wrong guess shows as
a counterexample that simulates correctly; the registers that it moves are then no longer guessed.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rtl_gen.formal.graph import FALSE, TRUE, Bits, bits
from rtl_gen.formal.host import Case, FreeValues, Host, bus_inputs
from rtl_gen.formal.netlist import Netlist
from rtl_gen.formal.solver import Solver


class CaseRun(NamedTuple):
    """One simulation of a case."""

    case: Case
    host: Host
    states: list[Bits]
    solution: Bits

    @property
    def failed(self) -> bool:
        return bool(self.host.faults) or self.host.finished != TRUE


class Checker:
    def __init__(self, solver: Solver, netlist: Netlist, patience: int) -> None:
        self._solver, self._netlist, self._patience = solver, netlist, patience
        self.graph = graph = solver.graph
        self._noise = noise = FreeValues(graph, netlist)
        valid, ready = graph.variables(2)
        during_reset = bus_inputs(graph.variables(noise.bus_width), valid, ready, reset=TRUE)
        anything = graph.variables(len(netlist.registers)), graph.variables(len(netlist.undefined))
        _, self.after_reset = netlist.step(graph, anything[0], during_reset, anything[1])
        """The state after one clock of reset, from any state at all."""
        self.has_reset = self.after_reset <= TRUE
        self.end_states: set[bytes] = set()
        """The registers with a reset, as good simulations have left them."""
        self._guessed = np.ones(self.has_reset.sum(), np.bool_)
        self._refuted: dict[int, frozenset[int]] = {}
        """For each fault known to be impossible, the conditions under which that was proved."""

    def check(
        self, case: Case, start: Bits, bad_end: Callable[[Bits], list[int]] = lambda state: []
    ) -> CaseRun | None:
        """A run from `start` that fails, or meets a condition of `bad_end`, if there is one."""
        given = [exchange.given for exchange in case.exchanges if exchange.given != TRUE]
        solution = self._solver.satisfy(given)
        if solution is None:
            raise AssertionError("a case with no requests in it would prove nothing")
        guide = None
        while solution is not None:
            run = self._simulate(case, start, solution, len(guide.states) if guide else 0)
            if run.failed or TRUE in bad_end(run.host.state):
                return run
            if all(exchange.whole for exchange in case.exchanges):
                self.end_states.add(run.states[-1].tobytes())
            if guide is not None:
                self._learn(guide, run)
            guide = run
            host, faults = self._unroll(case, start, guide, guess=bool(given))
            solution = self._find(given, [*faults, *bad_end(host.state)])
        return None

    def without_noise(self, case: Case, run: CaseRun) -> CaseRun:
        """The same requests from reset, with zero for every value that nothing determines."""
        requests = np.concatenate([[FALSE], *(e.beats.ravel() for e in case.exchanges)])
        return self._simulate(case, self.after_reset, np.intersect1d(run.solution, requests), 0)

    def _simulate(self, case: Case, start: Bits, solution: Bits, at_least: int) -> CaseRun:
        def value(literals: Bits) -> Bits:
            return self.graph.evaluate(literals, solution)

        def noise(clock: int) -> Bits:
            return bits(np.isin(self._noise.at(clock), solution, kind="sort"))

        exchanges = [e._replace(beats=value(e.beats), words=value(e.words)) for e in case.exchanges]
        case = dataclasses.replace(case, exchanges=exchanges)
        host = Host(self.graph, self._netlist, case, noise, value(start))
        states = []
        while host.quiet <= self._patience and not host.finished:
            states.append(self._tick(host))
        for _ in range(max(case.settling, at_least - host.clock)):
            states.append(self._tick(host))
        return CaseRun(case, host, states, solution)

    def _tick(self, host: Host) -> Bits:
        self._solver.deadline.remaining()
        host.tick()
        return host.state[self.has_reset]

    def _learn(self, guide: CaseRun, run: CaseRun) -> None:
        moved = np.any(np.array(guide.states) != run.states[: len(guide.states)], axis=0)
        if not (moved & self._guessed).any() and len(run.states) == len(guide.states):
            raise AssertionError("the solver's counterexample does not simulate")
        self._guessed &= ~moved

    def _unroll(
        self, case: Case, start: Bits, guide: CaseRun, guess: bool
    ) -> tuple[Host, list[int]]:
        host = Host(self.graph, self._netlist, case, self._noise.at, start)
        wrong_guesses: list[int] = []
        guessed = np.flatnonzero(self.has_reset)[self._guessed]
        for state in guide.states:
            wrong = (self._tick(host) ^ state)[self._guessed]
            if guess:
                wrong_guesses += wrong[wrong != FALSE].tolist()
                host.state[guessed] = state[self._guessed]
        return host, [*wrong_guesses, *host.faults, host.finished ^ 1]

    def _find(self, given: list[int], faults: list[int]) -> Bits | None:
        """A solution in which `given` and some fault hold."""
        faults = [
            fault
            for fault in dict.fromkeys(faults)
            if fault != FALSE and not self._refuted.get(fault, frozenset([FALSE])).issubset(given)
        ]
        solution = self._solver.satisfy([*given, self.graph.any(faults)])
        if solution is None:
            self._refuted |= dict.fromkeys(faults, frozenset(given))
        return solution
