"""Proving what can be proved of a bundle, and saying what cannot."""

from __future__ import annotations

import enum
from collections.abc import Callable
from dataclasses import dataclass, field

from rtl_gen.arch.base import GrammarDesign
from rtl_gen.bundle.manifest import Bundle
from rtl_gen.design import Design
from rtl_gen.formal.checker import Checker
from rtl_gen.formal.claims import Claim, Claims
from rtl_gen.formal.counterexample import Counterexample, first_mismatch
from rtl_gen.formal.deadline import Deadline, LimitError
from rtl_gen.formal.graph import LogicGraph
from rtl_gen.formal.handshake import check_handshake
from rtl_gen.formal.induction import check_in_any_order
from rtl_gen.formal.netlist import LoadedNetlist, Netlist, read_netlist, read_outline
from rtl_gen.formal.reference import Reference
from rtl_gen.formal.solver import Solver
from rtl_gen.formal.specification import Specification

UNLIMITED_BOUND = 16
"""How far sentences are covered when a bundle has no length limit."""
SCAN_OVERHANG = 4
"""How much longer than the longest match the streams of a scan are."""
MAX_MEMORY_BITS = 100_000
"""Each becomes a flip-flop and some gates."""
_WITH_NOISE = ", for some values left from before the reset, on the idle input bus, or in an `x`"


class Outcome(enum.StrEnum):
    PROVED = "proved"
    FAILED = "failed"
    UNPROVED = "unproved"


@dataclass
class Finding:
    """What became of one claim. It is unproved until its last case has been decided."""

    name: str
    statement: str
    outcome: Outcome = Outcome.UNPROVED
    cases: int = 0
    note: str = ""


@dataclass
class Proof:
    findings: list[Finding]
    not_covered: list[str]
    covers_responses: bool = False
    """Whether the claims speak of every word of a response."""
    mismatches: list[Counterexample] = field(default_factory=list)

    @property
    def outcome(self) -> Outcome:
        outcomes = {finding.outcome for finding in self.findings}
        return next(o for o in (Outcome.FAILED, Outcome.UNPROVED, Outcome.PROVED) if o in outcomes)

    @property
    def passed(self) -> bool:
        return self.outcome == Outcome.PROVED

    @property
    def cases(self) -> int:
        return sum(finding.cases for finding in self.findings)


def prove(
    bundle: Bundle,
    timeout: float,
    up_to: int | None = None,
    progress: Callable[[str], None] = lambda text: None,
) -> Proof:
    """Work through the claims until one fails or `timeout` seconds have passed."""
    solver = Solver(LogicGraph(), Deadline(timeout))
    current = Finding("handshake", "the AXI4-Stream rules for the outputs, for all time")
    design = bundle.design()
    if isinstance(design, GrammarDesign) and design.architecture.proves_responses:
        reference = Reference(design.grammar, solver.graph, solver.deadline)
        claims = Claims(Specification(design, reference), solver, _bound(design, up_to))
        work = [(claim, Finding(claim.name, claim.statement)) for claim in claims]
        findings = [current, *(finding for _, finding in work)]
        proof = Proof(findings, claims.gaps(), covers_responses=not design.options.report)
    else:
        work, proof = [], Proof([current], ["what the responses say"])
    try:
        progress("reading the Verilog")
        outline = read_outline(bundle, solver.deadline)
        _prove_handshake(solver, outline.netlist, current)
        if work:
            current = work[0][1]
            netlist = _whole(bundle, outline, solver.deadline)
            checker = Checker(solver, netlist, bundle.manifest.patience)
        for claim, current in work:
            progress(f"proving {claim.name}")
            if mismatch := _prove_claim(checker, design, claim, current, progress):
                proof.mismatches.append(mismatch)
                break
    except LimitError as error:
        current.note = "; ".join(filter(None, [str(error), current.note]))
    return proof


def _whole(bundle: Bundle, outline: LoadedNetlist, deadline: Deadline) -> Netlist:
    if outline.memory_bits > MAX_MEMORY_BITS:
        raise LimitError(
            f"the core has {outline.memory_bits:,} bits of memory, and a proof can take "
            f"{MAX_MEMORY_BITS:,}; prove a bundle with a smaller --max-len"
        )
    return read_netlist(bundle, deadline) if outline.cut_cells else outline.netlist


def _bound(design: GrammarDesign, up_to: int | None) -> int:
    limit = design.options.max_len
    if limit is None:
        return up_to or UNLIMITED_BOUND
    if design.options.scan:
        return up_to or limit + SCAN_OVERHANG
    return min(up_to or limit, limit)


def _prove_handshake(solver: Solver, netlist: Netlist, finding: Finding) -> None:
    rules = check_handshake(solver, netlist)
    broken = [f"it is not so that {rule}" for rule, holds in rules.items() if not holds]
    finding.outcome = Outcome.FAILED if broken else Outcome.PROVED
    finding.cases, finding.note = len(rules), "; ".join(broken)


def _prove_claim(
    checker: Checker,
    design: Design,
    claim: Claim,
    finding: Finding,
    progress: Callable[[str], None],
) -> Counterexample | None:
    if claim.inductive:
        cases = list(claim.cases())
        if run := check_in_any_order(checker, cases):
            suspect = first_mismatch(design, run).request
            finding.note = f"{suspect!r} goes wrong from a state that the core may not reach"
            return None
        finding.cases = len(cases)
    else:
        for case in claim.cases():
            if claim.beats_a_token:
                length = len(case.exchanges[-1].beats) // claim.beats_a_token
                finding.note = f"holds up to length {length - 1}" if length > 1 else ""
                progress(f"proving {claim.name} of length {length}")
            finding.cases += 1
            if run := checker.check(case, checker.after_reset):
                finding.outcome, finding.note = Outcome.FAILED, ""
                if (plain := checker.without_noise(case, run)).failed:
                    return first_mismatch(design, plain)
                return first_mismatch(design, run, _WITH_NOISE)
    if not finding.cases:
        raise AssertionError(f"the claim {claim.name} has no cases")
    finding.outcome, finding.note = Outcome.PROVED, ""
    return None
