"""The arc-hybrid transition system (Kuhlmann et al., 2011), compiled by Numba.

SHIFT pushes the buffer's first word. LEFT pops a word and makes it a dependent of the buffer's
first; RIGHT makes it a dependent of the word beneath it. The last word left is the root.

Words are rows of one array, `nodes`, whose row 0 is all zero and stands for no word. A parser's
state is three row numbers: the top of the stack, the front of the buffer, the sentence's end.
"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from numba import njit

from pysim.marcus.dependency.inference import Array, Kernel, infer, workspace

SHIFT, LEFT, RIGHT = range(3)
ABSENT, UNKNOWN = range(2)
"""The first two values of every field."""

PLACES = ("s0", "s1", "s2", "b0", "b1", "b2", "b3")
STACK_PLACES = 3

# A node's fields. `left` is its outermost dependent on that side so far, and `left2` the next.
SIDE_FIELDS = ("_word", "_tag", "_label", "2_tag", "2_label", "3_label")
FIELDS = ("word", "tag", *(side + name for side in ("left", "right") for name in SIDE_FIELDS))
FIELDS += ("distance",)  # from a stack place to the place after it; computed, not stored
WORD, TAG = range(2)
LEFT_SIDE, RIGHT_SIDE, DISTANCE = map(FIELDS.index, ("left_word", "right_word", "distance"))
BELOW, HEAD, MOVE = range(DISTANCE, DISTANCE + 3)
COLUMNS = MOVE + 1

FAR = 10
"""Distances from this one up are alike."""


def feature_array(features: Iterable[tuple[str, str, int]]) -> Array:
    """For the kernels: each feature's place, field and size."""
    return np.array(
        [(PLACES.index(p), FIELDS.index(field), n) for p, field, n in features], np.int32
    )


def exists(feature: tuple[str, str, int]) -> bool:
    place, field, _ = feature
    return place in (PLACES[:2] if field == "distance" else PLACES) and field in FIELDS


def new_nodes(words: Array, tags: Array) -> Array:
    nodes = np.zeros((len(words) + 1, COLUMNS), np.int32)
    nodes[1:, WORD], nodes[1:, TAG] = words, tags
    return nodes


@njit(cache=True, inline="always")
def allowed(nodes: Array, top: int, front: int, end: int) -> tuple[bool, bool, bool]:
    """Whether SHIFT, LEFT and RIGHT can be done. If none can, the parse is complete."""
    return front < end, top != 0 and front < end, nodes[top, BELOW] != 0


@njit(cache=True)
def observe(nodes: Array, top: int, front: int, end: int, features: Array, values: Array) -> None:
    """Fill `values`. A row of `features` has a place, a field and the number of its values."""
    second = nodes[top, BELOW]
    for index in range(len(features)):
        place, field = features[index, 0], features[index, 1]
        if place >= STACK_PLACES:
            node = front + place - STACK_PLACES
            node = node if node < end else 0
        else:
            node = top if place == 0 else second if place == 1 else nodes[second, BELOW]
        if field == DISTANCE:
            following = top if place else front if front < end else 0
            value = min(following - node, FAR) if node and following else ABSENT
        else:
            value = nodes[node, field]
        values[index] = value if value < features[index, 2] else UNKNOWN


@njit(cache=True)
def advance(nodes: Array, top: int, front: int, move: int, kind: int) -> tuple[int, int]:
    """Make a move and return the new top and front. A label's field holds the move's number."""
    if kind == SHIFT:
        nodes[front, BELOW] = top
        return front, front + 1
    below = nodes[top, BELOW]
    head, side = (front, LEFT_SIDE) if kind == LEFT else (below, RIGHT_SIDE)
    nodes[head, side + 5] = nodes[head, side + 4]
    nodes[head, side + 4] = nodes[head, side + 2]
    nodes[head, side + 3] = nodes[head, side + 1]
    nodes[head, side + 2] = move
    nodes[head, side + 1] = nodes[top, TAG]
    nodes[head, side] = nodes[top, WORD]
    nodes[top, HEAD], nodes[top, MOVE] = head, move
    return below, front


@njit(cache=True)
def arcs_lost(nodes: Array, top: int, front: int, end: int, heads: Array) -> tuple[int, int, int]:
    """How many right arcs SHIFT, LEFT and RIGHT each put out of reach: the dynamic oracle of
    Goldberg and Nivre (2013). `heads` has each node's true head, which is `end` for a root.

    It is exact while the true tree is in reach. After a mistake, it ignores the arc that having
    only one root may cost.
    """
    shift = 0
    node = top
    while node and front < end:
        shift += heads[node] == front or (heads[front] == node and node != top)
        node = nodes[node, BELOW]
    shift += front < end and top != 0 and heads[front] == end
    orphans = 0
    for node in range(front, end):
        orphans += heads[node] == top
    left = orphans + (heads[top] > front or heads[top] == nodes[top, BELOW])
    return shift, left, orphans + (heads[top] >= front)


@njit(cache=True)
def parse_all(nodes: Array, bounds: Array, features: Array, kinds: Array, kernel: Kernel) -> None:
    """Parse the sentences between successive `bounds`, in integers."""
    values = np.empty(len(features), np.int32)
    sums, active, levels = workspace(kernel)
    for sentence in range(len(bounds) - 1):
        top, front, end = 0, bounds[sentence], bounds[sentence + 1]
        while front < end or nodes[top, BELOW]:
            if top == 0:
                top, front = advance(nodes, top, front, 0, SHIFT)
                continue
            observe(nodes, top, front, end, features, values)
            infer(kernel, values, sums, active, levels)
            can = allowed(nodes, top, front, end)
            move, best = 0, -(1 << 40)
            for unit in range(len(kinds)):
                if sums[unit] > best and can[kinds[unit]]:
                    move, best = unit, sums[unit]
            top, front = advance(nodes, top, front, move, kinds[move])
