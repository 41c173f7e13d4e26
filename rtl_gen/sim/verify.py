"""Running the cocotb bench on a bundle's Verilog, with fresh answers from the golden model."""

from __future__ import annotations

import json
import sys
from dataclasses import dataclass

from pysim.errors import ParsegateError, check_choice, import_extra
from rtl_gen.bundle.manifest import FILE_NAME, Bundle
from rtl_gen.bundle.vectors import bench_source, golden_vectors
from rtl_gen.tools import environment_for, run, scratch_folder

SIMULATORS = {"icarus": "iverilog", "verilator": "verilator"}


@dataclass(frozen=True)
class Mismatch:
    request: str
    traffic: str
    expected: list[int]
    got: list[int] | None
    """None if no whole response came."""


@dataclass(frozen=True)
class Verification:
    cases: int
    mismatches: list[Mismatch]

    @property
    def passed(self) -> bool:
        return not self.mismatches


def run_bench(bundle: Bundle, simulator: str, cases: int, seed: int) -> Verification:
    check_choice("simulator", simulator, SIMULATORS)
    import_extra("cocotbext.axi", "sim")
    environment = environment_for(SIMULATORS[simulator])
    # cocotb's runner changes its behaviour when it believes that pytest is running it.
    environment.pop("PYTEST_CURRENT_TEST", None)
    vectors = golden_vectors(bundle.design(), cases, seed)
    files = bundle.verilog() | {
        FILE_NAME: bundle.manifest.to_json(),
        "vectors.json": vectors,
        # Our own copy of the bench: no code from a bundle is run.
        "bench.py": bench_source(),
    }
    with scratch_folder(files) as folder:
        report = folder / "mismatches.json"
        try:
            run([sys.executable, "bench.py", simulator], folder, environment=environment)
        except ParsegateError as error:
            if not report.exists():
                raise ParsegateError(f"the bench could not start; {error}") from None
        found = json.loads(report.read_text(encoding="utf-8"))
    mismatches = [Mismatch(m["about"], m["traffic"], m["response"], m["got"]) for m in found]
    return Verification(len(json.loads(vectors)), mismatches)
