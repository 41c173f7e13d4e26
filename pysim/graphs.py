"""Walks over directed graphs, without recursion: grammars can be very deep."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)
Adjacency = Sequence[Iterable[int]]
"""A graph over the numbers from 0, as each node's successors."""


def closure(roots: Iterable[Node], successors: Callable[[Node], Iterable[Node]]) -> set[Node]:
    """The roots and every node that they lead to."""
    seen = set(roots)
    stack = list(seen)
    while stack:
        for node in successors(stack.pop()):
            if node not in seen:
                seen.add(node)
                stack.append(node)
    return seen


def closure_by_levels(
    roots: Iterable[Node], successors: Callable[[set[Node]], Iterable[Node]]
) -> set[Node]:
    """The same from the successors of many nodes at once, which is quicker on a wide graph."""
    seen = set(roots)
    level = seen.copy()
    while level := set(successors(level)) - seen:
        seen |= level
    return seen


def components(
    roots: Iterable[Node], successors: Callable[[Node], Iterable[Node]]
) -> Iterator[list[Node]]:
    """Strongly connected components, each after all that it leads to (Gabow's algorithm)."""
    open_nodes: list[Node] = []
    place: dict[Node, int] = {}
    closed: set[Node] = set()
    boundaries: list[int] = []
    path: list[tuple[Node | None, Iterator[Node]]] = [(None, iter(roots))]
    while path:
        current, remaining = path[-1]
        for node in remaining:
            if node not in place:
                place[node] = len(open_nodes)
                boundaries.append(len(open_nodes))
                open_nodes.append(node)
                path.append((node, iter(successors(node))))
                break
            while node not in closed and boundaries[-1] > place[node]:
                boundaries.pop()
        else:
            path.pop()
            if current is not None and boundaries[-1] == place[current]:
                component = open_nodes[boundaries.pop() :]
                del open_nodes[-len(component) :]
                closed.update(component)
                yield component


def component_numbers(graph: Adjacency) -> list[int]:
    """Each node's strongly connected component. No edge leads to a higher number."""
    numbers = [0] * len(graph)
    for number, members in enumerate(components(range(len(graph)), graph.__getitem__)):
        for node in members:
            numbers[node] = number
    return numbers


def gather(graph: Adjacency, masks: Sequence[int]) -> list[int]:
    """For each node, the union of the bit masks of itself and of all that it leads to."""
    unions = list(masks)
    for members in components(range(len(graph)), graph.__getitem__):
        union = unions[members[0]]
        for node in members:
            for successor in graph[node]:
                union |= unions[successor]
        for node in members:
            unions[node] = union
    return unions


def set_bits(mask: int) -> Iterator[int]:
    """The members of a set that is held as the bits of an integer, in rising order."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest
