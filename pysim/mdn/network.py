"""Stages 5, 8 and 9: the network, spreading activation, and the choice of winners.

In fixed point this is the golden model of the core. Levels, drives and weights are then integers.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pysim.fixed import Integers, Range, quantise, round_shift, saturate
from pysim.mdn.lexicon import DEEP_CASES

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
CASE_COUNT = len(DEEP_CASES)
TABLE_SHAPE = (1 << len(RELATIONS), CASE_COUNT, CASE_COUNT)
_BLOCK = 1 << 16  # pairs of nodes that are related at a time


class Node(NamedTuple):
    """What link rules see of a candidate. Of `phrase` and `verb`, only their order matters."""

    phrase: int
    verb: int
    frame: int
    case: int
    obligatory: int
    shared: int


class LinkTable(NamedTuple):
    weights: Integers  # by relation, the case of the earlier phrase, and that of the later
    complete: Flags  # by relation: whether the link is a complete exclusion


class LinkList(NamedTuple):
    """Links between the nodes of several networks, which are numbered end to end."""

    target: Integers
    source: Integers
    entry: Integers  # in the flattened `LinkTable.weights`

    @classmethod
    def of(cls, networks: Sequence[CandidateNetwork], wanted: Flags) -> LinkList:
        """The links whose entry is `wanted`, which has the shape of `LinkTable.weights`."""
        sizes = np.array([len(network.nodes) for network in networks])
        fields = np.concatenate([network.nodes for network in networks]).T.astype(np.int32)
        later = sizes.cumsum().repeat(sizes) - np.arange(sizes.sum()) - 1
        found = []
        for some in np.array_split(np.arange(len(later)), 1 + later.sum() // _BLOCK):
            target, source = some.repeat(later[some]), ranges(some + 1, later[some])
            entry = entries(fields.take(target, axis=1), fields.take(source, axis=1))
            found.append(np.array([target, source, entry])[:, wanted.ravel()[entry]])
        one_way = np.concatenate(found, axis=1)
        return cls(*np.concatenate([one_way, one_way[[1, 0, 2]]], axis=1))

    def inputs(self, weights: Numbers, levels: Numbers) -> Numbers:
        """Each node's weighted sum, given a weight for each link. Doubles hold integers exactly."""
        return np.bincount(self.target, weights * levels[self.source], len(levels))


class CandidateNetwork(NamedTuple):
    nodes: Integers  # a row for each node, with the fields of `Node`
    drives: Numbers  # added to each level at each step: the paper's act * DELTA1 * n

    def quantised(self) -> CandidateNetwork:
        return CandidateNetwork(self.nodes, quantise(self.drives, 1, DRIVES))


class Equilibrium(NamedTuple):
    chosen: list[int]  # the winning nodes, strongest first
    rounds: int
    levels: Numbers | None  # a row for each step; the core sends them only on request


def ranges(starts: Integers, counts: Integers) -> Integers:
    """`count` numbers from each start, end to end."""
    ends = counts.cumsum()
    return np.asarray(np.arange(counts.sum()) + (starts - ends + counts).repeat(counts))


def relate(one: Numbers, other: Numbers) -> Integers:
    """The relations between nodes, whose fields lie along the first axis."""
    a, b = Node(*one), Node(*other)
    crossing = (a.phrase < b.phrase) & (b.phrase < a.verb) & (a.verb < b.verb)
    crossing |= (b.phrase < a.phrase) & (a.phrase < b.verb) & (b.verb < a.verb)
    answers = [
        *(a.phrase == b.phrase, a.verb == b.verb, a.frame == b.frame, a.case == b.case),
        *(crossing, a.obligatory & b.obligatory, a.shared & b.shared),
    ]
    return np.asarray(sum(answer << bit for bit, answer in enumerate(answers)))


def entries(one: Numbers, other: Numbers) -> Integers:
    """Where the links between nodes are in the flattened `LinkTable.weights`."""
    a, b = Node(*one), Node(*other)
    # Nodes of one phrase go in the order of their cases, so that every link is symmetric.
    in_order = (a.phrase < b.phrase) | (a.phrase == b.phrase) & (a.case < b.case)
    cases = np.where(in_order, a.case * CASE_COUNT + b.case, b.case * CASE_COUNT + a.case)
    return np.asarray(relate(one, other) * CASE_COUNT**2 + cases)


