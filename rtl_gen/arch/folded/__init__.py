"""`--arch folded`: one cell of match units, used again for every split, with the chart in RAM."""

from rtl_gen.arch.architecture import Architecture

FOLDED = Architecture(
    "folded",
    f"{__name__}.design:FoldedDesign",
    takes=("report", "lanes", "optimise"),
    preference=lambda grammar, options: 1,
    default_help="folded with --report",
)
