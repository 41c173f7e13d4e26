"""How long a network can take to settle.

The paper's bound of four steps a token fails with unit rules, so the bound is taken from the
network's own depth.
"""

from __future__ import annotations

from collections import defaultdict

from pysim.arch.network.units import Network
from pysim.graphs import components

_STEPS_PER_RULE = 2  # one for the match unit, one for its nonterminal


def priming_steps(network: Network) -> list[int]:
    """For each sentence length, a step by which the root is primed if it ever will be.

    The parse comes down the same paths, so every unit that turns on does so by twice that step.
    """
    children: dict[tuple[int, int], set[tuple[int, int]]] = defaultdict(set)
    for row in network.rows:
        if row.rule:
            children[row.symbol, row.length].update(zip(row.rule.rhs, row.division, strict=True))
    steps: dict[tuple[int, int], int] = {}
    for cycle in components(network.symbol_rows, children.__getitem__):
        below = [steps[child] for row in cycle for child in children[row] if child in steps]
        step = max(below) + _STEPS_PER_RULE * len(cycle) if below else 1
        steps |= dict.fromkeys(cycle, step)
    return [steps.get((network.grammar.start, n), 1) for n in range(network.max_len + 1)]
