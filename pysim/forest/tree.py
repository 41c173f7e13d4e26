"""One parse tree. Nothing here recurses, so a tree may be as deep as its sentence is long."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from pysim.errors import ParsegateError, import_extra

Leaf = str | bytes
"""A word, or, in a grammar over bytes, a run of them."""

_PLAIN = re.compile(r"[^\s()]+")
_BRACKETS = {"(": "-LRB-", ")": "-RRB-"}  # as in the Penn Treebank


class Tree:
    """A rule's name and what it derived, from token `start` up to but not including `end`.

    Most subtrees of a document have one child or none, and lists for those would be nearly half of
    its memory. So `held` may be the only child, or None, until `children` is asked for.
    """

    __slots__ = ("end", "held", "label", "start")
    __match_args__ = ("label", "children", "start", "end")

    def __init__(self, label: str, children: list[Tree | Leaf], start: int, end: int) -> None:
        self.label, self.start, self.end = label, start, end
        self.held: list[Tree | Leaf] | Tree | Leaf | None = children

    @property
    def children(self) -> list[Tree | Leaf]:
        if not isinstance(held := self.held, list):
            held = self.held = [] if held is None else [held]
        return held

    @children.setter
    def children(self, children: list[Tree | Leaf]) -> None:
        self.held = children

    def walk(self) -> Iterator[Tree | Leaf | None]:
        """Subtrees and leaves in reading order, with None where a subtree closes."""
        stack: list[Tree | Leaf | None] = [self]
        while stack:
            yield (part := stack.pop())
            if isinstance(part, Tree):
                stack.append(None)
                if isinstance(part.held, list):
                    stack += reversed(part.held)
                elif part.held is not None:
                    stack.append(part.held)

    def subtrees(self) -> Iterator[Tree]:
        """This tree and all those in it, parents first."""
        return (part for part in self.walk() if isinstance(part, Tree))

    def leaves(self) -> list[Leaf]:
        return [part for part in self.walk() if isinstance(part, Leaf)]

    def to_nltk(self) -> Any:
        """The same tree as an `nltk.Tree`. Runs of bytes become text."""
        nltk_tree = import_extra("nltk.tree", "nltk").Tree
        path: list[Any] = [[]]
        for part in self.walk():
            if part is None:
                path.pop()
            elif isinstance(part, Tree):
                path[-1].append(nltk_tree(part.label, []))
                path.append(path[-1][-1])
            else:
                path[-1].append(leaf_text(part))
        return path[0][0]

    def __str__(self) -> str:
        """The bracketed form, on one line: `(S (NP noun) (VP verb))`."""
        pieces = []
        for part in self.walk():
            if part is None:
                pieces.append(")")
            elif isinstance(part, Tree):
                is_empty = part.held is None or (isinstance(part.held, list) and not part.held)
                pieces.append(f" ({_atom(part.label)}{' ' * is_empty}")
            else:
                pieces.append(f" {_atom(part)}")
        return "".join(pieces)[1:]

    def __repr__(self) -> str:
        return f"<Tree {self}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and self._flat() == other._flat()

    def _flat(self) -> list[object]:
        return [(p.label, p.start) if isinstance(p, Tree) else p for p in self.walk()]


class TreeSummary(NamedTuple):
    status: str
    notes: list[str]
    trees: list[Tree]
    total: str | None = None
    """How many trees there are, in words, if these are only the first."""


def most_nodes(size: int) -> int:
    """The limit for a sentence or forest of this size. Only empty rules can multiply past it."""
    return 250_000 + 20 * size


def too_many_nodes(most: int) -> ParsegateError:
    return ParsegateError(
        f"the sentence has a parse, but its tree passes the limit of {most:,} nodes; "
        "--brief gives the status alone"
    )


def leaf_text(leaf: Leaf) -> str:
    return leaf.decode(errors="backslashreplace") if isinstance(leaf, bytes) else leaf


def _atom(leaf: Leaf) -> str:
    if isinstance(leaf, str):
        if _PLAIN.fullmatch(leaf):
            return leaf
        if _PLAIN.fullmatch(spelt := leaf.translate(str.maketrans(_BRACKETS))):
            return spelt
    return json.dumps(leaf_text(leaf), ensure_ascii=False)
