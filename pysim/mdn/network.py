"""Stages 5, 8 and 9: the network, spreading activation, and the choice of winners.

In fixed point this is the golden model of the core. Levels, drives and weights are then integers.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pysim.fixed import Integers, Range, quantise, round_shift, saturate

Numbers = NDArray[Any]
Flags = NDArray[np.bool_]

STEPS = 20
MAX_ROUNDS = 4
LEVELS = Range(0, 2000)
START_LEVEL = THRESHOLD = 1000  # a node is activated above the threshold
WEIGHTS = Range(-255, 255)
WEIGHT_SHIFT = 8
DELTA2 = 2.0**-WEIGHT_SHIFT
DRIVES = Range.signed(10)

# What a link rule can ask about two nodes. Bit k of their relation answers question k.
RELATIONS = (
    *("same_phrase", "same_verb", "same_frame", "same_case"),
    *("crossing", "both_obligatory", "both_shared"),
)
SAME_NODE = 0b1111  # no two nodes agree in phrase, verb, frame and case


class Node(NamedTuple):
    """What link rules see of a candidate. Of `phrase` and `verb`, only their order matters."""

    phrase: int
    verb: int
    frame: int
    case: int
    obligatory: int
    shared: int


class LinkTable(NamedTuple):
    """For each relation, the weight of the link and whether it is a complete exclusion."""

    weights: Integers
    complete: Flags


class CandidateNetwork(NamedTuple):
    nodes: Integers  # a row for each node, with the fields of `Node`
    drives: Numbers  # act * DELTA1 * n: what its level parameter adds to a node at each step

    def quantised(self) -> CandidateNetwork:
        return CandidateNetwork(self.nodes, quantise(self.drives, 1, DRIVES))


class Equilibrium(NamedTuple):
    chosen: list[int]  # the winning nodes, strongest first
    rounds: int
    levels: Numbers | None  # a row for each step; the core sends them only on request


def relations(nodes: Integers) -> NDArray[np.uint8]:
    """The relation of every node to every other."""
    phrase, verb, frame, case, obligatory, shared = nodes.T[:, :, None]
    overlaps = (phrase < phrase.T) & (verb > phrase.T) & (verb < verb.T)
    answers = [
        *(phrase == phrase.T, verb == verb.T, frame == frame.T, case == case.T),
        *(overlaps | overlaps.T, obligatory & obligatory.T > 0, shared & shared.T > 0),
    ]
    return np.packbits(answers, axis=0, bitorder="little").reshape(overlaps.shape)


def spread(levels: Numbers, drives: Numbers, weights: Numbers, delta2: float = DELTA2) -> Numbers:
    """One step of section 7, for all nodes at once."""
    return saturate(levels + drives + delta2 * (weights @ levels), LEVELS)


def spread_fixed(levels: Integers, drives: Integers, weights: Integers) -> Integers:
    return saturate(levels + drives + round_shift(weights @ levels, WEIGHT_SHIFT), LEVELS)


def settle(network: CandidateNetwork, links: LinkTable) -> Equilibrium:
    """Run the rounds, in fixed point if the drives are integers, and choose the winners."""
    count = len(network.nodes)
    if count == 0:
        return Equilibrium([], 0, np.zeros((0, 0), np.int64))
    fixed = network.drives.dtype.kind == "i"
    relation = relations(network.nodes)
    complete = links.complete[relation]
    weights = links.weights[relation].astype(network.drives.dtype, copy=False)
    drives = network.drives.copy()
    levels = np.full(count, START_LEVEL, drives.dtype)
    history = np.empty((MAX_ROUNDS, STEPS, count), drives.dtype)
    for rounds in range(1, MAX_ROUNDS + 1):
        _run_round(history[rounds - 1], spread_fixed if fixed else spread, levels, drives, weights)
        levels = history[rounds - 1, -1]
        active = levels > THRESHOLD
        if not (complete @ active)[active].any():
            break
        # A deleted node has no level and no input, so it stays at zero.
        levels = np.where(active, levels // 2 if fixed else levels / 2, 0)
        drives[~active] = weights[~active] = 0
    trace = history[:rounds].reshape(-1, count)
    chosen = _choose(active.tolist(), trace.sum(axis=0).tolist(), network.nodes[:, 0], complete)
    return Equilibrium(chosen, rounds, trace)


def _run_round(
    history: Numbers, step: Callable[..., Numbers], levels: Numbers, *inputs: Numbers
) -> None:
    for index in range(STEPS):
        before, levels = levels, step(levels, *inputs)
        if levels.tobytes() == before.tobytes():
            history[index:] = levels  # nothing will move again in this round
            return
        history[index] = levels


def _choose(
    active: list[bool], totals: list[float], phrases: Integers, complete: Flags
) -> list[int]:
    """Take the activated nodes by average level, passing over any that a winner excludes.

    The other nodes follow in the same order, and win only if their phrase has no head yet.
    """
    order = sorted(range(len(active)), key=lambda node: (not active[node], -totals[node]))
    phrase_of = phrases.tolist()
    excluded = np.zeros(len(active), bool)
    chosen: list[int] = []
    attached = set()
    for node in order:
        if (active[node] or phrase_of[node] not in attached) and not excluded[node]:
            chosen.append(node)
            attached.add(phrase_of[node])
            excluded |= complete[node]
    return chosen
