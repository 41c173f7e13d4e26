"""From one request to any number of them, by induction over the states of a core at rest."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from rtl_gen.formal.checker import CaseRun, Checker
from rtl_gen.formal.graph import Bits, bits
from rtl_gen.formal.host import Case


class Rest:
    """The states that keep every constant and every equality of registers seen so far.

    A queue's two pointers are equal, say, and a state machine is idle. Registers without a reset,
    and memories, may hold anything.
    """

    def __init__(self, checker: Checker) -> None:
        self._graph, self._has_reset = checker.graph, checker.has_reset
        examples = checker.end_states
        # Column 0 is always false, so that a constant is only one more equality.
        table = np.array([[0, *np.frombuffer(example, np.int32)] for example in sorted(examples)])
        _, firsts, groups = np.unique(
            table ^ table[0], axis=1, return_index=True, return_inverse=True
        )
        self._leaders = firsts[groups.ravel()][1:]
        self._inverted = table[0, 1:] ^ table[0, self._leaders]
        self.state = self._graph.variables(len(checker.has_reset))
        """Any of these states."""
        self.state[self._has_reset] = self._conforming(self.state)

    def departures(self, state: Bits) -> list[int]:
        """Conditions of which one holds if `state` is not among these."""
        return list(map(self._graph.differ, state[self._has_reset], self._conforming(state)))

    def _conforming(self, state: Bits) -> Bits:
        return bits(bits([0, *state[self._has_reset]])[self._leaders] ^ self._inverted)


def check_in_any_order(checker: Checker, cases: Sequence[Case]) -> CaseRun | None:
    """Show that reset leads to rest, and that from rest each case passes and ends at rest.

    Whenever a good run ends elsewhere, rest is widened to take it in, and the proof begins again.
    A run that fails may have begun in a state that the core never reaches.
    """
    while True:
        rest = Rest(checker)
        steps = [(Case([]), checker.after_reset), (Case([], settling=1), rest.state)]
        steps += [(case, rest.state) for case in cases]
        runs = (checker.check(case, start, rest.departures) for case, start in steps)
        run = next(filter(None, runs), None)
        if run is None or run.failed:
            return run
        checker.end_states.add(run.states[-1].tobytes())
