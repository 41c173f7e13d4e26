"""Boolean formulas, as one and-inverter graph in which equal gates are shared.

A literal is twice a node's number, plus one if it is negated, as in AIGER; so `bit ^ 1` is "not".
Node 0 is the constant FALSE. Constants fold away, so the same code simulates and builds formulas.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pysim.engine.jit import kernel
from rtl_gen.formal.deadline import LimitError

FALSE, TRUE = 0, 1
MAX_NODES = 1 << 25
"""At 16 bytes a node, half a gigabyte: far more than a solver gets through."""

Bits = NDArray[np.int32]


def bits(literals: ArrayLike) -> Bits:
    return np.array(literals, np.int32)


def looked_up(table: Bits, literals: Bits) -> Bits:
    """What these literals become when each node is replaced by its entry in the table."""
    replaced: Bits = table[literals >> 1] ^ (literals & 1)
    return replaced


def constant(value: int, width: int) -> list[int]:
    return [value >> bit & 1 for bit in range(width)]


def number(constants: Iterable[int]) -> int:
    return sum(int(bit) << place for place, bit in enumerate(constants))


class LogicGraph:
    def __init__(self) -> None:
        self.size = 1
        self.operands = np.zeros((1, 2), np.int32)
        """For each node, the two literals that it ANDs, or two zeros if it is a variable."""
        self._table = np.zeros(2, np.int32)

    def variables(self, count: int) -> Bits:
        self._reserve(count)
        self.size += count
        return 2 * np.arange(self.size - count, self.size, dtype=np.int32)

    def both(self, left: int, right: int) -> int:
        if left <= TRUE or right <= TRUE:
            return int(left * right)
        self._reserve(1)
        literal, self.size = _conjoin(self.operands, self._table, self.size, int(left), int(right))
        return literal

    def either(self, left: int, right: int) -> int:
        return self.both(left ^ 1, right ^ 1) ^ 1

    def all(self, literals: Iterable[int]) -> int:
        return functools.reduce(self.both, literals, TRUE)

    def any(self, literals: Iterable[int]) -> int:
        return functools.reduce(self.either, literals, FALSE)

    def differ(self, left: int, right: int) -> int:
        return self.either(self.both(left, right ^ 1), self.both(left ^ 1, right))

    def equals(self, word: Sequence[int], value: int) -> int:
        return self.all(word[bit] ^ 1 ^ (value >> bit & 1) for bit in reversed(range(len(word))))

    def add_gates(self, gates: Bits, wires: Bits) -> None:
        """Copy in a circuit: rows of (output node, operand, operand), whose nodes are `wires`."""
        self._reserve(len(gates))
        self.size = _add_gates(self.operands, self._table, self.size, gates, wires)

    def cone(self, roots: ArrayLike) -> Bits:
        """The nodes on which these literals depend, in rising order, beginning with node 0."""
        return np.sort(_cone(self.operands, self.size, bits(roots).ravel()))

    def evaluate(self, literals: ArrayLike, true_variables: Bits) -> Bits:
        """Each literal as a constant, when all other variables are false."""
        literals = bits(literals)
        values = np.zeros(self.size, np.int32)
        values[true_variables >> 1] = TRUE
        _evaluate(self.operands, self.cone(literals), values)
        return looked_up(values, literals)

    def _reserve(self, count: int) -> None:
        if self.size + count <= len(self.operands):
            return
        if self.size + count > MAX_NODES:
            raise LimitError(f"the formula grew past {MAX_NODES:,} gates")
        capacity = 1 << max(16, (self.size + count - 1).bit_length())
        self.operands = np.pad(self.operands, ((0, capacity - len(self.operands)), (0, 0)))
        self._table = np.zeros(2 * capacity, np.int32)
        _rehash(self.operands, self._table, self.size)


@kernel
def _slot(operands: Bits, table: Bits, low: int, high: int) -> int:
    """Where the table holds this gate, or would."""
    slot = ((low * 0x9E3779B1 + high * 0x5BD1E995) >> 7) & (len(table) - 1)
    while table[slot] and (operands[table[slot], 0] != low or operands[table[slot], 1] != high):
        slot = (slot + 1) & (len(table) - 1)
    return slot


@kernel
def _rehash(operands: Bits, table: Bits, size: int) -> None:
    for node in range(size):
        if operands[node, 0]:
            table[_slot(operands, table, operands[node, 0], operands[node, 1])] = node


@kernel
def _conjoin(operands: Bits, table: Bits, size: int, left: int, right: int) -> tuple[int, int]:
    """The literal for `left AND right`, and the graph's new size."""
    low, high = min(left, right), max(left, right)
    if low == FALSE or low == high ^ 1:
        return FALSE, size
    if low in (TRUE, high):
        return high, size
    slot = _slot(operands, table, low, high)
    if not table[slot]:
        table[slot], operands[size, 0], operands[size, 1] = size, low, high
        size += 1
    return 2 * table[slot], size


@kernel
def _add_gates(operands: Bits, table: Bits, size: int, gates: Bits, wires: Bits) -> int:
    for row in range(len(gates)):
        left = wires[gates[row, 1] >> 1] ^ (gates[row, 1] & 1)
        right = wires[gates[row, 2] >> 1] ^ (gates[row, 2] & 1)
        if left <= TRUE or right <= TRUE:
            wires[gates[row, 0]] = left * right
        else:
            wires[gates[row, 0]], size = _conjoin(operands, table, size, left, right)
    return size


@kernel
def _cone(operands: Bits, size: int, roots: Bits) -> Bits:
    seen, found = np.zeros(size, np.bool_), np.zeros(size, np.int32)
    seen[0], count = True, 1
    for root in roots:
        if not seen[root >> 1]:
            seen[root >> 1], found[count] = True, root >> 1
            count += 1
    done = 0
    while done < count:
        for literal in operands[found[done]]:
            if not seen[literal >> 1]:
                seen[literal >> 1], found[count] = True, literal >> 1
                count += 1
        done += 1
    return found[:count]


@kernel
def _evaluate(operands: Bits, nodes: Bits, values: Bits) -> None:
    for node in nodes:
        left, right = operands[node]
        if left:
            values[node] = (values[left >> 1] ^ (left & 1)) & (values[right >> 1] ^ (right & 1))
