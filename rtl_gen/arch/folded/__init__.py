"""`--arch folded`: one cell of match units, used again for every split, with the chart in RAM."""

from rtl_gen.arch.folded.design import FoldedDesign

__all__ = ["FoldedDesign"]
