"""How long proofs take, and which mutants the proof and the bench catch.

Times are CPU seconds for the whole of `verify --formal`, with Yosys already compiled. A one-gate
mutant has one bit of one operator in its Verilog stuck, inverted or given another operator. In the
bounded table, whether it changes a verdict is judged apart from the proof, by simulating it beside
the original on over 100,000 sentences, one at a time. A mutant that changes no response is rightly
proved, as when a URI core loses a way to read an IPv4 address, which is also a host name.
"""

from __future__ import annotations

import functools
import itertools
import json
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numba
import numpy as np

import parsegate
from benchmarks.measure import EXAMPLES, corpus, cpu_time, print_tables
from parsegate.verification import DEFAULT_CASES
from pysim.grammar.sampling import Sampler
from pysim.wire.protocol import STATUS_BITS
from rtl_gen.bundle.manifest import Bundle
from rtl_gen.formal.deadline import Deadline
from rtl_gen.formal.netlist import Netlist, read_netlist
from rtl_gen.sim.verify import run_bench
from rtl_gen.tools import run_tool
from tests.formal.mutants import mutant, with_one_verdict

DESIGNS = {
    "Selman-Hirst, L = 12, network": ("selman_hirst.cfg", {"max_len": 12, "arch": "network"}),
    "Selman-Hirst, L = 12, stream": ("selman_hirst.cfg", {"max_len": 12}),
    "the same, --no-optimise": ("selman_hirst.cfg", {"max_len": 12, "optimise": False}),
    "brackets, L = 16, network": ("brackets.cfg", {"max_len": 16, "arch": "network"}),
    "brackets, L = 16, stream": ("brackets.cfg", {"max_len": 16}),
}
LARGER_DESIGNS = {
    "Selman-Hirst, L = 12, folded": ("selman_hirst.cfg", {"max_len": 12, "arch": "folded"}),
    "brackets, L = 32, stream": ("brackets.cfg", {"max_len": 32}),
    "JSON, L = 16, stream": ("json.abnf", {"max_len": 16}),
}
UNLIMITED_DESIGNS = {
    "RFC 3986 URI, stream": ("rfc3986_uri_ipv6.abnf", {"arch": "stream"}),
    "RFC 8259 JSON, pushdown, --max-depth 4": ("rfc8259_json.abnf", {"max_depth": 4}),
}
UNLIMITED_MUTANTS = 4
TIMEOUT = 3600
"""Seconds of wall time, so that a busy machine changes no outcome."""
MUTANTS = 100
MUTANTS_IN_TEN = (1, 2, 3, 2, 2)
"""How the mutants are shared among `DESIGNS`."""
MUTANT_COLUMNS = [
    "Mutants",
    "Change a verdict",
    "Of those, proof",
    "Of those, bench",
    "Proof, in all",
    "Bench, in all",
    "Missed by the proof",
]
COPIES = 4096
ROUNDS = 2
_ONES = np.uint64(2**64 - 1)


def generated(designs: dict, folder: Path) -> Iterator[tuple[str, Bundle]]:
    for number, (title, (grammar, options)) in enumerate(designs.items()):
        options = {"arch": "stream", "name": "top"} | options
        yield title, parsegate.generate(EXAMPLES / grammar, folder / str(number), **options)


def proof_rows(folder: Path) -> Iterator[list[object]]:
    for title, bundle in generated(DESIGNS | LARGER_DESIGNS, folder):
        start = cpu_time()
        # Any outcome but "proved" exits with 1, which stops the benchmark.
        report = run_tool("parsegate", ["verify", bundle.folder, "--formal", "--json"], folder)
        yield [title, json.loads(report)["proof"], cpu_time() - start]


@numba.njit(cache=True)
def _settle(gates, wires):
    for out, left, right in gates:
        flip_left, flip_right = _ONES * np.uint64(left & 1), _ONES * np.uint64(right & 1)
        for n in range(wires.shape[1]):
            wires[out, n] = (wires[left >> 1, n] ^ flip_left) & (wires[right >> 1, n] ^ flip_right)


