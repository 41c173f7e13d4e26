"""The proof for sentences of every length, any number of them, with any gaps.

A pipeline has too many states to list, but few once it has drained. So the proof has two halves:

- `exploration` walks the drained states beside the reference automaton, a beat at a time.
- `draining` shows that letting the core drain after a beat changes none of its responses.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from pysim.reference import ReferenceAutomaton
from pysim.wire.protocol import Beat, Kind
from rtl_gen.arch.base import GrammarDesign
from rtl_gen.formal.checker import Checker
from rtl_gen.formal.counterexample import Counterexample, counterexample
from rtl_gen.formal.deadline import Deadline, InconclusiveError
from rtl_gen.formal.draining import DrainedCore
from rtl_gen.formal.exploration import Exploration, Suspect
from rtl_gen.formal.graph import TRUE, LogicGraph, bits, constant
from rtl_gen.formal.host import Case, SymbolicExchange
from rtl_gen.formal.netlist import Netlist
from rtl_gen.formal.solver import Solver
from rtl_gen.formal.ternary import TernaryMachine
from rtl_gen.lib.streams import KIND_BITS


class Coverage(NamedTuple):
    states: int
    nesting: int | None
    """Set if the states ran out, so that only sentences nested no deeper are covered."""


def prove_every_length(
    design: GrammarDesign, netlist: Netlist, deadline: Deadline, progress: Callable[[str], None]
) -> Coverage | Counterexample:
    """What has been proved, or a sentence that gets a wrong response."""
    solver = Solver(LogicGraph(), deadline, sweeps=False)
    core = DrainedCore(solver, netlist, design.patience)
    machine = TernaryMachine(solver.graph, core.machine())
    reference = ReferenceAutomaton(design.grammar, every_bracket=design.every_bracket_is_a_level)
    for merged in (True, False):
        search = Exploration(machine, reference, design, merged=merged)
        if (suspect := search.run(deadline, progress)) is None:
            progress("proving that draining changes nothing")
            core.check_draining()
            return Coverage(search.states, search.covered_nesting)
    assert suspect
    return _replayed(Checker(solver, netlist, design.patience), design, suspect, core.settling)


def _replayed(
    checker: Checker, design: GrammarDesign, suspect: Suspect, drain: int
) -> Counterexample:
    kind = constant(Kind.TOKEN, KIND_BITS)
    beats = [constant(token, design.input_width) + kind for token in suspect.tokens]
    word = [TRUE, *constant(suspect.expected, design.output_width)]
    exchanges = [SymbolicExchange(bits(beats), bits([word]))]
    for case in (Case(exchanges), Case(exchanges, "with a gap before each token", [drain])):
        if run := checker.check(case, checker.after_reset):
            return counterexample(design, checker, case, run)
    request = design.describe([Beat(token) for token in suspect.tokens])
    raise InconclusiveError(f"{request!r} goes wrong from a state that the core may not reach")
