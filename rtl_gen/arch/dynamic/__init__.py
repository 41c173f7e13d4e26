"""Fanty's network with competing match units, near misses and spare rules, as hardware."""

from rtl_gen.arch.architecture import Architecture
from rtl_gen.arch.options import DYNAMICS

DYNAMIC = Architecture(
    "network",
    f"{__name__}.design:from_options",
    takes=(*DYNAMICS, "report"),
    chosen_by=("disambiguate", "near_miss", "spare_rules"),
    kind="dynamic",
    estimated=False,
    proves_responses=False,
)