class ManyCopies:
    """A netlist simulated `COPIES` times at once, a bit for each, with no part of the prover."""

    def __init__(self, netlist: Netlist) -> None:
        self._netlist = netlist
        self._wires = np.zeros((netlist.nodes, COPIES // 64), np.uint64)
        self._clock(reset=_ONES)
        self._clock(reset=0, m_axis_tready=_ONES)

    def _read(self, literals):
        return self._wires[literals >> 1] ^ (_ONES * (literals & 1).astype(np.uint64))[:, None]

    def _clock(self, **inputs):
        netlist = self._netlist
        for name, value in inputs.items():
            self._wires[netlist.inputs[name] >> 1] = value
        _settle(netlist.gates, self._wires)
        outputs = {name: self._read(port) for name, port in netlist.outputs.items()}
        self._wires[netlist.registers >> 1] = self._read(netlist.following)
        return outputs

    def verdicts(self, sentences, patience):
        """The status bits for each copy's sentence, and a last row for whether a response came."""
        answer = np.zeros((STATUS_BITS + 1, COPIES // 64), np.uint64)
        ended = np.zeros(COPIES // 64, np.uint64)
        for count, tokens in enumerate(sentences, 1):
            waiting = ~ended
            for _ in range(patience):
                last = _ONES if count == len(sentences) else 0
                ports = self._clock(s_axis_tdata=tokens, s_axis_tlast=last, s_axis_tvalid=waiting)
                waiting &= ~ports["s_axis_tready"][0]
                if not waiting.any():
                    break
        for _ in range(2 * patience):
            ports = self._clock(s_axis_tvalid=0)
            valid = ports["m_axis_tvalid"][0]
            answer[:-1] |= ports["m_axis_tdata"][:STATUS_BITS] & valid & ~answer[-1]
            answer[-1] |= valid
            ended |= valid & ports["m_axis_tlast"][0]
            if (ended == _ONES).all():
                break
        return answer


def batches(bundle: Bundle) -> list:
    """For each length, sentences, near misses and noise, as (position, token bit, copy)."""
    design = bundle.design()
    sampler, rng = Sampler(design.grammar, design.max_len, 0), np.random.default_rng(0)
    pools = defaultdict(list)
    for _ in range(COPIES * design.max_len // 2):
        sentence = sampler.sentence()
        for tokens in (sentence, sampler.mutate(sentence)):
            pools[len(tokens)].append(tokens)
    found = []
    for length in [*range(1, design.max_len + 2)] * ROUNDS:
        tokens = rng.integers(design.grammar.alphabet.size, size=(COPIES, length))
        if pools[length]:
            tokens[COPIES // 8 :] = rng.choice(pools[length], COPIES - COPIES // 8)
        odd = rng.choice(COPIES, COPIES // 8)
        tokens[odd, rng.integers(length, size=len(odd))] = rng.integers(256, size=len(odd))
        planes = tokens.T[:, None, :] >> np.arange(design.input_width)[:, None] & 1
        found.append(np.ascontiguousarray(np.packbits(planes, axis=2)).view(np.uint64))
    return found


def verdicts(bundle: Bundle, sentences: list) -> Iterator:
    copies = ManyCopies(read_netlist(bundle, Deadline(600)))
    return (copies.verdicts(batch, bundle.manifest.patience) for batch in sentences)


def bench_catches(bundle: Bundle) -> bool:
    try:
        return not run_bench(bundle, "icarus", DEFAULT_CASES, seed=1).passed
    except parsegate.ParsegateError:  # an `x` on a port stops the bench
        return True


def mutant_rows(folder: Path) -> list[list[object]]:
    """Each mutant's fate also goes to standard error."""
    bundles = dict(generated(DESIGNS, folder))
    sentences = {title: batches(bundle) for title, bundle in bundles.items()}
    healthy = {title: list(verdicts(bundles[title], sentences[title])) for title in bundles}
    turns = [title for title, n in zip(bundles, MUTANTS_IN_TEN, strict=True) for _ in range(n)]
    counts = {title: np.zeros(len(MUTANT_COLUMNS), int) for title in bundles}
    for seed, title in zip(range(MUTANTS), itertools.cycle(turns)):
        broken, fault = mutant(bundles[title], folder / "mutant", seed)
        report = parsegate.verify(broken.folder, formal=True)
        proof, bench = report.proof.outcome == "failed", bench_catches(broken)
        verdict = not all(map(np.array_equal, verdicts(broken, sentences[title]), healthy[title]))
        missed = (verdict or bench) and not proof
        counts[title] += [1, verdict, verdict and proof, verdict and bench, proof, bench, missed]
        fate = f"{seed} {title}: {report.proof.outcome}, {bench=}, {verdict=}; {fault}"
        print(fate, *report.mismatches, file=sys.stderr)
    counts["all"] = sum(counts.values())
    return [[title, *row.tolist()] for title, row in counts.items()]


def unlimited(folder: Path) -> Iterator[tuple[str, Bundle]]:
    for number, (title, (grammar, options)) in enumerate(UNLIMITED_DESIGNS.items()):
        path = corpus() / "abnf" / grammar
        yield title, parsegate.generate(path, folder / f"unlimited{number}", **options)


def any_length_rows(folder: Path) -> Iterator[list[object]]:
    for title, bundle in unlimited(folder):
        start = cpu_time()
        command = ["verify", bundle.folder, "--formal", "--json", "--timeout", str(TIMEOUT)]
        report = run_tool("parsegate", command, folder)
        fields = json.loads(report)
        states = next(claim["cases"] for claim in fields["claims"] if claim["name"] == "sentences")
        yield [title, fields["stops_short"] or "every length", states, cpu_time() - start]


def any_length_mutant_rows(folder: Path) -> Iterator[list[object]]:
    for title, bundle in unlimited(folder):
        broken = [(with_one_verdict(bundle, folder / "never", False), "never accepts")]
        broken += [(with_one_verdict(bundle, folder / "always", True), "always accepts")]
        broken += [mutant(bundle, folder / f"seed{n}", n) for n in range(UNLIMITED_MUTANTS)]
        for each, fault in broken:
            proof = parsegate.verify(each.folder, formal=True, timeout=TIMEOUT).proof
            claims = [found.name for found in proof.findings if found.outcome == "failed"]
            witness = repr(proof.mismatches[0].request) if proof.mismatches else ""
            cells = [title, fault, str(proof.outcome), ", ".join(claims), witness]
            yield [cell.replace("|", "\\|") for cell in cells]


TABLES = {
    "proofs": ("verify --formal", ["Bundle", "Outcome", "CPU seconds"], proof_rows),
    "mutants": ("One-gate mutants", ["Bundle", *MUTANT_COLUMNS], mutant_rows),
    "any-length": (
        "Proofs for every length",
        ["Bundle", "Proved for", "States", "CPU seconds"],
        any_length_rows,
    ),
    "any-length-mutants": (
        "Mutants of cores with no length limit",
        ["Bundle", "Fault", "Outcome", "Claims that fail", "Counterexample"],
        any_length_mutant_rows,
    ),
}


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        tables = {
            name: (title, header, functools.partial(rows, Path(scratch)))
            for name, (title, header, rows) in TABLES.items()
        }
        print_tables(tables, sys.argv[1:])


if __name__ == "__main__":
    main()
