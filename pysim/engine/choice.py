"""When a quicker method repays what it costs to start. No choice here changes a verdict.

Every grammar starts on `automaton`, which needs no preparation. Its work is counted in items, which
take about a microsecond each. The other two methods must first load Numba, in a third of a second.
"""

from __future__ import annotations

from pysim.grammar.model import Grammar
from pysim.graphs import components

# A grammar over bytes goes to the table once it has been given `bytes_before_table`. A command's
# bytes count once. A program is likely to call again, so its bytes count for more.
BYTES_TO_LOAD = 8_000_000
BYTES_PER_SYMBOL = 600  # compiling takes time in proportion to the grammar's written-out size
BYTES_PER_ITEM = 20  # what the automaton learns, as on deep nesting, counts as so many bytes
STRETCH = 4096  # bytes between looks at that
MOST_BYTES_BEFORE_TABLE = 48_000_000
PROGRAM_WEIGHT = 10
BULK_WEIGHT = 3  # times that, in a call for verdicts in bulk
CAPTURE_WEIGHT = 12  # without the table, fields take this many times as long as a verdict
SHORTEST_FOR_TABLE = 128  # bytes; for less, calling a kernel takes longer than the automaton

# Other batches go to the network once the automaton has done this much work on them, or has judged
# this many sentences of words. In a call that is made for bulk, words go there at once.
WORK_BEFORE_BATCH = 400_000
SENTENCES_BEFORE_BATCH = 20_000
SMALLEST_BATCH = 32

# Single sentences go to the network while the automaton keeps meeting new states: that is, while
# its work passes the network's by `lead_before_switch`.
WORK_BEFORE_SWITCH = 10_000
RULES_PER_ITEM = 100  # the network takes an item's time for this many rules
LONGEST_SINGLE = 64  # tokens, each of which is a bit of the network's words

# A scan goes to the kernels once the automaton's weighted work comes to this, or is on course to.
# The network first tries a short limit, which is exact while nothing comes near it. Its time grows
# with the square of the limit, so a long one goes to `sparse`, while that beats the automaton.
WORK_BEFORE_SCAN = 300_000
FIRST_SCAN_LIMIT = 128
LONGEST_DENSE_SCAN = 300
SPARSE_STEPS_PER_ITEM = 100


def lead_before_switch(grammar: Grammar, weight: int) -> int:
    """Over bytes, the automaton learns a lot at first and then wins, so it gets longer."""
    is_early = weight >= PROGRAM_WEIGHT and grammar.alphabet.words is not None
    return WORK_BEFORE_SWITCH if is_early else WORK_BEFORE_BATCH


def bytes_before_table(grammar: Grammar) -> int:
    """As many as the automaton reads while Numba loads and the grammar is compiled."""
    written_out: dict[int, int] = {}
    for group in components([grammar.start], grammar.children):
        size = sum(written_out.get(part, 1) for each in group for part in grammar.children(each))
        written_out |= dict.fromkeys(group, min(size or 1, MOST_BYTES_BEFORE_TABLE))
    needed = BYTES_TO_LOAD + BYTES_PER_SYMBOL * written_out[grammar.start]
    return min(needed, MOST_BYTES_BEFORE_TABLE)
