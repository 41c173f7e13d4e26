"""Simulating a machine on every token at once, from a state in which some bits are unknown."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pysim.engine.jit import kernel
from rtl_gen.formal.deadline import LimitError
from rtl_gen.formal.graph import Bits, LogicGraph, bits

MAX_TOKEN_BITS = 16
_ONES = np.uint64(2**64 - 1)

Cube = bytes
"""Two bits for each signal, lowest first: whether it can be 1, and whether it can be 0."""
_Rails = NDArray[np.uint64]
"""A row for each literal, with a bit for each token: whether the literal can be true."""


class BeatMachine(NamedTuple):
    """Formulas over the variables `token` and `state`. Any other variable may have any value."""

    first: Bits
    token: Bits
    state: Bits
    after_more: Bits
    """The next state, for a token without TLAST."""
    after_last: Bits
    response: Bits


class Successors(NamedTuple):
    more: list[Cube]
    """For each token, the next state if it has no TLAST."""
    responses: list[Cube]
    """For each token, the response if it has."""
    ended: Cube
    """The state after any token with TLAST."""


class TernaryMachine:
    def __init__(self, graph: LogicGraph, machine: BeatMachine) -> None:
        if len(machine.token) > MAX_TOKEN_BITS:
            raise LimitError(f"tokens have more than {MAX_TOKEN_BITS} bits")
        self.tokens = 1 << len(machine.token)
        start = _Circuit(graph, [machine.first], 1)
        start.settle()
        self.first: Cube = start.joined(start.rows(machine.first))
        self._circuit = circuit = _Circuit(graph, machine[1:], self.tokens // 64)
        token, self._state, self._more, self._last, self._response = map(circuit.rows, machine[1:])
        planes = np.arange(self.tokens) >> np.arange(len(machine.token))[:, None] & 1
        rails = np.stack([planes, planes ^ 1], axis=1).reshape(-1, self.tokens)
        circuit.rails[token] = np.packbits(rails, axis=1, bitorder="little").view(np.uint64)

    def successors(self, state: Cube) -> Successors:
        circuit = self._circuit
        can_be = np.unpackbits(np.frombuffer(state, np.uint8), bitorder="little")
        circuit.rails[self._state] = can_be[: len(self._state), None].astype(np.uint64) * _ONES
        circuit.settle()
        more, responses = circuit.by_token(self._more), circuit.by_token(self._response)
        return Successors(more, responses, circuit.joined(self._last))

    def response(self, word: int) -> Cube:
        """The cube of exactly this word."""
        rails = [(word >> rail // 2 ^ rail) & 1 for rail in range(len(self._response))]
        return np.packbits(rails, bitorder="little").tobytes()


def merged_cube(one: Cube, other: Cube) -> Cube:
    return (int.from_bytes(one) | int.from_bytes(other)).to_bytes(len(one))


class _Circuit:
    def __init__(self, graph: LogicGraph, roots: Sequence[Bits], words: int) -> None:
        self._nodes = graph.cone(np.concatenate(roots))
        gates = self._nodes[graph.operands[self._nodes, 0] > 0]
        self._gates = self._renumbered(np.column_stack([2 * gates, graph.operands[gates]]))
        self.rails: _Rails = np.full((2 * len(self._nodes), words), _ONES)
        self.rails[0] = 0

    def rows(self, literals: Bits) -> Bits:
        return bits(self._renumbered(literals)[:, None] ^ [0, 1]).ravel()

    def settle(self) -> None:
        _settle(self._gates, self.rails)

    def by_token(self, rows: Bits) -> list[Cube]:
        cubes = _transposed(self.rails, rows)
        data, size = cubes.tobytes(), cubes.shape[1]
        return [data[token * size : (token + 1) * size] for token in range(len(cubes))]

    def joined(self, rows: Bits) -> Cube:
        return np.packbits(self.rails[rows].any(axis=1), bitorder="little").tobytes()

    def _renumbered(self, literals: Bits) -> Bits:
        return bits(2 * np.searchsorted(self._nodes, literals >> 1) + (literals & 1))


@kernel
def _settle(gates: Bits, rails: _Rails) -> None:
    for row in range(len(gates)):
        out, left, right = gates[row, 0], gates[row, 1], gates[row, 2]
        for word in range(rails.shape[1]):
            rails[out, word] = rails[left, word] & rails[right, word]
            rails[out ^ 1, word] = rails[left ^ 1, word] | rails[right ^ 1, word]


@kernel
def _transposed(rails: _Rails, rows: Bits) -> NDArray[np.uint8]:
    cubes = np.zeros((64 * rails.shape[1], (len(rows) + 7) // 8), np.uint8)
    for place, row in enumerate(rows):
        for token in range(len(cubes)):
            bit = np.int64(rails[row, token >> 6]) >> (token & 63) & 1
            cubes[token, place >> 3] |= bit << (place & 7)
    return cubes
