"""`info`'s estimates beside routed designs that they were not fitted to."""

from __future__ import annotations

from benchmarks.builds import DEVICE, Case
from benchmarks.folded import folded
from benchmarks.measure import EXAMPLES, corpus, print_table


def held_out() -> list[tuple[Case, str]]:
    public = corpus()
    on_ecp5 = [
        Case(public / "abnf/rfc3339_datetime.abnf", "stream", None),
        Case(public / "abnf/rfc5646_langtag.abnf", "stream", None),
        Case(public / "abnf/rfc3261_sip.abnf", "stream", None, "SIP-URI"),
        Case(public / "gbnf/arithmetic.gbnf", "stream", 32),
        Case(public / "gbnf/chess.gbnf", "stream", 100),
        Case(public / "abnf/rfc8141_urn.abnf", "stream", 24, options={"scan": True}),
        Case(EXAMPLES / "json.abnf", "stream", 20),
        Case(public / "nltk_samples/spanish1.cfg", "network", 8),
        Case(public / "nltk_samples/toy_pcfg2.pcfg", "network", 8),
        Case(EXAMPLES / "brackets.cfg", "network", 12, options={"lanes": 2}),
        folded("gbnf/list.gbnf", 200, []),
    ]
    return [
        *((case, DEVICE) for case in on_ecp5),
        (folded("gbnf/chess.gbnf", 24, ["move"]), "ecp5-25k-6"),
        (folded("abnf/rfc3339_datetime.abnf", 32, []), "ecp5-25k-6"),
        (folded("gbnf/arithmetic.gbnf", 32, []), "ice40-up5k"),
        (folded("jsgf/goforward.gram", 6, ["direction", "distance"]), "ice40-up5k"),
        (folded("jsgf/polite.gram", 12, []), "gw1nr-9"),
    ]


def row(case: Case, device: str) -> list[object]:
    built, estimate = case.routed(device), case.estimate(device)
    pairs = ((built.lut, estimate["lut"]), (built.ff, estimate["ff"]))
    cells = [cell for real, guess in pairs for cell in (real, f"{guess / real - 1:+z.0%}")]
    return [case.label, device, *cells, built.bram]


def main() -> None:
    header = ["Design", "Device", "LUTs", "Estimate", "Flip-flops", "Estimate", "Block RAMs"]
    print_table("Estimates against routed designs", header, (row(*each) for each in held_out()))


if __name__ == "__main__":
    main()
