"""Merging equal gates, found with binary decision diagrams, so that the solver has less to do.

The solver's time doubles with each token, since it cannot see that the reference and the hardware
compute the same things on the way. A diagram that reads the tokens in order is in effect the least
automaton for its gate: it is the same for equal gates, and for most grammars it is small.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pysim.errors import import_extra
from rtl_gen.formal.deadline import Deadline
from rtl_gen.formal.graph import FALSE, TRUE, LogicGraph

_POOL_NODES = 1 << 24
_CACHE_ENTRIES = 1 << 20
_LARGEST_DIAGRAM = 50_000


def swept(graph: LogicGraph, literals: Sequence[int], deadline: Deadline) -> list[int]:
    """Literals that equal these. Gates beyond one whose diagram is too large are only copied."""
    oxidd = import_extra("oxidd", "formal")
    manager = oxidd.bcdd.BCDDManager(_POOL_NODES, _CACHE_ENTRIES, 1)
    nodes = graph.cone(literals)[1:]
    merged = {FALSE: FALSE, TRUE: TRUE}
    diagrams: dict[int, Any] = {FALSE: manager.false(), TRUE: manager.true()}
    owners = {diagram: literal for literal, diagram in diagrams.items()}
    operands = graph.operands[nodes].tolist()
    count = sum(left == FALSE for left, _ in operands)
    variables = iter([manager.var(number) for number in manager.add_vars(count)])

    for node, (left, right) in zip(nodes.tolist(), operands, strict=True):
        deadline.remaining()
        literal, diagram = 2 * node, None
        if left == FALSE:
            diagram = next(variables)
        else:
            left, right = merged[left], merged[right]
            literal = graph.both(left, right)
            if literal not in diagrams and left in diagrams and right in diagrams:
                try:
                    diagram = diagrams[left] & diagrams[right]
                except oxidd.util.DDMemoryError:
                    diagrams, owners = {}, {}
        if diagram in owners:
            literal = owners[diagram]
        elif diagram is not None and diagram.node_count() <= _LARGEST_DIAGRAM:
            for signed, function in ((literal, diagram), (literal ^ 1, ~diagram)):
                diagrams[signed], owners[function] = function, signed
        merged[2 * node], merged[2 * node + 1] = literal, literal ^ 1
    return [merged[literal] for literal in literals]
