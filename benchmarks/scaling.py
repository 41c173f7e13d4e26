"""Area and clock rate against the length limit, for an ambiguous grammar that is not regular."""

from __future__ import annotations

from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

from benchmarks.builds import DEVICE, Case
from benchmarks.measure import EXAMPLES, print_table

GRAMMAR = EXAMPLES / "arithmetic.cfg"
LIMITS = {
    "network": [4, 8, 16],
    "stream": [4, 8, 16, 32, 64, 128],
    "folded": [4, 8, 16, 32, 64, 128],
}
PLOT = Path(__file__).parents[1] / "docs/scaling.svg"


def main() -> None:
    builds = {arch: [Case(GRAMMAR, arch, n).routed() for n in LIMITS[arch]] for arch in LIMITS}
    rows = [
        [arch, limit, built.lut, built.ff, built.bram, built.fmax_mhz]
        for arch in LIMITS
        for limit, built in zip(LIMITS[arch], builds[arch], strict=True)
    ]
    print_table(f"{GRAMMAR.name} on {DEVICE}", ["Core", "L", "LUTs", "FFs", "RAMs", "MHz"], rows)

    figure = Figure(figsize=(12, 2.9), layout="constrained")
    measures = {"lut": "LUTs", "ff": "Flip-flops", "bram": "Block RAMs", "fmax_mhz": "MHz"}
    for axes, (measure, title) in zip(figure.subplots(1, 4), measures.items(), strict=True):
        for arch, marker in zip(LIMITS, "os^", strict=True):
            values = [getattr(built, measure) for built in builds[arch]]
            axes.plot(LIMITS[arch], values, marker=marker, label=arch)
        axes.set_xscale("log", base=2)
        axes.set(title=title, xlabel="L", xticks=LIMITS["stream"])
        axes.xaxis.set_major_formatter(ScalarFormatter())
        if measure in ("bram", "fmax_mhz"):
            axes.set_ylim(bottom=0)
        else:
            axes.set(yscale="log", ylim=(100, 10_000))
            axes.yaxis.set_major_formatter(ScalarFormatter())
        axes.grid(alpha=0.3)
    figure.axes[0].legend()
    with mpl.rc_context({"svg.hashsalt": "parsegate", "svg.fonttype": "none"}):
        figure.savefig(PLOT, metadata={"Date": None})


if __name__ == "__main__":
    main()
