"""`--arch stream`: one column of the network, used again for every token."""

from pysim.wire.limits import MAX_COUNTED_LEN
from rtl_gen.arch.architecture import Architecture

STREAM = Architecture(
    "stream",
    f"{__name__}.design:StreamDesign",
    takes=("lanes", "optimise"),
    longest=MAX_COUNTED_LEN,
    needs_max_len=False,
    preference=lambda grammar, options: 2,
    default_help="stream",
    proves_history=True,
)
SCAN = Architecture(
    "stream", f"{__name__}.scan:ScanDesign", takes=("scan", "optimise"), chosen_by=("scan",)
)
