"""Lines of text to statuses through the batch engine, on all cores."""

from __future__ import annotations

import numpy as np

from pysim.engine.tables import UNDECIDED, Tables
from pysim.engine.threads import available_cores, in_threads
from pysim.engine.tokeniser import UNKNOWN_WORD, UNUSUAL, split_bytes
from pysim.wire.protocol import Status

BYTES_PER_THREAD = 1 << 15


def judge_lines(tables: Tables, data: bytes, max_len: int, threads: int) -> bytearray:
    """A status, or UNDECIDED, for each line. Every line must end with LF."""
    engine = tables.batch
    split = split_bytes if tables.trie.grammar.alphabet.words is None else tables.tokeniser.split

    def judge(part: memoryview) -> bytes:
        tokens, starts, lengths, faults = split(part)
        statuses = np.full(len(lengths), UNDECIDED, np.uint8)
        fit = (lengths <= min(max_len, engine.longest_sentence)) & (faults == 0)
        statuses[fit] = engine.accepts(tokens, starts[fit], lengths[fit])  # ACCEPT is 1, REJECT 0
        statuses[faults == UNKNOWN_WORD] = Status.UNKNOWN_TOKEN
        statuses[(lengths > max_len) & (faults < UNUSUAL)] = Status.TOO_LONG
        return statuses.tobytes()

    threads = min(threads or available_cores(), len(data) // BYTES_PER_THREAD)
    if threads < 2:
        return bytearray(judge(memoryview(data)))
    cuts = [0, *(data.find(b"\n", len(data) * i // threads - 1) + 1 for i in range(1, threads + 1))]
    parts = [memoryview(data)[cuts[i] : cuts[i + 1]] for i in range(threads)]
    return bytearray().join(in_threads(judge, parts, threads))
