"""Many sentences to a status each, in parts that fit the cache, on several cores."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from pysim.engine.table.lists import joined
from pysim.engine.table.machine import Judged, TableMachine, TooManyError
from pysim.engine.threads import in_threads
from pysim.grammar.sentences import text_bytes

PART_BYTES = 1 << 20
_USUAL_LINE = 32

# Once glibc has freed a block this large, it keeps smaller ones. Otherwise each part's buffers go
# back to the system, and faulting them in again takes longer than parsing them.
np.empty(16 * PART_BYTES, np.uint8)


def judge_texts(
    machine: TableMachine, texts: Sequence[Any], size: int, max_len: int, threads: int
) -> list[Judged]:
    """Part by part, the statuses and fields of sentences of about `size` bytes in all.

    Raises TypeError unless all are text, or all bytes.
    """
    count = max(1, PART_BYTES * len(texts) // max(1, size))

    def judge(first: int) -> Judged:
        statuses, fields = _judged(
            machine, texts, range(len(texts))[first : first + count], max_len
        )
        if first and len(fields):
            fields[:, 0] += first
        return statuses, fields

    return in_threads(judge, range(0, len(texts), count), threads)


def _judged(machine: TableMachine, texts: Sequence[Any], part: range, max_len: int) -> Judged:
    if len(part) == 1 and type(texts[part.start]) is bytes:  # a document is not worth copying
        whole = np.frombuffer(texts[part.start], np.uint8)
        return machine.judge(whole, np.array([len(whole)], np.int64), max_len)
    data = joined(texts, part, PART_BYTES)
    try:
        return machine.judge_separated(data, 0, len(part), max_len)
    except TooManyError:  # some hold the separator themselves
        some = texts[part.start : part.stop]
        sizes = map(len, map(text_bytes, some) if isinstance(some[0], str) else some)
        ends = np.cumsum(np.fromiter(sizes, np.int64) + 1) - 1
    if ends[-1] != len(data) - 1:  # the kernel checks no bounds, and the list may have changed
        raise TypeError("the lengths do not fit the bytes")
    return machine.judge(data, ends, max_len)


def judge_lines(machine: TableMachine, data: bytes, max_len: int, threads: int) -> list[Judged]:
    """Part by part, the statuses of lines that end with LF or CRLF. The last need not."""
    cuts = [0]
    while cuts[-1] < len(data):
        cuts.append(data.find(b"\n", cuts[-1] + PART_BYTES) + 1 or len(data))

    def judge(index: int) -> Judged:
        start, end = cuts[index : index + 2]
        part = np.frombuffer(data, np.uint8, end - start, start)
        if data[end - 1] != 0x0A or data.find(b"\r", start, end) >= 0:
            lines = data[start:end].replace(b"\r\n", b"\n").removesuffix(b"\n")
            part = np.frombuffer(lines + b"\n", np.uint8)
        try:
            return machine.judge_separated(part, 0x0A, len(part) // _USUAL_LINE, max_len)
        except TooManyError as error:
            return machine.judge_separated(part, 0x0A, error.count, max_len)

    return in_threads(judge, range(len(cuts) - 1), threads)
