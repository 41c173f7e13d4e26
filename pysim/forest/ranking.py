"""A forest's trees, best first, with finite work for each even if there is no end to them."""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Iterator

from pysim.engine.trie import Memo
from pysim.forest.graph import Graph, Packing, cost
from pysim.forest.tree import Leaf, Tree, most_nodes, too_many_nodes
from pysim.grammar.collector import collector_paused
from pysim.grammar.model import Rule

Detours = tuple[int, int, "Detours"] | None
"""Where a tree leaves the best packings, last place first: (step, rank of its choice, the rest)."""


def ranked_trees(graph: Graph) -> Iterator[tuple[Tree, float]]:
    """Each tree and its probability.

    A tree is a series of choices of packing, from the root down and left to right. Each tree but
    the best is found from just one other (Lawler's method), by taking the next best choice at one
    step, no earlier than that tree's own last detour.
    """
    if not graph.nodes:
        return
    costs, best = graph.cheapest

    def rank(node: int) -> list[tuple[float, Packing]]:
        options = [(cost(packing, costs), packing) for packing in graph.packings[node]]
        return [options.pop(best[node]), *sorted(options, key=lambda option: option[0])]

    ranked, most = Memo(rank), most_nodes(len(graph.nodes))
    age = itertools.count()  # among equals, first come first served: no tree waits for ever
    queue: list[tuple[float, int, Detours]] = [(costs[0], next(age), None)]
    while queue:
        total, _, detours = heapq.heappop(queue)
        ranks, rest = {}, detours
        while rest:
            ranks[rest[0]] = rest[1]
            rest = rest[2]
        steps: list[tuple[int, Packing]] = []
        stack = [0]
        with collector_paused():
            while stack:
                node = stack.pop()
                choice = ranks.get(len(steps))
                packing = ranked[node][choice][1] if choice else graph.packings[node][best[node]]
                steps.append((node, packing))
                stack += packing[1][::-1]
                if len(steps) > most:
                    raise too_many_nodes(most)
            found = _tree(graph, steps)
        yield found

        for step in range(detours[0] if detours else 0, len(steps)):
            node, choice = steps[step][0], ranks.get(step, 0)
            if choice + 1 < len(graph.packings[node]):
                extra = max(0.0, ranked[node][choice + 1][0] - ranked[node][choice][0])
                earlier = detours[2] if detours and choice else detours
                heapq.heappush(queue, (total + extra, next(age), (step, choice + 1, earlier)))


def _tree(graph: Graph, steps: list[tuple[int, Packing]]) -> tuple[Tree, float]:
    """The tree that these choices make, with hidden symbols spliced out."""
    grammar = graph.trie.grammar
    words = grammar.alphabet.words
    top = Tree("", [], 0, 0)
    path, parts_due = [top], [1]  # the open trees, and how many nodes each still awaits
    run = bytearray()  # bytes not yet made a leaf
    position, probability = 0, 1.0
    for node, (choice, parts) in steps:
        parts_due[-1] -= 1
        if isinstance(choice, Rule):
            if choice.probability is not None:
                probability *= choice.probability
            if not grammar.symbols[choice.lhs].hidden or path[-1] is top:
                _, start, end = graph.nodes[node]
                tree = Tree(grammar.symbols[choice.lhs].name, [], position, position + end - start)
                _flush(run, path[-1])
                path[-1].children.append(tree)
                path.append(tree)
                parts_due.append(0)
        elif choice is not None:
            position += 1
            if words is None:
                run.append(choice)
            else:
                path[-1].children.append(words[choice])
        parts_due[-1] += len(parts)
        while not parts_due[-1] and path[-1] is not top:
            parts_due.pop()
            _flush(run, path.pop())
    return shown_root(top.children[0], grammar.symbols[grammar.start].hidden), probability


def shown_root(tree: Tree | Leaf, hidden: bool) -> Tree:
    """A hidden start symbol that only chooses among rules gives way to the one chosen."""
    assert isinstance(tree, Tree)
    if hidden and len(tree.children) == 1 and isinstance(tree.children[0], Tree):
        return tree.children[0]
    return tree


def _flush(run: bytearray, tree: Tree) -> None:
    if run:
        tree.children.append(bytes(run))
        run.clear()
