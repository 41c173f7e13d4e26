"""The golden model of a network whose match units compete, step by step (sections 3 and 4)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from pysim.arch.dynamic.circuit import Circuit, Match
from pysim.arch.dynamic.settings import MARKER_DELAY, Levels
from pysim.arch.network.three_level import ON
from pysim.arch.network.units import Flags, Indices, Network
from pysim.grammar.model import Sentence
from pysim.wire.protocol import Status


class Settling:
    """The state of every unit, from step 1, when the input is primed. All update at once.

    `level` is what a unit sends upward: 0, a partial potential, or that of a primed unit. A unit
    that is `on` keeps its level, so turning on can prime nothing.
    """

    def __init__(
        self, circuit: Circuit, stimulus: Indices | Sequence[int], marker: int, root: int | None
    ) -> None:
        self.circuit = circuit
        self._dynamics = circuit.dynamics
        self._arithmetic = circuit.dynamics.arithmetic
        self._primed = self._arithmetic.primed
        self._marker, self._root = marker, root
        self._stimulus = np.full(circuit.size, 0 * self._primed)
        self._stimulus[stimulus] = self._primed
        self._quiet = 0
        self.level: Levels = self._stimulus
        self.on: Flags = np.zeros(circuit.size, np.bool_)
        self._strength = self.level[circuit.units]
        """The potential of each primed match unit, which a contest wears down."""

    @classmethod
    def of(cls, network: Network, circuit: Circuit, sentence: Sentence) -> Settling:
        """The end marker inhibits the match units that reach past it."""
        stimulus = np.flatnonzero(network.stimulus(sentence))
        root = network.symbol_rows.get((network.grammar.start, len(sentence)))
        marker = network.end_markers.first + len(sentence)
        within = circuit.only(circuit.ends <= len(sentence))
        return cls(within, stimulus, marker, root.first if root else None)

    @property
    def primed(self) -> Flags:
        return np.asarray(self.level == self._primed)

    @property
    def expected(self) -> Flags:
        """The units that have top-down input from a match unit that is on."""
        circuit = self.circuit
        expected = np.zeros(circuit.size, np.bool_)
        expected[circuit.children[self.on[circuit.units][circuit.owners]]] = True
        return expected

    @property
    def top_down(self) -> Flags:
        """Those, and the root once the end marker is on."""
        reached = self.expected
        if self._root is not None:
            reached[self._root] |= self.on[self._marker]
        return reached

    @property
    def potentials(self) -> NDArray[np.float64]:
        """On the paper's scale: up to 2 is partially primed, 5 is primed, and 10 is on."""
        levels = self.level.copy()
        contending = self._strength > 0
        levels[self.circuit.units[contending]] = self._strength[contending]
        return np.where(self.on, ON, levels / self._arithmetic.one)

    @property
    def status(self) -> Status:
        if self._root is None or not self.on[self._root]:
            return Status.REJECT
        return Status.ACCEPT if self.level[self._root] == self._primed else Status.NEAR_MISS

    @property
    def winners(self) -> list[Match]:
        return self.circuit.matches(self.on)

    def settle(self) -> Settling:
        while self.step():
            pass
        return self

    def run(self) -> Iterator[NDArray[np.float64]]:
        """The potentials at this step and at each later one, until the network is stable."""
        yield self.potentials
        while self.step():
            yield self.potentials

    def step(self) -> bool:
        """Take one step. Returns False once no later step can change anything."""
        circuit = self.circuit
        own = self.level[circuit.units]
        level = self._stimulus.copy()
        np.maximum.at(level, circuit.parents, own)
        claims = self._claims()
        stirred = not np.array_equal(level[circuit.parents], self.level[circuit.parents])
        rivals = np.bincount(circuit.parents[own > 0], minlength=circuit.size)[circuit.parents] - 1

        following = np.where(self._beaten(own, claims, level[circuit.parents]), 0, claims)
        taken = level[circuit.parents] == self._primed
        contested = False
        if self._dynamics.mutual:
            fresh = (claims == self._primed) & ~taken
            self._strength = np.where(fresh, self._primed, self._worn(own == self._primed))
            following = np.where(claims == self._primed, 0, following)
            following[self._strength > 0] = self._primed
            contested = bool((np.bincount(circuit.parents[self._strength > 0]) > 1).any())
        else:
            # Were it to displace a sibling, a unit would be left with no support but itself.
            following[circuit.cyclic & taken & (own != self._primed)] = 0
        level[circuit.units] = following

        on = self.on | (self.expected & (self.level > 0))
        on[circuit.units] |= self.on[circuit.parents] & (own > 0) & (rivals == 0)
        self._quiet = 0 if stirred or contested else self._quiet + 1
        waiting = self._mark_end(on)
        changed = not (np.array_equal(level, self.level) and np.array_equal(on, self.on))
        self.level, self.on = level, on
        return changed or contested or waiting

    def _claims(self) -> Levels:
        """The level that each match unit's children would give it, were it alone."""
        circuit, cutoff = self.circuit, self._dynamics.cutoff
        totals = np.bincount(circuit.owners, self.level[circuit.children], len(circuit.units))
        totals = totals.astype(self.level.dtype)
        claims = np.zeros_like(totals)
        if cutoff is not None:
            fed = np.flatnonzero((totals > 0) & ~circuit.cyclic)
            claims[fed] = self._arithmetic.partial(totals[fed], circuit.arities[fed], cutoff)
        claims[totals == self._primed * circuit.arities] = self._primed
        return claims

    def _beaten(self, own: Levels, claims: Levels, best: Levels) -> Flags:
        """Whether a sibling is at a level above the claim, or at that level and of higher rank."""
        outranked = ~self._leads((own == best) & (own > 0), or_above=True)
        return np.asarray((best > claims) | ((best == claims) & outranked))

    def _leads(self, among: Flags, *, or_above: bool = False) -> Flags:
        """Whether each match unit ranks first among these siblings, or else above them all."""
        parents, places = self.circuit.parents, np.arange(len(among))
        firsts = np.full(self.circuit.size, len(among))
        np.minimum.at(firsts, parents[among], places[among])
        return np.asarray(places <= firsts[parents] if or_above else places == firsts[parents])

    def _worn(self, primed: Flags) -> Levels:
        """Each primed match unit's potential, less the strongest inhibition from a sibling.

        A unit with no rival recovers at once. Rounding never takes the last of the strongest.
        """
        circuit, arithmetic = self.circuit, self._arithmetic
        sent = arithmetic.inhibition(self._strength, circuit.weights) * primed
        leads = self._leads(primed)
        from_leader, from_others = np.zeros((2, circuit.size), sent.dtype)
        from_leader[circuit.parents[leads]] = sent[leads]
        np.maximum.at(from_others, circuit.parents[primed & ~leads], sent[primed & ~leads])
        # The leader has the largest weight and never falls behind, so none sends more than it.
        received = np.where(leads, from_others[circuit.parents], from_leader[circuit.parents])
        worn = np.maximum(self._strength - received, leads * arithmetic.least)
        return np.where(primed, np.where(received > 0, worn, self._primed), 0)

    def _mark_end(self, on: Flags) -> bool:
        """Let the end marker turn the root on. Returns whether it is still waiting to."""
        root, marker, dynamics = self._root, self._marker, self._dynamics
        if root is None or not self.level[root]:
            return False
        if self.on[marker] or not dynamics.delays_marker:
            on[root] = True
            return False
        first_come = dynamics.mutual and self.level[root] == self._primed
        on[marker] = first_come or self._quiet >= MARKER_DELAY
        return True
