"""Proving what can be proved of a bundle, and saying what cannot."""

from __future__ import annotations

import enum
import functools
from collections.abc import Callable
from dataclasses import dataclass, field

from pysim.witnesses import shortest_accepted
from rtl_gen.arch.base import GrammarDesign
from rtl_gen.bundle.manifest import Bundle
from rtl_gen.design import Design
from rtl_gen.formal.checker import Checker
from rtl_gen.formal.claims import Claim, Claims
from rtl_gen.formal.counterexample import Counterexample, counterexample, first_mismatch
from rtl_gen.formal.deadline import Deadline, InconclusiveError, LimitError
from rtl_gen.formal.graph import LogicGraph
from rtl_gen.formal.handshake import check_handshake
from rtl_gen.formal.induction import check_in_any_order
from rtl_gen.formal.netlist import LoadedNetlist, Netlist, read_netlist, read_outline
from rtl_gen.formal.reference import Reference
from rtl_gen.formal.solver import Solver
from rtl_gen.formal.specification import Specification
from rtl_gen.formal.unbounded import Coverage, prove_every_length

UNLIMITED_BOUND = 16
"""How far sentences are covered if there is no length limit, and no proof for every length."""
SHORT_BOUND = 6
"""How far the other claims go if there is such a proof."""
SCAN_OVERHANG = 4
"""How much longer than the longest match the streams of a scan are."""
MAX_MEMORY_BITS = 100_000
"""Each becomes a flip-flop and some gates."""
_ANY_LENGTH = "every sentence of any length, any number in a row, with any gaps, a token a clock"
_OVERFLOW = "; OVERFLOW only beyond {} levels of nesting"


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
    stops_short: str | None = None
    """If the claims do not reach the core's limits: what they are only for."""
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
    design = bundle.design()
    handshake = Finding("handshake", "the AXI4-Stream rules for the outputs, for all time")
    proof = Proof([handshake], ["what the responses say"], "the handshake")
    try:
        progress("reading the Verilog")
        outline = read_outline(bundle, solver.deadline)
        _prove_handshake(solver, outline.netlist, handshake)
    except LimitError as error:
        handshake.note = str(error)
        return proof
    if isinstance(design, GrammarDesign) and design.proves_responses:
        netlist = functools.cache(lambda: _whole(bundle, outline, solver.deadline))
        _Responses(proof, design, solver, netlist, progress).prove(up_to)
    return proof


@dataclass
class _Responses:
    """Adds the claims about a grammar core's responses to a proof."""

    proof: Proof
    design: GrammarDesign
    solver: Solver
    netlist: Callable[[], Netlist]
    progress: Callable[[str], None]

    def prove(self, up_to: int | None) -> None:
        proof, design, options = self.proof, self.design, self.design.options
        proof.not_covered, proof.stops_short = [], None
        unlimited = options.max_len is None and options.lanes == 1 and up_to is None
        any_length = unlimited and self._prove_any_length()
        shortest = len(shortest_accepted(design.grammar, options.max_len) or ())
        bound = SHORT_BOUND if any_length else _bound(design, up_to, shortest)
        bound = min(bound, design.max_depth or bound)  # so short a sentence cannot overflow
        reference = Reference(design.grammar, self.solver.graph, self.solver.deadline)
        claims = Claims(Specification(design, reference), self.solver, bound)
        if not any_length and (options.scan or bound != options.max_len):
            what = "streams" if options.scan else "sentences"
            proof.stops_short = f"{what} of up to {bound} tokens"
            proof.not_covered.insert(0, f"{what} of more than {bound} tokens")
        elif options.report:
            proof.stops_short = "statuses"
        proof.not_covered += claims.gaps(any_length=any_length)
        work = [(claim, Finding(claim.name, claim.statement)) for claim in claims][any_length:]
        proof.findings += [finding for _, finding in work]
        if not proof.mismatches:
            self._prove_claims(work)
        sentences = work[0][1]
        if not any_length and bound < shortest and sentences.outcome == Outcome.PROVED:
            sentences.outcome = Outcome.UNPROVED
            sentences.note = f"none of them is accepted: the shortest that is has {shortest} tokens"

    def _prove_any_length(self) -> bool:
        """False if the core is too large for it, which leaves half the time for bounded claims."""
        proof, depth = self.proof, self.design.max_depth
        finding = Finding("sentences", _ANY_LENGTH + (_OVERFLOW.format(depth) if depth else ""))
        try:
            deadline = Deadline(round(self.solver.deadline.remaining() / 2))
            found = prove_every_length(self.design, self.netlist(), deadline, self.progress)
        except LimitError as error:
            proof.not_covered.append(f"a proof for every length ({error})")
            return False
        except InconclusiveError as error:
            finding.note = str(error)
        else:
            if isinstance(found, Coverage):
                finding.outcome, finding.cases = Outcome.PROVED, found.states
                if found.nesting is not None:
                    proof.stops_short = f"sentences nested at most {found.nesting} deep"
                    proof.not_covered.append("deeper sentences, and any request after one")
                    finding.statement += f"; only for {proof.stops_short}"
            else:
                finding.outcome, finding.cases = Outcome.FAILED, 1
                proof.mismatches.append(found)
        proof.findings.append(finding)
        return True

    def _prove_claims(self, work: list[tuple[Claim, Finding]]) -> None:
        current = work[0][1]
        try:
            checker = Checker(self.solver, self.netlist(), self.design.patience)
            for claim, current in work:
                self.progress(f"proving {claim.name}")
                if mismatch := _prove_claim(checker, self.design, claim, current, self.progress):
                    self.proof.mismatches.append(mismatch)
                    break
        except LimitError as error:
            current.note = "; ".join(filter(None, [str(error), current.note]))


def _whole(bundle: Bundle, outline: LoadedNetlist, deadline: Deadline) -> Netlist:
    if outline.memory_bits > MAX_MEMORY_BITS:
        raise LimitError(
            f"the core has {outline.memory_bits:,} bits of memory, and a proof can take "
            f"{MAX_MEMORY_BITS:,}; prove a bundle with a smaller --max-len"
        )
    return read_netlist(bundle, deadline) if outline.cut_cells else outline.netlist


def _bound(design: GrammarDesign, up_to: int | None, shortest: int) -> int:
    limit = design.options.max_len
    if limit is None:
        return up_to or max(UNLIMITED_BOUND, shortest)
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
                return counterexample(design, checker, case, run)
    if not finding.cases:
        raise AssertionError(f"the claim {claim.name} has no cases")
    finding.outcome, finding.note = Outcome.PROVED, ""
    return None
