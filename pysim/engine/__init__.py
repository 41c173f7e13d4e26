"""The software parser, whose verdicts the hardware is checked against.

`automaton` judges a sentence of any grammar. `table` runs the pushdown core's automaton over bytes,
and `batch` judges many short sentences bit-parallel; `choice` says when. `chart` keeps the
positions from which forests are built, and `columns` is the chart without them.
"""

from pysim.engine.recogniser import Recogniser
from pysim.engine.scan import Scanner, longest_matches

__all__ = ["Recogniser", "Scanner", "longest_matches"]
