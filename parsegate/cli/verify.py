"""`parsegate verify`: check a bundle against the golden model, or prove it against its grammar."""

from __future__ import annotations

import argparse
import dataclasses
import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from parsegate import verification
from parsegate.cli.options import bounded_int
from parsegate.cli.progress import progress_line
from parsegate.verification import DEFAULT_CASES, DEFAULT_SIMULATOR, DEFAULT_TIMEOUT, Report
from pysim.wire.protocol import status_of
from rtl_gen.bundle.manifest import Bundle
from rtl_gen.sim.verify import SIMULATORS, Mismatch

if TYPE_CHECKING:
    from rtl_gen.formal.prove import Proof

_MISMATCHES_SHOWN = 5


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bundle", metavar="DIR", help="a folder that generate wrote")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    bench = parser.add_argument_group("the simulation bench")
    bench.add_argument("--sim", choices=SIMULATORS, help=f"default: {DEFAULT_SIMULATOR}")
    bench.add_argument(
        "--cases", type=bounded_int(10**6), metavar="N", help=f"default: {DEFAULT_CASES}"
    )
    bench.add_argument(
        "--seed", type=bounded_int(2**32 - 1, 0), default=1, help="picks the cases (default: 1)"
    )
    proof = parser.add_argument_group("the proof")
    proof.add_argument(
        "--formal",
        action="store_true",
        help="prove the response to every sentence, and the handshake rules; with --sim or "
        "--cases, run the bench too",
    )
    proof.add_argument(
        "--timeout",
        type=bounded_int(10**6),
        metavar="SECONDS",
        help=f'say "unproved" after so long (default: {DEFAULT_TIMEOUT})',
    )
    proof.add_argument(
        "--up-to",
        type=bounded_int(verification.MAX_UP_TO),
        metavar="N",
        help="cover sentences of at most N tokens (default: the bundle's limit, or any length)",
    )


def run(args: argparse.Namespace) -> int:
    with progress_line() as progress:
        report = verification.verify(
            args.bundle,
            sim=args.sim,
            cases=args.cases,
            seed=args.seed,
            formal=args.formal,
            timeout=args.timeout,
            up_to=args.up_to,
            progress=progress,
        )
    if args.json:
        print(json.dumps(_fields(report)))
    else:
        print("\n".join(_lines(report, args.sim or DEFAULT_SIMULATOR, args.bundle)))
    return 0 if report.passed else 1


def _fields(report: Report) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "cases": report.cases,
        "mismatches": len(report.mismatches),
        "first": [dataclasses.asdict(found) for found in report.mismatches[:_MISMATCHES_SHOWN]],
        "passed": report.passed,
    }
    if report.proof:
        fields["proof"] = report.proof.outcome
        fields["claims"] = [dataclasses.asdict(finding) for finding in report.proof.findings]
        fields["not_covered"] = report.proof.not_covered
        fields["stops_short"] = report.proof.stops_short
    return fields


def _lines(report: Report, simulator: str, folder: str) -> Iterator[str]:
    status_last = bool(report.mismatches) and _has_status_last(folder)
    if report.proof:
        yield from _proof_lines(report.proof, status_last)
    if bench := report.bench:
        yield f"{bench.cases} cases in {simulator}, {len(bench.mismatches)} mismatches"
        yield from (_described(each, status_last) for each in bench.mismatches[:_MISMATCHES_SHOWN])
    if proof := report.proof:
        outcome = "failed" if report.mismatches else str(proof.outcome)
        if report.passed and proof.stops_short:
            outcome += f" only for {proof.stops_short}"
        yield f"{outcome}: {report.cases} cases, {len(report.mismatches)} mismatches"


def _has_status_last(folder: str) -> bool:
    """Whether fields, or tokens with their flags, come before the status in a response."""
    return Bundle.open(folder).design().datasheet().status_word == "last"


def _proof_lines(proof: Proof, status_last: bool) -> Iterator[str]:
    for finding in proof.findings:
        yield f"{finding.outcome:9} {finding.name}: {finding.statement}"
        if finding.note:
            yield f"{'':9} {finding.note}"
    yield f"not covered: {'; '.join(proof.not_covered)}"
    for found in proof.mismatches:
        yield _described(found, status_last)
        if found.beats:
            yield f"  TDATA    {' '.join(hex(beat.data) for beat in found.beats)}"


def _described(mismatch: Mismatch, status_last: bool) -> str:
    got = "no whole response" if mismatch.got is None else _words(mismatch.got, status_last)
    return (
        f"{mismatch.request!r}, {mismatch.traffic}\n"
        f"  expected {_words(mismatch.expected, status_last)}\n  got      {got}"
    )


def _words(response: list[int], status_last: bool) -> str:
    if not response:
        return "nothing"
    try:
        meaning = status_of(response[-1:] if status_last else response).label
    except ValueError:
        meaning = "no status"
    return f"{' '.join(map(hex, response))} ({meaning})"
