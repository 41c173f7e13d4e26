"""From one request to any number of them, by induction over the states of a core at rest."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rtl_gen.formal.checker import CaseRun, Checker
from rtl_gen.formal.graph import Bits, LogicGraph, bits
from rtl_gen.formal.host import Case

Mask = NDArray[np.bool_]


class Invariant:
    """The states that keep every constant and every equality of registers seen so far.

    This is register correspondence: a queue's two pointers are equal, say, and a state machine is
    idle. The examples give the values of the `watched` registers. The others may hold anything.
    """

    def __init__(self, graph: LogicGraph, watched: Mask, examples: Sequence[Bits]) -> None:
        self._graph, self._watched = graph, watched
        # Column 0 is always false, so that a constant is only one more equality.
        table = np.pad(examples, ((0, 0), (1, 0)))
        columns = np.packbits(table ^ table[0], axis=0)
        _, firsts, groups = np.unique(columns, axis=1, return_index=True, return_inverse=True)
        self._leaders = firsts[groups.ravel()][1:]
        self._inverted = table[0, 1:] ^ table[0, self._leaders]
        variables = graph.variables(len(watched))
        self.state = variables.copy()
        """Any of these states."""
        self.state[watched] = self._conforming(variables)
        self.free: Mask = self.state == variables
        """The registers that are neither constant nor tied to an earlier one."""

    def departures(self, state: Bits) -> list[int]:
        """Conditions of which one holds if `state` is not among these."""
        return list(map(self._graph.differ, state[self._watched], self._conforming(state)))

    def _conforming(self, state: Bits) -> Bits:
        return bits(bits([0, *state[self._watched]])[self._leaders] ^ self._inverted)


def check_in_any_order(checker: Checker, cases: Sequence[Case]) -> CaseRun | None:
    """Show that reset leads to rest, and that from rest each case passes and ends at rest.

    Whenever a good run ends elsewhere, rest is widened to take it in, and the proof begins again.
    A run that fails may have begun in a state that the core never reaches.
    """
    while True:
        examples = [np.frombuffer(example, np.int32) for example in sorted(checker.end_states)]
        rest = Invariant(checker.graph, checker.has_reset, examples)
        steps = [(Case([]), checker.after_reset), (Case([], settling=1), rest.state)]
        steps += [(case, rest.state) for case in cases]
        runs = (checker.check(case, start, rest.departures) for case, start in steps)
        run = next(filter(None, runs), None)
        if run is None or run.failed:
            return run
        checker.end_states.add(run.states[-1].tobytes())
