"""Deciding formulas with CaDiCaL, by a deadline."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence

import numpy as np

from pysim.errors import import_extra
from rtl_gen.formal.deadline import Deadline, LimitError
from rtl_gen.formal.graph import FALSE, TRUE, Bits, LogicGraph, bits
from rtl_gen.formal.sweeping import swept

# The solver cannot be interrupted, so it works in spells and the clock is read between them.
_CONFLICTS_A_SPELL = 1000
_GATES_A_SPELL = 100_000
_MAX_GATES = 4_000_000


class _UndecidedError(Exception):
    pass


class Solver:
    """Sweeping pays where the variables are tokens, and not where they are registers."""

    def __init__(self, graph: LogicGraph, deadline: Deadline, *, sweeps: bool = True) -> None:
        self._sweeps = sweeps
        self.graph = graph
        self.deadline = deadline
        self._cadical = import_extra("pysat.solvers", "formal").Cadical195
        self._rng = np.random.default_rng(0)

    def satisfy(self, literals: Sequence[int]) -> Bits | None:
        """The variables to set so that all the literals hold, or None if that cannot be."""
        try:
            return self._search(literals, range(1) if self._sweeps else itertools.count())
        except _UndecidedError:
            return self._search(swept(self.graph, literals, self.deadline), itertools.count())

    def _search(self, literals: Sequence[int], spells: Iterable[int]) -> Bits | None:
        if FALSE in literals:
            return None
        if set(literals) <= {TRUE}:
            return bits([])
        nodes = self.graph.cone(literals)
        if len(nodes) > _MAX_GATES:
            raise LimitError(f"a case has {len(nodes):,} gates, and the limit is {_MAX_GATES:,}")

        def numbered(literals: Bits) -> Bits:
            return bits((np.searchsorted(nodes, literals >> 1) + 1) * (1 - 2 * (literals & 1)))

        is_gate = self.graph.operands[nodes, 0] > 0
        out = numbered(2 * nodes[is_gate])
        left, right = numbered(self.graph.operands[nodes[is_gate]]).T
        with self._cadical() as sat:
            sat.append_formula([[-1], *numbered(bits(literals))[:, None].tolist()])
            for clause in ((-out, left), (-out, right), (out, -left, -right)):
                for part in np.array_split(np.column_stack(clause), 1 + len(out) // _GATES_A_SPELL):
                    self.deadline.remaining()
                    sat.append_formula(part.tolist())
            # Solutions that differ widely teach the checker most.
            free = np.flatnonzero(~is_gate) + 1
            sat.set_phases((free * self._rng.choice([-1, 1], len(free))).tolist())
            for _ in spells:
                self.deadline.remaining()
                sat.conf_budget(_CONFLICTS_A_SPELL)
                if (satisfiable := sat.solve_limited()) is not None:
                    is_true = bits(sat.get_model()) > 0 if satisfiable else None
                    return None if is_true is None else bits(2 * nodes[is_true & ~is_gate])
        raise _UndecidedError
