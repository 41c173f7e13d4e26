"""The arc-hybrid transition system (Kuhlmann et al., 2011).

SHIFT pushes the buffer's first word. LEFT pops a word and makes it a dependent of the buffer's
first; RIGHT makes it a dependent of the word beneath it. The last word left is the root.

Words are rows of one array, `nodes`, whose row 0 is all zero and stands for no word. A parser's
state is three row numbers: the top of the stack, the front of the buffer, the sentence's end.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

import numpy as np

from pysim.marcus.dependency.inference import Array, Numbers, choose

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


def allowed(nodes: Array, top: Numbers, front: Numbers, end: Numbers) -> tuple[Numbers, ...]:
    """Whether SHIFT, LEFT and RIGHT can be done. If none can, the parse is complete."""
    return front < end, (top != 0) & (front < end), nodes[top, BELOW] != 0


def observe(
    nodes: Array, top: Numbers, front: Numbers, end: Numbers, features: Array, values: Array
) -> None:
    """Fill `values`. A row of `features` has a place, a field and the number of its values."""
    second = np.int64(nodes[top, BELOW])
    places = (
        np.int64(top),
        second,
        np.int64(nodes[second, BELOW]),
        choose(front < end, front, 0),
        choose(front + 1 < end, front + 1, 0),
        choose(front + 2 < end, front + 2, 0),
        choose(front + 3 < end, front + 3, 0),
    )
    for index in range(len(features)):
        place, field = features[index, 0], features[index, 1]
        node = places[place]
        if field == DISTANCE:
            following = places[0 if place else STACK_PLACES]
            value = choose(
                (node != 0) & (following != 0), np.minimum(following - node, FAR), ABSENT
            )
        else:
            value = nodes[:, field][node]
        values[index] = choose(value < features[index, 2], value, UNKNOWN)


def advance(
    nodes: Array, top: Numbers, front: Numbers, move: Numbers, kind: int
) -> tuple[Numbers, Numbers]:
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


def parse_together(
    nodes: Array, bounds: Array, features: Array, kinds: Array, scores: Callable[[Array], Array]
) -> None:
    """Parse the sentences between successive `bounds`, making a move in each in every round."""
    states = np.array([np.zeros_like(bounds[1:]), bounds[:-1], bounds[1:]])
    while True:
        can = np.array(allowed(nodes, *states))
        if not (unfinished := can.any(axis=0)).all():
            states, can = states[:, unfinished], can[:, unfinished]
        if not states.size:
            return
        top, front, end = states
        values = np.empty((len(features), len(top)), np.intp)
        observe(nodes, top, front, end, features, values)
        moves = np.where(can.T[:, kinds], scores(values.T), -np.inf).argmax(axis=1)
        for kind in (SHIFT, LEFT, RIGHT):
            if len(some := np.flatnonzero(kinds[moves] == kind)):
                top[some], front[some] = advance(nodes, top[some], front[some], moves[some], kind)