def spread(levels: Numbers, drives: Numbers, inputs: Numbers, delta2: float = DELTA2) -> Numbers:
    """One step of section 7, for all nodes at once. `inputs` are the weighted sums."""
    return saturate(levels + drives + delta2 * inputs, LEVELS)


def spread_fixed(levels: Numbers, drives: Numbers, inputs: Numbers) -> Numbers:
    return saturate(levels + drives + round_shift(inputs.astype(np.int64), WEIGHT_SHIFT), LEVELS)


def settle(network: CandidateNetwork, table: LinkTable) -> Equilibrium:
    """Run the rounds, in fixed point if the drives are integers, and choose the winners."""
    return settle_all([network], table)[0]


def settle_all(
    networks: Sequence[CandidateNetwork], table: LinkTable, *, rounded: bool = False
) -> list[Equilibrium]:
    """Settle several networks side by side, which is much faster than one by one.

    With `rounded`, real drives are first made integers.
    """
    if not networks:
        return []
    links = LinkList.of(networks, (table.weights != 0) | table.complete[:, None, None])
    weights = table.weights.ravel()[links.entry].astype(float)
    exclusions = LinkList(*np.array(links)[:, table.complete[links.entry // CASE_COUNT**2]])
    sizes = [len(network.nodes) for network in networks]
    owner = np.arange(len(networks)).repeat(sizes)
    drives = np.concatenate([network.drives for network in networks])
    drives = quantise(drives, 1, DRIVES) if rounded else drives
    fixed = drives.dtype.kind == "i"
    levels = np.full(len(drives), START_LEVEL, drives.dtype)
    history = np.zeros((MAX_ROUNDS, STEPS, len(drives)), np.int16 if fixed else float)
    rounds = np.zeros(len(networks), np.int64)
    active = np.zeros(len(drives), bool)
    running = np.array(sizes) > 0
    for steps in history:
        if not running.any():
            break
        rounds += running
        for step in steps:
            inputs = links.inputs(weights, levels)
            step[:] = levels = (spread_fixed if fixed else spread)(levels, drives, inputs)
        alive = levels > THRESHOLD
        active = np.where(running[owner], alive, active)
        clashes = exclusions.target[alive[exclusions.target] & alive[exclusions.source]]
        running = np.bincount(owner[clashes], minlength=len(networks)) > 0
        # A deleted node has no level and no input, so it stays at zero. So does a finished network.
        alive &= running[owner]
        levels, drives = alive * (levels // 2 if fixed else levels / 2), alive * drives
        kept = alive[links.target] & alive[links.source]
        links, weights = LinkList(*np.array(links)[:, kept]), weights[kept]

    phrases = np.concatenate([network.nodes[:, 0] for network in networks])
    winners = _choose(active, history.sum(axis=(0, 1)), owner, phrases, exclusions)
    chosen: list[list[int]] = [[] for _ in networks]
    firsts = np.cumsum([0, *sizes]).tolist()
    for node, network in zip(winners, owner[winners].tolist(), strict=True):
        chosen[network].append(node - firsts[network])
    trace = history.reshape(MAX_ROUNDS * STEPS, -1) if len(drives) else history[0]
    return [
        Equilibrium(won, count, trace[: count * STEPS, first : first + size])
        for won, count, first, size in zip(chosen, rounds.tolist(), firsts, sizes, strict=False)
    ]


def _choose(
    active: Flags, totals: Numbers, owner: Integers, phrases: Integers, exclusions: LinkList
) -> list[int]:
    """Take the activated nodes by average level, passing over any that a winner excludes.

    The other nodes follow in the same order, and win only if their phrase has no head yet.
    """
    rivals = exclusions.source[exclusions.target.argsort(kind="stable")]
    starts = [0, *np.bincount(exclusions.target, minlength=len(active)).cumsum().tolist()]
    phrase_of = (phrases * (owner.max(initial=0) + 1) + owner).tolist()
    is_active = active.tolist()
    excluded: set[int] = set()
    attached = set()
    chosen = []
    for node in np.lexsort((-totals, ~active)).tolist():
        if node not in excluded and (is_active[node] or phrase_of[node] not in attached):
            chosen.append(node)
            attached.add(phrase_of[node])
            excluded.update(rivals[starts[node] : starts[node + 1]].tolist())
    return chosen
