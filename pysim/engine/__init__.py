"""The software parser, whose verdicts the hardware is checked against.

`automaton` judges a sentence of any grammar. `table` runs the pushdown core's automaton over bytes,
and `batch` judges many short sentences bit-parallel. `dispatch` picks one, as `choice` says.
`chart` keeps the positions from which forests are built, and `columns` is the chart without them.

- `automaton` is deterministic, and built as far as the input leads; its states are Earley columns
  without positions. A step taken before is one look-up. It also gives the reasons.
- `table` is filled on demand, and gives verdicts and fields. It skips runs 32 bytes at a time, and
  takes short sentences eight at once.
- `batch` is the bottom-up half of Fanty's network, for up to 128 tokens a sentence and for long
  scans. Its cubic cost is shared by up to 2,048 sentences. `sparse` scans for long matches.
- `columns` is read back from the end, for spans, for the first tree from 1,000 tokens on, and for
  fields that one pass cannot decide.
- `chart` is Earley's, with lookahead and Leo's shortcut, for counts, probabilities and other trees.
"""

from pysim.engine.recogniser import Recogniser
from pysim.engine.scan import Scanner, longest_matches

__all__ = ["Recogniser", "Scanner", "longest_matches"]
