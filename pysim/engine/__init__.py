"""The software parser, whose verdicts the hardware is checked against.

Three methods share one rule trie: `automaton` judges one sentence of any length, `batch` judges
many short ones bit-parallel, and `chart` keeps the positions from which forests are built.
"""

from pysim.engine.recogniser import Recogniser
from pysim.engine.scan import Scanner, longest_matches

__all__ = ["Recogniser", "Scanner", "longest_matches"]
