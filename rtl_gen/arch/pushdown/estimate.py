"""What the cell will take on an FPGA."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pysim.automata.pushdown import Ending, PushdownAutomaton, Term
from pysim.graphs import set_bits
from rtl_gen.arch.pushdown.logic import factored, token_classes
from rtl_gen.lib.estimate import (
    Estimate,
    classes_estimate,
    clock_rate,
    gate_luts,
    registers,
    stack_estimate,
)

_PIPELINE_REGISTERS = 12


def sums_luts(sums: Iterable[Iterable[Term]]) -> int:
    """Synthesis builds the OR of a set of states once, however many sums use it."""
    shared: set[frozenset[int]] = set()
    luts = 0
    for terms in sums:
        inputs: set[object] = set()
        for (tokens, mark, op), states in factored(terms).items():
            shared.add(frozenset(states))
            inputs |= {frozenset(states), tokens, ("mark", mark), ("op", op)}
        luts += gate_luts(len(inputs - {("mark", None), ("op", None)}))
    return luts + sum(gate_luts(len(states)) for states in shared)


def cell_estimate(
    automaton: PushdownAutomaton,
    watches: Sequence[Sequence[Ending]],
    token_width: int,
    capacity: int,
    family: str,
) -> Estimate:
    sums = [*automaton.entering, *automaton.marks, automaton.pops, automaton.holds]
    luts = sums_luts(sums) + sum(gate_luts(len(endings)) for endings in watches)
    watched = {ending.state for endings in watches for ending in endings}
    classes = [list(set_bits(tokens)) for tokens in token_classes(automaton)]
    total = (
        Estimate(luts, len(automaton.entering), mhz=clock_rate(200, family))
        + classes_estimate(classes, token_width)
        + registers(len(watched) + 2 * len(watches) + _PIPELINE_REGISTERS, family)
    )
    if not automaton.symbols:
        return total
    return total + stack_estimate(len(automaton.marks), capacity, len(automaton.symbols), family)
