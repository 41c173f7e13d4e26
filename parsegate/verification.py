"""Checking a bundle's Verilog, by simulation against the golden model or by proof."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pysim.errors import ParsegateError, check_choice
from pysim.text.files import PathLike
from rtl_gen.bundle.manifest import Bundle
from rtl_gen.sim.verify import SIMULATORS, Mismatch, Verification, run_bench

if TYPE_CHECKING:
    from rtl_gen.formal.prove import Proof

DEFAULT_SIMULATOR = "icarus"
DEFAULT_CASES = 200
DEFAULT_TIMEOUT = 600
MAX_UP_TO = 1024


@dataclass(frozen=True)
class Report:
    """What the bench and the proof found; each is None if it was not run."""

    bench: Verification | None
    proof: Proof | None = None

    @property
    def cases(self) -> int:
        """A case of the bench is one request. A case of the proof stands for any number."""
        return sum(part.cases for part in (self.proof, self.bench) if part)

    @property
    def mismatches(self) -> list[Mismatch]:
        return [found for part in (self.proof, self.bench) if part for found in part.mismatches]

    @property
    def passed(self) -> bool:
        """False also if a proof was not finished."""
        return all(part.passed for part in (self.proof, self.bench) if part)


def verify(
    folder: PathLike,
    *,
    sim: str | None = None,
    cases: int | None = None,
    seed: int = 1,
    formal: bool = False,
    timeout: float | None = None,
    up_to: int | None = None,
    progress: Callable[[str], None] = lambda text: None,
) -> Report:
    """Run the cocotb bench on generated sentences and near misses, in Icarus or Verilator.

    With `formal`, prove the responses to all sentences, or to those of `up_to` tokens at most,
    within `timeout` seconds. The bench then runs as well if `sim` or `cases` is given, or if the
    proof finds no fault but stops short of the core's limits.
    """
    if not formal and (timeout is not None or up_to is not None):
        raise ParsegateError("--timeout and --up-to are for proofs; add --formal")
    if up_to is not None and not 1 <= up_to <= MAX_UP_TO:
        raise ParsegateError(f"--up-to takes 1 to {MAX_UP_TO:,} tokens, not {up_to}")
    if cases is not None and cases < 1:
        raise ParsegateError(f"the bench needs at least one case, not {cases}")
    if timeout is not None and not timeout >= 0:
        raise ParsegateError(f"the timeout must be some seconds, not {timeout}")
    if sim is not None:  # now, and not after the proof
        check_choice("simulator", sim, SIMULATORS)
    bundle, proof = Bundle.open(folder), None
    if formal:
        # Numba and the solver are loaded only for a proof.
        from rtl_gen.formal.prove import Outcome, prove

        proof = prove(bundle, DEFAULT_TIMEOUT if timeout is None else timeout, up_to, progress)
        settled = proof.outcome == Outcome.FAILED or not proof.stops_short
        if settled and sim is None and cases is None:
            return Report(None, proof)
    progress("running the bench")
    return Report(run_bench(bundle, sim or DEFAULT_SIMULATOR, cases or DEFAULT_CASES, seed), proof)
