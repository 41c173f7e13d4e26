"""Finding the states or symbols that nothing tells apart."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping

Signature = Callable[[int, Mapping[int, int]], Hashable]


def representatives(
    nodes: Iterable[int], signature: Signature, dependents: Callable[[int], Iterable[int]]
) -> dict[int, int]:
    """Map each node to the lowest of its block, in the coarsest partition that signatures allow.

    `signature(node, block_of)` must name the block of every node that it depends on, and
    `dependents` gives the reverse of that relation.
    """
    block_of = dict.fromkeys(nodes, 0)
    sizes = [len(block_of)]
    stale = set(block_of)
    while stale:
        splits: dict[int, dict[Hashable, list[int]]] = defaultdict(lambda: defaultdict(list))
        for node in sorted(stale):
            splits[block_of[node]][signature(node, block_of)].append(node)
        stale = set()
        for block, groups in splits.items():
            parts = sorted(groups.values(), key=len)
            # A stale signature names a new block, so it differs from those of untouched members.
            if sum(map(len, parts)) == sizes[block]:
                parts.pop()
            for part in parts:
                sizes[block] -= len(part)
                block_of |= dict.fromkeys(part, len(sizes))
                sizes.append(len(part))
                stale.update(dependent for node in part for dependent in dependents(node))
    lowest = {block_of[node]: node for node in sorted(block_of, reverse=True)}
    return {node: lowest[block] for node, block in block_of.items()}
