"""What the column will take on an FPGA."""

from pysim.arch.stream.schedule import Schedule, Source
from rtl_gen.lib.estimate import Estimate, clock_rate, gate_luts, registers


def column_estimate(plan: Schedule, family: str) -> Estimate:
    gates = [gate for stage in plan.stages for gate in stage.gates]
    luts = sum(gate_luts(len({wire for term in gate for wire in term})) for gate in gates)
    loads = [wire for stage in plan.stages for wire in (*stage.carried, *stage.held)]
    behind_gates = len({wire for wire in loads if wire.source == Source.GATE})
    logic = Estimate(luts, behind_gates, mhz=clock_rate(200, family))
    return logic + registers(len(loads) - behind_gates + len(plan.inputs), family)


def column_estimate_by_terms(terms: int, family: str) -> Estimate:
    return Estimate(terms, terms, mhz=clock_rate(200, family)) + registers(terms, family)
